import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import entr
from scipy.stats import norm

import infolens as il
from infolens.information.projection.bottleneck import Channel, LinearMap, best_channel
from infolens.information.projection.factors import ScalingMap
from infolens.information.projection.parzen import shannon_information
from infolens.information.projection.target_window import WindowedTarget
from tests.projection.reference import finite_differences, shifted_classes

X, Y = shifted_classes(20)


@pytest.mark.parametrize(
    ("encoder", "gains"),
    [
        (LinearMap(X, X.var(axis=0)), np.random.default_rng(1).normal(size=(4, 2))),
        (ScalingMap(X, np.array([0, 1, 2, 1])), np.random.default_rng(2).random(3)),
    ],
    ids=["linear", "scaling"],
)
def test_gradients_of_both_terms_match_finite_differences(encoder, gains):
    rows = np.arange(20)

    def relevance(gains):
        return shannon_information(encoder.features(gains, rows), WindowedTarget.of(Y), 0.7)

    slopes = finite_differences(lambda gains: relevance(gains)[0], gains)
    np.testing.assert_allclose(encoder.pull_back(relevance(gains)[1], rows), slopes, atol=1e-7)
    slopes = finite_differences(lambda gains: encoder.compression(gains)[0], gains)
    np.testing.assert_allclose(encoder.compression(gains)[1], slopes, atol=1e-7)


@given(
    points=st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)), min_size=1),
    betas=st.lists(st.integers(1, 99), min_size=2, max_size=2).map(sorted),
)
def test_a_larger_beta_never_picks_less_relevance(points, betas):
    channels = [Channel(None, *point) for point in points]
    low, high = (best_channel(channels, beta) for beta in betas)
    assert low.relevance <= high.relevance


def test_the_plane_follows_the_exact_curve_of_a_gaussian_signal_and_its_sign():
    signal = np.random.default_rng(0).normal(size=(500, 3))
    model = il.MMIProjection(1, beta=6, n_init=1).fit(signal, signal[:, 0] > 0)
    plane = model.information_plane_
    # With gain g: I(X;Φ) = ½ log(1 + g²), and P(y | φ) = N(φ g / √(1 + g²)).
    gains = np.sqrt(4 ** plane["compression"].to_numpy() - 1)
    axis, step = np.linspace(-6, 6, 601, retstep=True)
    sure = norm.cdf(np.outer(gains, axis))
    exact = 1 - (entr(sure) + entr(1 - sure)) @ norm.pdf(axis) * step / np.log(2)
    np.testing.assert_allclose(plane["relevance"], exact, atol=0.05)
    assert plane["relevance"].is_monotonic_increasing
    assert plane["relevance"].iloc[0] == 0 < model.relevance_ < plane["relevance"].iloc[-1]
    variance = model.transform(signal).var()
    assert model.compression_ == pytest.approx(np.log2(1 + variance) / 2, rel=1e-4)


def test_a_feature_that_is_not_worth_its_bits_shrinks():
    X, y = shifted_classes(200)
    useful, spare = il.MMIProjection(beta=3, n_init=1).fit_transform(X, y).std(axis=0)
    assert spare < 0.1 * useful


def test_a_beta_that_silences_everything_warns():
    with pytest.warns(il.InfolensWarning, match="all are zero"):
        assert not il.MMIProjection(beta=0.5, n_init=1).fit_transform(X, Y).any()
