"""Reading a matrix a block of columns at a time, and the facts that decide each column's type."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from infolens.columns.kernels import survey_block
from infolens.core.arrays import Array, Floats, Integers

_BLOCK_CELLS = 2**18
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
    width = max(_BLOCK_CELLS // rows, 4)
    return (positions[start : start + width] for start in range(0, len(positions), width))


def dense_block(matrix: Any, positions: Integers | Sequence[int]) -> Floats:
    """A float64 copy of some columns of a dense or CSC matrix, of shape (columns, rows)."""
    is_run = len(positions) > 0 and bool((np.diff(positions) == 1).all())
    part = matrix[:, positions[0] : positions[-1] + 1] if is_run else matrix[:, positions]
    return np.array((part.toarray() if sparse.issparse(part) else part).T, np.float64, order="C")


def survey(matrix: Any, limit: int) -> Survey:
    """Survey the columns. Counts are exact only where they matter beside `limit` levels."""
    rows, count = matrix.shape
    facts, unsettled = np.zeros((4, count)), np.arange(count)
    result = Survey(*facts)
    if not sparse.issparse(matrix) and matrix.dtype.kind == "f":
        # A glance at a few rows settles most measurements, which spares sorting them.
        facts[:] = _survey_sorted(_glance(matrix), unsettled)
        infinite = np.isinf(np.fmin.reduce(matrix)) | np.isinf(np.fmax.reduce(matrix))
        unsettled = np.flatnonzero((result.levels <= limit) | ~np.isnan(result.span) | infinite)
    elif not sparse.issparse(matrix):
        result.span[:] = matrix.max(axis=0).astype(float) - _least(matrix)
        result.levels[:] = result.span + 1
        unsettled = np.flatnonzero(result.levels > limit)
    result.present[:] = rows
    facts[:, unsettled] = _survey_sorted(matrix, unsettled)
    return result


def _glance(matrix: Array) -> Array:
    return matrix[:: max(len(matrix) // _GLANCE_ROWS, 1)]


def _least(matrix: Array) -> Array:
    """Each column's minimum. Without signs, a 0 seen at a glance spares reading the rest."""
    if matrix.dtype.kind in "bu" and not (least := _glance(matrix).min(axis=0)).any():
        return np.asarray(least)
    return np.asarray(matrix.min(axis=0))


def _survey_sorted(matrix: Any, positions: Integers) -> Floats:
    ordered = (np.sort(dense_block(matrix, part)) for part in blocks(positions, matrix.shape[0]))
    return np.hstack([np.empty((4, 0)), *map(survey_block, ordered)])
