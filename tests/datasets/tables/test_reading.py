import datetime
import gzip
import io
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from infolens import InputError
from infolens.data.tables import text as table_text
from infolens.data.tables import unpacking
from infolens.data.tables.reading import find_column, read_table, table_from_frame

CLEAN = "name,size,count,label\nAnn,1.5,10,cat\nBo,2.25,20,dog\nCy,-3.5,30,cat\n"
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
BODY = "".join(ROWS)
EXPECTED = pd.DataFrame(
    {
        "name": ["Ann", "Bo", "Cy"],
        "size": [1.5, 2.25, -3.5],
        "count": [10, 20, 30],
        "label": ["cat", "dog", "cat"],
    }
)


def read(text, **options):
    return read_table(text.encode(), name="t.csv", **options)


def notes_of(table):
    return " | ".join(map(str, table.notes))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet(table):
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()


QUIET_VARIATIONS = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n  \n,,,\n"),
    "rows of separators": CLEAN + ",,,\n,,,\n",
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "quotes": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "spaces before quotes": '"' + CLEAN.strip().replace(",", '", "').replace("\n", '"\n"') + '"',
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in rows": HEADER + BODY.replace("\n", ",\n"),
    "trailing separator in header": HEADER.replace("\n", ",\n") + BODY,
    "whole numbers with points": CLEAN.replace("0,", "0.0,"),
}
NOTED_VARIATIONS = {
    "Pets": "Pets\n" + CLEAN,
    "Pets 2024": "Pets, 2024\n\n" + CLEAN,
    "Padded": "Padded,,,\n,,,\n" + CLEAN,
    "Exported": "Exported:,2024-01-01,,\nRows:,3,,\n" + CLEAN,
    "sep=": "sep=;\n" + CLEAN.replace(",", ";"),
    "Who": "Who,How much,How much,What\n" + CLEAN,
    "cm pieces": HEADER + ",cm,pieces,\n" + BODY,
    "$": HEADER + ",$,-,\n" + BODY,
    "Total": CLEAN + "Total,0.25,60,\n",
    "Source": CLEAN + "\nSource: a survey\n",
    "Office, 2024": CLEAN + "\nSource: Office, 2024\nAll rights reserved, here, there, too, yes\n",
    "# by me": "# by me, on Monday, at home, alone\n" + CLEAN,
    "Bonn, Germany": "Pets, 2024\nBonn, Germany\n" + CLEAN.replace(",", ";").replace(".", ","),
    "A footnote": CLEAN + "A footnote,,,\n",
    "# checked": HEADER + ROWS[0] + "# checked\n" + "".join(ROWS[1:]),
    "repeat of the header": HEADER + ROWS[0] + HEADER + "".join(ROWS[1:]),
}


@pytest.mark.parametrize("text", QUIET_VARIATIONS.values(), ids=QUIET_VARIATIONS)
def test_variations_give_the_clean_result(text):
    table = read(text)
    pd.testing.assert_frame_equal(table.frame, EXPECTED)
    assert table.notes == ()


@pytest.mark.parametrize("words", NOTED_VARIATIONS)
def test_rows_that_are_not_data_are_skipped_and_named(words):
    table = read(NOTED_VARIATIONS[words])
    pd.testing.assert_frame_equal(table.frame, EXPECTED)
    assert words in notes_of(table)


