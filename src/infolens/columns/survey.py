"""Reading a matrix a block of columns at a time, and the facts that decide each column's type."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from infolens.columns.sparse import BLOCK_CELLS, entry_blocks
from infolens.core.arrays import Array, Booleans, Floats, Integers

_GLANCE_ROWS = 128


class Survey(NamedTuple):
    """For each column: distinct values, those that occur once, rows with a value, and the range.

    The range is NaN for a column with fractions, and infinite for one with an infinity.
    """

    levels: Floats
    singles: Floats
    present: Floats
    span: Floats


def blocks(positions: Integers, rows: int) -> Iterator[Integers]:
    """Split `positions` into runs of columns whose dense values fit a processor's cache."""
    width = max(BLOCK_CELLS // rows, 4)
    return (positions[start : start + width] for start in range(0, len(positions), width))


def some_columns(matrix: Any, positions: Integers | Sequence[int]) -> Any:
    """Columns of a dense or CSC matrix. Neighbouring dense ones are not copied."""
    is_run = len(positions) > 0 and bool((np.diff(positions) == 1).all())
    return matrix[:, positions[0] : positions[-1] + 1] if is_run else matrix[:, positions]


def dense_block(matrix: Any, positions: Integers | Sequence[int]) -> Floats:
    """A float64 copy of some columns of a dense or CSC matrix, of shape (columns, rows)."""
    part = some_columns(matrix, positions)
    return np.array((part.toarray() if sparse.issparse(part) else part).T, np.float64, order="C")


def survey(matrix: Any, limit: int) -> Survey:
    """Survey the columns. Counts are exact only where they matter beside `limit` levels."""
    rows, count = matrix.shape
    facts, unsettled = np.zeros((4, count)), np.arange(count)
    result = Survey(*facts)
    if sparse.issparse(matrix):
        for entries in entry_blocks(matrix, unsettled):
            facts[:, entries.positions] = _survey_block(entries.values)
            result.present[entries.positions] += entries.hidden
        return result
    if matrix.dtype.kind == "f":
        # A glance at a few rows settles most measurements, which spares sorting them.
        facts[:] = _survey_sorted(_glance(matrix, 3 * limit), unsettled)
        unsettled = np.flatnonzero(
            (result.levels <= limit) | ~np.isnan(result.span) | _has_infinity(matrix)
        )
    else:
        result.span[:] = matrix.max(axis=0).astype(float) - _least(matrix)
        result.levels[:] = result.span + 1
        unsettled = np.flatnonzero(result.levels > limit)
    result.present[:] = rows
    facts[:, unsettled] = _survey_sorted(matrix, unsettled)
    return result


def _glance(matrix: Array, rows: int = _GLANCE_ROWS) -> Array:
    return matrix[:: max(len(matrix) // rows, 1)]


def _has_infinity(matrix: Array) -> Booleans:
    """One quick pass clears most tables: a finite sum has neither infinities nor gaps."""
    with np.errstate(all="ignore"):
        if np.isfinite(np.einsum("ij->", matrix)):
            return np.zeros(matrix.shape[1], bool)
    return np.asarray(np.isinf(np.fmin.reduce(matrix)) | np.isinf(np.fmax.reduce(matrix)))


def _least(matrix: Array) -> Array:
    """Each column's minimum. Without signs, a 0 seen at a glance spares reading the rest."""
    if matrix.dtype.kind in "bu" and not (least := _glance(matrix).min(axis=0)).any():
        return np.asarray(least)
    return np.asarray(matrix.min(axis=0))


def _survey_sorted(matrix: Any, positions: Integers) -> Floats:
    parts = (dense_block(matrix, part) for part in blocks(positions, matrix.shape[0]))
    return np.hstack([np.empty((4, 0)), *map(_survey_block, parts)])


def _survey_block(block: Floats) -> Floats:
    """The fields of `Survey` for each column, as (4, columns). The block is sorted in place."""
    block.sort()
    present = block.shape[1] - np.isnan(block).sum(axis=1)
    ties = block[:, 1:] == block[:, :-1]
    levels = present - ties.sum(axis=1)
    recurring = ties.sum(axis=1) - (ties[:, 1:] & ties[:, :-1]).sum(axis=1)
    least, most = block[:, 0], block[np.arange(len(block)), present - 1]
    with np.errstate(all="ignore"):
        span = np.minimum(most - least, 1e300)
    span[(np.floor(block) < block).any(axis=1)] = np.nan
    span[np.isinf(least) | np.isinf(most)] = np.inf
    return np.array([levels, levels - recurring, present, span])
