"""Columns that hold the same information as another.

A copy has the same levels under other names or, if continuous, the same or the reverse order.
"""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
import pandas as pd

from infolens.columns.binning import level_codes
from infolens.columns.survey import dense_block
from infolens.columns.typed import Columns
from infolens.core.arrays import Floats, Integers

_GLANCE_ROWS = 12
_ORDERING_ROWS = 20_000


def canonical_order(columns: Columns) -> Integers:
    """The columns' positions in an order that their values settle, wherever they stood.

    Models draw columns at random and break ties by position, so they get them in this order.
    Copies keep their own, as the first stands for the rest. So do the columns of a sparse matrix.
    """
    if columns.is_sparse:
        return np.arange(len(columns))
    sample = columns.take_rows(np.arange(0, columns.rows, 1 + columns.rows // _ORDERING_ROWS))
    # Any two columns of distinct texts have the same codes.
    names = np.where(columns.embedded, columns.names, "")
    prints = [_fingerprint(sample, position) for position in range(len(columns))]
    return np.lexsort((names, np.array(prints)))


def find_copies(columns: Columns, positions: Integers | Sequence[int]) -> dict[int, int]:
    """Map each copy to the first of `positions` that it repeats."""
    originals: dict[bytes, int] = {}
    first = {int(p): originals.setdefault(_fingerprint(columns, p), int(p)) for p in positions}
    return {copy: original for copy, original in first.items() if copy != original}


def find_original(columns: Columns, position: int, relevance: Floats) -> int:
    """The first usable column that the one at `position` repeats, which may be itself.

    Few columns need comparing in full. Discrete copies have the same `relevance` to the target,
    and continuous ones rise or fall together over any few rows.
    """
    if columns.discrete[position]:
        alike = np.flatnonzero(np.abs(relevance[:position] - relevance[position]) < 1e-10)
        suspects: Integers = alike[columns.discrete[alike]]
    else:
        suspects = _in_step(columns, position, np.flatnonzero(~columns.discrete[:position]))
    suspects = suspects[~(columns.constant[suspects] | columns.identifier[suspects])]
    if len(suspects) == 0:
        return position
    own = _fingerprint(columns, position)
    return next((int(p) for p in suspects if _fingerprint(columns, p) == own), position)


def _in_step(columns: Columns, position: int, others: Integers) -> Integers:
    """Those of the `others` that only rise, or only fall, over a few rows in the column's order."""
    values = columns.values([position])[0]
    distinct, rows = np.unique(values, return_index=True)
    rows = rows[~np.isnan(distinct)]
    rows = rows[:: max(len(rows) // _GLANCE_ROWS, 1)]
    glance = dense_block(columns.matrix[rows], others)
    rises, falls = glance[:, 1:] > glance[:, :-1], glance[:, 1:] < glance[:, :-1]
    return np.asarray(others[rises.all(axis=1) | falls.all(axis=1)])


def _fingerprint(columns: Columns, position: int) -> bytes:
    values = columns.values([position])[0]
    if columns.discrete[position]:
        return blake2b(pd.factorize(values, use_na_sentinel=False)[0].tobytes()).digest()
    distinct = pd.unique(values[~np.isnan(values)])
    rising = len(distinct) < 2 or distinct[0] < distinct[1]
    return blake2b(level_codes(values if rising else -values).tobytes()).digest()
