import numpy as np
import pandas as pd
import polars as pl
import pytest

import infolens as il
from infolens.data.tables.reading import read_table, table_from_frame
from tests.models.stored import FOLDER, houses, table_model

NEW = houses(20, seed=1)


@pytest.fixture(scope="module")
def model():
    return il.load_model(FOLDER / "table.model")


def test_one_row_alone_gets_the_same_prediction_as_in_a_batch(model, tmp_path):
    expected = model.predict(NEW)
    for row in (0, 7, 19):
        NEW[row : row + 1].to_csv(tmp_path / "row.csv", index=False)
        assert model.predict(tmp_path / "row.csv") == pytest.approx(expected[row : row + 1])


def test_frames_arrays_and_records_are_read_alike(model):
    expected, inputs = model.predict(NEW), NEW.drop(columns="price")
    for new in (pl.from_pandas(NEW), NEW.to_numpy(), inputs.to_numpy(), inputs.to_dict("records")):
        assert model.predict(new) == pytest.approx(expected)


def test_one_record_is_one_row(model):
    for record in (NEW.iloc[3], NEW.iloc[3].to_dict()):
        assert model.predict(record) == pytest.approx(model.predict(NEW)[3:4])


def test_a_file_that_pandas_has_read_is_read_as_the_file_is(tmp_path):
    rows = [("NA", "NA"), ("NA", ""), ("paved", ""), ("gravel", "EU")] * 3
    pd.DataFrame(rows + rows[1:2], columns=["alley", "region"]).to_csv(
        tmp_path / "t.csv", index=False
    )
    table = read_table(tmp_path / "t.csv")
    frame = table_from_frame(pd.read_csv(tmp_path / "t.csv"), like=table.schema).frame
    assert frame["alley"].tolist() == table.frame["alley"].tolist() == ["NA", *frame["alley"][1:]]
    assert frame["region"].isna().sum() == 10


def test_unseen_categories_and_missing_values_are_predicted(model):
    new = NEW.assign(town="Dover", area=np.nan, advert=None, price=np.nan)
    assert np.isfinite(model.predict(new)).sum() == len(NEW)


def test_all_missing_columns_are_named(model):
    with pytest.raises(il.InputError, match=r"lacks 'area'.*'sold'"):
        model.predict(NEW.drop(columns=["area", "sold"]))


@pytest.mark.parametrize(
    ("labels", "columns"),
    [
        (["cheap"], ["predicted", "p_0", "p_1"]),
        (["cheap", "large"], ["predicted", "p_cheap", "p_large"]),
        (["a", "b"], ["predicted a", "low a", "high a", "predicted b", "low b", "high b"]),
    ],
)
def test_each_kind_of_target_has_its_columns(labels, columns, tmp_path):
    a, b = np.random.default_rng(0).normal(size=(2, 90))
    frame = pd.DataFrame(
        {"x": a, "y": b, "a": a, "b": b, "cheap": (a < 0) * 1, "large": (b > 0) * 1}
    )
    frame = frame[["x", "y", *labels]]
    table_model(frame, labels).save(tmp_path / "model")
    frame.to_csv(tmp_path / "new.csv", index=False)
    table = il.load_model(tmp_path / "model").predict_frame(tmp_path / "new.csv")
    assert list(table.columns) == ["example", *columns]
    found = il.load_model(tmp_path / "model").predict(frame)
    assert found.dtype == frame[labels].to_numpy().dtype
    assert np.abs(found - frame[labels].squeeze().to_numpy()).mean() < 0.2
