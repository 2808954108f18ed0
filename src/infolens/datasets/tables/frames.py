"""Tables that already have types: the frames of pandas, Polars, Arrow and their like."""

from typing import Any

import narwhals as nw
import pandas as pd
import pyarrow as pa

from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.datasets.tables.layout import unique_names


def is_frame(data: Any) -> bool:
    """Whether `data` is a data frame of any library that narwhals knows."""
    return isinstance(data, pd.DataFrame | pa.Table) or isinstance(
        nw.from_native(data, pass_through=True), nw.DataFrame | nw.LazyFrame
    )


def frame_from_any(data: Any, name: str) -> tuple[pd.DataFrame, list[Note]]:
    """Any library's frame as a tidy one of pandas. A lazy frame, such as Dask's, is computed."""
    if not isinstance(data, pd.DataFrame | pa.Table):
        frame = nw.from_native(data).lazy().collect()
        data = frame.to_native() if frame.implementation.is_pandas() else frame.to_arrow()
    return (
        _tidy_frame(data, name) if isinstance(data, pd.DataFrame) else _frame_from_arrow(data, name)
    )


def _frame_from_arrow(table: pa.Table, name: str) -> tuple[pd.DataFrame, list[Note]]:
    """Arrow columns as a frame of numbers, truth values, dates and text."""
    for position, field in enumerate(table.schema):
        if pa.types.is_decimal(field.type):
            table = table.set_column(position, field.name, table[position].cast(pa.float64()))
        elif pa.types.is_dictionary(field.type):  # pandas cannot take Polars' unsigned codes.
            signed = pa.dictionary(pa.int32(), field.type.value_type, field.type.ordered)
            table = table.set_column(position, field.name, table[position].cast(signed))
    frame = table.to_pandas(date_as_object=False, use_threads=False)
    return _tidy_frame(frame, name)


def _tidy_frame(frame: pd.DataFrame, name: str) -> tuple[pd.DataFrame, list[Note]]:
    """`frame` with unique text names and a plain index, less its columns of lists or bytes."""
    given = [
        " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)
        for label in frame.columns
    ]
    names, notes = unique_names(given)
    frame = frame.set_axis(names, axis=1).reset_index(drop=True)
    objects = [column for column, dtype in frame.dtypes.items() if dtype.kind == "O"]
    nested = [column for column in objects if not _holds_values(frame[column])]
    notes += [
        Note("set-aside", column, "set aside: it holds lists, records or bytes")
        for column in nested
    ]
    frame = frame.drop(columns=nested) if nested else frame
    if frame.empty:
        raise InputError(f"{name} has no rows or no columns. Check that it is complete.")
    return frame, notes


def _holds_values(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.StringDtype | pd.CategoricalDtype):
        return True
    kinds = set(map(type, column.dropna()))
    return not any(hasattr(kind, "__len__") and not issubclass(kind, str) for kind in kinds)
