"""Any table as a standardised matrix of numbers, encoded alike at fitting and afterwards."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from infolens.columns.typed import Columns
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.projection.outliers import outlier_limits

_MOST_LEVELS = 50
_ROWS_FOR_A_LEVEL = 10
_EPOCH = pd.Timestamp(0, tz="UTC")


@dataclass(frozen=True, eq=False)
class Design:
    """How columns become numbers: first the `numeric` ones, then 0/1 indicators.

    Numbers are clipped to their `limits`, of shape (2, numeric columns). `gaps` are the numeric
    columns with an indicator of being missing, and `levels` the values that have one in each
    categorical column. Columns that are set aside have a `weight` of zero.
    """

    numeric: Integers
    limits: Floats
    gaps: Integers
    levels: dict[int, pd.Index]
    mean: Floats = field(default_factory=lambda: np.zeros(0))
    weight: Floats = field(default_factory=lambda: np.zeros(0))

    @property
    def owners(self) -> Integers:
        """The table's column behind each column of the matrix."""
        indicated = [position for position, levels in self.levels.items() for _ in levels]
        return np.array([*self.numeric, *self.gaps, *indicated], np.int64)

    def names(self, columns: tuple[str, ...]) -> list[str]:
        """A name for each column of the matrix, given those of the table."""
        return [
            *(columns[position] for position in self.numeric),
            *(f"{columns[position]} is missing" for position in self.gaps),
            *(f"{columns[at]} = {level}" for at, levels in self.levels.items() for level in levels),
        ]

    def __call__(self, table: Any) -> Floats:
        """The matrix, in which a missing number stands at the mean."""
        matrix = self.raw(table)
        matrix -= self.mean
        matrix *= self.weight
        np.copyto(matrix, 0, where=np.isnan(matrix))
        return matrix

    def raw(self, table: Any) -> Floats:
        """A new matrix of the numbers in their own units, and the indicators."""
        numbers = _numbers(table, self.numeric)
        numbers.clip(*self.limits, out=numbers)
        indicators = [np.isnan(numbers[:, np.searchsorted(self.numeric, self.gaps)])]
        for position, levels in self.levels.items():
            codes = levels.get_indexer(_as_text(table, position))
            indicators.append(codes[:, None] == np.arange(len(levels)))
        return np.hstack([numbers, *indicators])


def fit_design(table: Any, columns: Columns) -> tuple[Design, tuple[Note, ...]]:
    """Learn an encoding that gives each usable column unit variance, and say what it does."""
    if not columns.usable.any():
        raise InputError("Every column is constant or an identifier. Pass columns that vary.")
    categorical = columns.categorical
    counts = {
        position: _as_text(table, position).value_counts()
        for position in np.flatnonzero(categorical & columns.usable).tolist()
    }
    levels = {position: _common(count) for position, count in counts.items()}
    limits, gaps, clipped = _inspect_numbers(table, columns)
    design = Design(np.flatnonzero(~categorical), limits, np.flatnonzero(gaps), levels)
    # A lone value without an indicator is still told apart, by having none.
    pooled = [position for position in counts if len(counts[position]) > len(levels[position]) + 1]
    told = (
        (categorical & columns.usable, "encoded as one indicator for each value"),
        (np.isin(range(len(columns)), pooled), "the rarer values are pooled, with no indicator"),
        (gaps, "missing values are set to the mean, and marked by an indicator"),
        (clipped, "extreme values are clipped, so that they do not drown the rest"),
    )
    notes = tuple(note for mask, how in told for note in columns.notes_on(mask, "encoded", how))
    return _standardised(design, table, columns.usable), columns.notes + notes


def _inspect_numbers(table: Any, columns: Columns) -> tuple[Floats, Booleans, Booleans]:
    """The numeric columns' limits; and which usable columns have gaps, and which outliers."""
    numeric = np.flatnonzero(~columns.categorical)
    numbers = _numbers(table, numeric)
    limits = outlier_limits(numbers)
    gaps, clipped = np.zeros((2, len(columns)), bool)
    gaps[numeric], clipped[numeric] = np.isnan(numbers).any(axis=0), np.isfinite(limits).any(axis=0)
    return limits, gaps & columns.usable, clipped & columns.usable


def _common(counts: pd.Series) -> pd.Index:
    """The values with an indicator. One for a handful of rows would only memorise their labels."""
    enough = min(_ROWS_FOR_A_LEVEL, counts.sum() // _MOST_LEVELS, counts.max())
    return counts.index[counts >= enough][:_MOST_LEVELS]


def _standardised(design: Design, table: Any, usable: Booleans) -> Design:
    """Indicators share their column's unit variance, so a rare value is not blown up."""
    matrix, owners = design.raw(table), design.owners
    present = ~np.isnan(matrix)
    mean = matrix.sum(axis=0, where=present) / np.maximum(present.sum(axis=0), 1)
    matrix -= mean
    matrix[~present] = 0
    variance = np.einsum("ij,ij->j", matrix, matrix) / len(matrix)
    varies = usable[owners] & (variance > 0)
    squared = varies.astype(float)
    np.divide(1, variance, out=squared, where=varies & (np.arange(len(mean)) < len(design.numeric)))
    totals = np.bincount(owners, squared * variance)[owners]
    return replace(design, mean=mean, weight=np.sqrt(squared / np.where(totals > 0, totals, 1)))


def _as_text(table: Any, position: int) -> pd.Series:
    """A gap turns a column of integers into floats, so 1.0 must be the same value as 1."""
    column = (table.iloc if isinstance(table, pd.DataFrame) else table)[:, position]
    codes, values = pd.factorize(column)
    names = [str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in values]
    return pd.Series(np.array([*names, "(missing)"], object)[codes])


def _numbers(table: Any, positions: Integers) -> Floats:
    if not isinstance(table, pd.DataFrame):
        return np.asarray(table[:, positions], np.float64)
    numbers = np.empty((len(table), len(positions)), order="F")
    for at, position in enumerate(positions):
        numbers[:, at] = _quantities(table.iloc[:, position])
    return numbers


def _quantities(column: pd.Series) -> Floats:
    """Dates count from a fixed epoch, so that they mean the same in every table."""
    if pd.api.types.infer_dtype(column) in ("date", "datetime", "datetime64"):
        column = pd.to_datetime(column, utc=True) - _EPOCH
    if pd.api.types.infer_dtype(column) in ("timedelta", "timedelta64"):
        column = pd.to_timedelta(column).dt.total_seconds()
    values = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if (unfit := column.notna().to_numpy() & ~np.isfinite(values)).any():
        raise InputError(
            f"Column {column.name} needs finite numbers, but holds "
            f"{column.iloc[unfit.argmax()]!r}. Replace it with a number, or with NaN."
        )
    return np.asarray(values)
