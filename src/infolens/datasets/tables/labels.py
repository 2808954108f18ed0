"""Columns that are not numbers: truth values, dates and text."""

import re
import unicodedata
import warnings
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from infolens.datasets.tables.numbers import MISSING_AMONG_NUMBERS

_MARKS = pa.array(MISSING_AMONG_NUMBERS)
_DATE = re.compile(
    r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    r"|\d\d?[- ][A-Za-z]{3,9}[- ]\d{4}|[A-Za-z]{3,9} \d\d?, \d{4})([T ]\d.*)?"
)


def read_labels(cells: pa.Array) -> tuple[Any, str | None]:
    """The values of a column of trimmed text and nulls, and any remark on how it was read."""
    text = cells.to_pandas()
    # Marks such as R's NA may be labels among text, but are gaps among truth values and dates.
    known = pc.if_else(pc.is_in(cells, _MARKS), None, cells)
    first = known.drop_null()[0].as_py() if known.null_count < len(known) else ""
    if first.lower() in ("true", "false"):
        given = known.to_pandas()
        truth = given.str.lower().map({"true": True, "false": False})
        if truth.count() == given.count():
            return truth.astype("boolean" if given.hasnans else bool).array, None
    if _DATE.fullmatch(first):
        readings = _date_readings(known.to_pandas(), first)
        if len(readings) == 2 and not readings[0].equals(readings[1]):
            return text.array, (
                f"read as text, since dates such as {first!r} may have the day or the month "
                "first; write them as 2024-01-31"
            )
        if readings:
            return readings[0].array, None
        return text.array, f"read as text, since not every cell is a date like {first!r}"
    return text.array, None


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