def test_every_format_gives_the_same_table_whatever_its_suffix(tmp_path):
    rows = [["Pets"], [], list(EXPECTED.columns), *EXPECTED.itertuples(index=False)]
    for data in (
        gzip.compress(CLEAN.encode()),
        parquet(pa.table(EXPECTED)),
        workbook(About=[["See the next sheet"]], Data=rows),
    ):
        (tmp_path / "pets.dat").write_bytes(data)
        pd.testing.assert_frame_equal(read_table(tmp_path / "pets.dat").frame, EXPECTED)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_named_by_the_user(encoding):
    data = CLEAN.replace("Ann", "Zoë").encode(encoding)
    with pytest.raises(InputError, match=r"t\.csv is not UTF-8 .* encoding="):
        read_table(data, name="t.csv")
    assert read_table(data, encoding=encoding).frame["name"][0] == "Zoë"


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (b"", {}, "is empty"),
        (HEADER.encode(), {}, "a header and no rows"),
        (b"a,b,c\n1,2,3\n4,5\n6,7,8\n", {}, "line 3: '4,5' has 2 cells and the header has 3"),
        (b"a,b,c\n1,2,3\n4\n6,7,8\n", {}, "line 3"),
        (b"a,b,c\n1,2,3\n4,5,6\n7,8", {}, "line 4"),
        (b"a,b,c\n1,2,3\n\n7,8", {}, "line 4"),
        (b"a,b,c\n1,2,3\n\nNew York,8\n4,5,6\n", {}, "line 4"),
        (b"size,label\n1,5,cat\n2,5,dog\n3,5,cat\n", {}, "line 2"),
        (b'a,b\n1,"x\n2,y\n3,z\n', {}, "line 2: a quote is opened"),
        (b'a,b\n1,"x\n2,y\n3,"z\n4,w\n', {}, "line 2: a quote is opened"),
        (CLEAN.encode(), {"encoding": "klingon"}, "Unknown encoding"),
        (CLEAN.encode(), {"delimiter": "::"}, "one character"),
        (CLEAN.encode(), {"decimal": ";"}, "a point or a comma"),
        (gzip.compress(CLEAN.encode())[:-12], {}, "damaged or cut short"),
        (parquet(pa.table(EXPECTED))[:-12], {}, "damaged or cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(data, options, message):
    with pytest.raises(InputError, match=message):
        read_table(data, **options)


def test_paths_that_are_no_table(tmp_path):
    for path, message in (("b.csv", "no file"), (".", "no table in .* no files")):
        with pytest.raises(InputError, match=message):
            read_table(tmp_path / path)


def test_other_delimiters_are_named_by_the_user():
    text = CLEAN.replace(",", "  ")
    with pytest.raises(InputError, match="`delimiter`"):
        find_column(read(text).frame, "label")
    pd.testing.assert_frame_equal(read(text, delimiter=" ").frame, EXPECTED)


def test_columns_without_a_name_of_their_own():
    table = read(",a,a,b\n0,1,2,x\n1,3,4,y\n")
    assert table.frame.to_dict("list") == {
        "column 1": [0, 1],
        "a": [1, 3],
        "a (column 3)": [2, 4],
        "b": ["x", "y"],
    }
    assert [note.subject for note in table.notes] == ["column 1", "a (column 3)"]


def test_row_labels_as_r_writes_them():
    frame = read("a\tb\nr1\t1\t2\nr2\t3\t4\n").frame
    assert frame.to_dict("list") == {"column 1": ["r1", "r2"], "a": [1, 3], "b": [2, 4]}


def test_a_header_that_looks_like_data_is_noted():
    assert "no_header" in notes_of(read("5.1,3.5,setosa\n4.9,3.0,setosa\n"))
    assert read("0,1,2\n0,1,2\n1,1,0\n").frame.shape == (2, 3)
    assert read("950,1000,1050.5,y\n1,2,3,a\n").notes == ()


def test_quoted_line_breaks_survive_the_ends_of_batches(monkeypatch):
    monkeypatch.setattr(table_text, "_HEAD_CHARACTERS", 50)
    monkeypatch.setattr(table_text, "_batch_characters", lambda head: 20)
    texts = [f'one\n"two", {i}\nthree' if i % 7 == 0 else f"plain {i}" for i in range(60)]
    frame = pd.DataFrame({"n": range(60), "text": texts})
    pd.testing.assert_frame_equal(read(frame.to_csv(index=False)).frame, frame)
    with pytest.raises(InputError, match="line 80"):
        read(frame.to_csv(index=False) + "1,2,3\n")


def test_other_delimiters_inside_long_quoted_cells_do_not_mislead():
    frame = pd.DataFrame({"n": range(9), "code": ["a;\nb;\nc;\nd;\n" * 2 + "end\n" * 20 + "x"] * 9})
    pd.testing.assert_frame_equal(read(frame.to_csv(index=False)).frame, frame)


def test_a_table_past_the_memory_limit_is_refused(monkeypatch):
    monkeypatch.setattr(unpacking, "_TEXT_COST", 1e15)
    with pytest.raises(InputError, match="memory"):
        read(CLEAN)


def test_workbook_cells_keep_their_values():
    day = datetime.datetime(2024, 2, 1, 9, 30)
    rows = [["x", "code", "day", "ok", 2024], [1.234, "007", day, True, 1], [2.5, "12", day, False]]
    frame = read_table(workbook(Data=rows), decimal=",").frame
    assert frame.iloc[0].tolist() == [1.234, "007", day, True, 1]
    assert frame["2024"].isna().tolist() == [False, True]


def test_numbers_stored_as_text_in_a_workbook():
    frame = read_table(workbook(Data=[["x", "n"], ["1,5", "1.200"], ["2,5", "15"]])).frame
    assert frame.to_dict("list") == {"x": [1.5, 2.5], "n": [1200, 15]}


def test_a_workbook_of_several_tables_needs_a_sheet():
    data = workbook(Train=[["a", "b"], [1, 2]], Test=[["a", "b"], [3, 4]])
    with pytest.raises(InputError, match=r"'Train', 'Test'.*`sheet`"):
        read_table(data)
    with pytest.raises(InputError, match="no sheet 'Val'"):
        read_table(data, sheet="Val")
    assert read_table(data, sheet="test").frame["a"].tolist() == [3]


def test_parquet_types():
    columns = {"price": [Decimal("1.50")], "day": [datetime.date(2024, 1, 2)], "tags": [[1, 2]]}
    table = read_table(parquet(pa.table({**columns, "__index_level_0__": [5]})))
    assert table.frame.to_dict("list") == {"price": [1.5], "day": [pd.Timestamp("2024-01-02")]}
    assert "tags: set aside" in notes_of(table)


def test_a_data_frame_gets_text_names_and_stays_unchanged():
    frame = pd.DataFrame(np.eye(3), columns=[0, "a", "a"], index=[7, 8, 9])
    assert list(table_from_frame(frame).frame.columns) == ["0", "a", "a (column 3)"]
    assert list(frame.columns) == [0, "a", "a"]


def test_text_in_a_frame_is_trimmed_as_in_a_file():
    frame = pd.DataFrame({"pet": ["cat\xa0", " cat", "cat"]})
    assert table_from_frame(frame).frame["pet"].tolist() == ["cat"] * 3
    assert frame["pet"].nunique() == 3


def test_find_column():
    frame = pd.DataFrame(columns=["Survived", "age", "Age"])
    assert find_column(frame, " SURVIVED") == "Survived"
    assert find_column(frame, "Age") == "Age"
    for name, message in (
        ("AGE", "'age', 'Age'"),
        ("survivd", "Did you mean 'Survived'"),
        ("y", "The columns are 'Survived', 'age', 'Age'"),
    ):
        with pytest.raises(InputError, match=message):
            find_column(frame, name)
