import datetime

import numpy as np
import pandas as pd
import pytest

from infolens.api.loading import load
from infolens.data.tables.copying import copy_columns
from infolens.data.tables.reading import read_table, table_from_frame

RANDOM = np.random.default_rng(0)
SECONDS = 1_640_995_200 + RANDOM.integers(0, 730 * 86_400, 300)
DAYTIME = SECONDS // 86_400 * 86_400 + RANDOM.integers(8 * 3600, 20 * 3600, 300)


def read(cells, name="x"):
    """A column's values, which must be alike in a file, in a frame, and in a row alone."""
    frame = pd.DataFrame({name: cells, "other": "k"})
    table = read_table(frame.to_csv(index=False).encode())
    values = table.frame[name].tolist()
    assert table_from_frame(frame).frame[name].tolist() == values
    last = frame[-1:]
    for alone in (
        read_table(last.to_csv(index=False).encode(), like=table.schema),
        table_from_frame(last, like=table.schema),
    ):
        assert alone.frame[name].tolist() == values[-1:]
    return values


@pytest.mark.parametrize(
    ("name", "values", "seconds"),
    [
        ("timestamp", SECONDS, SECONDS),
        ("createdAt", SECONDS * 1000, SECONDS),
        ("event_time", SECONDS * 10**9, SECONDS),
        ("x", SECONDS // 60 * 60, SECONDS // 60 * 60),
        ("x", DAYTIME * 1.0, DAYTIME),
        (
            "x",
            pd.to_datetime(SECONDS, unit="s").strftime("%Y%m%d").astype(int),
            SECONDS // 86_400 * 86_400,
        ),
    ],
)
def test_numbers_that_are_dates(name, values, seconds):
    assert read(values, name) == pd.to_datetime(seconds, unit="s").tolist()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", SECONDS),
        ("x", 1_600_000_000 + 977 * np.arange(5000)),
        ("x", SECONDS // 10**6 * 10**6),
        ("x", 20_240_101 + np.arange(25)),
        ("x", RANDOM.choice([2_012_340_000, 2_125_550_000], 300) + np.arange(300)),
        ("time_id", SECONDS),
        ("year to date", SECONDS),
        ("time", SECONDS - SECONDS.min()),
    ],
)
def test_other_large_numbers_stay_numbers(name, values):
    assert read(values, name) == values.tolist()


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m", "%m/%Y", "%b %Y", "%B-%Y", "%YM%m", "%Y年%m月%d日", "%d%b%Y", "%Y%m%dT%H%M%SZ"),
        *("%a, %d %b %Y %H:%M:%S GMT", "%a %b %d %H:%M:%S +0000 %Y", "%d/%b/%Y:%H:%M:%S +0000"),
        *("%Y-%m-%d %H:%M:%S UTC", "%Y:%m:%d %H:%M:%S", "%A, %B %dst, %Y", "%Y-%m-%d %I:%M %p"),
        *("%G-W%V", "%b %d, %Y, %I:%M %p"),
    ],
)
def test_other_spellings_of_dates(form):
    days = pd.to_datetime(["2023-05-01", "2024-04-01"])
    assert read(days.strftime(form)) == days.tolist()


def test_times_as_targets_are_numbers():
    frame = pd.DataFrame({"time": SECONDS[:3], "lap": ["1:02:10", "59:30", "12:05"], "x": 1})
    assert load(frame, target="time").labels.values.ravel().tolist() == SECONDS[:3].tolist()
    assert load(frame, target="lap").labels.values.ravel().tolist() == [3730, 3570, 725]


def test_missing_times_in_new_rows():
    like = read_table(b"time,lap\n1640995200,2:30\n0,\n").schema
    for new in (
        read_table(b"time,lap\n0,\n", like=like),
        table_from_frame(pd.DataFrame({"time": [np.nan], "lap": [None]}), like=like),
    ):
        assert [dtype.kind for dtype in new.frame.dtypes] == ["M", "m"]
        assert new.frame.isna().all(axis=None)
        assert new.notes == ()


def test_quarters():
    assert read(["2023Q4", "Q2 2024"]) == pd.to_datetime(["2023-10-01", "2024-04-01"]).tolist()


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["00:05", "23:59"], [300, 86_340]),
        (["12:05 AM", "12:05:01 pm", "1:00 PM"], [300, 43_501, 46_800]),
        (["1:02:10", "59:30", "12:05"], [3730, 3570, 725]),
        (["1:23.5", "-0:30:00"], [83.5, -1800]),
        (["1 day, 2:00:00", "-1 days +23:00:00"], [93_600, -3600]),
        (["2h 50m", "45 min", "PT1M30S", "P1DT1H", "19h"], [10_200, 2700, 90, 90_000, 68_400]),
        ([datetime.time(1, 2, 3), datetime.time(13)], [3723, 46_800]),
    ],
)
def test_clock_times_and_durations(cells, seconds):
    assert read(cells) == pd.to_timedelta(seconds, unit="s").tolist()


@pytest.mark.parametrize(
    "cells",
    [
        *(["1:10", "1:20"], ["16:10", "4:3"], ["5m", "10m"], ["1980s", "1990s"], ["P1M", "P2M"]),
        *(["2010-11", "2011-12"], ["2001-01", "2001-47"], ["<=50", ">50"], ["1", "2", "3", "4+"]),
    ],
)
def test_lookalikes_stay_text(cells):
    assert read(cells) == cells


def test_limits_and_rare_words_among_quantities():
    values = (np.arange(30) / 4 + 1).tolist()
    assert read([*map(str, values), "> 99", "<0.50"]) == [*values, 99, 0.5]
    table = read_table("\n".join(["x", *map(str, values), "ND", "about 2"]).encode())
    assert table.frame["x"].fillna(-1).tolist() == [*values, -1, -1]
    assert "'ND', 'about 2' as missing, in 2 cells" in table.notes[0].message
    chromosomes = [*map(str, range(1, 23)), "X"]
    assert read(chromosomes) == chromosomes


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_inferred_columns_are_copied_as_they_were(tmp_path, suffix):
    frame = pd.DataFrame(
        {"time": SECONDS[:4], "at": ["9:05"] * 4, "lead": ["<0.50", "1.5", "2.5", "3.5"]}
    )
    for table in (read_table(frame.to_csv(index=False).encode()), table_from_frame(frame)):
        assert [dtype.kind for dtype in table.frame.dtypes] == ["M", "m", "f"]
        copy_columns(table, list(frame), out := tmp_path / f"out{suffix}")
        copy = pd.read_csv(out) if suffix == ".csv" else pd.read_parquet(out)
        assert copy.to_dict("list") == frame.to_dict("list")
