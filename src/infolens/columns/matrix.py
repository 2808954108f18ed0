"""Whatever holds the user's columns, as one matrix with a number for each cell."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from infolens.columns.coding import Coding, LabelFeatures, factorised
from infolens.columns.survey import blocks, some_columns
from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.frames import as_pandas
from infolens.kinds.registry import KINDS, recognise
from infolens.kinds.tabular.plain import Category, Number

_EXACT_INTEGERS = 2**53  # float64 tells no larger neighbours apart


class CellMatrix(NamedTuple):
    """A (rows, columns) `matrix`, dense or CSC, with the columns' `labels` if they have any."""

    matrix: Any
    labels: Sequence[Any] | None
    coding: Coding

    @property
    def categorical(self) -> Booleans:
        """Which columns hold codes of categories."""
        return np.isin(np.arange(self.matrix.shape[1]), list(self.coding.values))


def to_matrix(
    data: Any, what: str, like: Coding | None = None, kinds: Mapping[int, str] | None = None
) -> CellMatrix:
    """Read `data` by position. Arrays of numbers are not copied; missing values become NaN.

    With `like`, the coding of an earlier table, each column is read as it was there. A value that
    was not there gets a code that is free. `kinds` names those of some of a frame's columns.
    """
    if sparse.issparse(data):
        matrix = sparse.csc_array(data.reshape(-1, 1) if data.ndim == 1 else data)
        _check_shape(matrix, what)
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
        return CellMatrix(matrix, None, Coding())
    data = as_pandas(data)
    if isinstance(data, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        name = getattr(data, "name", None)
        data = pd.Series(data).to_frame(what if name is None else name)
    if isinstance(data, pd.DataFrame):
        return _read_frame(data, data.columns, what, like, kinds)
    if isinstance(data, np.ma.MaskedArray):
        return _read_frame(pd.DataFrame(data), None, what, like)
    array = _as_array(data)
    _check_shape(array, what)
    labels = getattr(data, "columns", None)
    if _is_plain(array) and not (like and (like.kinds or like.origins)):
        return CellMatrix(array, labels, Coding())
    return _read_frame(pd.DataFrame(array), labels, what, like)


def check_labels(data: Any) -> None:
    """Refuse a table in which two columns have one name, for callers that know columns by name."""
    labels = pd.Index(getattr(data, "columns", []))
    if labels.has_duplicates:
        twice = labels[labels.duplicated()][0]
        raise InputError(f"Several columns are named {twice!r}. Give each its own name.")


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


def _read_frame(
    frame: pd.DataFrame,
    labels: Sequence[Any] | None,
    what: str,
    like: Coding | None,
    kinds: Mapping[int, str] | None = None,
) -> CellMatrix:
    if like is not None:
        matrix, coding = like.read(frame)
        return CellMatrix(matrix, labels, coding)
    _check_shape(frame, what)
    dtypes, coding = set(frame.dtypes), Coding()
    kinds = {at: name for at, name in (kinds or {}).items() if name != Number.name}
    if not kinds and all(
        isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0 for dtype in dtypes
    ):
        return CellMatrix(sparse.csc_array(frame.sparse.to_coo()), labels, coding)
    if (
        not kinds
        and len(dtypes) == 1
        and isinstance(dtypes.pop(), np.dtype)
        and _is_plain(frame.to_numpy())
    ):
        return CellMatrix(frame.to_numpy(), labels, coding)
    matrix = np.empty(frame.shape, order="F")
    for position in sorted({*_copy_plain(frame, matrix).tolist(), *kinds}):
        cells = frame.iloc[:, position]
        matrix[:, position] = _read_column(cells, position, coding, kinds.get(position))
    return CellMatrix(matrix, labels, coding)


def _read_column(cells: pd.Series, position: int, coding: Coding, declared: str | None) -> Floats:
    """The cells as their kind reads them: numbers, or codes. Adds to `coding` what it learns."""
    rows = None
    if cells.dtype.kind not in "biufcmM":
        rows, cells = factorised(cells)
    kind = KINDS[declared].declared(cells) if declared else recognise(cells)
    read = kind.read(cells)
    if read.dtype.kind in "iu" and (read.astype(float).abs() > _EXACT_INTEGERS).any():
        read, coding.origins[position] = _from_origin(read)
    if read.dtype.kind in "biuf":
        numbers = read.to_numpy(np.float64, na_value=np.nan)
    else:
        codes, labels = factorised(read) if rows is None else (np.arange(len(read)), read)
        numbers, coding.values[position] = np.where(codes < 0, np.nan, codes), pd.Index(labels)
        kind = Category() if kind == Number() else kind
        if kind.has_features:
            coding.features[position] = LabelFeatures(kind, labels, np.arange(len(labels)))
    if kind != Number():
        coding.kinds[position] = kind
    return np.asarray(numbers if rows is None else np.append(numbers, np.nan)[rows])


def _copy_plain(frame: pd.DataFrame, matrix: Floats) -> Integers:
    """Copy the columns of ordinary numbers, many at a time, and give the positions of the rest."""
    kinds = np.array([dtype.kind if isinstance(dtype, np.dtype) else "O" for dtype in frame.dtypes])
    plain = np.isin(kinds, list("biuf"))
    for part in blocks(np.flatnonzero(plain), len(frame)):
        matrix[:, part] = values = some_columns(frame.iloc, part).to_numpy(np.float64)
        plain[part] = (kinds[part] == "f") | (np.abs(values).max(axis=0) < _EXACT_INTEGERS)
    return np.flatnonzero(~plain)


def _from_origin(column: pd.Series) -> tuple[pd.Series, int]:
    """Huge whole numbers counted from the middle one, near which floats tell them apart.

    If they lie in several far clusters, no origin serves, and they become categories.
    """
    distinct = np.sort(column.dropna().unique())
    origin = int(distinct[len(distinct) // 2])
    shifted = (column.astype(object) - origin).astype("Float64")
    merged = shifted.nunique() <= 0.75 * len(distinct)
    return column.astype("category") if merged else shifted, origin
