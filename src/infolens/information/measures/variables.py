"""One or several columns taken jointly, as the estimators of a single quantity see them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from infolens.columns.binning import joint_codes, pair_codes
from infolens.columns.repeats import find_repeats
from infolens.columns.typed import Columns, ColumnTypes, blocks, read_columns
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.notes import warn_of


@dataclass(frozen=True, eq=False)
class Variable:
    """The joint `codes` (rows,) of the discrete columns, and the others' `numbers` (d, rows)."""

    codes: Integers
    numbers: Floats

    @classmethod
    def of(cls, columns: Columns, counted: Booleans | None = None) -> "Variable":
        """Split `columns` by their types, or by the mask of those to be `counted`."""
        counted = columns.discrete if counted is None else counted
        codes: Integers = np.zeros(columns.rows, np.int64)
        for part in blocks(np.flatnonzero(counted), columns.rows):
            codes = pair_codes(codes, joint_codes(columns.values(part)))
        return cls(codes, columns.values(np.flatnonzero(~counted & ~columns.constant)))

    @classmethod
    def constant(cls, rows: int) -> "Variable":
        return cls(np.zeros(rows, np.int64), np.empty((0, rows)))

    def __and__(self, other: "Variable") -> "Variable":
        """Both variables, taken jointly."""
        numbers = np.vstack([self.numbers, other.numbers])
        return Variable(pair_codes(self.codes, other.codes), numbers)

    @property
    def dimensions(self) -> int:
        return len(self.numbers)

    @property
    def has_levels(self) -> bool:
        return bool(self.codes.any())

    @property
    def has_atom(self) -> bool:
        """Whether one value recurs in a tenth or more of the rows of a continuous column."""
        heavy = max(0.1 * len(self.codes), 5)
        return any(np.unique_counts(column).counts.max() >= heavy for column in self.numbers)

    @cached_property
    def outcomes(self) -> Integers:
        """Codes of the distinct rows, continuous columns included."""
        return pair_codes(self.codes, joint_codes(self.numbers))


def read_sample(
    arguments: dict[str, tuple[Any, ColumnTypes]], sample_weight: Any
) -> tuple[list[Columns], Floats | None]:
    """Read the (data, types) of each named argument, without the rows of weight 0."""
    tables = [
        read_columns(data, types=types, what=name) for name, (data, types) in arguments.items()
    ]
    if len({table.rows for table in tables}) > 1:
        lengths = (f"{name} has {t.rows:,} rows" for name, t in zip(arguments, tables, strict=True))
        raise InputError(f"The lengths differ: {', '.join(lengths)}. Pass the same rows in each.")
    if sample_weight is None:
        return tables, None
    weights = read_weights(sample_weight, "sample_weight")
    if weights.shape != (tables[0].rows,):
        raise InputError(
            f"sample_weight has shape {weights.shape}. Pass one weight for each of the "
            f"{tables[0].rows:,} rows."
        )
    kept = np.flatnonzero(weights)
    return [table.take_rows(kept) for table in tables], weights[kept]


def without_repeats(
    tables: list[Columns], weights: Floats | None
) -> tuple[list[Columns], Floats | None]:
    """The sample with each copied row once. It warns if there were any."""
    if (repeats := find_repeats(tables)) is None:
        return tables, weights
    warn_of([repeats.note])
    kept = repeats.kept
    return [table.take_rows(kept) for table in tables], None if weights is None else weights[kept]


def read_weights(data: Any, what: str) -> Floats:
    """Weights, counts or probabilities: finite, not negative and not all 0."""
    remedy = "Pass finite numbers that are not negative, at least one of them positive."
    try:
        weights = np.asarray(data, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} is not an array of numbers. {remedy}") from error
    if not np.isfinite(weights).all():
        raise InputError(f"{what} holds missing or infinite values. {remedy}")
    if (weights < 0).any() or not weights.any():
        cause = "holds negative values" if weights.any() else "has no positive value"
        raise InputError(f"{what} {cause}. {remedy}")
    return weights


def countable(columns: Columns) -> Booleans:
    """Which columns are discrete or hold only whole numbers."""
    mask = columns.discrete.copy()
    for part in blocks(np.flatnonzero(~mask), columns.rows):
        mask[part] = ~(columns.values(part) % 1 > 0).any(axis=1)
    return mask
