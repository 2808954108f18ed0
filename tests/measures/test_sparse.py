"""Sparse columns are scored from their entries alone, with the results of dense ones."""

import numpy as np
import pytest
from scipy import sparse

import infolens as il
from infolens.columns.binning import discretise, sparse_codes
from infolens.columns.typed import read_columns
from infolens.information.measures import ranking
from infolens.information.measures.estimators import centres

pytestmark = pytest.mark.filterwarnings("ignore::infolens.InfolensWarning")


@pytest.fixture
def table():
    """Columns from empty to full, of fractions, counts and rounded values, with signs and gaps."""
    rng = np.random.default_rng(0)
    y = np.minimum(rng.geometric(0.6, 600), 6)
    values = rng.normal(y[:, None] - 1, 1, (600, 90))
    values[:, ::3], values[:, 1::3] = values[:, ::3].round(), values[:, 1::3].round(1)
    values[rng.random(values.shape) < 0.02] = np.nan
    return np.where(rng.random(values.shape) < np.linspace(0, 1.1, 90) ** 3, values, 0), y


@pytest.mark.parametrize("types", [None, "discrete", "continuous"])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_information_is_that_of_the_dense_table(table, task, types):
    X, y = table
    found = il.feature_information(sparse.csr_array(X), y, task=task, types=types)
    np.testing.assert_allclose(
        found, il.feature_information(X, y, task=task, types=types), atol=1e-9
    )


@pytest.mark.parametrize("types", [None, "discrete"])
def test_types_and_bins_are_those_of_the_dense_table(table, types):
    dense, thin = (read_columns(X, types=types) for X in (table[0], sparse.csc_array(table[0])))
    np.testing.assert_array_equal([thin.discrete, thin.usable], [dense.discrete, dense.usable])
    expected, found = discretise(dense, 5), sparse_codes(thin, 5)
    np.testing.assert_array_equal(found.levels, expected.levels)
    for ours, theirs, levels in zip(
        found.codes.toarray(), expected.codes, found.levels, strict=True
    ):
        assert len(set(zip(ours, theirs, strict=True))) == len(set(ours)) == levels


def test_a_large_table_is_scored_against_bins_of_a_numeric_target(monkeypatch):
    monkeypatch.setattr(ranking, "_SEARCHED_CELLS", 0)
    rng = np.random.default_rng(0)
    X = rng.random((4000, 3)) < 0.03
    y = 2 * X[:, 0] + rng.normal(size=4000)
    with pytest.warns(il.InfolensWarning, match="quantile bins"):
        found = il.feature_information(sparse.csr_array(X), y)
    np.testing.assert_allclose(found, il.feature_information(X, y), atol=0.015)


def test_a_sample_of_centres_gives_the_joint_information_of_all_rows(monkeypatch):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1500, 12)), np.arange(1500) < 30
    X[y] += 2
    whole = il.mutual_information(X, y)
    monkeypatch.setattr(centres, "_DISTANCES", 0)
    monkeypatch.setattr(centres, "_FEWEST_CENTRES", 300)
    with pytest.warns(il.InfolensWarning, match="averaged over about 300 rows"):
        sampled = il.mutual_information(X, y)
    assert sampled == pytest.approx(whole, abs=0.01)
    assert il.mutual_information(y[::-1], X[::-1]) == pytest.approx(sampled)
