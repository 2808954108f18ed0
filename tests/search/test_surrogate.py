import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import approx_fprime
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor

from infolens.studies.search.sampler import acquisition
from infolens.studies.search.sampler.surrogate import Surrogate, fit_kernel

PORTFOLIO = acquisition.portfolio(np.arange(3.0))


@pytest.fixture(scope="module")
def fitted():
    """Noisy observations of a function of the first of three coordinates."""
    rng = np.random.default_rng(0)
    points = rng.random((40, 3))
    values = 1.4 * np.sin(6 * points[:, 0]) + rng.normal(0, 0.1, 40)
    kernel = fit_kernel(points, values, np.full(3, 0.5))
    return kernel, values, Surrogate.fit(kernel, points, values)


def test_the_kernel_finds_the_noise_and_the_coordinate_that_matters(fitted):
    kernel, _, surrogate = fitted
    assert 0.05 < np.sqrt(kernel.k2.noise_level) < 0.2
    assert 5 * surrogate.length_scales[0] < surrogate.length_scales[1:].min()


def test_the_posterior_is_that_of_scikit_learn_less_the_noise(fitted):
    kernel, values, surrogate = fitted
    new = np.random.default_rng(1).random((20, 3))
    process = GaussianProcessRegressor(kernel, optimizer=None).fit(surrogate.points, values)
    expected_mean, noisy_deviation = process.predict(new, return_std=True)
    mean, deviation = surrogate.predict(new)
    assert mean == pytest.approx(expected_mean)
    assert deviation**2 + kernel.k2.noise_level == pytest.approx(noisy_deviation**2)


def test_the_gradients_match_finite_differences(fitted):
    *_, surrogate = fitted

    def posterior(point):
        return np.ravel(surrogate.predict(point[None]))

    for point in np.random.default_rng(2).random((5, 3)):
        mean, deviation, *slopes = surrogate.predict_with_gradients(point)
        assert [mean, deviation] == pytest.approx(posterior(point))
        assert np.array(slopes) == pytest.approx(approx_fprime(point, posterior, 1e-6), abs=1e-3)


@pytest.mark.parametrize(("mean", "deviation"), [(0.0, 1.0), (-2.0, 0.3), (1.5, 0.5)])
def test_the_improvements_match_their_definitions(mean, deviation):
    density = norm(mean, deviation).pdf
    expected = quad(lambda y: -y * density(y), -10, 0)[0]
    probable = quad(density, -10, 0)[0]
    log_ei = acquisition.log_expected_improvement(mean, deviation, 0.0)[0]
    log_pi = acquisition.log_probability_of_improvement(mean, deviation, 0.0)[0]
    assert np.exp([log_ei, log_pi]) == pytest.approx([expected, probable])


@pytest.mark.parametrize("function", PORTFOLIO)
@pytest.mark.parametrize("at", [(0.0, 1.0), (-2.0, 0.9), (5.0, 0.1)])
def test_each_acquisition_knows_its_derivatives(function, at):
    expected = approx_fprime(np.array(at), lambda x: function(*x)[0])
    assert function(*at)[1:] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("function", PORTFOLIO)
def test_hopeless_points_stay_finite_and_in_order(function):
    worth = function(np.array([1.0, 2.0, 3.0]), np.full(3, 1e-3))[0]
    assert np.isfinite(worth).all()
    assert (np.diff(worth) < 0).all()


@pytest.mark.parametrize("worst", [6.0, 1e9])
def test_the_improvement_that_pi_asks_for_ignores_outliers(worst):
    _, log_pi, _ = acquisition.portfolio(np.array([1.0, 5.0, worst]))
    assert np.exp(log_pi(1 - acquisition.MARGIN * (5 - 1), 1.0)[0]) == pytest.approx(0.5)


def test_climbing_moves_only_the_free_coordinates_and_finds_the_trough(fitted):
    *_, surrogate = fitted
    start, free = np.array([0.6, 0.5, 0.5]), np.array([True, False, False])
    peak = acquisition.climb(acquisition.negative_lower_bound, surrogate, start, free)
    assert peak == pytest.approx([1.5 * np.pi / 6, 0.5, 0.5], abs=0.04)


def test_the_hedge_favours_the_acquisition_whose_nominees_proved_low(fitted):
    *_, surrogate = fitted
    high, low, middling = [0.26, 0.5, 0.5], [0.79, 0.5, 0.5], [0.52, 0.5, 0.5]
    chances = acquisition.hedge_probabilities(surrogate, np.array([[high, low, middling]] * 2))
    assert chances.sum() == pytest.approx(1)
    assert chances[1] > chances[2] > chances[0]
    assert acquisition.hedge_probabilities(surrogate, np.array([])) == pytest.approx([1 / 3] * 3)
