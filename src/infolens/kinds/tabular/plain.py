"""Numbers, durations, categories and identifiers, which have no features beside their values."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from infolens.core.errors import InputError
from infolens.core.state import stored
from infolens.data.tables.schema import ColumnType
from infolens.kinds.base import Kind, refuse_cells

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_DURATIONS = ("timedelta", "timedelta64")
_TRUTH = {"true": "1", "false": "0"}


@stored("number-kind")
@dataclass(frozen=True)
class Number(Kind):
    """Numbers and truth values."""

    name = "number"
    has_features = False
    cells: ClassVar[ColumnType] = "number"

    @classmethod
    def recognise(cls, cells: pd.Series) -> Self | None:
        if cells.dtype != object:
            return cls() if cells.dtype.kind in "biufc" else None
        content = pd.api.types.infer_dtype(cells)
        # Whole numbers beyond 64 bits stay labels: pandas 2 would round them to equal floats.
        huge = content == "integer" and cells.abs().max() >= 2**64
        return cls() if content in _NUMBERS and not huge else None

    def read(self, cells: pd.Series) -> pd.Series:
        if cells.dtype.kind == "c":
            raise InputError(f"Column {cells.name} is complex. Pass its real and imaginary parts.")
        if cells.dtype.kind in "biuf":
            return cells
        if pd.api.types.infer_dtype(cells) in _DURATIONS:
            return in_seconds(pd.to_timedelta(cells))
        given = cells.astype(object)
        numbers = pd.to_numeric(given.map(_as_numeral), errors="coerce")
        unfit = np.asarray(numbers.isna() & given.notna() & (given != ""))
        refuse_cells(cells, unfit, "finite numbers", "Replace it with a number, or with NaN.")
        return numbers


@stored("duration-kind")
@dataclass(frozen=True)
class Duration(Number):
    """Lengths of time and times of day, in seconds."""

    name = "duration"
    cells = "duration"

    @classmethod
    def recognise(cls, cells: pd.Series) -> Self | None:
        is_time = cells.dtype.kind in "mO" and pd.api.types.infer_dtype(cells) in _DURATIONS
        return cls() if is_time else None


@stored("category-kind")
@dataclass(frozen=True)
class Category(Kind):
    """Labels without an order. Any cell can be one."""

    name = "category"
    has_features = False


@stored("id-kind")
@dataclass(frozen=True)
class Identifier(Kind):
    """Numbers or labels that name the rows. `read_columns` tells them by how rarely they repeat."""

    name = "id"
    has_features = False
    cells = None


def in_seconds(lengths: pd.Series) -> pd.Series:
    """Lengths of time. The added half keeps evenly spaced ones from passing for serial numbers."""
    return lengths / pd.Timedelta(seconds=1) + 0.5


def _as_numeral(cell: object) -> object:
    """Truth values become 1 and 0, however they are written."""
    return _TRUTH.get(str(cell).strip().lower(), cell)
