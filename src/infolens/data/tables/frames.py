"""Tables that already have types: the frames of pandas, Polars, Arrow and their like."""

import json
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa

from infolens.core.errors import InputError
from infolens.core.frames import as_pandas
from infolens.core.notes import Note
from infolens.data.tables.layout import SPACES, unique_names
from infolens.data.tables.schema import Schema


def is_frame(data: Any) -> bool:
    """Whether `data` is a data frame of pandas, Dask or any library that narwhals knows."""
    if isinstance(data, pd.DataFrame | pa.Table) or is_dask_frame(data):
        return True
    return isinstance(nw.from_native(data, pass_through=True), nw.DataFrame | nw.LazyFrame)


def frame_from_any(data: Any, name: str, trims: bool = True) -> tuple[pd.DataFrame, list[Note]]:
    """Any library's frame as a tidy one of pandas. A lazy frame is computed whole.

    Unless it `trims`, the columns that hold only text keep the spaces around their cells.
    """
    if is_dask_frame(data):
        data = data.compute()
    return _tidy_frame(as_pandas(data), name, trims)


def is_dask_frame(data: Any) -> bool:
    """Whether `data` is a frame of Dask, which narwhals knows only with a further package."""
    return hasattr(type(data), "__dask_graph__") and hasattr(data, "columns")


def is_numbered(frame: Any, like: Schema) -> bool:
    """Whether the columns have only numbers, as an array's do, and those are not their names."""
    labels = frame.columns if isinstance(frame, pd.DataFrame) or is_dask_frame(frame) else None
    return isinstance(labels, pd.RangeIndex) and str(labels.start) not in like.names


def column_names(frame: pd.DataFrame) -> tuple[list[str], list[Note]]:
    """The labels of the columns as unique strings."""
    given = [
        " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)
        for label in frame.columns.tolist()
    ]
    return unique_names(given)


def _tidy_frame(frame: pd.DataFrame, name: str, trims: bool) -> tuple[pd.DataFrame, list[Note]]:
    """`frame` with unique text names and a plain index, less its columns of records or bytes.

    A list of words is written as JSON, as a text file would hold it.
    """
    names, notes = column_names(frame)
    frame = frame.set_axis(names, axis=1).reset_index(drop=True)
    for column, dtype in frame.dtypes.items():
        if isinstance(dtype, pd.PeriodDtype):
            frame[column] = frame[column].dt.to_timestamp()
    objects = [
        column for column, dtype in zip(names, frame.dtypes, strict=True) if dtype.kind == "O"
    ]
    nested = []
    for column in objects:
        if _holds_values(frame[column]):
            continue
        if (written := _lists_as_text(frame[column])) is None:
            nested.append(column)
        else:
            frame[column] = written
    notes += [
        Note("set-aside", column, "set aside: it holds lists of numbers, records or bytes")
        for column in nested
    ]
    frame = frame.drop(columns=nested) if nested else frame
    for column in objects:
        if column in nested or (not trims and pd.api.types.is_string_dtype(frame[column])):
            continue
        if _has_padding(frame[column]):
            frame[column] = [_trimmed(value) for value in frame[column]]
    if frame.empty:
        raise InputError(f"{name} has no rows or no columns. Check that it is complete.")
    return frame, notes


def _lists_as_text(column: pd.Series) -> pd.Series | None:
    """The column as text, if each of its cells is a list or a set of strings."""
    column = column.astype(object)
    for cell in column.dropna():
        is_list = isinstance(cell, list | tuple | set | frozenset | np.ndarray)
        if not is_list or not all(isinstance(item, str | None) for item in cell):
            return None
    return column.map(_as_json, na_action="ignore")


def _as_json(items: Any) -> str:
    words = [item for item in items if item is not None]
    is_set = isinstance(items, set | frozenset)
    return json.dumps(sorted(words) if is_set else words, ensure_ascii=False)


def _has_padding(column: pd.Series) -> bool:
    return any(isinstance(value, str) and value != _trimmed(value) for value in column.unique())


def _trimmed(value: Any) -> Any:
    """Text loses the spaces around it, and is missing if empty, as in a text file."""
    return (value.strip(SPACES) or None) if isinstance(value, str) else value


def _holds_values(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.StringDtype | pd.CategoricalDtype):
        return True
    kinds = set(map(type, column.dropna()))
    return not any(hasattr(kind, "__len__") and not issubclass(kind, str) for kind in kinds)
