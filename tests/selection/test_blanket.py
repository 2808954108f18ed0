import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from infolens import InfolensWarning, InputError, MarkovBlanketSelector
from infolens.selection.blanket.residuals import Expansion, ResidualTest

ROWS = 2000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def blanket_of(y, **columns):
    selector = MarkovBlanketSelector().fit(pd.DataFrame(columns), y)
    assert selector.information_lost_ < 0.02
    return set(selector.get_feature_names_out())


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_discrete_parents_children_and_spouses(rng, layout):
    def noisy(bits):
        return bits ^ (rng.random(ROWS) < 0.15)

    grandparent, spouse, noise = rng.integers(0, 2, (3, ROWS))
    parent = noisy(grandparent)
    y = noisy(parent)
    child = noisy(y | spouse)
    X = np.column_stack([grandparent, parent, noisy(parent), child, spouse, noisy(child), noise])
    assert sorted(MarkovBlanketSelector().fit(layout(X), y).selected_) == [1, 3, 4]


def test_gaussian_columns_where_a_sibling_stands_in_for_both_parents(rng):
    old, b, spouse, *e = rng.normal(size=(8, ROWS))
    a = old + e[0] / 2
    y = a + b + e[1]
    child = y + spouse + e[2] / 2
    others = {"old": old, "sibling": a + b + e[3] / 2, "young": child + e[4] / 2}
    found = blanket_of(y, a=a, b=b, child=child, spouse=spouse, **others)
    assert found == {"a", "b", "child", "spouse"}


def test_curves_that_have_no_correlation(rng):
    a, b, *e = rng.normal(size=(5, ROWS))
    y = a**2 + np.cos(2 * b) + e[0] / 3
    assert blanket_of(y, a=a, b=b, echo=a**2 + e[1], near=b + e[2] / 5) == {"a", "b"}


def test_mixed_columns(rng):
    size, spouse, *e = rng.normal(size=(5, ROWS))
    town = rng.choice(["Ayr", "Bath", "Cork"], ROWS)
    y = size + (town == "Bath") + e[0] / 2 > 0
    child = y + spouse + e[1] / 2
    others = {"high": child > 0, "rent": size + (town == "Cork") + e[2], "twin": size}
    found = blanket_of(y, size=size, town=town, child=child, spouse=spouse, **others)
    assert found - {"size", "twin"} == {"town", "child", "spouse"}
    assert len(found) == 4


@pytest.mark.parametrize("discrete", [True, False])
def test_xor(rng, discrete):
    X = rng.normal(size=(600, 12))
    selector = MarkovBlanketSelector().fit(X > 0 if discrete else X, X[:, 3] * X[:, 9] > 0)
    assert sorted(selector.selected_) == [3, 9]


def test_noise_has_an_empty_blanket(rng):
    with pytest.warns(InfolensWarning, match="nothing selected"):
        selector = MarkovBlanketSelector().fit(rng.normal(size=(300, 50)), rng.normal(size=300))
    assert selector.information_lost_ < 0.02


@pytest.mark.filterwarnings("ignore::infolens.InfolensWarning")
@pytest.mark.parametrize("discrete", [True, False])
def test_an_empty_blanket_loses_all_the_information(rng, discrete):
    X = rng.normal(size=(1500, 4))
    if discrete:
        X, y, bits = X > 0, (X[:, :2] > 0) @ [1, 2], 2
    else:
        y, bits = X[:, 0] + X[:, 1] + rng.normal(size=1500), np.log2(3) / 2
    selector = MarkovBlanketSelector(alpha=1e-300).fit(X, y)
    assert len(selector.selected_) == 0
    assert selector.information_lost_ == pytest.approx(bits, abs=0.1)


def test_the_residual_test_keeps_its_level_with_curves_and_unequal_variances(rng):
    z = rng.normal(size=500)
    y = z**2 + np.abs(z) * rng.normal(size=500)
    test = ResidualTest(Expansion(y, False), [Expansion(z, False)])
    columns = z**2 + np.abs(z) * rng.normal(size=(300, 500))
    strengths = np.array([test.strength(Expansion(x, False)) for x in columns])
    assert np.mean(strengths > 1.645) < 0.07
    assert test.strength(Expansion(columns[0] + y / 2, False)) > 3


@pytest.mark.parametrize("alpha", [0, 1, "small"])
def test_alpha_is_a_probability(alpha):
    with pytest.raises(InputError, match="between 0 and 1"):
        MarkovBlanketSelector(alpha).fit(np.eye(4), [0, 1, 0, 1])


@pytest.mark.filterwarnings("ignore::infolens.InfolensWarning")
def test_alarm(public_data):
    table, scores = pd.read_csv(public_data / "alarm.csv.gz"), []
    for name, truth in json.loads((public_data / "alarm-blankets.json").read_text()).items():
        selector = MarkovBlanketSelector().fit(table.drop(columns=name), table[name])
        found = set(selector.get_feature_names_out())
        scores.append(2 * len(found & set(truth)) / (len(found) + len(truth)))
    assert np.mean(scores) >= 0.92
