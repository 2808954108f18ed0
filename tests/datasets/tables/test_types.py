import numpy as np
import pandas as pd
import pytest

from infolens import InputError
from infolens.data.tables.reading import read_table


def column(*cells, beside="k", delimiter="\t", **options):
    """The values and the notes of a column, read next to another."""
    text = f"x{delimiter}other\n" + "".join(f'"{cell}"{delimiter}"{beside}"\n' for cell in cells)
    table = read_table(text.encode(), **options)
    values = [None if pd.isna(value) else value for value in table.frame["x"]]
    return values, " | ".join(map(str, table.notes))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (("1.234", "2.500"), [1.234, 2.5]),
        (("1,5", "-0,125"), [1.5, -0.125]),
        (("1,234.5", "12"), [1234.5, 12]),
        (("1.234,5", "12"), [1234.5, 12]),
        (("1\xa0234,5", "1 000"), [1234.5, 1000]),
        (("1'234.5", "1,000,000", "12,34,567"), [1234.5, 1e6, 1234567]),
        (("−1.5", "(2.5)", "+3", "1E-2", ".5", "-inf"), [-1.5, -2.5, 3, 0.01, 0.5, -np.inf]),
        (("\uff11\uff12\uff0e\uff15", "\u0663", "1,200.5-"), [12.5, 3, -1200.5]),
        (("0", "-0", "10", "00.5"), [0, 0, 10, 0.5]),
        (("TRUE", "false", ""), [True, False, None]),
        (("None", "NA", "null", "mild", "?", ""), ["None", "NA", "null", "mild", None, None]),
        (("NA", "TRUE", "FALSE"), [None, True, False]),
        (("NA", "2024-01-31", "-"), [None, pd.Timestamp("2024-01-31"), None]),
        (("NA", "true", "maybe"), ["NA", "true", "maybe"]),
        (("None", "NA"), ["None", "NA"]),
        (("cat\xa0", "\u202fcat", "cat\u3000", "cat\u200b"), ["cat"] * 4),
        (("a b", "a\xa0b", "a b\0"), ["a b"] * 3),
        (("1.png", "2.png"), ["1.png", "2.png"]),
        (("3A", "4A"), ["3A", "4A"]),
        (("caf\xe9", "cafe\u0301"), ["caf\xe9", "caf\xe9"]),
        (("=1+1", "<script>", "$x$"), ["=1+1", "<script>", "$x$"]),
    ],
)
def test_cells_that_leave_no_doubt(cells, values):
    assert column(*cells) == (values, "")


@pytest.mark.parametrize(
    ("cells", "values", "note"),
    [
        (("1.5", "?", "n/a", "NA", "#DIV/0!"), [1.5, None, None, None, None], "missing in 4 cells"),
        (("007", "7"), ["007", "7"], "every digit of '007'"),
        (("9007199254740993", "1"), ["9007199254740993", "1"], "every digit"),
        (("$1,200.50", "-$3"), [1200.5, -3], "bare numbers"),
        (("15%", "2.5 %"), [15, 2.5], "bare numbers"),
        (("5 kg", "300 g"), ["5 kg", "300 g"], "differ in their unit"),
        (("15%", "0.15"), ["15%", "0.15"], "differ in their unit"),
        (("1.5", "2,5"), ["1.5", "2,5"], "decimal mark"),
        (("1", "about 2", "3"), ["1", "about 2", "3"], "row 2 holds 'about 2'"),
        (("01/02/2024", "03/04/2024"), ["01/02/2024", "03/04/2024"], "day or the month"),
        (("2024-01-31", "soon"), ["2024-01-31", "soon"], "not every cell is a date"),
    ],
)
def test_doubtful_cells_are_noted(cells, values, note):
    read, notes = column(*cells)
    assert read == values
    assert note in notes


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%Y",
        "%d %b %Y",
        "%FT%TZ",
        "%d %B %Y",
        "%m/%d/%Y %I:%M %p",
    ],
)
def test_dates(form):
    days = pd.to_datetime(["2024-02-01", "2024-01-31"])
    assert column(*days.strftime(form), "") == ([*days, None], "")


@pytest.mark.parametrize(
    "cells",
    [
        ("1/1/11", "12/31/12"),
        ("01/01/11", "31/12/12"),
        ("01.01.11", "31.12.12"),
        ("1-Jan-11", "31-Dec-12"),
        ("1/1/11 0:00", "12/31/12 0:00"),
    ],
)
def test_years_of_two_digits(cells):
    values, notes = column(*cells)
    assert values == [pd.Timestamp("2011-01-01"), pd.Timestamp("2012-12-31")]
    assert "2011-01-01 to 2012-12-31" in notes


def test_short_dates_that_may_start_with_the_year_or_be_versions():
    assert "the year first" in column("11/01/01", "12/12/31")[1]
    assert column("99-12-31")[0] == [pd.Timestamp("1999-12-31")]
    assert column("1.2.10", "1.13.11") == (["1.2.10", "1.13.11"], "")


@pytest.mark.parametrize(("cell", "delimiter"), [("1,234", ","), ("1,234", ";"), ("1.234", ";")])
def test_one_mark_before_three_digits_is_settled_by_the_flag_or_by_other_columns(cell, delimiter):
    with pytest.raises(InputError, match=rf"'{cell}' in column 'x'.*decimal="):
        column("5", cell, delimiter=delimiter)
    for mark in ".,":
        expected = [5, 1.234 if mark in cell else 1234]
        assert column("5", cell, delimiter=delimiter, decimal=mark) == (expected, "")
        values, notes = column("5", cell, delimiter=delimiter, beside=f"0{mark}5")
        assert values == expected
        assert mark in cell or "thousands mark" in notes


def test_wide_tables_keep_each_column_in_its_place_and_have_few_notes():
    kinds = ([1, 2], [0.5, np.nan], ["a", "b"], ["01", "02"], [True, False])
    frame = pd.DataFrame({f"c{i}": kinds[i % 5] for i in range(205)})
    table = read_table(frame.to_csv(index=False).encode())
    pd.testing.assert_frame_equal(table.frame, frame)
    assert len(table.notes) == 21
    assert "21 more notes" in table.notes[-1].message
