import numpy as np
import pytest

from infolens.evaluation.calibration import Calibration
from infolens.evaluation.engine import judge
from infolens.targets.reading import make_target


def calibrated(odds, labels):
    target, logits = make_target(labels), np.column_stack([0 * odds, odds])
    return target.probabilities(Calibration.fit(logits, target.blind_guess(), target).apply(logits))


@pytest.mark.parametrize("rows", [20, 400])
def test_rows_without_a_mistake_give_the_confidence_of_their_number(rows):
    labels = np.arange(rows) % 2
    doubt = calibrated(20.0 * labels - 10, labels).min(axis=1)
    np.testing.assert_allclose(doubt, 0.5 / (rows + 1), rtol=0.5)


def test_overconfident_odds_get_their_true_probabilities_back():
    rng = np.random.default_rng(0)
    truth = rng.uniform(0.02, 0.98, 4000)
    found = calibrated(3 * np.log(truth / (1 - truth)), (rng.random(4000) < truth) * 1)
    np.testing.assert_allclose(found[:, 1], truth, atol=0.03)


@pytest.mark.parametrize(("rows", "share"), [(30, 0.5), (10_000, 1)])
def test_only_many_rows_take_a_member_out_of_the_blend(rows, share):
    rng = np.random.default_rng(0)
    odds = rng.normal(0, 2, rows)
    target = make_target(odds + rng.logistic(size=rows) > 0)
    members = np.column_stack([odds, odds + rng.normal(0, 2, rows)])
    found = Calibration.fit(np.stack([0 * members, members], axis=1), target.blind_guess(), target)
    assert found.weights[0] == pytest.approx(share, abs=0.1)


@pytest.mark.parametrize("seed", range(4))
def test_a_member_that_stays_near_the_baseline_does_not_spoil_a_blend(seed):
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=120)
    target = make_target(signal + 0.3 * rng.normal(size=120))
    guess = target.blind_guess()
    members = [signal + 0.1 * rng.normal(size=120) for _ in range(2)]
    idle = guess[0] + 0.01 * rng.normal(size=120)
    alone, with_idle = (
        judge(np.stack(each, -1)[:, np.newaxis], np.arange(120), guess, target).metrics["mae"].value
        for each in (members, [*members, idle])
    )
    assert with_idle < 1.1 * alone
