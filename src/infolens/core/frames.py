"""The frames and columns of Polars, Arrow and their like, as those of pandas."""

from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa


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
        return as_pandas(known.to_arrow()).rename(known.name or None)
    if isinstance(known, nw.DataFrame | nw.LazyFrame):
        return from_arrow(known.lazy().collect().to_arrow())
    return data


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """Arrow columns as a frame of numbers, truth values, dates and text."""
    for position, field in enumerate(table.schema):
        if pa.types.is_decimal(field.type):
            table = table.set_column(position, field.name, table[position].cast(pa.float64()))
        elif pa.types.is_dictionary(field.type):  # pandas cannot take Polars' unsigned codes.
            signed = pa.dictionary(pa.int32(), field.type.value_type, field.type.ordered)
            table = table.set_column(position, field.name, table[position].cast(signed))
    return table.to_pandas(date_as_object=False, use_threads=False)
