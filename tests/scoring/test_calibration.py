import numpy as np
import pytest

from infolens.evaluation.calibration import Calibration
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
