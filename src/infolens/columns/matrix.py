"""Whatever holds the user's columns, as one matrix with a number for each cell."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from infolens.columns.survey import blocks, some_columns
from infolens.columns.text import Texts, is_free_text
from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.frames import as_pandas

_EXACT_INTEGERS = 2**53  # float64 tells no larger neighbours apart
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_DATES = {"datetime", "datetime64", "date"}


@dataclass(frozen=True, eq=False)
class Coding:
    """What it takes to give another table's cells the same numbers, by column position.

    A categorical column's codes are positions in its `values`. A column of whole numbers that are
    too large for a float is counted from its entry in `origins`. A column of dates has its time
    zone in `dates`, and a categorical column that holds free text has its words in `texts`.
    """

    values: dict[int, Any] = field(default_factory=dict)
    origins: dict[int, int] = field(default_factory=dict)
    dates: dict[int, Any] = field(default_factory=dict)
    texts: dict[int, Texts] = field(default_factory=dict)

    def names(self, position: int) -> list[str]:
        """The text of each of a categorical column's values."""
        return _as_text(self.values[position])

    def take(self, positions: Integers | Sequence[int]) -> "Coding":
        """The coding of some of the columns."""
        places = np.asarray(positions, np.int64)

        def moved(entries: dict[int, Any]) -> dict[int, Any]:
            kept = np.flatnonzero(np.isin(places, list(entries))).tolist() if entries else []
            return {new: entries[int(places[new])] for new in kept}

        return Coding(*map(moved, (self.values, self.origins, self.dates, self.texts)))

    def forgetting(self, columns: Booleans) -> "Coding":
        """The same without the values of some columns, which may be millions of names."""
        values = {at: () if columns[at] else known for at, known in self.values.items()}
        return Coding(values, self.origins)


class CellMatrix(NamedTuple):
    """A (rows, columns) `matrix`, dense or CSC, with the columns' `labels` if they have any."""

    matrix: Any
    labels: Sequence[Any] | None
    coding: Coding

    @property
    def categorical(self) -> Booleans:
        """Which columns hold codes of categories."""
        return np.isin(np.arange(self.matrix.shape[1]), list(self.coding.values))


def to_matrix(data: Any, what: str, like: Coding | None = None) -> CellMatrix:
    """Read `data` by position. Arrays of numbers are not copied; missing values become NaN.

    With `like`, the coding of an earlier table, each column is read as it was there. A value that
    was not there gets the first code that is free.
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
        return _read_frame(data, data.columns, what, like)
    if isinstance(data, np.ma.MaskedArray):
        return _read_frame(pd.DataFrame(data), None, what, like)
    array = _as_array(data)
    _check_shape(array, what)
    labels = getattr(data, "columns", None)
    if _is_plain(array) and not (like and (like.values or like.origins)):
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
    frame: pd.DataFrame, labels: Sequence[Any] | None, what: str, like: Coding | None
) -> CellMatrix:
    if like is not None:
        return CellMatrix(_read_like(frame, like), labels, like)
    _check_shape(frame, what)
    dtypes, coding = set(frame.dtypes), Coding()
    if all(isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0 for dtype in dtypes):
        return CellMatrix(sparse.csc_array(frame.sparse.to_coo()), labels, coding)
    if len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype) and _is_plain(frame.to_numpy()):
        return CellMatrix(frame.to_numpy(), labels, coding)
    matrix = np.empty(frame.shape, order="F")
    for position in _copy_plain(frame, matrix).tolist():
        cells = frame.iloc[:, position]
        column = _as_quantities(cells)
        if column.dtype.kind in "iu" and (column.astype(float).abs() > _EXACT_INTEGERS).any():
            column, coding.origins[position] = _from_origin(column)
        if column.dtype.kind in "biuf":
            matrix[:, position] = column.to_numpy(np.float64, na_value=np.nan)
        else:
            codes, coding.values[position] = _factorised(column)
            matrix[:, position] = np.where(codes < 0, np.nan, codes)
            if is_free_text(coding.values[position]):
                coding.texts[position] = Texts(coding.values[position])
        if cells.dtype.kind in "MO" and pd.api.types.infer_dtype(cells) in _DATES:
            coding.dates[position] = getattr(cells.dtype, "tz", None)
    return CellMatrix(matrix, labels, coding)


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


def _read_like(frame: pd.DataFrame, like: Coding) -> Floats:
    matrix = np.empty(frame.shape, order="F")
    for position, (label, cells) in enumerate(frame.items()):
        if position in like.values:
            known = {name: code for code, name in enumerate(like.names(position))}
            codes, values = _factorised(cells)
            recoded = [known.get(name, len(like.values[position])) for name in _as_text(values)]
            matrix[:, position] = np.array([*recoded, np.nan])[codes]
            continue
        numbers = pd.to_numeric(_as_quantities(cells), errors="coerce")
        if position in like.origins:
            numbers = numbers.astype(object) - like.origins[position]
        matrix[:, position] = numbers.to_numpy(np.float64, na_value=np.nan)
        if (unfit := cells.notna().to_numpy() & ~np.isfinite(matrix[:, position])).any():
            raise InputError(
                f"Column {label} needs finite numbers, but holds {cells.iloc[unfit.argmax()]!r}. "
                "Replace it with a number, or with NaN."
            )
    return matrix


def _as_quantities(column: pd.Series) -> pd.Series:
    """Numbers with a numeric type, and times as seconds. Any other column is left as it is."""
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
        raise InputError(f"Column {column.name} is complex. Pass its real and imaginary parts.")
    if column.dtype.kind == "M":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    if column.dtype.kind == "m":
        # The half keeps evenly spaced times from passing for serial numbers.
        column = column / pd.Timedelta(seconds=1) + 0.5
    return column


def _factorised(column: pd.Series) -> tuple[Integers, Any]:
    try:
        codes, values = pd.factorize(column)
    except TypeError as error:
        raise InputError(
            f"Column {column.name} holds lists or other containers. Give each cell one value."
        ) from error
    return codes, values


def _as_text(values: Any) -> list[str]:
    """A gap turns a column of integers into floats, so 1.0 must be the same value as 1."""
    return [str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in values]
