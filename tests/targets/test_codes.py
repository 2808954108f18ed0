import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import roc_auc_score

from infolens.data.sampling import sample_keeping_rare, standing_for_all
from infolens.targets.reading import make_target

N = 20_000


def information(predictions, y):
    target = make_target(y)
    return saved(predictions, target.blind_guess(), target).mean()


def saved(predictions, guess, target):
    return target.pointwise_information(target.calibrated(predictions, guess), guess)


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
    assert make_target(y).entropy() == pytest.approx(np.log(2 * np.e * 3), abs=0.02)


def test_a_target_that_hardly_varies_spoils_no_other():
    rng = np.random.default_rng(0)
    steering, brake = rng.normal(size=200), (np.arange(200) == 0) * 1.0
    both = np.column_stack([steering, brake])
    predictions = both + 0.1 * rng.normal(size=(200, 2))
    for rows in (np.arange(200), np.arange(1, 200)):
        alone = make_target(steering).take(rows)
        expected = saved(predictions[rows, :1], np.zeros(1), alone).mean()
        found = saved(predictions[rows], np.zeros(2), make_target(both).take(rows))
        assert found.mean() == pytest.approx(expected, abs=0.02)


def test_several_labels_add_up_their_channels_and_never_exceed_their_entropies():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=(N, 3))
    received = y ^ (rng.random((N, 3)) < [0, 0.1, 0.5])
    expected = 2 * np.log(2) - entropy([0.1, 0.9])
    assert information(9 * (2.0 * received - 1), y) == pytest.approx(expected, abs=0.01)
    assert information(50 * (2.0 * y - 1), y) <= make_target(y).entropy() <= 3 * np.log(2)


def test_calibration_does_not_lift_the_auc_of_labels_that_cannot_be_learnt():
    rng = np.random.default_rng(0)
    y, scores = rng.integers(2, size=(100, 10)), rng.normal(size=(100, 10))
    target = make_target(y, "multilabel")
    calibrated = target.calibrated(scores, target.blind_guess())
    assert roc_auc_score(y, calibrated) == pytest.approx(roc_auc_score(y, scores))


def test_a_sample_that_keeps_a_rare_class_has_the_information_of_all_the_rows():
    """The signal is worth less than the one nat that 2,000 plain rows would pay for calibration."""
    rng = np.random.default_rng(0)
    evidence = rng.normal(size=500_000)
    y = rng.random(len(evidence)) < 0.001 * np.exp(0.7 * evidence)
    logits = np.column_stack([0 * evidence, evidence + np.log(0.001)])
    rows = sample_keeping_rare(target := make_target(y), 2000, 0, most=2000)
    sample = standing_for_all(target, rows).take(rows)
    assert sample.blind_guess() == pytest.approx(target.blind_guess(), abs=0.01)
    found = sample.mean(saved(logits[rows], sample.blind_guess(), sample))
    assert found == pytest.approx(information(logits, y), rel=0.3)
