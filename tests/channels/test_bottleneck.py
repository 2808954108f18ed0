import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.stats import entropy

from infolens import InfolensWarning, InputError, information_bottleneck
from tests.channels.reference import binary_entropy, counts, information


def symmetric(e):
    return np.array([[1 - e, e], [e, 1 - e]]) / 2


@pytest.mark.parametrize("e", [0.1, 0.45])
def test_binary_symmetric_pair_follows_mrs_gerbers_lemma(e):
    curve = information_bottleneck(symmetric(e))
    for compression, relevance in zip(curve.compression, curve.relevance, strict=True):
        flip = brentq(lambda d, c=compression: 1 - binary_entropy(d) - min(c, 1), 0, 0.5)
        assert relevance == pytest.approx(1 - binary_entropy(flip + e - 2 * flip * e), abs=1e-6)
    assert_allclose(curve.relevance[[0, -1]], [0, 1 - binary_entropy(e)], atol=1e-6)
    assert np.diff(curve.compression).max() < 0.12


def test_gaussian_pair():
    levels, r = np.linspace(-4.5, 4.5, 40), 0.8
    joint = np.exp(-(levels[:, None] ** 2 + levels**2 - 2 * r * levels[:, None] * levels) / 0.72)
    betas = np.array([10, 1.2, 2, 4])
    curve = information_bottleneck(joint / joint.sum(), betas, unit="nats")
    compression = np.maximum(0.5 * np.log((betas - 1) * r**2 / (1 - r**2)), 0)
    assert_allclose(curve.compression, compression, atol=5e-3)
    relevance = -0.5 * np.log(1 - r**2 * (1 - np.exp(-2 * compression)))
    assert_allclose(curve.relevance, relevance, atol=2e-3)


@given(counts(rows=2))
def test_a_binary_x_reaches_the_global_optimum(table):
    """T splits p(x = 1) into two posteriors, so a grid of pairs holds every candidate."""
    joint = table / table.sum()
    prior, channel = joint[1].sum(), table / table.sum(axis=1, keepdims=True)
    curve = information_bottleneck(joint)

    def cost(posterior, beta):
        p_x = np.stack([1 - posterior, posterior], axis=-1)
        return beta * entropy(p_x @ channel, base=2, axis=-1) - binary_entropy(posterior)

    low, high = np.linspace(0, prior, 80, endpoint=False)[:, None], np.linspace(prior, 1, 80)
    share = (prior - low) / (high - low)
    for at in range(0, len(curve.betas), 4):
        beta = curve.betas[at]
        best = ((1 - share) * cost(low, beta) + share * cost(high, beta)).min() - cost(prior, beta)
        assert curve.compression[at] - beta * curve.relevance[at] <= best + 1e-4


@given(counts())
def test_encoders_achieve_a_rising_curve_that_obeys_data_processing(table):
    joint = np.pad(table / table.sum(), (0, 1))  # One value of each never occurs.
    curve = information_bottleneck(joint)
    for at in range(0, len(curve.betas), 7):
        encoder = curve.encoders[at]
        assert_allclose(encoder.sum(axis=1), 1)
        achieved = information(joint.sum(axis=1)[:, None] * encoder), information(joint.T @ encoder)
        assert_allclose(achieved, (curve.compression[at], curve.relevance[at]), atol=1e-9)
    assert (np.diff([curve.compression, curve.relevance]) >= -1e-12).all()
    assert (curve.relevance <= np.minimum(curve.compression, information(joint)) + 1e-12).all()
    assert curve.relevance[-1] == pytest.approx(information(joint), abs=1e-3)


def test_samples_keep_the_column_that_matters_and_drop_the_rest():
    rows = np.arange(240)
    x = pd.DataFrame({"colour": np.array(["red", "blue", None])[rows % 3], "noise": rows % 4})
    curve = information_bottleneck(x=x.assign(id=rows), y=x["colour"].isna(), betas=[0.5, 3])
    assert_allclose([curve.compression, curve.relevance], [[0, binary_entropy(1 / 3)]] * 2)
    clusters = curve.encoders[1][curve.x_codes].argmax(axis=1)
    assert ((clusters == clusters[2]) == x["colour"].isna()).all()
    assert [note.subject for note in curve.notes] == ["id"]


def test_continuous_samples_are_binned_with_a_note():
    x = np.random.default_rng(0).normal(size=1000)
    curve = information_bottleneck(x=x, y=x > np.median(x), betas=5, bins=4)
    assert_allclose([curve.compression, curve.relevance], 1)
    assert [str(note) for note in curve.notes] == ["x: cut into at most 4 quantile bins"]


def test_too_few_samples_for_the_table_warn():
    noise = np.random.default_rng(0).integers(0, 5, (200, 4))
    with pytest.warns(InfolensWarning, match="may be chance"):
        information_bottleneck(x=noise[:, :3], y=noise[:, 3], betas=[2])


def test_many_values_of_x_share_clusters_with_a_note():
    p = np.linspace(0, 1, 300)
    joint = np.column_stack([p, 1 - p]) / 300
    curve = information_bottleneck(joint, [1e9])
    assert curve.encoders[0].shape[1] <= 256
    assert curve.relevance[0] == pytest.approx(information(joint), abs=1e-5)
    assert "256 clusters" in curve.notes[0].message


def test_stopping_early_warns():
    with pytest.warns(InfolensWarning, match="max_iterations"):
        information_bottleneck(symmetric(0.1), [2], max_iterations=2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "either"),
        ({"x": [0, 1]}, "either"),
        ({"p_xy": np.eye(2), "bins": 4}, "bins"),
        ({"p_xy": np.eye(2), "y": [0, 1]}, "either"),
        ({"x": [0, 1, 1], "y": [0, 1]}, "3 rows and y has 2"),
        ({"p_xy": 2 * symmetric(0.1)}, "sums to 2"),
        ({"p_xy": np.eye(2), "betas": [2, -1]}, "negative"),
        ({"p_xy": np.eye(2), "betas": [np.inf]}, "infinite"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        information_bottleneck(**arguments)
