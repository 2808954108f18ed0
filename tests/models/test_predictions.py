"""Predictions that are streamed, joined back to their data, or left to Dask."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import infolens as il
from infolens.data.tables import cells
from infolens.data.tables.reading import read_batches
from tests.cli.test_predict import run
from tests.datasets.tables.conftest import small_batches  # noqa: F401
from tests.models.stored import FOLDER, houses

IDS = ["007", "NA", "1e5", " x", "", *(f"{n:03}" for n in range(10, 305))]


def customers(count=300):
    rng = np.random.default_rng(0)
    spend, plan = rng.normal(size=count).round(3), rng.choice(["basic", "plus"], count)
    left = np.where(spend + (plan == "plus") + rng.normal(size=count) > 0.5, "yes", "no")
    codes = [f"c{n}" for n in rng.permutation(count)]
    return pd.DataFrame({"code": codes, "spend": spend, "plan": plan, "left": left})


NEW = customers().drop(columns="left").assign(code=IDS)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    known = customers().assign(shop_id=np.arange(300) % 7, rebate=1.5, line=range(300))
    analysis = il.analyze(known, "left", drop=["shop_id", "rebate", "line"], effort="quick")
    analysis.model.save(path := tmp_path_factory.mktemp("model") / "churn.model")
    return path


@pytest.fixture(scope="module")
def model(saved):
    return il.load_model(saved)


@pytest.fixture
def tiny_batches(small_batches, monkeypatch):  # noqa: F811
    monkeypatch.setattr(cells, "BATCH_BYTES", 1000)


def as_written(path):
    table = pd.read_csv(path, dtype=str, na_filter=False)
    return table.astype({"example": int, "p_no": float, "p_yes": float})


@pytest.mark.usefixtures("tiny_batches")
@pytest.mark.parametrize("name", ["new.csv", "new.parquet", "parts"])
def test_a_streamed_table_gets_the_predictions_and_notes_of_the_whole(name, saved, model, tmp_path):
    new, data = NEW.copy(), tmp_path / name
    new.loc[[3, 150, 151, 290, 299], "plan"] = ["gold", "gold", "tin", "zinc", "lead"]
    if name == "parts":
        data.mkdir()
        for number, rows in enumerate([new[:120], new[120:]]):
            rows.to_csv(data / f"part-{number}.csv", index=False)
    else:
        (new.to_csv if name == "new.csv" else new.to_parquet)(data, index=False)
    assert len(list(read_batches(data, model._state.pipeline.schema))) > 1
    with pytest.warns(il.InfolensWarning) as warned:
        expected = model.predict_frame(new).assign(code=IDS)
    result = run(saved, data, "--out", tmp_path / "out.csv")
    found = as_written(tmp_path / "out.csv")
    assert found.pop("example").tolist() == list(range(1, 301))
    pd.testing.assert_frame_equal(found, expected, check_exact=True)
    (note,) = (str(each.message) for each in warned)
    assert note.endswith(
        "5 of 300 rows was not in the training data: 'gold', 'tin', 'zinc' and others"
    )
    assert result.stderr.count("plan:") == result.stderr.count(note) == 1


@pytest.mark.usefixtures("tiny_batches")
def test_a_failure_far_down_leaves_no_half_of_the_output(saved, tmp_path):
    data, out = tmp_path / "new.csv", tmp_path / "out.csv"
    data.write_bytes(pd.concat([NEW] * 10).to_csv(index=False).encode() + b"caf\xe9,1,plus\n")
    out.write_text("earlier")
    for result in (run(saved, data, "--out", out), run(saved, data)):
        assert (result.exit_code, result.stdout) == (2, "")
        assert "not UTF-8" in result.stderr
    assert (sorted(tmp_path.iterdir()), out.read_text()) == ([data, out], "earlier")


@pytest.mark.usefixtures("tiny_batches")
def test_empty_lines_are_no_rows(saved, tmp_path):
    (data := tmp_path / "new.csv").write_text(NEW.to_csv(index=False) + "\n" * 3000)
    assert len(run(saved, data).stdout.splitlines()) == 301
    NEW[:0].to_csv(data, index=False)
    NEW[:0].to_parquet(data.with_suffix(".parquet"))
    for empty in (data, data.with_suffix(".parquet")):
        assert "no rows" in run(saved, empty).stderr


def test_ids_are_carried_where_the_new_data_has_them(model, tmp_path):
    columns = ["example", "predicted", "p_no", "p_yes"]
    NEW.drop(columns="code").to_csv(tmp_path / "new.csv", index=False)
    assert list(model.predict_frame(tmp_path / "new.csv")) == columns
    table = pa.table(NEW[:2].assign(rebate=2, line=0)).append_column("shop_id", [[2**60 + 1, None]])
    pq.write_table(table, tmp_path / "new.parquet")
    found = model.predict_frame(tmp_path / "new.parquet")
    assert list(found) == [*columns, "code", "shop_id", "line"]
    assert found["shop_id"].fillna("").tolist() == [str(2**60 + 1), ""]


def test_rows_without_a_header_may_have_their_ids(model, tmp_path):
    NEW[5:].assign(shop_id=1, rebate=2, line=0).to_csv(
        tmp_path / "new.csv", index=False, header=False
    )
    found = model.predict_frame(tmp_path / "new.csv", no_header=True)
    assert found["code"].tolist() == IDS[5:]
    assert found["predicted"].tolist() == model.predict(NEW[5:]).tolist()


def test_an_id_never_takes_the_place_of_a_prediction():
    state = il.load_model(FOLDER / "table.model")._state
    schema = replace(state.pipeline.schema, names=(*state.pipeline.schema.names, "low"))
    pipeline = replace(state.pipeline, schema=schema, ids=("low",))
    found = il.Model(pipeline, state.target, state.calibration).predict_frame(
        houses(1).assign(low=7)
    )
    assert list(found) == ["predicted", "low", "high", "low (ID)"]


def test_a_frame_keeps_its_index(model):
    rows = NEW.set_index("code").iloc[[9, 2, 2]]
    found = model.predict_frame(rows)
    assert found.index.equals(rows.index)
    np.testing.assert_array_equal(found[["p_no", "p_yes"]], model.predict_proba(NEW)[[9, 2, 2]])


def test_labels_are_ignored_whatever_they_hold():
    model, new = il.load_model(FOLDER / "table.model"), houses(5)
    np.testing.assert_array_equal(model.predict(new.assign(price="unknown")), model.predict(new))


def test_a_dask_frame_gets_a_lazy_one(model):
    dask = pytest.importorskip("dask.dataframe")
    rows, seen = NEW.set_axis(np.arange(300) * 2).rename_axis("row"), []

    def partition(span):
        seen.append(span)
        return rows[slice(*span)]

    frame = dask.from_map(partition, [(0, 100), (100, 100), (100, 300)], meta=rows[:0])
    lazy = model.predict(frame), model.predict_proba(frame), model.predict_frame(frame)
    with pytest.raises(il.InputError, match="lacks 'spend'"):
        model.predict(frame.drop(columns="spend"))
    assert not seen
    whole = model.predict_frame(rows)
    for found, columns in zip(lazy, (["predicted"], ["p_no", "p_yes"], list(whole)), strict=True):
        pd.testing.assert_frame_equal(found.compute(), whole[columns], check_exact=True)
        pd.testing.assert_frame_equal(found._meta, whole[columns][:0])
    tasks = dict(lazy[0].optimize().dask).values()
    assert sum("Predictor(" in repr(getattr(task, "value", "")) for task in tasks) == 1


def test_a_dask_frame_gets_lazy_intervals():
    dask = pytest.importorskip("dask.dataframe")
    model, new = il.load_model(FOLDER / "table.model"), houses(9, seed=1)
    low, high = model.predict_interval(dask.from_pandas(new, 2))
    found = low["low"].compute(), high["high"].compute()
    np.testing.assert_array_equal(found, model.predict_interval(new))
