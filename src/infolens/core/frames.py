"""The frames and columns of Polars, Arrow and their like, as those of pandas."""

import json
from contextlib import suppress
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa

_WIDE_INTEGERS = (nw.Int128, nw.UInt128)


def as_pandas(data: Any) -> Any:
    """Another library's frame as a DataFrame, and its column as a Series. All else as it is."""
    if isinstance(data, np.ndarray | pd.DataFrame | pd.Series | list | tuple):
        return data
    if isinstance(data, pa.Array | pa.ChunkedArray):
        return from_arrow(pa.table([data], ["values"]))["values"].rename(None)
    if isinstance(data, pa.Table | pa.RecordBatch):
        return from_arrow(pa.table(data))
    known = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(known, nw.Series):
        return as_pandas(_narrowed(known).to_arrow()).rename(known.name or None)
    if isinstance(known, nw.DataFrame | nw.LazyFrame):
        frame = known.lazy().collect()
        wide = [name for name, dtype in frame.schema.items() if dtype in _WIDE_INTEGERS]
        return from_arrow(frame.with_columns(_narrowed(frame[name]) for name in wide).to_arrow())
    return data


def _narrowed(column: Any) -> Any:
    """Arrow has no integers of 128 bits."""
    if column.dtype not in _WIDE_INTEGERS:
        return column
    fits = (column.min() or 0) >= -(2**63) and (column.max() or 0) < 2**63
    return column.cast(nw.Int64 if fits else nw.Float64)


def with_periods_as_dates(table: pa.Table) -> pa.Table:
    """pandas stores a period as a count, which Arrow knows for one only once pandas has told it."""
    for position, field in enumerate(table.schema):
        tags = field.metadata or {}
        if tags.get(b"ARROW:extension:name") == b"pandas.period":
            counts = table[position].fill_null(pd.NaT.value).to_numpy()
            frequency = json.loads(tags[b"ARROW:extension:metadata"])["freq"]
            dates = pd.PeriodIndex.from_ordinals(counts, freq=frequency).to_timestamp()
            table = table.set_column(position, field.name, pa.array(dates))
    return table


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """Arrow columns as a frame of numbers, truth values, dates and text."""
    table = with_periods_as_dates(table)
    for position, field in enumerate(table.schema):
        if pa.types.is_decimal(field.type):
            table = table.set_column(position, field.name, _as_numbers(table[position]))
        elif pa.types.is_dictionary(field.type):  # pandas cannot take Polars' unsigned codes.
            signed = pa.dictionary(pa.int32(), field.type.value_type, field.type.ordered)
            table = table.set_column(position, field.name, table[position].cast(signed))
    return table.to_pandas(date_as_object=False, use_threads=False)


def _as_numbers(decimals: pa.ChunkedArray) -> pa.ChunkedArray:
    """Databases keep their IDs as whole decimals, of which a float would lose digits."""
    if decimals.type.scale == 0:
        with suppress(pa.ArrowInvalid):
            return decimals.cast(pa.int64())
    return decimals.cast(pa.float64())
