"""A target as the estimators and the selectors need it."""

from typing import Any

import numpy as np

from infolens.columns.binning import discretise, level_codes
from infolens.columns.typed import read_columns
from infolens.core.arrays import Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.targets.base import Target
from infolens.targets.reading import make_target


def read_target(y: Any, rows: int, task: str | None = None, *, several: bool = False) -> Target:
    """Check `y` as the target of a table with `rows` rows, matched by position.

    It must be one column, unless the caller takes `several`.
    """
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    target = y if isinstance(y, Target) else make_target(y, task)
    if len(target) != rows:
        raise InputError(
            f"The lengths differ: X has {rows:,} rows and y has {len(target):,}. "
            "Pass one value of y for each row."
        )
    if len(target.names) > 1 and not several:
        kind = "a multilabel target" if target.discrete else "a numeric target"
        raise InputError(f"y has {len(target.names)} columns: {kind}. Pass one target at a time.")
    return target


def reading_notes(target: Target) -> tuple[Note, ...]:
    """A note where whole numbers that recur, as class codes do, were guessed to be quantities.

    Scattered codes then lose much of their information. Quantities read as classes lose little.
    """
    if not target.notes or target.discrete:
        return ()
    if 2 * len(np.unique(target.values)) > len(target):
        return ()
    codes, quantities = option("task", "classification"), option("task", "regression")
    advice = f"Pass {codes} if they are codes, or {quantities} to confirm"
    return (Note("inferred-task", target.names[0], f"whole numbers, read as quantities. {advice}"),)


def target_codes(target: Target, bins: int | None = None) -> Integers:
    """The classes, or the quantile bins of a numeric target, as int64 codes without gaps."""
    if target.discrete:
        return level_codes(target.values.astype(float))
    return np.asarray(discretise(read_columns(target.values, what="y"), bins).codes[0], np.int64)
