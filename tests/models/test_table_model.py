import json
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.tree import ExtraTreeClassifier

from infolens import InputError
from infolens.columns.typed import read_columns
from infolens.core.state import pack, unpack
from infolens.core.threads import sharing_threads
from infolens.data.splits import Fold
from infolens.models.base import Training
from infolens.models.forest import Tree, Trees
from infolens.models.table_model import fit_table_model
from infolens.models.tabular import Blend
from infolens.targets.reading import make_target

ROWS, TRAIN = 360, np.arange(280)


def make_table():
    rng = np.random.default_rng(0)
    moods = rng.choice(["good", "bad", "late"], ROWS)
    return pd.DataFrame(
        {
            "size": rng.normal(2000, 1, ROWS),
            "shop": rng.choice(["1", "2", "Harrods"], ROWS),
            "paid": rng.random(ROWS) < 0.5,
            "sent": rng.choice(np.array([True, False, None]), ROWS),
            "when": pd.date_range("2023-01-01", periods=ROWS, freq="41h", tz="Asia/Tokyo"),
            "review": [f"the parcel was {mood} says secret{i}" for i, mood in enumerate(moods)],
            "reply": [f"we are sorry about order {i % 30}" for i in range(ROWS)],
            "name": [f"customer{i}" for i in range(ROWS)],
        }
    )


TABLE = make_table()
SCORE = (TABLE["size"] - 2000 + (TABLE["shop"] == "1") + TABLE["paid"] + TABLE["sent"].eq(True)) + (
    TABLE["when"].dt.hour / 12 + TABLE["review"].str.contains("good")
)
LABELS = {
    "classification": pd.qcut(SCORE, 3, labels=list("abc")),
    "regression": SCORE,
    "multilabel": pd.DataFrame({"high": SCORE > 3, "low": SCORE < 2}),
}


@cache
def fitted(task="regression"):
    target, columns = make_target(LABELS[task], task), read_columns(TABLE)
    return fit_table_model(columns.take_rows(TRAIN), target.take(TRAIN), Blend.suiting(target), 0)


@pytest.mark.parametrize("task", LABELS)
def test_a_stored_model_predicts_raw_rows_as_cross_validation_does_and_each_as_if_alone(task):
    fold, target = Fold(TRAIN, np.arange(len(TRAIN), ROWS)), make_target(LABELS[task], task)
    expected = Blend().predict(read_columns(TABLE), target, fold, Training())
    arrays = {}
    model = unpack(json.loads(json.dumps(pack(fitted(task), arrays))), arrays)
    new = TABLE.iloc[fold.held_out, ::-1]
    assert expected.shape == (len(new), target.outputs, 3)
    np.testing.assert_array_equal(model.predict(new), expected)
    for row in (0, 41):
        np.testing.assert_array_equal(model.predict(new.iloc[[row]])[0], expected[row])


def test_it_names_its_columns_and_holds_no_identifier_and_no_text():
    model, arrays = fitted(), {}
    assert model.names == tuple(TABLE.columns[:-1])
    assert model.kinds == ("number", "category", "number", "category", "date", "text", "text")
    text = json.dumps(pack(model, arrays))
    assert not [secret for secret in ("customer", "secret", "we are", "Harrods") if secret in text]
    assert {array.dtype.kind for array in arrays.values()} <= set("biuf")


@pytest.mark.parametrize(
    ("column", "respell"),
    [
        ("shop", lambda cells: cells.astype(int)),
        ("shop", lambda cells: cells.astype(float)),
        ("shop", lambda cells: cells + ".0"),
        ("shop", lambda cells: cells.astype("category")),
        ("paid", lambda cells: cells.astype(str)),
        ("sent", lambda cells: cells.map({True: "TRUE", False: "False"})),
        ("sent", lambda cells: cells.map({True: "Yes", False: "no"})),
        ("size", lambda cells: cells.astype(object)),
        ("when", lambda cells: cells.dt.tz_convert("America/Lima").dt.as_unit("s")),
        ("when", lambda cells: cells.dt.tz_localize(None).dt.as_unit("ns")),
        ("when", lambda cells: cells.dt.tz_convert("America/Lima").astype(str)),
        ("when", lambda cells: cells.dt.strftime("%Y-%m-%d %H:%M")),
    ],
)
def test_another_spelling_of_the_same_cells_changes_nothing(column, respell):
    rows = TABLE[TABLE["shop"] != "Harrods"][:20]
    respelt = rows.assign(**{column: respell(rows[column])})
    np.testing.assert_array_equal(fitted().predict(respelt), fitted().predict(rows))


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, pd.NaT])
def test_columns_without_any_value_give_an_ordinary_prediction(gap):
    predicted = fitted().predict(pd.DataFrame(dict.fromkeys(TABLE, [gap] * 2)))
    assert (np.abs(predicted - SCORE.median()) < SCORE.std()).all()


