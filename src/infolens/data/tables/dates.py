"""Dates as people write them. The order of day, month and year is never guessed."""

import re
import warnings

import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from infolens.core.notes import Note

_TIME = r"([T ]\d.*)?"
_DAY_AND_MONTH = r"\d\d?[-/]\d\d?[-/]|\d\d?[- /][A-Za-z]{3,9}[- /]|[A-Za-z]{3,9} \d\d?,? "
_FULL_YEAR = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|({_DAY_AND_MONTH}|\d\d?\.\d\d?\.)\d{{4}}){_TIME}"
)
# With points, day and month need two digits each, since 1.2.10 is more likely a version.
_SHORT_YEAR = re.compile(rf"({_DAY_AND_MONTH}|\d\d\.\d\d\.)(\d\d){_TIME}")


def read_dates(column: str, cells: pa.Array, notes: list[Note]) -> pd.Series | None:
    """The dates in `cells`, if all that are not null are dates. Doubts are added to `notes`."""
    first = cells.drop_null()[0].as_py()
    short = _SHORT_YEAR.fullmatch(first)
    if not short and not _FULL_YEAR.fullmatch(first):
        return None
    text = cells.to_pandas()
    if short:
        # pandas needs a full year, and a day in place of a leading year such as 99.
        example = re.sub(r"^(3[2-9]|[4-9]\d|00)", "01", short.expand(r"\g<1>2000\3"))
        formats = {form.replace("%Y", "%y") for form in _formats(example)}
        readings = _with_short_years(text, formats)
    else:
        readings = _readings(text, {"ISO8601"} if first[:4].isdigit() else _formats(first))

    if not readings:
        cause = f"not every cell is a date like {first!r}"
    elif not all(reading.equals(readings[0]) for reading in readings):
        parts = "day, the month or the year" if len(readings) > 2 or short else "day or the month"
        cause = f"dates such as {first!r} may have the {parts} first; write them as 2024-01-31"
    else:
        dates = readings[0]
        if short:
            span = f"{dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"
            notes.append(Note("short-years", column, f"read {first!r} and the rest as {span}"))
        return dates
    notes.append(Note("dates-as-text", column, f"read as text, since {cause}"))
    return None


def _formats(example: str) -> set[str]:
    """The formats that may have written `example`, with the day first and with the month first."""
    # pandas tells the hour from AM or PM only if it is a morning's.
    example = re.sub(r"\d\d?(:[\d:.]+ ?)[AP]M$", r"11\1AM", example, flags=re.IGNORECASE)
    with warnings.catch_warnings(action="ignore"):  # pandas warns where the day cannot be first.
        formats = {guess_datetime_format(example, dayfirst=day) for day in (True, False)} - {None}
    if any("%B" in form or "%b" in form for form in formats):  # May is short and long alike.
        formats |= {form.replace(a, b) for form in formats for a, b in (("%B", "%b"), ("%b", "%B"))}
    return formats


def _with_short_years(text: pd.Series, formats: set[str]) -> list[pd.Series]:
    """Most dates such as 31/12/12 also fit the year first, which counts if it spans less time."""
    readings = _readings(text, formats)
    if not text.dropna().str.match(r"\d\d\D\d\d\D").all():
        return readings
    turned = {re.sub(r"%[dm](.)%[dm].%y", r"%y\1%m\1%d", form) for form in formats}
    return readings + [
        dates
        for dates in _readings(text, turned)
        if all(dates.max() - dates.min() < other.max() - other.min() for other in readings)
    ]


def _readings(text: pd.Series, formats: set[str]) -> list[pd.Series]:
    """`text` under each of the `formats` that suits all of its cells."""
    readings = (pd.to_datetime(text, format=f, errors="coerce", utc=True) for f in sorted(formats))
    return [dates.dt.tz_localize(None) for dates in readings if dates.count() == text.count()]
