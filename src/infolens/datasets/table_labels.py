"""Columns that are not numbers: truth values, dates and text."""

import re
import unicodedata
import warnings
from typing import Any

import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

_DATE = re.compile(
    r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    r"|\d\d?[- ][A-Za-z]{3,9}[- ]\d{4}|[A-Za-z]{3,9} \d\d?, \d{4})([T ]\d.*)?"
)


def read_labels(cells: pa.Array) -> tuple[Any, str | None]:
    """The values of a column of trimmed text and nulls, and any remark on how it was read."""
    column = cells.to_pandas()
    first = cells.drop_null()[0].as_py()
    if first.lower() in ("true", "false"):
        truth = column.str.lower().map({"true": True, "false": False})
        if truth.count() == column.count():
            return truth.astype("boolean" if cells.null_count else bool).array, None
    if _DATE.fullmatch(first):
        readings = _date_readings(column, first)
        if len(readings) == 2 and not readings[0].equals(readings[1]):
            return column.array, (
                f"read as text, since dates such as {first!r} may have the day or the month "
                "first; write them as 2024-01-31"
            )
        if readings:
            return readings[0].array, None
        return column.array, f"read as text, since not every cell is a date like {first!r}"
    return column.array, None


def unify_accents(distinct: pa.Array) -> pa.Array:
    """Give text that differs only in how its accents are stored the first of its spellings."""
    first: dict[str, str] = {}
    texts = distinct.to_pylist()
    return pa.array([first.setdefault(unicodedata.normalize("NFC", t), t) for t in texts], "string")


def _date_readings(column: pd.Series, first: str) -> list[pd.Series]:
    """The column under each format that suits its first cell and all the others."""
    with warnings.catch_warnings(action="ignore"):  # pandas warns where the day cannot be first.
        if first[:4].isdigit():
            formats = {"ISO8601"}
        else:
            formats = {guess_datetime_format(first, dayfirst=day) for day in (True, False)} - {None}
    readings = (
        pd.to_datetime(column, format=f, errors="coerce", utc=True) for f in sorted(formats)
    )
    return [dates.dt.tz_localize(None) for dates in readings if dates.count() == column.count()]
