"""Clock times and durations, such as 14:05, 2:05 PM, 1 day, 2:03:04, 1h 30m and PT90M."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

HOURS_FIRST, MINUTES_FIRST = "H:MM", "M:SS"

_CLOCK = (
    r"(?:(?P<days>-?\d+) days?,? \+?|(?P<minus>-))?(?P<first>\d{1,4}):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d))?(?P<fraction>\.\d+)?(?: ?(?P<half>[ap])\.?m\.?)?"
)
_UNITS = {
    "w(?:eeks?)?": 7 * 86_400,
    "d(?:ays?)?": 86_400,
    "h(?:rs?|ours?)?": 3600,
    "m(?:ins?|inutes?)?": 60,
    "s(?:ecs?|econds?)?": 1,
    "ms": 0.001,
}
# In ISO 8601, an M before the T stands for months, which have no fixed length.
_AMOUNTS = r"(?!p[^t]*m)p?(?=t?\d)" + "".join(
    rf"(?:t?(\d{{1,9}}(?:\.\d+)?) ?{unit},? ?)?" for unit in _UNITS
)
_DURATION = re.compile(rf"{_CLOCK}|{_AMOUNTS}|\d+ days?", re.IGNORECASE)
_LONGEST = 9e9  # In seconds, what pandas can hold.


def looks_like_duration(cell: str) -> bool:
    """Whether `cell` has the form of a clock time or a duration."""
    return _DURATION.fullmatch(cell) is not None


def read_durations(cells: pa.Array) -> tuple[pd.Series, str] | None:
    """The durations in `cells` and what 12:30 stands for, if all that are not null are such."""
    if not looks_like_duration(cells.drop_null()[0].as_py()):
        return None
    text = cells.to_pandas()
    clock = _parts(text, _CLOCK)
    is_pair = clock["first"].notna() & clock["third"].isna() & clock["half"].isna()
    pairs = clock["first"][is_pair].astype(int)
    # Alone, 5m may be metres and 1990s a decade, and 1:10 beside 1:20 is a dilution.
    is_one_letter = text.dropna().str.fullmatch(r"[\d.]+[A-Za-z]").all()
    if is_one_letter or (len(pairs) == text.count() and set(clock["first"][is_pair]) == {"1"}):
        return None
    hours = clock["first"][clock["third"].notna()].astype(int)
    # Race times run from 59:30 to 1:02:10.
    most_hours = hours.max() if len(hours) else 23
    has_minutes = (
        len(pairs) and pairs.median() > most_hours and (pairs.max() > 23 or most_hours < 3)
    )
    form = MINUTES_FIRST if has_minutes else HOURS_FIRST
    durations = read_durations_like(cells, form)
    return (durations, form) if durations.count() == text.count() else None


def read_durations_like(cells: pa.Array, form: str) -> pd.Series:
    """Each of `cells` as a duration, or NaT. A clock time is the time since midnight."""
    text = cells.to_pandas()
    amounts = _parts(text, _AMOUNTS).astype(float) * list(_UNITS.values())
    seconds = _clock_seconds(_parts(text, _CLOCK), form).fillna(amounts.sum(axis=1, min_count=1))
    microseconds = (seconds.where(seconds.abs() < _LONGEST) * 1e6).round()
    return pd.Series(microseconds.to_numpy().astype("timedelta64[us]"))


def _parts(text: pd.Series, pattern: str) -> pd.DataFrame:
    return text.astype(object).str.extract(f"^{pattern}$", re.IGNORECASE)


def _clock_seconds(clock: pd.DataFrame, form: str) -> pd.Series:
    part = clock[["days", "first", "second", "third", "fraction"]].astype(float)
    is_afternoon = clock["half"].isin(["p", "P"])
    first = part["first"].mask(clock["half"].notna(), part["first"] % 12 + 12 * is_afternoon)
    is_pair = part["third"].isna() & clock["half"].isna()
    in_minutes = is_pair & (part["fraction"].notna() | (form == MINUTES_FIRST))
    seconds = (60 * first + part["second"]) * np.where(in_minutes, 1, 60)
    seconds += part[["third", "fraction"]].sum(axis=1) + 86_400 * part["days"].fillna(0)
    return seconds.mask(clock["minus"].notna(), -seconds)
