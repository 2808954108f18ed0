import numpy as np
import pandas as pd
import pytest

import infolens as il
from infolens.data.tables.reading import find_column, read_table, table_from_frame


def columns(text, **options):
    frame = read_table(text.encode(), **options).frame
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


@pytest.mark.parametrize("above", ["", "|a remark\n", "# made on Monday, by me, alone\n"])
def test_no_header(above):
    assert columns(f"{above}?, a, x\n2.5, b, y\n3.5, ?, x\n", no_header=True) == {
        "column 1": [None, 2.5, 3.5],
        "column 2": ["a", "b", None],
        "column 3": ["x", "y", "x"],
    }


def test_a_column_named_by_position_is_found_by_its_number():
    assert find_column(read_table(b"1,2\n3,4\n", no_header=True).frame, "2") == "column 2"


@pytest.mark.parametrize(
    "text", ["1.0,2.5,a\n2.0,1.5,a\n", "p,x,s\ne,x,y\np,b,s\n", "51.2,loam,0.6,ok\n3,clay,1,no\n"]
)
def test_a_missing_header_is_pointed_out(tmp_path, text):
    (path := tmp_path / "t.data").write_text(text)
    with pytest.raises(il.InputError, match="use no_header=True"):
        il.analyze(path)


GENES = "gene\tS1\tS2\tS3\nclass\till\twell\till\ng1\t1.5\t2\t3\ng2\t4\tNA\t6\n"
TURNED = {"class": ["ill", "well", "ill"], "g1": [1.5, 2, 3], "g2": [4, None, 6]}


@pytest.mark.parametrize(
    "text",
    [
        GENES,
        GENES.partition("\n")[2],
        GENES.removeprefix("gene"),
        '!Series_contributor\t"A"\n' * 9 + "\n" + GENES + "!series_matrix_table_end\n",
        GENES.replace("g1", "!series_matrix_table_begin\ng1"),
    ],
)
def test_transpose(text):
    read = columns(text, transpose=True)
    assert {name: read[name] for name in TURNED} == TURNED


def test_transpose_a_parquet_file_and_a_bare_matrix():
    frame = pd.DataFrame({"S1": [1.5, 2], "S2": [3, 4]}, pd.Index(["g1", "g2"], name="gene"))
    turned = read_table(frame.to_parquet(), transpose=True).frame
    assert turned.to_dict("list") == {"gene": ["S1", "S2"], "g1": [1.5, 3], "g2": [2, 4]}
    bare = columns("1,2,3\n4,5,6\n", transpose=True, no_header=True)
    assert bare == {"column 1": [1, 2, 3], "column 2": [4, 5, 6]}


@pytest.mark.parametrize("target", ["class", "G2"])
def test_a_target_that_is_a_row_is_pointed_out(tmp_path, target):
    (path := tmp_path / "t.tsv").write_text(GENES + "g3\t7\t8\t9\n")
    with pytest.raises(il.InputError, match=r"is the name of a row.*transpose=True"):
        il.analyze(path, target)


@pytest.mark.parametrize(
    "below",
    [
        "How old?,Which pet?,Happy?\n",
        "How old?,cat,Happy?\n",
        'How old?,Which pet?,Happy?\n"{""ImportId"":""QID1""}",b,c\n',
        "How old?,Which pet?,Happy?\nyears,,\n",
    ],
)
def test_the_extra_header_rows_of_surveys(below):
    table = read_table(f"Q1,Q2,Q3\n{below}".encode() + b"30,cat,yes\n40,dog,no\n" * 6)
    assert table.frame.to_dict("list")["Q1"] == [30, 40] * 6
    assert "How old?" in table.notes[0].message


def test_a_slip_in_the_first_row_does_not_make_it_a_header():
    rows = "Q1,Q2,Q3\nthirty,cat,yes\n" + "30,cat,yes\n40,dog,no\n" * 6
    assert len(columns(rows)["Q1"]) == 13


def test_na_is_missing_only_where_other_text_is_quoted():
    assert columns('"x","at"\n1,"EU"\n2,NA\nNA,"NA"\n') == {
        "x": [1, 2, None],
        "at": ["EU", None, "NA"],
    }
    assert columns('"x"\n1\nNA\n2\n') == {"x": [1, None, 2]}
    assert columns('"x","at"\n1,EU\n2,NA\n')["at"] == ["EU", "NA"]


def test_row_names_of_r_among_commas_are_told_from_decimal_commas():
    assert columns('"a","b"\n"1",1,5\n"2",2,6\n') == {"column 1": [1, 2], "a": [1, 2], "b": [5, 6]}
    assert columns('"a","b"\n"Ann",1.5,5\n"Bo",2,6\n')["column 1"] == ["Ann", "Bo"]
    with pytest.raises(il.InputError, match="line 2"):
        columns('"name","size"\n"Ann",1,5\n"Bo",2,5\n')


def test_pixels_are_pointed_out():
    pixels = np.arange(128).reshape(2, 64)
    in_columns = pd.DataFrame(pixels).add_prefix("pixel")
    assert "64 columns hold pixels" in table_from_frame(in_columns).notes[0].message
    in_cells = pd.DataFrame({"y": [0, 1], "face": [" ".join(map(str, row)) for row in pixels]})
    with pytest.raises(il.InputError, match=r"'face'.* 64 pixels.*numpy\.savez"):
        il.analyze(pd.concat([in_cells] * 5))
    with pytest.raises(il.InputError, match=r"hold pixels.*numpy\.savez"):
        il.analyze(pd.concat([in_columns.assign(y=[0, 1])] * 5), "y", families="dense")
