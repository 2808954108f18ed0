"""Columns as small integer codes, for everything that counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from infolens.columns.kernels import bin_block, close_gaps
from infolens.columns.sparse import entry_blocks
from infolens.columns.typed import Columns, blocks
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note

MAX_LEVELS = 256
_TILE = 256
_EVERY_VALUE = 2**40  # So many bins give each value its own.
_SHORT_ROWS = 1000  # Shorter columns are quicker to sort together than to code one by one.


@dataclass(frozen=True, eq=False)
class Codes:
    """uint8 `codes` of shape (columns, rows), C-ordered or CSR. Column j uses range(levels[j])."""

    codes: Any
    levels: Integers
    notes: tuple[Note, ...]


def default_bins(rows: int) -> int:
    """As many bins as leave a table of three columns about 30 rows a cell, from 3 to 10."""
    return int(np.clip(round((rows / 30) ** (1 / 3)), 3, 10))


def discretise(columns: Columns, bins: int | None = None) -> Codes:
    """Code every column, a byte for each value.

    Discrete columns keep their levels, the rarest pooled beyond 256. Continuous ones are cut into
    at most `bins` quantile bins, with equal values in one bin. Missing is a level, the last.
    """
    bins = _checked_bins(bins, columns.rows)
    codes = np.empty((len(columns), columns.rows), np.uint8)
    levels = np.zeros(len(columns), np.int64)
    waiting = columns.discrete & ~_shift_small_integers(columns, codes, levels)
    short = waiting & (columns.rows < _SHORT_ROWS)
    for mask, count in ((~columns.discrete, bins), (short, _EVERY_VALUE)):
        for part in blocks(np.flatnonzero(mask), columns.rows):
            codes[part], levels[part] = _bin(columns.values(part), count)
    waiting &= ~short | (levels >= MAX_LEVELS - 1)
    pooled = np.zeros(len(columns), bool)
    for part in blocks(np.flatnonzero(waiting), columns.rows):
        for position, column in zip(part, columns.values(part), strict=True):
            code = level_codes(column)
            pooled[position] = code.max() >= MAX_LEVELS
            codes[position] = _pool_rarest(code) if pooled[position] else code
            levels[position] = min(code.max() + 1, MAX_LEVELS)
    why = f"all but the {MAX_LEVELS - 1} commonest levels are pooled"
    return Codes(codes, levels, columns.notes_on(pooled & columns.usable, "pooled", why))


def sparse_codes(columns: Columns, bins: int | None = None) -> Codes:
    """`discretise` for sparse columns. The level that holds a column's zeros is numbered 0."""
    bins = _checked_bins(bins, columns.rows)
    levels, notes = np.zeros(len(columns), np.int64), list[Note]()
    parts, order = [], []
    for mask, count in ((~columns.discrete, bins), (columns.discrete, _EVERY_VALUE)):
        for positions, values, rows, hidden in entry_blocks(columns.matrix, np.flatnonzero(mask)):
            codes, levels[positions] = _bin(values, count, hidden)
            # A column's last entry is a zero, unless it has none.
            codes = np.where(codes == codes[:, -1:], 0, codes + (codes < codes[:, -1:]))
            ends = np.append(0, np.cumsum(np.count_nonzero(codes, axis=1)))
            entries = codes[codes > 0], rows[codes > 0], ends
            parts.append(sparse.csr_array(entries, shape=(len(codes), columns.rows)))
            order.append(positions)
    places = np.argsort(np.concatenate(order))
    crowded = np.flatnonzero(columns.discrete & (levels >= MAX_LEVELS - 1))
    places[crowded] = len(columns) + np.arange(len(crowded))
    for part in blocks(crowded, columns.rows):
        coded = discretise(columns.take(part))
        levels[part] = coded.levels
        parts.append(sparse.csr_array(coded.codes))
        notes.extend(coded.notes)
    return Codes(sparse.vstack(parts, format="csr")[places], levels, tuple(notes))


def _checked_bins(bins: int | None, rows: int) -> int:
    if bins is None:
        return default_bins(rows)
    if not (isinstance(bins, int | np.integer) and 2 <= bins < MAX_LEVELS):
        raise InputError(f"bins is {bins!r}. Pass a whole number from 2 to {MAX_LEVELS - 1}.")
    return int(bins)


def _bin(block: Floats, bins: int, hidden_zeros: int = 0) -> tuple[Array, Integers]:
    """The codes and the levels of a block. A column's values beyond 255 levels share the last."""
    codes, levels = np.empty(block.shape, np.uint8), np.empty(len(block), np.int64)
    bin_block(block, np.sort(block), hidden_zeros, bins, np.empty(MAX_LEVELS - 2), codes, levels)
    return codes, levels


def level_codes(column: Floats) -> Integers:
    """Number the distinct values of one column from 0 upwards, in order, with NaN last."""
    low, high = column.min(), column.max()
    if high < low + len(column) and np.array_equal(column, np.floor(column)):
        offsets = (column - low).astype(np.int64)
        return np.asarray((np.cumsum(np.bincount(offsets) > 0) - 1)[offsets])
    return np.unique(column, return_inverse=True)[1]


def joint_codes(block: Floats) -> Integers:
    """Number the distinct rows of a (columns, rows) block; all 0 if it has no columns."""
    joint: Integers = np.zeros(block.shape[1], np.int64)
    for column in block:
        joint = pair_codes(joint, level_codes(column))
    return joint


def pair_codes(first: Integers, second: Integers) -> Integers:
    """Number the distinct pairs of two codes."""
    return level_codes(first * (second.max() + 1.0) + second)


def _shift_small_integers(columns: Columns, codes: Array, levels: Integers) -> Array:
    """Code, without sorting, the discrete columns of an integer array, and tell which they are."""
    matrix = columns.matrix
    if not (isinstance(matrix, np.ndarray) and matrix.dtype.kind in "biu"):
        return np.zeros(len(columns), bool)
    matrix = matrix.view(np.uint8) if matrix.dtype == bool else matrix
    low = matrix.min(axis=0)
    span = matrix.max(axis=0).astype(float) - low
    shifted = columns.discrete & (span < MAX_LEVELS)
    if shifted.any():
        # Tile by tile, the transposition stays in the cache.
        for j in range(0, len(columns), _TILE):
            for i in range(0, columns.rows, 4 * _TILE):
                tile = matrix[i : i + 4 * _TILE, j : j + _TILE] - low[j : j + _TILE]
                codes[j : j + _TILE, i : i + 4 * _TILE] = tile.T
        codes[~shifted] = 0
        levels[:] = np.where(shifted, span + 1, 1)
        close_gaps(codes, levels, np.empty(MAX_LEVELS, np.uint8))
    return np.asarray(shifted)


def _pool_rarest(code: Integers) -> Integers:
    # Ties fall at random: text is numbered as it first appears, which in a sorted table leaks y.
    counts = np.bincount(code)
    order = np.lexsort((np.random.default_rng(0).random(len(counts)), -counts))
    commonest = np.sort(order[: MAX_LEVELS - 1])
    new = np.full(code.max() + 1, MAX_LEVELS - 1)
    new[commonest] = np.arange(len(commonest))
    return new[code]
