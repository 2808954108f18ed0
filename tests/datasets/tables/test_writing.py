import datetime
import gzip

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from infolens import InfolensWarning, InputError
from infolens.data.tables.copying import copy_columns
from infolens.data.tables.reading import read_table, table_from_frame
from infolens.data.tables.writing import check_table_output, write_table

FRAME = pd.DataFrame(
    {
        "=name": ["=1+1", 'a "b", c\nd', "http://example.org"],
        "code": ["007", "9007199254740993", "1"],
        "x": [0.1 + 0.2, None, 1e-300],
        "n": [1, 2, 3],
        "ok": [True, False, True],
        "day": [datetime.datetime(2024, 1, day, 12) for day in (1, 2, 3)],
    }
).astype({"day": "datetime64[us]"})


@pytest.mark.filterwarnings("ignore:.*as a formula")
@pytest.mark.parametrize("suffix", [".csv", ".TSV", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx"])
def test_every_format_keeps_every_value(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    copy_columns(table_from_frame(FRAME), list(FRAME), path)
    pd.testing.assert_frame_equal(read_table(path).frame, FRAME)
    assert list(tmp_path.iterdir()) == [path]


def test_text_is_copied_cell_by_cell(tmp_path):
    table = read_table(b"Title\na;b;c;d\n007;1,50;x;?\n12;2,00;y;1e3\n")
    copy_columns(table, ["a", "b", "d"], tmp_path / "out.csv.gz")
    written = gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).decode()
    assert written.splitlines() == ["a;b;d", "007;1,50;?", "12;2,00;1e3"]


def test_parquet_keeps_its_types_and_its_long_integers(tmp_path):
    source = pa.table({"id": [2**62 + 1, None], "small": pa.array([1, 2], "int8"), "z": [0, 0]})
    pq.write_table(source, tmp_path / "in.parquet")
    table = read_table(tmp_path / "in.parquet")
    for name in ("out.parquet", "out.csv", "out.xlsx"):
        copy_columns(table, ["id", "small"], tmp_path / name)
    assert pq.read_table(tmp_path / "out.parquet") == source.select(["id", "small"])
    assert (tmp_path / "out.csv").read_text().split() == ["id,small", f"{2**62 + 1},1", ",2"]
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"].value == str(2**62 + 1)


def test_text_is_never_a_formula_or_a_link(tmp_path):
    write_table(FRAME, tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [(cell.data_type, cell.hyperlink) for cell in cells] == [("s", None)] * 4


def test_text_that_a_spreadsheet_would_run_is_written_unchanged_with_a_note(tmp_path):
    with pytest.warns(InfolensWarning, match=r"1 cell as a formula: '=1\+1'.*xlsx"):
        write_table(pd.DataFrame({"a": ["=1+1", "-2", "b"]}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().split() == ["a", "=1+1", "-2", "b"]


def test_whole_numbers_of_sixteen_digits_are_text_in_a_workbook(tmp_path):
    numbers = [10**15 - 1, 10**15 + 1]
    write_table(pd.DataFrame({"a": numbers, "b": map(float, numbers)}), tmp_path / "out.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert rows[1:] == [(numbers[0],) * 2, (str(numbers[1]),) * 2]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(InputError, match="40,000 characters"):
        write_table(pd.DataFrame({"a": ["x" * 40_000]}), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_outputs_are_checked_first(tmp_path):
    with pytest.raises(InputError, match=r"\.parquet"):
        check_table_output(None, tmp_path / "out.json")
