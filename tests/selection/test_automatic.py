import numpy as np
import pandas as pd
import pytest

from infolens import FeatureSelector, InfolensWarning
from infolens.columns.typed import read_columns
from infolens.information.measures.targets import read_target
from infolens.selection import choosing, screening
from infolens.selection.choosing import choose
from infolens.selection.methods import table
from infolens.selection.problem import SelectionProblem
from infolens.selection.selector import fit_quietly

METHODS = ["jmi", "cmim", "mrmr", "mi", "gain-ratio", "relief", "forest"]


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    monkeypatch.setattr("infolens.selection.methods.forest._TREES", 30)


def chosen(X, y, method="jmi", **options):
    return sorted(fit_quietly(FeatureSelector(method, **options), X, y).selected_)


@pytest.mark.parametrize("method", METHODS)
def test_noise_gives_nothing_and_says_why(method):
    rng = np.random.default_rng(0)
    with pytest.warns(InfolensWarning, match="nothing selected: .* random probes"):
        selector = FeatureSelector(method).fit(rng.normal(size=(300, 20)), np.arange(300) % 2)
    assert len(selector.selected_) == len(selector.gains_) == 0


def test_false_alarms_are_rare():
    tables = np.random.default_rng(0).normal(size=(100, 200, 11))
    assert sum(bool(chosen(table[:, 1:], table[:, 0])) for table in tables) <= 3


@pytest.mark.parametrize("method", METHODS)
def test_three_bits_that_define_eight_classes(method):
    X = np.random.default_rng(0).integers(0, 2, (400, 3))
    assert chosen(X, X @ [1, 2, 4], method) == [0, 1, 2]


@pytest.mark.parametrize("method", METHODS)
def test_xor_among_noise_bits(method):
    X = np.random.default_rng(0).integers(0, 2, (1000, 52))
    assert chosen(X, X[:, 7] ^ X[:, 30], method) == [7, 30]


def test_relief_finds_three_bits_that_matter_only_together():
    X = np.random.default_rng(0).integers(0, 2, (800, 10))
    assert chosen(X, X[:, :3].sum(axis=1) % 2, "relief") == [0, 1, 2]


def test_a_numeric_target_with_a_product_a_curve_and_a_line():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 40))
    y = X[:, 3] * X[:, 17] + X[:, 8] ** 2 / 2 + X[:, 30] + rng.normal(size=2000) / 2
    assert chosen(X, y) == [3, 8, 17, 30]


def test_noisy_repeats_are_relevant_and_exact_copies_are_not():
    rng = np.random.default_rng(0)
    a, b, *noise = rng.normal(size=(6, 1000))
    frame = pd.DataFrame({"a": a, "b": b, "near": a + noise[0] / 10, "noise": noise[1]})
    frame = frame.assign(minus=-a, exp=np.exp(b), kind=(noise[2] > 0))
    frame["word"] = frame["kind"].map({True: "yes", False: "no"})
    selector = FeatureSelector().fit(frame, a + b + frame["kind"] + noise[3] / 2)
    assert list(selector.get_feature_names_out()) == ["a", "b", "near", "kind"]
    assert "minus: left out: the same information as a" in map(str, selector.notes_)


def test_a_kept_column_stands_in_for_its_copies():
    X = np.random.default_rng(0).integers(0, 2, (300, 3))
    assert chosen(X[:, [0, 0, 1, 2]], X[:, 0] + X[:, 1], keep=[1, 3]) == [1, 2, 3]


def test_a_limited_pair_search_says_so_and_still_follows_relevant_columns(monkeypatch):
    monkeypatch.setattr(screening, "_SEARCH_VALUES", 1)
    monkeypatch.setattr(screening, "_FEWEST_ROWS", 500)
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (2000, 60))
    y = np.where(rng.random(2000) < 0.5, X[:, 5], X[:, 5] ^ X[:, 50] ^ 1) & (X[:, 5] | X[:, 40])
    selector = FeatureSelector().fit(X, y)
    assert sorted(selector.selected_) == [5, 40, 50]
    assert "a sample of 500 of the 2,000 rows" in str(selector.notes_)
    assert "the 10 most promising" in str(selector.notes_)