def test_unseen_categories_are_all_alike_and_unseen_texts_keep_their_words():
    rows = TABLE.iloc[[0, 0, 0]].assign(shop=["x", "y", "y"], review=["so bad", "so bad", "good!!"])
    first, second, third = fitted().predict(rows)[:, 0]
    assert (first == second).all()
    assert (third > second).all()


def test_unseen_categories_are_counted_and_named():
    rows = TABLE[:5].assign(shop=["HARRODS", "1.0", None, "HARRODS", "3"], review="quite new")
    (note,) = fitted().unseen(rows).notes
    assert note.subject == "shop"
    assert note.message.endswith("3 of 5 rows was not in the training data: 'HARRODS', '3'")


@pytest.mark.parametrize(
    ("column", "cell"), [("size", "big"), ("size", np.inf), ("when", "soon"), ("when", 2024)]
)
def test_a_cell_of_another_kind_is_named(column, cell):
    with pytest.raises(InputError, match=f"Column {column} needs .* holds {cell!r}"):
        fitted().predict(TABLE.assign(**{column: cell}))


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match="'shop', 'when'"):
        fitted().predict(TABLE.drop(columns=["when", "shop", "name"]))


def test_chunks_change_nothing(monkeypatch):
    whole = fitted().predict(TABLE[:70])
    monkeypatch.setattr("infolens.models.table_model._CHUNK_CELLS", 1)
    monkeypatch.setattr("infolens.models.tabular._CHUNK_CELLS", 1)
    np.testing.assert_array_equal(fitted().predict(TABLE[:70]), whole)


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(np.random.default_rng(0).normal(size=(60, 600))),
        pd.DataFrame(np.eye(12)[np.arange(60) % 12]).astype(pd.SparseDtype(float, 0)),
        pd.DataFrame({"huge": 2**60 + np.arange(60) % 4, "far": np.arange(60) % 4 * 2**60}),
        pd.DataFrame({"wait": pd.to_timedelta(np.arange(60) % 12, "min")}),
        pd.DataFrame({"day": pd.date_range("2024-01-01", periods=60).date}),
        TABLE[["review"]][:60],
        TABLE[["name"]][:60],
    ],
    ids=["wide", "sparse", "huge", "durations", "days", "only text", "only names"],
)
def test_unusual_tables_are_stored_and_read_again(table):
    columns, target = read_columns(table), make_target(np.arange(60) % 12, "classification")
    blend, train, arrays = Blend.suiting(target, quick=True), np.arange(48), {}
    expected = blend.predict(columns, target, Fold(train, np.arange(48, 60)), Training())
    model = fit_table_model(columns.take_rows(train), target.take(train), blend, 0)
    model = unpack(json.loads(json.dumps(pack(model, arrays))), arrays)
    np.testing.assert_array_equal(model.predict(table[48:]), expected)
    np.testing.assert_array_equal(model.predict(table[59:]), expected[-1:])


def test_a_copied_tree_answers_as_the_original():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(300, 4)).astype(np.float32)
    grown = ExtraTreeClassifier(min_samples_leaf=3, random_state=0)
    codes, weights = rng.integers(7, size=200), rng.uniform(1, 3, 200)
    grown.fit(inputs[:200], codes, weights)
    tree = Tree.of(grown.tree_, inputs[:200], sparse.coo_matrix(np.eye(7)[codes]), weights)
    copied = Trees((tree,), shares=np.ones(7))
    assert np.exp(copied.predict(inputs)) == pytest.approx((grown.predict_proba(inputs) + 1) / 2)
    for damaged in ("feature", "children", "outputs"):
        with pytest.raises(IndexError):
            replace(
                copied, trees=(replace(tree, **{damaged: getattr(tree, damaged) + 999}),)
            ).predict(inputs)


def test_threads_change_nothing(monkeypatch):
    whole = fitted().predict(TABLE[:70])
    monkeypatch.setattr("infolens.models.tabular._CHUNK_CELLS", 1)
    with sharing_threads(3):
        np.testing.assert_array_equal(fitted().predict(TABLE[:70]), whole)
