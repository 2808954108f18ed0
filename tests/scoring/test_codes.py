import numpy as np
import pytest
from scipy.stats import entropy

from infolens.scoring.codes import blind_guess, pointwise_information, target_entropy
from infolens.scoring.intervals import Noise, sampling_noise
from infolens.scoring.standings import Standings
from infolens.targets.reading import make_target

N = 20_000


def information(predictions, y):
    target = make_target(y)
    return pointwise_information(predictions, blind_guess(target), target).mean()


@pytest.mark.parametrize("confidence", [0.5, 2, 50])
def test_a_binary_symmetric_channel_gives_its_capacity_however_sure_the_model_is(confidence):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=N)
    received = y ^ (rng.random(N) < 0.1)
    expected = np.log(2) - entropy([0.1, 0.9])
    assert information(confidence * np.eye(2)[received], y) == pytest.approx(expected, abs=0.01)


def test_a_confident_model_that_knows_nothing_scores_nothing_on_uneven_classes():
    rng = np.random.default_rng(0)
    y = rng.choice(3, size=N, p=[0.9, 0.08, 0.02])
    assert information(10 * rng.normal(size=(N, 3)), y) == pytest.approx(0, abs=2e-4)


def test_numbers_gain_the_log_ratio_of_mean_errors_for_each_target():
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(N, 2)) * [3, 1000]
    y = signal + rng.normal(size=(N, 2)) * [1, 1000] + 7
    assert information(signal + 7, y) == pytest.approx(np.log(10**0.5 * 2**0.5), abs=0.02)


def test_a_perfect_prediction_of_numbers_stays_finite():
    y = np.random.default_rng(0).normal(size=(50, 1))
    assert 10 < information(y, y) < 20


def test_the_entropy_of_numbers_is_the_laplace_one():
    y = np.random.default_rng(0).laplace(5, 3, N)
    assert target_entropy(make_target(y)) == pytest.approx(np.log(2 * np.e * 3), abs=0.02)


def test_copies_within_a_group_add_no_certainty():
    values = np.random.default_rng(0).normal(size=12)
    grouped = sampling_noise(values.repeat(50), np.arange(12).repeat(50))
    assert grouped == Noise(pytest.approx(values.var(ddof=1) / 12), 11)


def test_intervals_and_ties_hold_their_level_under_both_kinds_of_noise():
    rng = np.random.default_rng(0)
    covered, tied = [], []
    for _ in range(300):
        rows = rng.normal(size=100)
        runs = {
            name: 5 + rows + rng.normal(0, 0.3, (seeds, 1)) + rng.normal(0, 0.2, (seeds, 100))
            for name, seeds in zip("abcd", (3, 3, 2, 1), strict=True)
        }
        standings = Standings(runs)
        estimate = standings.estimate("d")
        covered.append(estimate.low < 5 < estimate.high)
        tied.append("d" in standings.tied_with("a"))
    assert 0.91 < np.mean(covered) < 0.99
    assert 0.91 < np.mean(tied) < 0.99


def test_a_small_lead_on_the_same_rows_is_no_tie_though_the_intervals_overlap():
    rng = np.random.default_rng(0)
    rows = 3 + rng.normal(size=200)
    runs = {
        name: rows + lead + rng.normal(0, 0.1, (2, 200)) for name, lead in (("a", 0.1), ("b", 0))
    }
    standings = Standings(runs)
    assert standings.estimate("a").low < standings.estimate("b").high
    assert standings.tied_with("a") == []


def test_a_target_that_hardly_varies_spoils_no_other():
    rng = np.random.default_rng(0)
    steering, brake = rng.normal(size=200), (np.arange(200) == 0) * 1.0
    both = np.column_stack([steering, brake])
    predictions = both + 0.1 * rng.normal(size=(200, 2))
    for rows in (np.arange(200), np.arange(1, 200)):
        alone = make_target(steering).take(rows)
        expected = pointwise_information(predictions[rows, :1], np.zeros(1), alone).mean()
        found = pointwise_information(predictions[rows], np.zeros(2), make_target(both).take(rows))
        assert found.mean() == pytest.approx(expected, abs=0.02)
