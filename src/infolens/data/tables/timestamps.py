"""Dates that are written as plain numbers: Unix times, and digits such as 20240131.

IDs, amounts and phone numbers have the same sizes. So a column also needs the name of a time, or
values that follow the clock or the calendar as no others would.
"""

import re

import numpy as np
import pandas as pd

from infolens.core.arrays import Floats

UNIX = "unix"
LEAST_NUMBER = 19_000_101
DIGIT_FORMATS = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}

_LIKELY_SECONDS = (473_385_600, 2_240_611_200)  # From 1985 to 2040.
_TIME_WORDS = re.compile(
    r"\w*(stamp|datetime)|(start|end|event|unix|unixreview|create|update|open|close|[cma])?"
    r"(time|date)s?|ts|dt|epoch|unix|utc|day|dob|at|when|created|updated|modified|posted|published"
    r"|started|ended|seen|login|deadline|launched|expires|datum|zeit|fecha"
)
_OTHER_WORDS = re.compile(
    r"\w*id|no|nr|num|number|code|by|\w*phone|tel|mobile|ip|account|hash|seed|amount|value|count"
    r"|total|sum|price|cost|sales|revenue|volume|cap|size|bytes|elapsed|duration|latency|cpu|to"
)
_FEWEST_VALUES = 20
_CLEAR_RHYTHM = 15  # Rayleigh's statistic. Chance exceeds it once in three million columns.


def read_timestamps(name: str, column: pd.Series) -> tuple[pd.Series, str] | None:
    """The dates that a column of numbers stands for and their format, if it clearly does."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if any(map(_OTHER_WORDS.fullmatch, words)):
        return None
    is_named = any(map(_TIME_WORDS.fullmatch, words))
    values = column.to_numpy(np.float64, na_value=np.nan)
    distinct = np.unique(values[~np.isnan(values)])
    if is_named:
        distinct = distinct[(distinct != 0) & (distinct != -1)]  # They stand for "never".
    if len(distinct) < (1 if is_named else _FEWEST_VALUES) or distinct[0] < LEAST_NUMBER:
        return None
    if found := _from_digits(distinct):
        dates, form = found
        if is_named or dates.dt.month.nunique() > 2:
            return pd.Series(dates.set_axis(distinct).reindex(values).array), form
    scale = _per_second(distinct[:1])
    seconds = distinct / scale
    if seconds[0] < _LIKELY_SECONDS[0] or seconds[-1] > _LIKELY_SECONDS[1]:
        return None
    return (from_unix(values), UNIX) if is_named or _follows_clock(seconds) else None


def from_unix(values: Floats) -> pd.Series:
    """Seconds since 1970, or their thousandths, millionths or billionths, as their size tells."""
    values = np.where((values > 0) & (values < 1e19), values, np.nan)
    return pd.Series(np.rint(values * (1e6 / _per_second(values))).astype("datetime64[us]"))


def _per_second(values: Floats) -> Floats:
    return np.asarray(1000.0 ** np.digitize(values, [1e11, 1e14, 1e17]))


def _from_digits(distinct: Floats) -> tuple[pd.Series, str] | None:
    first, last = f"{distinct[0]:.0f}", f"{distinct[-1]:.0f}"
    form = DIGIT_FORMATS.get(len(first))
    if not form or len(first) != len(last) or not "19" <= first <= last < "21":
        return None
    if (distinct % 1).any():
        return None
    dates = pd.to_datetime(
        pd.Series(distinct, dtype=np.int64).astype(str), format=form, errors="coerce"
    )
    return None if dates.hasnans else (dates.dt.as_unit("us"), form)


def _follows_clock(seconds: Floats) -> bool:
    """Whether sorted times are all whole minutes, or prefer the same hours day after day."""
    if not (seconds % 60).any():
        return True
    days, phase = np.divmod(seconds, 86_400)
    starts = np.unique(days, return_index=True)[1]
    daily = np.add.reduceat(np.exp(2j * np.pi * phase / 86_400), starts)
    # Evenly spaced IDs leave the same small remainder every day.
    is_marked = abs(daily.sum()) > 0.1 * len(seconds)
    return bool(is_marked and abs(daily.sum()) ** 2 > _CLEAR_RHYTHM * (abs(daily) ** 2).sum())
