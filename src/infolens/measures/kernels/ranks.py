"""A column as normal scores: whole numbers, so that equal distances compare as equal."""

from typing import NamedTuple

import numpy as np
from numba import njit

from infolens.core.arrays import Floats, Integers
from infolens.measures.kernels.balls import lonely_excess

UNIT = 2**32
"""The score of one standard deviation."""
MISSING = 24 * UNIT
"""The score of a missing value: further from every value than any two values are apart."""
FAR = 64 * UNIT
"""Further than any two scores are apart."""


class Axis(NamedTuple):
    """Sorted `scores`, the end of each one's run of ties, and where each bucket of them starts."""

    scores: Integers
    run_ends: Integers
    firsts: Integers
    shift: int


@njit(cache=True, nogil=True)
def make_axis(column: Floats, order: Integers, table: Integers) -> Axis:
    """Score a `column`, which `order` sorts, by its mid-ranks in a `ranks.score_table`."""
    rows = present = len(column)
    scores, run_ends = np.empty(rows + 1, np.int64), np.empty(rows, np.int32)
    scores[rows] = 4 * FAR
    while present > 0 and np.isnan(column[order[present - 1]]):
        present -= 1
        scores[present], run_ends[present] = MISSING, rows
    start = 0
    for end in range(1, present + 1):
        if end == present or column[order[end]] != column[order[start]]:
            for i in range(start, end):
                scores[i], run_ends[i] = table[start + end + rows - present], end
            start = end

    shift = 35
    while shift > 0 and (8 * UNIT) >> shift < 2 * rows:
        shift -= 1
    firsts = np.zeros(((8 * UNIT) >> shift) + 1, np.int32)
    for i in range(rows):
        firsts[_bucket(scores[i], shift) + 1] += 1
    total = 0
    for bucket in range(len(firsts)):
        total += firsts[bucket]
        firsts[bucket] = total
    return Axis(scores, run_ends, firsts, shift)


@njit(cache=True, nogil=True, forceinline=True)
def _bucket(score: int, shift: int) -> int:
    return min(max(score + 4 * UNIT, 0), 8 * UNIT - 1) >> shift


@njit(cache=True, nogil=True, forceinline=True)
def count_near(axis: Axis, centre: int, radius: int) -> int:
    """How many scores lie strictly within `radius` of `centre`."""
    low = axis.firsts[_bucket(centre - radius, axis.shift)]
    while axis.scores[low] <= centre - radius:
        low = axis.run_ends[low]
    high = axis.firsts[_bucket(centre + radius, axis.shift)]
    while axis.scores[high] < centre + radius:
        high = axis.run_ends[high]
    return int(high - low)


@njit(cache=True, nogil=True)
def shell_excess(axis: Axis, centre: int, radius: int, hits: int) -> float:
    """The `lonely_excess` of the shadow on `axis` of a ball with `hits` rows on its shell."""
    inside = count_near(axis, centre, radius)
    return lonely_excess(inside, count_near(axis, centre, radius + 1) - inside - hits, hits)
