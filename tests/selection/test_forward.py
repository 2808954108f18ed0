import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from infolens import FeatureSelector
from tests.selection import reference

pytestmark = pytest.mark.filterwarnings("ignore::infolens.InfolensWarning")
forward_methods = pytest.mark.parametrize("method", reference.CRITERIA)


def discrete_table(seed, rows, columns, levels):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, rng.integers(2, levels + 1, columns), (rows, columns))
    X[:, 4], X[:, 5] = X[:, 0], np.where(rng.random(rows) < 0.8, X[:, 1], 0)
    return X, np.digitize(X[:, :3].sum(axis=1) + rng.normal(size=rows), [levels / 2, levels])


@forward_methods
@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from([40, 150]), st.sampled_from([2, 4, 9]), st.booleans())
def test_order_and_gains_match_the_reference(method, seed, rows, levels, keeping):
    X, y = discrete_table(seed, rows, 9, levels)
    keep = (7, 2) if keeping else ()
    order, gains = reference.forward(method, X, y, 6, keep)
    selector = FeatureSelector(method, 6, keep=keep).fit(X, y)
    assert selector.selected_.tolist() == order
    assert selector.gains_ == pytest.approx(gains, abs=1e-9)


def test_lazy_cmim_matches_the_reference_across_batches(monkeypatch):
    monkeypatch.setattr("infolens.selection.methods.forward._BATCH_VALUES", 0)
    rng = np.random.default_rng(0)
    causes = rng.integers(0, 2, (100, 5))
    X = np.tile(causes, 40) ^ (rng.random((100, 200)) < 0.1)
    y = causes.sum(axis=1) > 2
    selected = FeatureSelector("cmim", 7).fit(X, y).selected_
    assert selected.tolist() == reference.forward("cmim", X, y, 7)[0]


@forward_methods
def test_one_form_of_a_bit_is_enough(method):
    a, b = np.tile([[0, 0, 1, 1], [0, 1, 0, 1]], 100)
    selector = FeatureSelector(method, 2).fit(np.column_stack([a, a, 1 - a, b]), 2 * a + b)
    assert selector.selected_.tolist() == [0, 3]
    assert selector.gains_.sum() == pytest.approx(2)


@forward_methods
def test_a_pair_opens_the_selection_when_no_column_tells_anything_alone(method):
    X = np.random.default_rng(0).integers(0, 2, (500, 30))
    selector = FeatureSelector(method, 2).fit(X, X[:, 11] ^ X[:, 23])
    assert selector.selected_.tolist() == [11, 23]
    assert "together" in str(selector.notes_)


@forward_methods
def test_many_levels_earn_nothing_by_chance(method):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 600)
    weak, postcode = y ^ (rng.random(600) < 0.3), rng.integers(0, 200, 600).astype(str)
    assert reference.information(postcode, y) > reference.information(weak, y)
    selector = FeatureSelector(method, 2).fit(np.column_stack([postcode, weak]), y)
    assert selector.selected_.tolist() == [1, 0]
    assert abs(selector.gains_[1]) < 0.05


def test_gain_ratio_is_information_over_entropy():
    X, y = discrete_table(0, 200, 6, 5)
    selector = FeatureSelector("gain-ratio", 6).fit(X, y)
    ratios = np.array([reference.information(x, y) / reference.entropy(x) for x in X.T])
    assert selector.gains_ == pytest.approx(ratios[selector.selected_])
    assert selector.gains_ == pytest.approx(np.sort(ratios)[::-1])
