import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal, norm

import infolens as il
from infolens.information.projection import parzen, quadratic
from infolens.information.projection.mixture import mixture_potentials
from infolens.information.projection.target_window import WindowedTarget
from tests.projection.reference import (
    finite_differences,
    integrated_potentials,
    plane_grid,
    shifted_classes,
)

CLASSES = np.repeat([0, 1, 2], [7, 4, 1])
POINTS = np.random.default_rng(0).normal(size=(12, 2)) + CLASSES[:, None] - 1
NUMBERS = POINTS[:, 0] + np.random.default_rng(1).normal(size=12)
GAUSSIANS = np.repeat([0, 1, 2, 3], [4, 3, 4, 1])
SIGMA = 0.6


def values(found):
    return [found.v_in, found.v_all, found.v_between, found.information]


def windows(grid):
    return np.array([multivariate_normal(point, SIGMA**2).pdf(grid) for point in POINTS]) / 12


def test_parzen_potentials_of_classes_match_their_integrals():
    grid, cell = plane_grid()
    joint = np.eye(3)[CLASSES].T @ windows(grid)
    found = il.information_potentials(POINTS, CLASSES, bandwidth=SIGMA)
    assert values(found) == pytest.approx(integrated_potentials(joint, cell), rel=1e-8)
    assert il.quadratic_mutual_information(POINTS, CLASSES, bandwidth=SIGMA) == found.information


def test_parzen_potentials_of_a_numeric_target_match_their_integrals():
    grid, cell = plane_grid(count=91)
    labels, (axis, step) = WindowedTarget.of(NUMBERS[:, None]), np.linspace(-5, 5, 61, retstep=True)
    joint = norm(labels.values, labels.bandwidth).pdf(axis).T @ windows(grid)
    found = il.information_potentials(POINTS, NUMBERS, bandwidth=SIGMA)
    assert values(found) == pytest.approx(integrated_potentials(joint, cell, step), rel=1e-7)


def test_mixture_potentials_match_their_integrals():
    grid, cell = plane_grid()
    joint = np.zeros((3, len(grid)))
    for members in np.arange(4)[:, None] == GAUSSIANS:
        covariance = np.cov(POINTS[members], rowvar=False, bias=True) if members.sum() > 1 else 0
        density = multivariate_normal(POINTS[members].mean(0), covariance + SIGMA**2 * np.eye(2))
        joint[CLASSES[members][0]] += members.mean() * density.pdf(grid)
    found = mixture_potentials(POINTS, CLASSES, GAUSSIANS, SIGMA)
    assert values(found) == pytest.approx(integrated_potentials(joint, cell), rel=1e-8)


@pytest.mark.parametrize(
    "potentials",
    [
        lambda points: il.information_potentials(points, CLASSES, bandwidth=SIGMA),
        lambda points: parzen.parzen_potentials(points, WindowedTarget.of(NUMBERS[:, None]), SIGMA),
        lambda points: mixture_potentials(points, CLASSES, GAUSSIANS, SIGMA),
    ],
    ids=["classes", "numbers", "mixture"],
)
@pytest.mark.parametrize(
    ("force", "potential", "factor"),
    [
        ("force_in", "v_in", 1),
        ("force_all", "v_all", 1),
        ("force_between", "v_between", -2),
        ("force", "information", 1),
    ],
)
def test_forces_match_finite_differences(potentials, force, potential, factor):
    slopes = finite_differences(lambda points: getattr(potentials(points), potential), POINTS)
    np.testing.assert_allclose(getattr(potentials(POINTS), force), factor * slopes, atol=1e-10)


@pytest.mark.parametrize("y", [CLASSES, NUMBERS[:, None]], ids=["classes", "numbers"])
def test_the_batch_kernel_agrees_with_the_potentials_taken_in_strips(y, monkeypatch):
    monkeypatch.setattr(parzen, "_PAIRS_AT_ONCE", 60)
    expected = parzen.parzen_potentials(POINTS, WindowedTarget.of(y), SIGMA)
    information, force = parzen.quadratic_information(POINTS, WindowedTarget.of(y), SIGMA)
    assert information == pytest.approx(expected.information)
    np.testing.assert_allclose(force, expected.force, atol=1e-14)


