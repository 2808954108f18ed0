import json

import numpy as np
import pandas as pd
import pytest

import infolens as il
from infolens.analysis.tables.labelled import label_table
from infolens.analysis.tables.selection import select_columns
from infolens.api.loading import load
from infolens.core.errors import InputError

ROWS = 120


def kinds_of(data, kinds=None):
    columns = label_table(load(data, target="y", kinds=kinds)).columns
    return {name: columns.kind(at).name for at, name in enumerate(columns.names)}


@pytest.fixture
def frame():
    rows = np.arange(ROWS)
    return pd.DataFrame(
        {
            "version": np.array(["1.1", "1.10", "2.5"])[rows % 3],
            "created": 1_700_000_000 + 86_400 * rows,
            "year": 1990 + rows % 20,
            "serial": rows,
            "lap": [f"1:{row % 60:02}" for row in rows],
            "colours": np.array(["red blue", "red", "blue green", "green"])[rows % 4],
            "y": np.where(rows % 3 == 1, "new", "old"),
        }
    )


@pytest.mark.parametrize("from_file", [False, True])
def test_each_guess_can_be_overridden(frame, tmp_path, from_file):
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    data = path if from_file else frame
    wanted = {
        "version": "text",
        "created": "id",
        "year": "date",
        "serial": "number",
        "lap": "duration",
        "colours": "tags",
    }
    assert not kinds_of(data).items() & wanted.items()
    assert kinds_of(data, wanted) == wanted
    assert kinds_of(data, ["category", "YEAR=number"]) == (
        dict.fromkeys(wanted, "category") | {"year": "number"}
    )
    inputs = load(data, target="y", kinds={"created": "number", "year": "date"}).inputs
    assert inputs["created"].tolist() == frame["created"].tolist()
    assert inputs["year"].dt.year.tolist() == frame["year"].tolist()


def test_the_override_reaches_the_report_and_the_saved_model(frame, tmp_path):
    """As numbers, 1.1 and 1.10 are one value."""
    frame[["version", "year", "y"]].to_csv(path := tmp_path / "t.csv", index=False)
    analysis = il.analyze(path, "y", kinds={"version": "category", "year": "id"})
    result = json.loads(analysis.to_json())
    assert {f["name"]: f["kind"] for f in result["features"]} == {
        "version": "category",
        "year": "id",
    }
    assert "--kind version=category" in result["essential"]["command"]
    analysis.model.save(tmp_path / "model")
    (tmp_path / "new.csv").write_text("version\n1.10\n1.1\n")
    assert il.load_model(tmp_path / "model").predict(tmp_path / "new.csv").tolist() == [
        "new",
        "old",
    ]


def test_select_heeds_it(frame):
    for kinds, best in [(None, "version"), ("version=id", "year")]:
        data = load(frame[["version", "year", "y"]], target="y", kinds=kinds)
        assert select_columns(data, method="mi", count=1).selected[0].name == best


@pytest.mark.parametrize(
    ("kinds", "message"),
    [
        ({"version": "categry"}, "category"),
        ({"verson": "category"}, "Did you mean 'version'"),
        ({"colours": "number"}, "row 1 holds 'red blue', which is not a number"),
        ({"colours": "date"}, "which is not a date"),
        ({"y": "category"}, "is the target"),
        (["lap=text", "lap=id"], "both text and id"),
    ],
)
def test_a_kind_that_cannot_be_is_refused(frame, kinds, message):
    with pytest.raises(InputError, match=message):
        load(frame, target="y", kinds=kinds)


def test_images_are_of_no_other_kind():
    with pytest.raises(InputError, match="of the kind image"):
        load(np.zeros((4, 8, 8, 3), np.uint8), target=[0, 1, 0, 1], kinds="text")


def test_every_column_of_a_wide_table_is_on_the_page():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(2, size=(40, 230))).add_prefix("c").add_suffix("x")
    page = il.analyze(table.assign(y=table["c0x"]), "y").to_html()
    assert [name for name in table if name not in page] == []
