"""A column as normal scores: whole numbers, so that equal distances compare as equal."""

from typing import NamedTuple

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.core.compiled import subroutine
from infolens.information.measures.kernels.balls import lonely_excess

UNIT = 2**32
"""The score of one standard deviation."""
MISSING = 24 * UNIT
"""The score of a missing value: further from every value than any two values are apart."""
FAR = 64 * UNIT
"""Further than any two scores are apart."""

_REACH = 17 * UNIT // 8  # Only the score of a missing value lies further from 0.


class Axis(NamedTuple):
    """A sorted column, in a form that tells in a few steps how many rows lie below any score.

    Attributes
    ----------
    ranked : ndarray
        The score of each entry, in order.
    scores, below : ndarray
        The distinct scores, and the rows below each. One more of each closes them.
    firsts : ndarray
        The range of scores is cut into equal buckets. This is where each one starts in `scores`.
    state : ndarray
        The base-2 logarithm of a bucket's width, and the number of distinct scores.
    """

    ranked: Integers
    scores: Integers
    below: Integers
    firsts: Integers
    state: Integers


def empty_axis(entries: int) -> Axis:
    """Room for `fill_axis`, which can use it for one column after another."""
    ranked, scores = np.empty((2, entries + 1), np.int64)
    below, firsts = np.empty(entries + 1, np.int32), np.empty(4 * entries + 2, np.uint32)
    return Axis(ranked, scores, below, firsts, np.zeros(2, np.int64))


@subroutine()
def fill_axis(axis: Axis, ordered: Floats, weights: Integers, table: Integers) -> None:
    """Score `ordered` values, which stand for `weights` rows, by mid-ranks in a `score_table`."""
    ranked, scores, below, firsts, state = axis
    entries, rows = len(ordered), len(table) // 2
    # Columns without ties all have the same axis.
    rises = 1
    for i in range(1, entries):
        rises += ordered[i - 1] < ordered[i]
    if rises == rows and state[1] == rows and scores[rows - 1] != MISSING:
        return

    distinct, total, missing, below[0] = 0, 0, 0, 0
    for i in range(entries):
        ranked[i] = distinct
        total += weights[i]
        below[distinct + 1] = total
        present = ordered[i] == ordered[i]
        missing += 0 if present else weights[i]
        distinct += i + 1 == entries or (present and ordered[i] != ordered[i + 1])
    for level in range(distinct):
        is_gap = missing > 0 and level + 1 == distinct
        scores[level] = MISSING if is_gap else table[below[level] + below[level + 1] + missing]
    scores[distinct] = 4 * FAR
    for i in range(entries):
        ranked[i] = scores[ranked[i]]

    shift = 35
    while (2 * _REACH) >> shift < 2 * distinct:
        shift -= 1
    level = 0
    for bucket in range(((2 * _REACH) >> shift) + 1):
        start = (bucket << shift) - _REACH
        level += scores[level] < start
        while scores[level] < start:
            level += 1
        firsts[bucket] = level
    state[0], state[1] = shift, distinct


@subroutine(forceinline=True)
def count_near(axis: Axis, centre: int, radius: int) -> int:
    """How many rows score strictly within `radius` of `centre`."""
    _, scores, below, firsts, state = axis
    least, beyond = centre - radius + 1, centre + radius
    low = firsts[min(max(least + _REACH, 0), 2 * _REACH) >> state[0]]
    high = firsts[min(max(beyond + _REACH, 0), 2 * _REACH) >> state[0]]
    # A bucket seldom holds two scores, so the first step is taken without a branch.
    low += scores[low] < least
    high += scores[high] < beyond
    while scores[low] < least:
        low += 1
    while scores[high] < beyond:
        high += 1
    return below[high] - below[low]  # type: ignore[no-any-return]


@subroutine()
def shell_excess(axis: Axis, centre: int, radius: int, inside: int, hits: int) -> float:
    """The `lonely_excess` of a ball with `hits` rows on its shell, and `inside` in its shadow."""
    return lonely_excess(inside, count_near(axis, centre, radius + 1) - inside - hits, hits)