@pytest.mark.parametrize("y", [CLASSES, NUMBERS[:, None]], ids=["classes", "numbers"])
def test_the_gradient_of_shannon_mi_matches_finite_differences(y):
    noise = parzen.channel_noise(POINTS, SIGMA, np.random.default_rng(1))

    def estimate(points):
        return parzen.shannon_information(points, WindowedTarget.of(y), SIGMA, noise)

    slopes = finite_differences(lambda points: estimate(points)[0], POINTS)
    np.testing.assert_allclose(estimate(POINTS)[1], slopes, atol=1e-8)


def test_shannon_mi_of_a_binary_gaussian_channel():
    y = np.arange(1500) % 2
    signal, bandwidth = 2.0 * y[:, None] - 1, np.sqrt(0.5)
    noise = norm.ppf((np.arange(750) + 0.5) / 750).repeat(2)[:, None]
    nats, _ = parzen.shannon_information(signal, WindowedTarget.of(y), bandwidth, noise)
    axis, step = np.linspace(-10, 10, 2001, retstep=True)
    truth = 1 - (norm(1).pdf(axis) * np.log2(1 + np.exp(-2 * axis))).sum() * step
    assert nats / np.log(2) == pytest.approx(truth, abs=0.003)


@given(scale=st.floats(1e-6, 1e6), shift=st.floats(-1e6, 1e6), seed=st.integers(0, 99))
def test_units_origin_and_row_order_do_not_change_the_default(scale, shift, seed):
    order = np.random.default_rng(seed).permutation(12)
    moved = il.information_potentials((POINTS[order] + shift) * [scale, 1], CLASSES[order])
    expected = il.information_potentials(POINTS, CLASSES)
    assert moved.information == pytest.approx(expected.information, rel=1e-6)
    np.testing.assert_allclose(moved.force * [scale, 1], expected.force[order], atol=1e-8)


@pytest.mark.parametrize("density", quadratic.DENSITIES)
def test_classes_with_the_same_points_carry_nothing(density):
    twice = il.information_potentials(np.vstack([POINTS] * 2), [0] * 12 + [1] * 12, density=density)
    assert twice.information < 1e-12 * twice.v_in


def test_large_data_is_paired_with_a_sample_and_says_so(monkeypatch):
    X, y = shifted_classes(1500, 1)
    exact = il.quadratic_mutual_information(X, y)
    monkeypatch.setattr(quadratic, "_MOST_PAIRS", 1)
    with pytest.warns(il.InfolensWarning, match="sample of 1,000"):
        assert il.quadratic_mutual_information(X, y) == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize(
    ("features", "options", "message"),
    [
        (POINTS[:5], {}, "lengths differ"),
        (POINTS * np.nan, {}, "finite numbers"),
        (list("abcabcabcabc"), {}, "Encode text"),
        (np.tile(POINTS, 500), {}, "1,000 dimensions"),
        (POINTS, {"bandwidth": 0}, "positive"),
        (POINTS, {"density": "mixtures"}, "Did you mean 'mixture'"),
    ],
)
def test_bad_input_is_named(features, options, message):
    with pytest.raises(il.InputError, match=message):
        il.quadratic_mutual_information(features, CLASSES, **options)


@pytest.mark.parametrize("outlier", [1e6, -1e12])
def test_one_outlier_does_not_set_the_default_bandwidth(outlier):
    y = np.arange(500) % 2
    x = 2 * y + np.random.default_rng(0).normal(size=500)
    spoilt = il.quadratic_mutual_information(np.r_[outlier, x[1:]], y)
    assert spoilt == pytest.approx(il.quadratic_mutual_information(x, y), rel=0.1)
