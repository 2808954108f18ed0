"""A joint table counted from samples."""

from typing import Any, NamedTuple

import numpy as np

from infolens.columns.binning import discretise, joint_codes
from infolens.columns.typed import Columns, read_columns
from infolens.core.arrays import Floats, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note

_MOST_CELLS = 10**7


class Counted(NamedTuple):
    """A `joint` table of shares, each sample's row in it, and what was binned or set aside."""

    joint: Floats
    x_codes: Integers
    notes: tuple[Note, ...]


def count_samples(x: Any, y: Any, bins: int | None) -> Counted:
    """Count the pairs of `x` and `y`, each one column or several, matched by position."""
    x_columns, y_columns = read_columns(x, what="x"), read_columns(y, what="y")
    if x_columns.rows != y_columns.rows:
        raise InputError(
            f"x has {x_columns.rows:,} rows and y has {y_columns.rows:,}. Pass them in pairs."
        )
    x_codes, x_notes = _coded(x_columns, "x", bins)
    y_codes, y_notes = _coded(y_columns, "y", bins)
    height, width = x_codes.max() + 1, y_codes.max() + 1
    if height * width > _MOST_CELLS:
        raise InputError(
            f"x takes {height:,} values and y {width:,}, too many pairs to count. "
            "Pass fewer columns, or fewer bins."
        )
    counts = np.bincount(x_codes * width + y_codes, minlength=height * width)
    return Counted(counts.reshape(height, width) / len(x_codes), x_codes, x_notes + y_notes)


def _coded(columns: Columns, what: str, bins: int | None) -> tuple[Integers, tuple[Note, ...]]:
    """One code a row, for the combination of its usable columns."""
    codes = discretise(columns, bins)
    notes = columns.notes + codes.notes
    if (binned := columns.usable & ~columns.discrete).any():
        subject = what if columns.labels is None else columns.subject(binned)
        notes += (
            Note("binned", subject, f"cut into at most {codes.levels[binned].max()} quantile bins"),
        )
    return joint_codes(codes.codes[columns.usable].astype(np.float64)), notes
