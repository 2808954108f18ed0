import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import infolens as il
from tests.measures.reference import binary_entropy, gaussian_bits, gaussian_pair

pytestmark = pytest.mark.filterwarnings("error")

X, Y = gaussian_pair(0.8, 2000)
NOISE = np.random.default_rng(1).normal(size=2000)
CONTINUOUS = ["auto", "neighbours", "gaussian", "parzen"]


@pytest.mark.parametrize("estimator", CONTINUOUS)
def test_gaussian_information_plain_joint_and_conditional(estimator):
    def bits(*variables):
        return il.mutual_information(*variables, estimator=estimator)

    # x and the noise each hold half the variance of their sum.
    assert bits(X, Y) == pytest.approx(gaussian_bits(0.8), abs=0.05)
    assert bits(np.c_[X, NOISE], Y) == pytest.approx(gaussian_bits(0.8), abs=0.06)
    expected = gaussian_bits(0.8) - gaussian_bits(0.8 / np.sqrt(2))
    assert bits(X, Y, X + NOISE) == pytest.approx(expected, abs=0.05)


def test_the_gaussian_estimator_is_the_formula_in_r_squared():
    design = np.c_[np.ones(2000), X, NOISE]
    r_squared = 1 - np.linalg.lstsq(design, Y)[1][0] / (2000 * Y.var())
    nats = il.mutual_information(np.c_[design, X], Y + 1e6, estimator="gaussian", unit="nats")
    assert nats == pytest.approx(-0.5 * np.log(1 - r_squared))


def test_auto_sees_nonlinear_dependence_in_several_dimensions():
    assert (
        il.mutual_information(np.c_[X, NOISE], X * NOISE + 0.3 * gaussian_pair(0, 2000, 5)[0]) > 0.8
    )


@pytest.mark.parametrize("estimator", ["gaussian", "parzen"])
def test_weights_undo_biased_sampling(estimator):
    x, y = gaussian_pair(0.8, 4000)
    chance = np.where(x * y > 0, 0.25, 1)
    kept = np.random.default_rng(1).random(4000) < chance
    sample = x[kept], y[kept], None, estimator
    weighted = il.mutual_information(*sample, sample_weight=1 / chance[kept])
    assert weighted == pytest.approx(gaussian_bits(0.8), abs=0.08)
    assert il.mutual_information(*sample) < weighted - 0.2


def test_sparse_columns_give_what_dense_ones_give():
    block = np.c_[np.maximum(X, 0), NOISE > 1]
    assert il.mutual_information(sparse.csr_array(block), Y) == il.mutual_information(block, Y)


def test_a_given_type_changes_the_estimator():
    levels = np.digitize(X, np.linspace(-2, 2, 60))
    as_text = il.mutual_information(levels.astype(str), Y)
    assert il.mutual_information(levels, Y, x_types="discrete") == pytest.approx(as_text)
    assert il.mutual_information(levels, Y) != pytest.approx(as_text)


@pytest.mark.parametrize("estimator", CONTINUOUS)
@pytest.mark.parametrize("rows", [1, 2, 3, 7])
def test_a_handful_of_rows_gives_a_number(estimator, rows):
    options = {"estimator": estimator, "x_types": "continuous", "y_types": "continuous"}
    warnings.simplefilter("ignore", il.InfolensWarning)
    assert il.mutual_information(X[:rows], Y[:rows], **options) >= 0
    assert il.mutual_information(X[:rows], Y[:rows], NOISE[:rows], **options) >= 0
    assert not np.isnan(il.entropy(X[:rows], estimator=estimator, types="continuous"))


@pytest.mark.parametrize(
    ("x", "options", "cause"),
    [
        (X, {"sample_weight": np.ones(2000)}, "takes no sample_weight"),
        (X, {"estimator": "parzen", "sample_weight": np.ones(3)}, "one weight for each"),
        (X, {"estimator": "parzen", "sample_weight": X}, "negative"),
        (X, {"estimator": "plugin"}, "counts values"),
        (X > 0, {"estimator": "corrected", "sample_weight": X**2}, "whole numbers"),
        (["a", "b"] * 1000, {"estimator": "gaussian"}, "no text"),
        (X, {"estimator": "neighbors"}, "Did you mean 'neighbours'"),
        (X, {"unit": "bans"}, "Unknown unit"),
        (X, {"n_neighbors": 0}, "n_neighbors"),
    ],
)
def test_impossible_requests_are_refused(x, options, cause):
    with pytest.raises(il.InputError, match=cause):
        il.mutual_information(x, Y > 0, **options)


def test_discrete_entropy():
    assert il.entropy(list("aabc")) == 1.5
    assert il.entropy([1, 2, 3, 4]) == 2
    assert il.entropy(np.arange(1024) % 128) == pytest.approx(7)
    assert il.entropy(["a", None], sample_weight=[0.1, 0.9]) == pytest.approx(binary_entropy(0.1))
    assert il.entropy([7.5] * 3) == 0


def test_corrected_entropy_allows_for_unseen_levels():
    draws = np.random.default_rng(0).integers(4096, size=2000)
    assert il.entropy(draws, estimator="corrected") == pytest.approx(12, abs=0.15)
    with pytest.warns(il.InfolensWarning, match="too low"):
        assert il.entropy(draws) < 11


@pytest.mark.parametrize("estimator", CONTINUOUS)
def test_gaussian_entropies(estimator):
    unit_normal = np.log2(2 * np.pi * np.e) / 2
    assert il.entropy(8 * X + 1e6, estimator=estimator) == pytest.approx(unit_normal + 3, abs=0.05)
    left = unit_normal - gaussian_bits(0.8)
    assert il.conditional_entropy(Y, X, estimator=estimator) == pytest.approx(left, abs=0.06)
    joint = il.entropy(np.c_[X * 1024, Y], estimator=estimator)
    assert joint == pytest.approx(unit_normal + 10 + left, abs=0.08)


def test_differential_entropy_with_rounding_gaps_and_levels():
    uniform = np.random.default_rng(0).uniform(0, 4, 2000)
    assert il.entropy(uniform.round(2)) == pytest.approx(2, abs=0.03)
    assert il.entropy(np.where(X > 0, uniform, np.nan)) == pytest.approx(1 + 2 / 2, abs=0.05)
    frame = pd.DataFrame({"own half": uniform > 2, "coin": X > 0, "value": uniform})
    assert il.entropy(frame) == pytest.approx(3, abs=0.05)


def test_columns_without_a_density_are_flagged():
    with pytest.warns(il.InfolensWarning, match="linear function"):
        assert il.entropy(np.c_[X, 2 * X]) == -np.inf
    with pytest.warns(il.InfolensWarning, match="no density"):
        il.entropy(np.maximum(X, 0))


def test_probabilities_are_not_silently_read_as_observations():
    p = [0.5, 0.25, 0.25]
    with pytest.warns(il.InfolensWarning, match="sample_weight=p"):
        il.entropy(p)
    assert il.entropy(range(len(p)), sample_weight=p) == pytest.approx(1.5)
    assert il.entropy([0, 0, 0, 1]) == pytest.approx(binary_entropy(0.25))


def test_the_gaussian_estimator_warns_of_chance_correlations():
    with pytest.warns(il.InfolensWarning, match="60 rows are few for 10 by 10 columns"):
        il.mutual_information(*gaussian_pair(0, (60, 10)), estimator="gaussian")
    estimate = il.mutual_information(*gaussian_pair(0.6, (2000, 10)), estimator="gaussian")
    assert estimate == pytest.approx(10 * gaussian_bits(0.6), rel=0.1)
