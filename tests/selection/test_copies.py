"""With a count, an exact copy of a column is never chosen."""

import numpy as np
import pandas as pd
import pytest

from infolens import FeatureSelector, InfolensWarning


@pytest.fixture(params=["continuous", "discrete"])
def table(request):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(600, 4)).round(2), columns=["a", "b", "c", "noise"])
    X = X.round().clip(-1, 1) if request.param == "discrete" else X
    y = 1.5 * X.a + X.b + 0.9 * X.c + rng.normal(0, 0.3, 600) > 0
    return X.assign(negated=-X.a, tenths=10 * X.a), y


@pytest.mark.parametrize("method", ["jmi", "cmim", "mrmr", "mi", "gain-ratio", "relief"])
def test_the_first_column_stands_for_its_copies(table, method):
    assert sorted(FeatureSelector(method, 3).fit(*table).selected_) == [0, 1, 2]


def test_copies_change_no_gain(table):
    X, y = table
    plain = FeatureSelector("jmi", 4).fit(X.iloc[:, :4], y)
    copied = FeatureSelector("jmi", 4).fit(X.drop(columns="negated"), y)
    np.testing.assert_allclose(copied.gains_, plain.gains_)


def test_a_kept_copy_stands_for_its_original(table):
    selected = FeatureSelector("mi", 3, keep=["negated"]).fit(*table).selected_
    assert sorted(selected) == [1, 2, 4]


def test_copies_do_not_make_up_a_count(table):
    with pytest.warns(InfolensWarning, match="only 4 are not copies"):
        assert len(FeatureSelector("jmi", 5).fit(*table).selected_) == 4
