"""Ross's neighbour estimator: one ordered column against classes, in linear time once sorted.

An entry may stand for several rows with one value and one class, as the zeros of a sparse column
do. Its weight is their number. Such a value must have more than k entries in that class.
"""

from typing import NamedTuple

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.core.compiled import kernel, subroutine
from infolens.measures.kernels.balls import lonely_excess
from infolens.measures.kernels.ranks import FAR, Axis, count_below, fill_axis


class Members(NamedTuple):
    """The `scores` and `weights` of the entries, class by class, and where each class `ends`.

    Each class is followed, and the first is preceded, by k places that are left free.
    """

    scores: Integers
    weights: Integers
    ends: Integers


def empty_members(entries: int, classes: int, k: int) -> Members:
    """Room for the entries of one column after another."""
    scores, weights = np.empty((2, entries + (classes + 1) * k), np.int64)
    return Members(scores, weights, np.empty(classes + 1, np.int64))


@kernel()
def against_classes(
    ordered: Floats,
    classes: Integers,
    weights: Integers,
    axis: Axis,
    members: Members,
    table: Integers,
    psi: Floats,
    k: int,
    information: Floats,
) -> None:
    """Write the nats between each `ordered` column and the `classes` of its entries.

    All three inputs have shape (columns, entries). `ordered` and `weights` may instead have one
    row, which then serves every column.
    """
    rows, ends = len(psi) - 1, members.ends
    for j in range(len(information)):
        codes, weight = classes[j], weights[j % len(weights)]
        if j < len(ordered):
            fill_axis(axis, ordered[j], weight, table)
        for code in range(len(ends)):
            ends[code] = k
        for i in range(len(codes)):
            ends[codes[i] + 1] += weight[i] > 0
        for code in range(1, len(ends)):
            ends[code] += ends[code - 1]
        for i in range(len(codes)):
            if weight[i] > 0:
                slot = ends[codes[i]]
                members.scores[slot], members.weights[slot] = axis.ranked[i], weight[i]
                ends[codes[i]] = slot + 1
        total, start = 0.0, k
        for code in range(len(ends) - 1):
            total += _class_sum(axis, members, start, ends[code], psi, k)
            start = ends[code] + k
        information[j] = total / rows


@subroutine()
def _class_sum(axis: Axis, members: Members, start: int, stop: int, psi: Floats, k: int) -> float:
    """The sum of the terms of one class, whose sorted members lie from `start` to `stop`."""
    scores, weights, _ = members
    size = 0
    for i in range(start, stop):
        size += weights[i]
    if size < 2:
        return 0.0
    for free in range(k):
        scores[start - 1 - free], scores[stop + free] = -2 * FAR, 2 * FAR
    k = k if k < size // 2 else size // 2
    total, i = size * (psi[-1] - psi[size]), start
    while i < stop:
        # The k nearest fill one of the windows of k + 1 members around this one.
        centre, radius = scores[i], FAR
        for first in range(i - k, i + 1):
            left, right = centre - scores[first], scores[first + k] - centre
            reach = left if left > right else right
            radius = reach if reach < radius else radius
        end, copies, inside = i + 1, 1, 0
        if radius == 0:
            while scores[end] == centre:
                copies += weights[end]
                end += 1
            radius, inside = 1, copies
        else:
            for other in range(i - k + 1, i + k):
                inside += abs(scores[other] - centre) < radius
        shadow = count_below(axis, centre + radius) - count_below(axis, centre - radius + 1)
        total += copies * (psi[inside] - psi[shadow])
        if inside == 1:
            hits, low, high = 0, i - 1, i + 1
            while centre - scores[low] <= radius:
                hits, low = hits + weights[low], low - 1
            while scores[high] - centre <= radius:
                hits, high = hits + weights[high], high + 1
            closed = count_below(axis, centre + radius + 1) - count_below(axis, centre - radius)
            total -= lonely_excess(shadow, closed - shadow - hits, hits)
        i = end
    return total  # type: ignore[no-any-return]
