"""ReliefF and its regression form: a column matters if it differs where the target does.

References: Kononenko (1994); Robnik-Šikonja and Kononenko (2003).
"""

import math
from collections.abc import Iterator

import numpy as np
from joblib import effective_n_jobs

from infolens.columns.binning import level_codes
from infolens.columns.typed import Columns, blocks
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.notes import Note
from infolens.core.progress import tracked
from infolens.core.threads import streamed
from infolens.data.sampling import sample_keeping_rare
from infolens.selection.methods.relief_kernels import add_differences, fill_distances, find_nearest
from infolens.selection.problem import SelectionProblem

NEIGHBOURS = 10

_DIFFERENCES = 2 * 10**11
_FEWEST_ROWS, _MOST_ROWS = 500, 20_000
_DISTANCES, _FEWEST_CENTRES = 4 * 10**6, 1000
_BLOCK_ROWS, _BLOCK_DISTANCES, _BLOCK_PAIRS = 64, 2**17, 2**12
_VECTOR = 64
_NOMINAL_LEVELS = 10  # Numbers with more values than this are compared by size.


def relief_weights(problem: SelectionProblem) -> Floats:
    """One weight a column, from -1 to 1, and about 0 for noise."""
    affordable = math.isqrt(_DIFFERENCES // len(problem.columns))
    problem = problem.sampled(min(max(affordable, _FEWEST_ROWS), _MOST_ROWS), "relief")
    values, scales = _scaled(problem.columns)
    y = problem.target.values.ravel()
    numeric = not problem.target.discrete
    classes = np.zeros(len(y), np.int64) if numeric else level_codes(y.astype(float))
    centres, totals = _centres(problem), np.zeros(values.shape[1])
    found = _neighbours(problem, values, scales, classes, centres)
    if numeric:
        rows, others = map(np.concatenate, zip(*found, strict=True))
        add_differences(values, scales, rows, others, _by_gap(y[rows], y[others]), totals)
    else:
        for rows, others in found:
            weights = _by_class(classes, rows, others) / len(centres)
            add_differences(values, scales, rows, others, weights, totals)
    return totals[: len(problem.columns)]


def _centres(problem: SelectionProblem) -> Integers:
    """The rows whose neighbours are sought. With a sample of them, time is linear in the rows."""
    rows = problem.columns.rows
    count = max(_DISTANCES // rows, _FEWEST_CENTRES)
    if count < rows:
        message = f"compared a sample of {count:,} rows with their neighbours among {rows:,}"
        problem.notes.append(Note("sampled", "relief", message))
    return sample_keeping_rare(problem.target, count, problem.random_state)


def _scaled(columns: Columns) -> tuple[Array, Floats]:
    """Values, and scales that make a column's range, or any change of level, a difference of 1.

    A missing value differs by 1 from all but another missing one.
    """
    small = columns.matrix.dtype.itemsize == 1
    # Columns of zeros fill up the last vector, which leaves the distance loop no slow remainder.
    width = len(columns) + (-len(columns) % _VECTOR if len(columns) > _VECTOR else 0)
    values = np.zeros((columns.rows, width), np.uint8 if small else np.float32)
    scales = np.ones(width, np.float32)
    for part in blocks(np.arange(len(columns)), columns.rows):
        block, nominal = columns.values(part), columns.categorical[part]
        for index in np.flatnonzero(columns.discrete[part]):
            codes = level_codes(block[index])
            if nominal[index] or codes.max() < _NOMINAL_LEVELS:
                block[index], nominal[index] = codes, True
        block -= np.fmin.reduce(block, axis=1, keepdims=True)
        span = np.fmax.reduce(block, axis=1)
        span[nominal | ~(span > 0)] = 1
        if small:
            scales[part] = 1 / span
        else:
            block = np.nan_to_num(block / span[:, None], nan=2, copy=False)
        values[:, part[0] : part[-1] + 1] = block.T
    return values, scales


def _neighbours(
    problem: SelectionProblem, values: Array, scales: Floats, classes: Integers, centres: Integers
) -> Iterator[tuple[Integers, Integers]]:
    """Pairs of a centre and one of its nearest rows of each class, a few centres at a time."""
    sizes = np.bincount(classes)
    shape = len(sizes), min(NEIGHBOURS, int(sizes.max()))
    # The work space stays smaller than the table, or than a processor's cache.
    room = max(values.size // 2, _BLOCK_DISTANCES) // len(values)
    step = int(
        np.clip(min(room, max(values.size // 16, _BLOCK_PAIRS) // math.prod(shape)), 1, _BLOCK_ROWS)
    )

    def search(start: int) -> tuple[Integers, Integers]:
        block = centres[start : start + step]
        distances = np.empty((len(block), len(values)), np.float32)
        fill_distances(values, scales, block, distances)
        reach = np.full((len(block), *shape), np.inf, np.float32)
        nearest = np.empty(reach.shape, np.int64)
        find_nearest(distances, block, classes, reach, nearest)
        filled = reach < np.inf
        return np.repeat(block, filled.sum(axis=(1, 2))), nearest[filled]

    starts = range(0, len(centres), step)
    found = streamed(search, starts, effective_n_jobs(problem.n_jobs))
    return tracked(found, "Finding neighbours", problem.progress, len(starts))


def _by_class(classes: Integers, rows: Integers, others: Integers) -> Floats:
    """Pair weights of ReliefF: hits count against a column, misses for it by class share."""
    sizes = np.bincount(classes)
    own, other = classes[rows], classes[others]
    hit = own == other
    share = np.where(hit, -1.0, sizes[other] / np.maximum(len(classes) - sizes[own], 1))
    return np.asarray(share / np.minimum(sizes[other] - hit, NEIGHBOURS))


def _by_gap(own: Floats, other: Floats) -> Floats:
    """Pair weights of RReliefF: P(column differs | y differs) − P(column differs | y does not)."""
    gap = np.abs(own - other) / (np.ptp(own) or 1)
    return np.asarray(gap / (gap.sum() or 1) - (1 - gap) / ((1 - gap).sum() or 1))
