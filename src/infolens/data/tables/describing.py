"""The format of each column of a typed frame, for its `Schema`."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd
import pyarrow as pa

from infolens.data.tables.numbers import MISSING_AMONG_NUMBERS
from infolens.data.tables.schema import ColumnFormat, ColumnType

_TYPES: dict[str, ColumnType] = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal"), "number"),
    **dict.fromkeys(("datetime", "datetime64", "date"), "date"),
    **dict.fromkeys(("timedelta", "timedelta64"), "duration"),
    "boolean": "boolean",
}
_MISSING_TO_PANDAS = ("NA", "None", "null")
_MOST_CATEGORIES = 1000  # More are names or free text, which a model file should not carry.


def describe_columns(
    frame: pd.DataFrame, spelled: Mapping[str, ColumnFormat], decimal: str
) -> dict[str, ColumnFormat]:
    """`spelled` has what reading found out about some columns. Other numbers had `decimal`."""

    @cache  # The columns of a wide table share one.
    def plain(dtype: Any) -> ColumnFormat:
        return ColumnFormat("number", decimal, dtype=_number_type(dtype))

    formats = {}
    for name, dtype in frame.dtypes.items():
        form = plain(dtype) if dtype.kind in "iuf" else _describe(frame[name])
        if (known := spelled.get(name)) and known.type == form.type:
            form = replace(form, pattern=known.pattern, unit=known.unit)
        formats[name] = form
    return formats


def _describe(column: pd.Series) -> ColumnFormat:
    values = pd.Series(column.dropna().unique())
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(values.cat.categories.dtype)
    kind = _TYPES.get(pd.api.types.infer_dtype(values), "text")
    if kind == "number":
        return ColumnFormat(kind, dtype=_number_type(values.infer_objects().dtype))
    if kind == "date":
        return ColumnFormat(kind, unit=getattr(pa.array(values[:1]).type, "tz", None) or "")
    if kind != "text":
        return ColumnFormat(kind)
    text = values.astype(str)
    are_codes = text.str.isdigit().all() and text.str.len().nunique() == 1
    spellings = text[text.isin(MISSING_AMONG_NUMBERS)].tolist()
    if len(text) <= min(_MOST_CATEGORIES, len(column) - 1):
        spellings += [value for value in text if not value.isascii() and value not in spellings]
    marks = [mark for mark in _MISSING_TO_PANDAS if mark in spellings]
    counts = {"": column.isna().sum()} | {mark: (column == mark).sum() for mark in marks}
    usual = max(counts, key=counts.__getitem__)
    digits = len(text[0]) if are_codes else 0
    return ColumnFormat(kind, digits=digits, spellings=tuple(spellings), usual_mark=usual)


def _number_type(dtype: Any) -> str:
    if dtype.kind in "iu":
        return "int64"
    return "float32" if str(dtype).lower() == "float32" else "float64"
