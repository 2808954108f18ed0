import io
import json

import numpy as np
import pandas as pd
import pytest

from infolens import InputError
from infolens.core.state import pack, unpack
from infolens.data.tables.reading import read_table, table_from_frame

GERMAN = """Export

day;price;zip;region;ok;note;y
;EUR;;;;;
01/02/2024;1,234;007;NA;true;12;1
13/02/2024;2,5;123;EU;false;good stuff;0
;;;;;;1
03/04/2024 ;1.000;045;café;TRUE;Total;0
"""


def rows(table):
    return [[None if pd.isna(v) else v for v in row] for row in table.frame.astype(object).values]


def schema_of(text, **options):
    """The schema of a file whose last column is the label, as a model file gives it back."""
    schema = read_table(text.encode(), **options).schema
    *inputs, label = schema.names
    return unpack(json.loads(json.dumps(pack(schema.only(inputs, [label]), {}))), {})


def read(text, like, **options):
    return rows(read_table(text.encode(), like=like, **options))


def test_each_row_alone_is_read_as_in_training():
    like, expected = schema_of(GERMAN), rows(read_table(GERMAN.encode()))
    assert expected[0] == [pd.Timestamp("2024-02-01"), 1.234, "007", "NA", True, "12", 1]
    assert read(GERMAN, like) == expected
    _, _, header, units, *lines = (line.rpartition(";")[0] for line in GERMAN.splitlines())
    for line, row in zip(lines, expected, strict=True):
        assert read(f"{header}\n{line}\n", like) == [row[:-1]]
    assert read(f"{header}\n{units}\n{lines[0]}", like) == [expected[0][:-1]]


def test_columns_match_by_name_and_a_missing_one_is_named():
    like = schema_of("a,b,b,y\n1,x,2,0\n").only(["a", "b (column 3)"])
    assert read('b,extra,B , A\nx,"1,234",5,6\n', like) == [[6, 5]]
    with pytest.raises(InputError, match=r"lacks 'b \(column 3\)'"):
        read("a,b\n1,x\n", like)


def test_another_convention_is_followed_where_it_is_clear():
    like, day = schema_of(GERMAN).only(["day", "price"]), pd.Timestamp("2024-01-02")
    assert read("day,price\n2024-01-02,1.234\n", like) == [[day, 1.234]]
    assert read("day;price\n01/02/2024;1,234\n01/13/2024;0.5\n", like)[0] == [day, 1234]
    assert read("day;price\n02.01.24 0:00;1\n2 Jan 2024;1\n", like) == [[day, 1]] * 2
    assert read("price\n1,5\n\n2\n\n", like.only(["price"])) == [[1.5], [None], [2]]


def test_what_neither_table_settles_is_refused():
    like = table_from_frame(pd.DataFrame({"t": pd.to_datetime(["2024-01-31"]), "x": [0.5]})).schema
    with pytest.raises(InputError, match="day or the month"):
        read("t\n01/02/2024\n", like)
    with pytest.raises(InputError, match="thousands mark"):
        read("t;x\n;1,234\n", like)


def test_stray_cells_are_missing_unless_most_are():
    like = schema_of("w,t,y\n1 kg,2024-01-31,0\n2 kg,2024-01-30,1\n")
    table = read_table(b"w,t\n300 g,soon\n2,31/02/2024\n3 kg,NA\n", like=like)
    assert rows(table) == [[None, None], [2, None], [3, None]]
    assert "row 1 holds '300 g', which is not a number in kg" in table.notes[0].message
    with pytest.raises(InputError, match="most of column 'w'"):
        read("w,t\n" + "300 g,\n" * 3, like)


def test_rows_of_missing_values_and_of_lone_sentences_are_kept():
    like = schema_of("text,a,b,y\nfine day,1,2,0\nbad,3,4,1\n")
    text = 'text,a,b\n,,\n\n"x\n,,\ny",1,2\nno numbers here,,\n'
    assert read(text, like) == [[None] * 3, ["x\n,,\ny", 1, 2], ["no numbers here", None, None]]


def test_units_totals_and_leftovers_are_no_rows():
    like = schema_of("name,town,cost,y\nAnn,Rome,2,0\n")
    assert read("name,town,cost\n,,$\nBo,Oslo,3\nTotal,,3\n,,\n,,\n", like) == [["Bo", "Oslo", 3]]


def test_files_without_a_header_or_transposed():
    like = schema_of("1 a 0\n2 b 1\n", no_header=True, delimiter=" ")
    assert read("3 4\n", like) == [[3, "4"]]
    assert read(",a,1\n", like) == [[None, "a", 1]]
    assert rows(table_from_frame(pd.DataFrame([[3, 4]]), like=like)) == [[3, "4"]]
    with pytest.raises(InputError, match="4 columns without names"):
        read("1,2,3,4\n", like)
    like = schema_of("id,p,q\ngene,1.5,2.5\ny,0,1\n", transpose=True)
    assert read("id,r\ngene,3\n", like) == read("id,gene\nr,3\n", like) == [["r", 3]]


def test_frames_and_files_stand_in_for_each_other():
    frame = pd.DataFrame(
        {
            "when": pd.date_range("2024-03-31", periods=3, freq="h", tz="Europe/Berlin"),
            "wait": pd.to_timedelta([1, None, 90_000], "s"),
            "small": np.float32([0.1, 1.234, np.nan]),
            "large": [2**60 + 1, 2, 3],
            "grade": pd.Categorical([1, 2, 1]),
            "zip": ["007", "123", None],
            "word": ["?", "caf\xe9", "caf\xe9"],
            "flag": [True, None, False],
        }
    )
    table = table_from_frame(frame)
    text = frame.to_csv(index=False, na_rep="NA").replace("\xe9", "e\u0301")
    assert read(text, table.schema) == rows(table)
    assert rows(read_table(frame.to_parquet(), like=table.schema)) == rows(table)
    assert rows(table_from_frame(pd.read_csv(io.StringIO(text)), like=table.schema)) == rows(table)
    frame[["zip", "flag"]].to_excel(book := io.BytesIO(), index=False)
    assert rows(read_table(book.getvalue(), like=table.schema))[1] == ["123", None]
