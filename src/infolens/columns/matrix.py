"""Whatever holds the user's columns, as one matrix of numbers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from infolens.core.arrays import Array, Booleans, Floats
from infolens.core.errors import InputError

_EXACT_INTEGERS = 2**53  # float64 tells no larger neighbours apart
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_DATES = {"datetime", "datetime64", "date"}


class Encoded(NamedTuple):
    """A (rows, columns) `matrix`, dense or CSC, and which columns hold codes of categories."""

    matrix: Any
    labels: Sequence[Any] | None
    categorical: Booleans


def encode(data: Any, what: str) -> Encoded:
    """Encode `data` by position. Arrays of numbers are not copied; missing values become NaN."""
    if sparse.issparse(data):
        matrix = sparse.csc_array(data.reshape(-1, 1) if data.ndim == 1 else data)
        _check_shape(matrix, what)
        return Encoded(matrix, None, np.zeros(matrix.shape[1], bool))
    if isinstance(data, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        name = getattr(data, "name", None)
        data = pd.Series(data).to_frame(what if name is None else name)
    if isinstance(data, pd.DataFrame):
        _check_shape(data, what)
        return _encode_frame(data, data.columns)
    if isinstance(data, np.ma.MaskedArray):
        return _encode_frame(pd.DataFrame(data), None)
    array = _as_array(data)
    _check_shape(array, what)
    labels = getattr(data, "columns", None)
    if _is_plain(array):
        return Encoded(array, labels, np.zeros(array.shape[1], bool))
    return _encode_frame(pd.DataFrame(array), labels)


def _as_array(data: Any) -> Array:
    # As objects, the numbers and gaps in a list stay what they are when there is text among them.
    array = np.asarray(data, dtype=object if isinstance(data, list | tuple) else None)
    return array[:, None] if array.ndim == 1 else array


def _check_shape(data: Any, what: str) -> None:
    if data.ndim != 2:
        raise InputError(
            f"{what} has shape {data.shape}. Pass one column, or a table of rows by columns."
        )
    if 0 in data.shape:
        lacking = "rows" if data.shape[0] == 0 else "columns"
        raise InputError(f"{what} has no {lacking}. Pass at least one.")


def _is_plain(array: Array) -> bool:
    """Whether `array` holds numbers that float64 keeps apart."""
    if array.dtype.kind in "iu" and array.dtype.itemsize == 8:
        return max(-int(array.min()), int(array.max())) <= _EXACT_INTEGERS
    return array.dtype.kind in "biuf"


def _encode_frame(frame: pd.DataFrame, labels: Sequence[Any] | None) -> Encoded:
    categorical = np.zeros(frame.shape[1], bool)
    dtypes = set(frame.dtypes)
    if all(isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0 for dtype in dtypes):
        return Encoded(sparse.csc_array(frame.sparse.to_coo()), labels, categorical)
    if len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype) and _is_plain(frame.to_numpy()):
        return Encoded(frame.to_numpy(), labels, categorical)
    matrix = np.empty(frame.shape, order="F")
    for position, (label, column) in enumerate(frame.items()):
        matrix[:, position], categorical[position] = _encode_column(column, label)
    return Encoded(matrix, labels, categorical)


def _encode_column(column: pd.Series, label: Any) -> tuple[Floats, bool]:
    """The column as numbers, and whether they only name categories."""
    if column.dtype == object:
        content = pd.api.types.infer_dtype(column.dropna())
        # Whole numbers beyond 64 bits stay labels: pandas 2 would round them to equal floats.
        huge = content == "integer" and column.dropna().abs().max() >= 2**64
        if content in _NUMBERS and not huge:
            column = pd.to_numeric(column)
        elif content in _DATES:
            column = pd.to_datetime(column, utc=True)
        elif content == "timedelta":
            column = pd.to_timedelta(column)
    if column.dtype.kind == "c":
        raise InputError(f"Column {label} is complex. Pass its real and imaginary parts.")
    if column.dtype.kind == "M":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    if column.dtype.kind == "m":
        # The half keeps evenly spaced times from passing for serial numbers.
        column = column / pd.Timedelta(seconds=1) + 0.5
    if column.dtype.kind in "iu" and (column.astype(float).abs() > _EXACT_INTEGERS).all():
        column = column - column.min()
    if column.dtype.kind in "biuf":
        return column.to_numpy(np.float64, na_value=np.nan), False
    try:
        codes = pd.factorize(column)[0]
    except TypeError as error:
        raise InputError(
            f"Column {label} holds lists or other containers. Give each cell one value."
        ) from error
    return np.where(codes < 0, np.nan, codes), True
