"""Checking which columns, and how many, a user asks a selector for."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from infolens.columns.typed import Columns
from infolens.core.errors import InputError
from infolens.core.notes import counted
from infolens.core.options import option


def read_kept(keep: Iterable[Any] | None, columns: Columns) -> list[int]:
    """The positions of the columns to `keep`, in the order given."""
    keys = [] if keep is None else keep
    keys = [keys] if isinstance(keys, str | Integral) else list(keys)
    if any(isinstance(key, bool | np.bool_) for key in keys):
        raise InputError("keep holds booleans. Pass the columns' names or positions.")
    return list(dict.fromkeys(map(columns.position, keys)))


def read_count(count: Any, kept: int) -> int | None:
    """How many to select, those `kept` included, or None for the automatic count."""
    if isinstance(count, str) and count == "auto":
        return None
    if not isinstance(count, Integral) or isinstance(count, bool) or int(count) < 1:
        raise InputError(f'n_features is {count!r}. Pass a whole number from 1 up, or "auto".')
    if int(count) < kept:
        keep, n_features = option("keep"), option("n_features")
        raise InputError(
            f"{keep} names {counted(kept, 'column')}, but {n_features} is {count}, and counts "
            f"them too. Raise {n_features}, or keep fewer."
        )
    return int(count)
