import numpy as np
import pandas as pd
import pytest

from infolens.columns.parts import fit_splitter
from infolens.columns.typed import read_columns
from infolens.targets.reading import make_target


def split(column):
    target = make_target(pd.DataFrame({"y": np.arange(len(column)) % 2}), None)
    return fit_splitter(read_columns(pd.DataFrame({"x": column})), target)[1]


def parts_of(column):
    parts = split(column)
    return dict(zip(parts.names, parts.columns.values()[parts.whole :], strict=True))


def test_a_date_is_read_by_its_own_clock():
    dates = pd.date_range("2023-01-01", periods=400, freq="31h", tz="America/New_York")
    parts = parts_of(dates)
    for name, expected in [
        ("hour", dates.hour),
        ("weekday", dates.day_of_week),
        ("month", dates.month),
    ]:
        assert parts[name].tolist() == expected.tolist()


def test_parts_that_are_constant_or_repeat_the_trend_are_left_out():
    assert list(parts_of(pd.date_range("2023-01-01", periods=40))) == ["weekday"]


@pytest.mark.parametrize(
    ("pattern", "is_text"),
    [
        ("the parcel {} came late", True),
        ("PARCEL {} CAME LATE AND WAS TORN OPEN", True),
        ("包裹{}来得很晚而且破了", True),
        ("Smith{}, Mr. John Henry", False),
        ("{} Upper Mill Street, York", False),
        ("ab-cd-ef-{}", False),
        ("{} 12 250 31 7 99 140", False),
    ],
)
def test_sentences_are_free_text_but_names_and_codes_are_not(pattern, is_text):
    columns = read_columns(pd.DataFrame({"x": [pattern.format(i) for i in range(50)]}))
    assert columns.modelled.tolist() == [is_text]
    assert columns.identifier.all()


def test_each_row_gets_the_words_of_its_text_that_recur():
    texts = [f"Item {i} is very {('good', 'bad')[i % 2]}" for i in range(30)] + [None]
    parts = split(texts)
    held = [set(parts.vocabulary[np.flatnonzero(row)]) for row in parts.words.toarray()]
    assert held == [{w for w in (text or "").lower().split() if w.isalpha()} for text in texts]
