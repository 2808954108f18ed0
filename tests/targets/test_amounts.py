import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import gamma, poisson
from sklearn.metrics import mean_tweedie_deviance

from infolens.evaluation.engine import judge
from infolens.targets.amounts import Amounts
from infolens.targets.reading import aimed_at, make_target


def claims(rows, seed=0):
    """Amounts of which nine in ten are zero, and their true means."""
    rng = np.random.default_rng(seed)
    chance = expit(1.5 * rng.normal(size=rows) - 3)
    return (rng.random(rows) < chance) * rng.gamma(4, 250, rows), 1000 * chance[:, np.newaxis]


def judged(y, predictions, metric=None):
    target = aimed_at(make_target(y), metric)
    return judge(predictions, np.arange(len(y)), target.blind_guess(), target)


def test_skewed_numbers_and_small_counts_are_amounts():
    rng = np.random.default_rng(0)
    amounts = claims(500)[0], rng.lognormal(0, 1.5, 500), rng.poisson(2, 500)
    others = rng.normal(size=500), rng.gamma(4, size=500), np.append(rng.random(500), 1e9)
    assert all(type(make_target(y, "regression")) is Amounts for y in amounts)
    assert not any(type(make_target(y, "regression")) is Amounts for y in others)
    assert type(make_target(amounts[0]).plain()) is type(make_target(others[0]))


def test_the_code_is_that_of_a_poisson_number_of_exponential_claims():
    rng = np.random.default_rng(0)
    means = rng.uniform(1, 50, 20_000)
    rates, scales = np.sqrt(means) / 4, 4 * np.sqrt(means)  # The dispersion is 8.
    y = rng.gamma(rng.poisson(rates), scales)
    counts = np.arange(1, 25)[:, np.newaxis]
    density = (poisson.pmf(counts, rates) * gamma.pdf(y, counts, scale=scales)).sum(axis=0)
    expected = -np.log(np.where(y > 0, density, np.exp(-rates)))
    lengths = make_target(y).code_lengths(means[:, np.newaxis])
    assert lengths.mean() == pytest.approx(expected.mean(), abs=1e-3)
    assert np.abs(lengths - expected).mean() < 0.02


def test_a_signal_that_leaves_the_median_at_zero_is_seen_and_accuses_no_claim():
    y, means = claims(2000)
    held_out = judged(y, means)
    assert held_out.information.low > 0
    assert next(iter(held_out.metrics)) == "r2"
    assert not held_out.mistakes.suspect.any()
    expected = mean_tweedie_deviance(y, held_out.answers[:, 0], power=1.5)
    assert held_out.metrics["deviance"].value == pytest.approx(expected)
    assert judged(y, means[::-1]).information.low == 0


def test_a_biased_model_becomes_right_on_average_and_never_negative():
    (y, means), (new, new_means) = claims(4000), claims(20_000, seed=1)
    calibration = judged(y, means / 3 - 5).calibration()
    predicted = calibration.apply(new_means / 3 - 5)
    low, high = calibration.interval(predicted)[..., 0]
    assert predicted.mean() == pytest.approx(new.mean(), rel=0.1)
    assert min(predicted.min(), low.min()) >= 0
    assert 0.92 < ((low <= new) & (new <= high)).mean() < 0.985


@pytest.mark.parametrize("offset", [0, -5])
def test_the_metric_chooses_between_the_mean_and_the_median(offset):
    rng = np.random.default_rng(0)
    level = rng.uniform(1, 3, (4000, 1))
    y = level[:, 0] * rng.exponential(size=4000) + offset
    for metric, factor in ((None, 1), ("rmse", 1), ("mae", np.log(2))):
        answers = judged(y, level + offset, metric).answers - offset
        assert (answers / level).mean() == pytest.approx(factor, abs=0.05)