def test_a_count_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(choosing, "_STEP_VALUES", 1)
    monkeypatch.setattr(choosing, "_FEWEST_STEPS", 2)
    X = np.random.default_rng(0).integers(0, 2, (400, 3))
    selector = FeatureSelector().fit(X, X @ [1, 2, 4])
    assert len(selector.selected_) == 2
    assert "stopped at 2 of 3 relevant columns" in str(selector.notes_)


def test_short_columns_of_many_classes_count_as_costly(monkeypatch):
    y = np.arange(200) % 10
    X = np.random.default_rng(0).normal(size=(200, 30)) + y[:, None]
    monkeypatch.setattr(choosing, "_STEP_VALUES", 30 * X.size)  # enough to read X at every step
    monkeypatch.setattr(choosing, "_FEWEST_STEPS", 2)
    assert len(chosen(X, y)) == 2


def test_many_copies_make_few_notes():
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 30)) + 2 * y[:, None]
    selector = fit_quietly(FeatureSelector(), np.hstack([X, -X]), y)
    notes = [str(note) for note in selector.notes_ if "left out" in note.message]
    assert sorted(selector.selected_) == list(range(30))
    assert len(notes) == 11
    assert notes[-1].endswith("15 more columns: left out: the same information as other columns")


@pytest.mark.parametrize("method", METHODS)
def test_a_table_sorted_by_its_target_does_not_leak_through_category_codes(method):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"shop": rng.integers(100, size=400).astype(str), "x": rng.normal(size=400)})
    assert chosen(X, np.arange(400) >= 200, method) == []


def test_a_table_sorted_by_its_target_does_not_leak_through_pooled_levels():
    X = pd.DataFrame({"shop": np.random.default_rng(0).integers(8000, size=8000).astype(str)})
    assert chosen(X, np.arange(8000) < 200) == []


def test_madelon(public_data):
    X = pd.read_csv(public_data / "madelon-train.csv.gz")
    y = X.pop("target")
    # Madelon's relevant columns mix five factors, so only they correlate with others.
    correlations = np.abs(np.corrcoef(X.T) - np.eye(500)).max(axis=0)
    relevant, found = set(np.flatnonzero(correlations > 0.3)), set(chosen(X, y))
    assert len(relevant) == 20
    assert len(found & relevant) >= 18
    assert len(found - relevant) <= 2


def test_titanic(public_data):
    X = pd.read_csv(public_data / "titanic.csv")
    y = X.pop("Survived")
    names = X.columns[FeatureSelector().fit(X, y).selected_]
    assert names[0] == "Sex"
    assert not {"PassengerId", "Name"} & set(names)


def test_a_cap_keeps_the_strongest_of_the_relevant_columns():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=1000)
    X = y[:, None] ^ (rng.random((1000, 4)) < [0.3, 0.1, 0.35, 0.2])
    problem = SelectionProblem(read_columns(X), read_target(y, len(y)))
    selection = choose(problem, table.METHODS["jmi"], None, (), most=2)
    assert list(selection.positions) == [1, 3]
    assert "4 columns beat random probes; the 2 strongest" in str(selection.notes)


def test_an_effect_in_one_tail_is_found_by_default():
    rng = np.random.default_rng(0)
    X = rng.random((600, 5))
    y = rng.random(600) < np.select([X[:, 2] < 0.12, X[:, 2] < 0.33], [0.85, 0.3], 0.5)
    assert FeatureSelector().fit(X, y).selected_.tolist() == [2]
    with pytest.warns(InfolensWarning, match="nothing selected"):
        FeatureSelector(bins=3).fit(X, y)
