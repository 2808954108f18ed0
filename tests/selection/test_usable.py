import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

import infolens as il
from infolens import FeatureSelector, InfolensWarning, InputError
from infolens.columns.typed import read_columns
from infolens.selection.problem import SelectionProblem
from infolens.selection.usable.least_squares import LeastSquares, Omissions
from infolens.selection.usable.method import order_by_usable
from infolens.targets.reading import make_target


def normal(names, rows=500):
    values = np.random.default_rng(0).normal(size=(rows, len(names)))
    return pd.DataFrame(values, columns=list(names))


def chosen(X, y, method="usable", count="auto", together=None, keep=None, **about_rows):
    selector = FeatureSelector(method, count, together=together, keep=keep)
    return list(X.columns[selector.fit(X, y, **about_rows).selected_])


def test_a_weak_column_comes_before_a_near_copy_of_a_strong_one():
    X = normal("abcde")
    y = 3 * X["a"] + X["b"] + X.pop("e") / 2
    X["c"] = X["a"] + X["c"] / 50
    assert chosen(X, y) in (["a", "b"], ["c", "b"])


def test_a_quick_ordering_is_not_led_by_half_of_a_pair():
    X = normal("abc")
    y, X["c"] = 2 * X["a"] + X["c"], X["b"] + X["c"] / 10
    problem = SelectionProblem(read_columns(X), make_target(y, None))
    assert order_by_usable(problem, quick=True).first(1).tolist() == [0]


def test_a_pair_is_found_among_many_columns():
    X = normal([f"x{i}" for i in range(120)], 300)
    assert set(chosen(X, X["x7"] * X["x90"] > 0)) == {"x7", "x90"}


def test_a_crowd_of_near_copies_does_not_shut_out_a_weaker_column():
    X = normal([f"x{i}" for i in range(121)], 300)
    signal, weak = X.pop("x0"), X.pop("x1")
    X = (X / 20).add(signal, axis=0).copy().assign(weak=weak)
    assert "weak" in chosen(X, 1.5 * signal + weak)


def test_sparse_input_with_many_classes():
    X = np.random.default_rng(0).integers(4, size=(300, 5))
    selector = FeatureSelector("usable", task="classification")
    assert set(selector.fit(sparse.csr_array(X), 4 * X[:, 1] + X[:, 3]).selected_) == {1, 3}


def test_metadata_for_others_passes_the_selector_by():
    X, y = normal("ab", 60), np.arange(60) % 2
    with sklearn.config_context(enable_metadata_routing=True):
        model = LogisticRegression().set_fit_request(sample_weight=True)
        make_pipeline(FeatureSelector("mi", 1), model).fit(X, y, sample_weight=1 + 99 * y)
    assert model.intercept_ > 3


def test_noise_gives_nothing_but_a_count_is_still_met():
    X, y = normal("abcd", 100), np.arange(100) % 2
    with pytest.warns(InfolensWarning, match="nothing selected"):
        assert chosen(X, y) == []
    assert chosen(X, y, count=2, keep=["d"])[0] == "d"


def test_leaving_inputs_out_equals_fitting_without_them():
    X = normal("abcd", 60).to_numpy()
    X = X - X[:50].mean(axis=0)
    y, omitted = X[:50] @ [1, 2, 3, 4], np.array([True, False, True, False])
    model = LeastSquares(X[:50], X[:50].T @ X[:50]).regress(y)
    expected = [Ridge(1).fit(x[:50], y).predict(x[50:]) for x in (X, X[:, ~omitted])]
    assert model.predict(Omissions(X[50:], [omitted])) == pytest.approx(np.concatenate(expected))


@pytest.mark.parametrize("method", ["usable", "jmi"])
def test_a_set_is_kept_as_one_and_counts_as_one(method):
    X = normal("abcde", 300)
    y = 2 * X["b"] + X["d"]
    *members, last = chosen(X, y, method, 2, together=[["a", "b"], ["a", "e"]])
    assert (sorted(members), last) == (["a", "b", "e"], "d")


@pytest.mark.parametrize("method", ["usable", "jmi"])
def test_the_heavy_rows_decide(method):
    X, rare = normal("ab"), np.arange(500) < 150
    y = np.where(rare, X["a"], X["b"]) > 0
    assert chosen(X, y, method, 1) == ["b"]
    assert chosen(X, y, method, 1, sample_weight=np.where(rare, 20, 1)) == ["a"]


def test_groups_reach_the_selector_and_stop_it_recognising_people():
    X, person = normal("ab", 300), np.arange(300) // 10
    X["shoe"] = [f"size {p}" for p in person]
    y = 3 * X["b"].to_numpy()[person] + X.pop("a") > 0
    assert chosen(X, y, count=1) == ["shoe"]
    X["clue"] = y + normal("xyz", 300)["z"]
    with sklearn.config_context(enable_metadata_routing=True):
        selector = FeatureSelector("usable", 1).set_fit_request(groups=True)
        make_pipeline(selector, LogisticRegression()).fit(X, y, groups=person)
    assert list(selector.get_feature_names_out()) == ["clue"]
    with pytest.warns(InfolensWarning, match="has no effect"):
        chosen(X, y, "jmi", groups=person)


def test_a_column_that_only_recalls_the_period_is_of_no_use_in_the_future():
    X, period = normal("abc", 400), np.arange(400) // 20
    y = 3 * X.pop("c").to_numpy()[period] + X["a"]
    X["batch"] = [f"batch {p}" for p in period]
    assert chosen(X, y, count=1) == ["batch"]
    assert chosen(X, y, count=1, time=period) == ["a"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sample_weight": [1, 2]}, "one weight a row"),
        ({"sample_weight": [-1] * 40}, "holds -1"),
        ({"sample_weight": [0] * 40}, "zero for all rows"),
        ({"time": ["late"] * 40}, "dates or numbers"),
        ({"together": [["a"]]}, "two columns or more"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        chosen(normal("ab", 40), np.arange(40) % 2, **arguments)


def test_polars_and_arrow_frames_go_in_and_keep_their_types():
    sizes = pl.Series("size", [None, *range(1, 6)] * 20, pl.Int16)
    kinds = pl.Series("kind", ["u", "v"] * 60, pl.Enum(["v", "u"]))
    X = pl.DataFrame([sizes, kinds, pl.Series("noise", normal("a", 120)["a"])])
    y, selector = (
        pl.Series("y", ["no", "yes"] * 60),
        FeatureSelector("mi", 2, keep=["size", "kind"]),
    )
    with pytest.warns(InfolensWarning, match="leak"):
        arrow = selector.fit_transform(X.to_arrow(), pa.array(y))
    assert arrow.equals(X.to_arrow().select(["size", "kind"]))
    assert selector.set_output(transform="polars").transform(X).equals(X.drop("noise"))
    assert selector.transform(X).schema == X.drop("noise").schema
    expected = il.feature_information(X.to_pandas(), y.to_pandas())
    for frame in (X, X.to_arrow()):
        assert il.feature_information(frame, y) == pytest.approx(expected)
        assert il.MMIProjection(1, n_init=1).fit_transform(frame, y).shape == (120, 1)
