import json
import re

import numpy as np
import pytest
from typer.testing import CliRunner

from infolens.cli.app import app
from infolens.selection.methods.table import METHODS


@pytest.fixture
def table(tmp_path):
    """The label encodes two fair bits, a and b. The last row has none."""
    bits = [(i % 2, i // 2 % 2) for i in range(80)]
    noise = np.random.default_rng(0).integers(2, size=80)
    rows = [
        f"{i:03};{n};{'w' + str(a) + str(b)};{a},50;{b}"
        for i, ((a, b), n) in enumerate(zip(bits, noise, strict=True))
    ]
    (path := tmp_path / "t.csv").write_text(
        "\n".join(["id;noise;Label;a;b", *rows, "080;1;;0,50;1"])
    )
    return path


def select(*arguments):
    return CliRunner().invoke(app, ["select", *map(str, arguments)])


def test_help_lists_every_method():
    assert set(METHODS) <= set(
        re.findall(r"[\w-]+", re.sub(r"-\n +", "-", select("--help").stdout))
    )


def test_json_lists_the_columns_and_their_gains(table):
    result = json.loads(select(table, "--target", "label", "--method", "jmi", "--json").stdout)
    assert (result["format"], result["unit"], result["task"]["samples"]) == (1, "bits", 80)
    assert [step["name"] for step in result["selected"]] == ["a", "b"]
    assert [step["gain"] for step in result["selected"]] == pytest.approx([1, 1])
    note = {"kind": "unlabelled", "subject": "Label", "message": "dropped 1 row with no target"}
    assert note in result["notes"]


def test_the_reduced_table_has_every_row_unchanged(table):
    out = table.with_name("reduced.csv")
    result = select(table, "--target", "Label", "--keep", "ID", "-k", 2, "--out", out)
    assert "Selected 2 of 4 columns" in result.stdout
    cells = [line.split(";") for line in table.read_text().splitlines()]
    assert out.read_text().splitlines() == [";".join([row[0], *row[2:4]]) for row in cells]


def test_nothing_selected_comes_with_the_reason(table):
    assert "No column does better than random probes" in select(table, "--target", "noise").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "lable"], "t.csv: There is no column 'lable'. Did you mean 'Label'?"),
        (["--method", "jim"], "Unknown method 'jim'"),
        (["--keep", "a", "--keep", "b", "-k", "1"], "--keep"),
        (["--out", "TABLE"], "never overwritten"),
    ],
)
def test_bad_input_exits_2(table, options, message):
    before = table.read_bytes()
    result = select(table, *(table if option == "TABLE" else option for option in options))
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert table.read_bytes() == before


def test_a_given_split_is_written_with_the_selection_and_none_names_no_column(tmp_path):
    rows = [f"{i % 2},{i % 3},{'test' if i > 59 else 'train'},{i % 2}" for i in range(80)]
    (table := tmp_path / "t.csv").write_text("\n".join(["a,b,split,y", *rows]))
    line = f"select {table} --target y --method mi -k 1 --group none --time none --out {table}.csv"
    assert CliRunner().invoke(app, line.split()).exit_code == 0
    assert (tmp_path / "t.csv.csv").read_text().splitlines()[0] == "a,split,y"
