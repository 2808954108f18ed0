import numpy as np
import pandas as pd
import pytest

from infolens import FeatureSelector, feature_information
from infolens.selection.methods import relief
from infolens.selection.selector import fit_quietly
from tests.selection import reference


def weights(method, X, y, **options):
    selector = fit_quietly(FeatureSelector(method, X.shape[1], **options), X, y)
    return selector.gains_[np.argsort(selector.selected_)]


@pytest.fixture
def table():
    return np.random.default_rng(0).normal(size=(150, 5)) * [1, 10, 1e3, 1, 1] + 1e6


def test_relieff_matches_the_reference_even_for_a_small_class(table):
    y = np.digitize(table[:, 0], np.quantile(table[:, 0], [0.04, 0.6]))
    expected = reference.relieff(table, y, relief.NEIGHBOURS)
    assert weights("relief", table, y, n_jobs=2) == pytest.approx(expected, abs=1e-6)


def test_rrelieff_matches_the_reference(table):
    y = table[:, 0] + table[:, 1] / 10
    expected = reference.rrelieff(table, y, relief.NEIGHBOURS)
    assert weights("relief", table, y) == pytest.approx(expected, abs=1e-6)


def test_relief_weighs_bytes_as_it_weighs_floats():
    X = np.random.default_rng(0).integers(-100, 100, (120, 4))
    y = X[:, 0] > 0
    assert weights("relief", X, y) == pytest.approx(weights("relief", X / 7, y), abs=1e-3)


def test_relief_gives_categories_no_order():
    y = np.arange(480) % 12
    assert weights("relief", pd.DataFrame({"month": y.astype(str)}), y) == pytest.approx([1])


def test_relief_tells_when_it_samples(monkeypatch, table):
    monkeypatch.setattr(relief, "_MOST_ROWS", 100)
    selector = FeatureSelector("relief", 1).fit(table, np.arange(150) % 2)
    assert "relief: used a sample of 100 of the 150 rows" in map(str, selector.notes_)


def test_forest_gains_are_bits_that_add_up_to_the_entropy():
    a, b = np.tile([[0, 0, 1, 1], [0, 1, 0, 1]], 200)
    assert weights("forest", np.column_stack([a, b]), 2 * a + b) == pytest.approx([1, 1], abs=0.01)


def test_forest_gains_are_squared_error_for_numbers():
    a, b = np.tile([[0, 0, 1, 1], [0, 1, 0, 1]], 200)
    gains = weights("forest", np.column_stack([a, b]), 3.0 * a + 0.5 * b, task="regression")
    assert gains == pytest.approx([3**2 / 4, 0.5**2 / 4], abs=0.02)


@pytest.mark.filterwarnings("error")
def test_forest_takes_small_classes_without_a_warning():
    y = np.arange(40) % 25
    assert weights("forest", np.column_stack([y / 7]), y, task="classification")[0] > 1


def test_mi_ranks_by_feature_information(table):
    y = table[:, 0] + table[:, 1] / 10
    assert weights("mi", table, y) == pytest.approx(feature_information(table, y))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_a_forest_ranks_alike_at_any_scale_of_the_target(scale):
    X = np.random.default_rng(0).normal(size=(100, 3))
    assert FeatureSelector("forest", 1).fit(X, (X[:, 2] + X[:, 0] / 3) * scale).selected_ == [2]
