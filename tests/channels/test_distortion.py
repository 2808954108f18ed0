import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from infolens import InfolensWarning, InputError, rate_distortion
from tests.channels.reference import binary_entropy, counts, information

HAMMING = 1 - np.eye(2)


@pytest.mark.parametrize("p", [0.5, 0.2, 0.01])
@pytest.mark.parametrize("scale", [1, 1e-9, 1e9])
def test_binary_source_on_any_scale(p, scale):
    curve = rate_distortion([p, 1 - p], scale * HAMMING)
    errors = curve.distortion / scale
    assert_allclose(curve.rate, binary_entropy(p) - binary_entropy(errors), atol=1e-6)
    assert_allclose(errors[[0, -1]], [0, p])
    assert len(errors) == 50
    assert 0 < np.diff(errors).min() <= np.diff(errors).max() < p / 15


def test_gaussian_source_under_squared_error():
    levels = np.linspace(-5, 5, 41)
    p = np.exp(-(levels**2) / 2)
    curve = rate_distortion(p / p.sum(), (levels[:, None] - levels) ** 2, points=8, unit="nats")
    coarse = curve.distortion > 0.05  # Below this, the grid shows.
    assert coarse.sum() >= 4
    assert_allclose(curve.rate[coarse], -0.5 * np.log(curve.distortion[coarse]), atol=1e-3)


def test_erasure_distortion_is_the_straight_line_one_less_d():
    curve = rate_distortion([0.5, 0.5], [[0, np.inf, 1], [np.inf, 0, 1]])
    assert_allclose([curve.distortion, curve.rate], [[0, 1], [1, 0]], atol=1e-6)


def test_forbidden_reproductions_can_keep_the_rate_above_zero():
    # Each symbol may be named as itself or as the next, so the least rate is log 3 - log 2.
    costs = [[0, 1, np.inf], [np.inf, 0, 1], [1, np.inf, 0]]
    curve = rate_distortion([1, 1, 1], costs, points=9)
    assert_allclose(curve.rate, np.log2(3) - binary_entropy(curve.distortion), atol=1e-6)
    assert curve.distortion[-1] == pytest.approx(0.5)


@given(counts(), st.data())
def test_encoders_achieve_a_falling_convex_curve(costs, data):
    sizes = {"min_size": len(costs), "max_size": len(costs)}
    weights = np.array(data.draw(st.lists(st.integers(0, 5), **sizes).filter(any)))
    p, curve = weights / weights.sum(), rate_distortion(weights, costs - 3, points=6)
    for rate, distortion, encoder in zip(curve.rate, curve.distortion, curve.encoders, strict=True):
        assert information(p[:, None] * encoder) == pytest.approx(rate, abs=1e-9)
        assert (p[:, None] * encoder * (costs - 3)).sum() == pytest.approx(distortion)
    slopes = np.diff(curve.rate) / np.diff(curve.distortion)
    assert (slopes < 0).all()
    assert (np.diff(slopes) > -1e-3).all()
    assert curve.distortion[0] == pytest.approx(p @ costs.min(axis=1) - 3)
    assert curve.distortion[-1] == pytest.approx((p @ costs).min() - 3)
    assert curve.rate[-1] == pytest.approx(0, abs=1e-6)


def test_stopping_early_warns_and_the_gap_still_holds():
    with pytest.warns(InfolensWarning, match="max_iterations"):
        curve = rate_distortion([0.2, 0.8], HAMMING, max_iterations=3)
    excess = curve.rate - (binary_entropy(0.2) - binary_entropy(curve.distortion))
    assert 1e-6 < excess.max() <= curve.gap


@pytest.mark.parametrize(
    ("p", "costs", "cause"),
    [
        ([0.5, 0.4], HAMMING, "sums to 0.9"),
        ([0, 0], HAMMING, "sums to 0"),
        ([1, 1, 1], HAMMING, "2 rows and p_x has 3"),
        ([1, 1], [[0, 1], [np.inf, np.inf]], "no finite"),
        ([1, 1], [[0, 1], [np.nan, 0]], "missing"),
    ],
)
def test_bad_input_names_its_cause(p, costs, cause):
    with pytest.raises(InputError, match=cause):
        rate_distortion(p, costs)
