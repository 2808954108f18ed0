"""Estimates stay right under repeated rows, rare classes and extreme scales."""

import datetime
import json

import numpy as np
import pandas as pd
import pytest

import infolens as il

pytestmark = pytest.mark.filterwarnings("ignore::infolens.InfolensWarning")

ESTIMATES = {
    "information": lambda X, y: il.mutual_information(X[:, 0], y),
    "joint": il.mutual_information,
    "entropy": lambda X, y: il.entropy(X[:, 0]),
    "conditional entropy": lambda X, y: il.conditional_entropy(y, X),
    "columns": il.feature_information,
    "p-values": lambda X, y: il.rank_features(X, y).p_value.to_numpy(),
    "quadratic": il.quadratic_mutual_information,
    "selection": lambda X, y: il.FeatureSelector().fit(X, y).selected_,
    "blanket": lambda X, y: il.MarkovBlanketSelector().fit(X, y).selected_,
}


@pytest.fixture
def noise():
    rng = np.random.default_rng(0)
    return rng.normal(size=(400, 3)), rng.integers(2, size=400)


@pytest.mark.parametrize("name", ESTIMATES)
def test_repeating_the_rows_changes_no_estimate(noise, name):
    X, y = noise
    with pytest.warns(il.InfolensWarning, match="1,600 of the 2,000 rows are copies"):
        repeated = ESTIMATES[name](X.repeat(5, axis=0), y.repeat(5))
    np.testing.assert_allclose(repeated, ESTIMATES[name](X, y), atol=1e-12)


def test_a_projection_counts_repeated_rows_once(noise):
    X, y = noise
    model = il.MMIProjection(1, n_init=1).fit(X.repeat(5, axis=0), y.repeat(5))
    assert [note.kind for note in model.notes_] == ["repeated-rows"]
    assert model.history_.information.max() < 0.05


def test_the_analysis_of_repeated_noise_finds_nothing(noise):
    frame = pd.DataFrame(noise[0][:100], columns=list("abc")).assign(y=noise[1][:100])
    result = il.analyze(pd.concat([frame] * 5))
    assert min(feature["p_value"] for feature in json.loads(result.to_json())["features"]) > 0.01
    assert [warning.kind for warning in result.warnings].count("repeated-rows") == 1


@pytest.mark.parametrize("positives", [8, 20])
def test_a_blanket_is_found_for_a_rare_class(positives):
    X, y = np.random.default_rng(0).normal(size=(20_000, 5)), np.arange(20_000) < positives
    assert len(il.MarkovBlanketSelector().fit(X, y).selected_) == 0
    X[y, 2] += 3
    assert list(il.MarkovBlanketSelector().fit(X, y).selected_) == [2]


def test_a_blanket_is_found_for_thousands_of_classes():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20_000, 5)), np.arange(20_000) % 2000
    X[:, 2] += rng.normal(size=2000)[y]
    X[:, 3] += X[:, 2]
    assert list(il.MarkovBlanketSelector().fit(X, y).selected_) == [2]


@pytest.mark.parametrize("others", [[0], [0, -(2**60), -(2**60) - 1]])
def test_huge_whole_numbers_stay_apart_beside_small_ones(noise, others):
    y = noise[1]
    x = 2**60 + y
    x[: len(others)] = others
    assert il.mutual_information(x, y) == pytest.approx(1, abs=0.03)
    assert il.feature_information(x, y)[0] == pytest.approx(1, abs=0.03)


def test_a_projection_sees_huge_whole_numbers(noise):
    X = pd.DataFrame(noise[0]).assign(x=2**60 + noise[1]).rename(columns=str)
    X.loc[0, "x"] = 0
    feature = il.MMIProjection(1, n_init=1).fit_transform(X, noise[1])[:, 0]
    assert abs(np.corrcoef(feature, noise[1])[0, 1]) > 0.9


@pytest.mark.parametrize("scale", [1e-200, 1e200])
@pytest.mark.parametrize(
    "estimate",
    [
        il.quadratic_mutual_information,
        lambda X, y: il.mutual_information(X, y, estimator="gaussian"),
        lambda X, y: il.entropy(X, types="continuous") - np.log2(np.ptp(X[:, 0])),
        lambda X, y: il.MMIProjection(1, n_init=1).fit(X, y).history_.information.max(),
    ],
)
def test_the_scale_of_a_column_does_not_matter(noise, estimate, scale):
    X, y = noise[0][:150], noise[1][:150]
    X[:, 0] += 2 * y
    assert estimate(X * [scale, 1, 1], y) == pytest.approx(estimate(X, y), rel=0.02)


@pytest.mark.parametrize("dtype", [object, "datetime64[us]"])
def test_a_date_in_the_year_9999_is_a_date(noise, dtype):
    X, y = noise
    days = [
        datetime.datetime(2020, 1, 1) + datetime.timedelta(day) for day in 30 * X[:, 0] + 300 * y
    ]
    days[0] = datetime.datetime(9999, 12, 31)
    frame = pd.DataFrame({"day": pd.Series(days, dtype=dtype), "noise": X[:, 1]})
    feature = il.MMIProjection(1, n_init=1).fit_transform(frame, y)[:, 0]
    assert abs(np.corrcoef(feature, y)[0, 1]) > 0.9


@pytest.mark.parametrize("model", [il.FeatureSelector, il.MarkovBlanketSelector, il.MMIProjection])
def test_two_columns_with_one_name_are_refused(noise, model):
    with pytest.raises(il.InputError, match="Several columns are named 'a'"):
        model().fit(pd.DataFrame(noise[0], columns=list("aba")), noise[1])
