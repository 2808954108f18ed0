"""Ross's neighbour estimator: one ordered column against classes, in linear time once sorted."""

import numpy as np
from numba import njit

from infolens.core.arrays import Floats, Integers
from infolens.measures.kernels.ranks import Axis, count_near, make_axis, shell_excess


@njit(cache=True, nogil=True)
def columns_against_classes(
    block: Floats, orders: Integers, classes: Integers, table: Integers, psi: Floats, k: int
) -> Floats:
    """The information in nats between `classes` and each column of a (columns, rows) block."""
    information = np.empty(len(block))
    for j in range(len(block)):
        axis = make_axis(block[j], orders[j], table)
        information[j] = _information(axis, orders[j], classes, psi, k)
    return information


@njit(cache=True, nogil=True)
def classes_against_column(
    block: Integers, column: Floats, order: Integers, table: Integers, psi: Floats, k: int
) -> Floats:
    """The information in nats between `column` and each column of a block of codes."""
    axis = make_axis(column, order, table)
    information = np.empty(len(block))
    for j in range(len(block)):
        information[j] = _information(axis, order, block[j], psi, k)
    return information


@njit(cache=True, nogil=True)
def _information(axis: Axis, order: Integers, classes: Integers, psi: Floats, k: int) -> float:
    rows, levels = len(order), 0
    for code in classes:
        levels = max(levels, code + 1)
    ends = np.zeros(levels + 1, np.int64)
    for code in classes:
        ends[code + 1] += 1
    for code in range(levels):
        ends[code + 1] += ends[code]
    grouped = np.empty(rows, np.int64)
    for i in range(rows):
        code = classes[order[i]]
        grouped[ends[code]] = axis.scores[i]
        ends[code] += 1

    total, start = 0.0, 0
    for code in range(levels):
        size = ends[code] - start
        if size > 1:
            total += size * (psi[rows] - psi[size])
            total += _class_sum(axis, grouped[start : ends[code]], psi, min(k, size // 2))
        start = ends[code]
    return total / rows


@njit(cache=True, nogil=True)
def _class_sum(axis: Axis, members: Integers, psi: Floats, k: int) -> float:
    """Σ ψ(members in the ball) − ψ(all rows in the ball), over the sorted `members` of a class."""
    size, total, i = len(members), 0.0, 0
    while i < size:
        centre, end = members[i], i + 1
        while end < size and members[end] == centre:
            end += 1
        if end - i > k:
            total += (end - i) * (psi[end - i] - psi[count_near(axis, centre, 1)])
            i = end
            continue
        # The k nearest fill one of the windows of k + 1 members around this one.
        radius = members[size - 1] - members[0]
        for first in range(max(i - k, 0), min(i + 1, size - k)):
            radius = min(radius, max(centre - members[first], members[first + k] - centre))
        inside = 0
        for other in range(max(i - k, 0), min(i + k + 1, size)):
            inside += abs(members[other] - centre) < radius
        term = psi[inside] - psi[count_near(axis, centre, radius)]
        if inside == 1:
            term -= shell_excess(axis, centre, radius, _count_shell(members, i, radius))
        total += (end - i) * term
        i = end
    return total


@njit(cache=True, nogil=True)
def _count_shell(members: Integers, i: int, radius: int) -> int:
    low = high = i
    while low > 0 and members[i] - members[low - 1] <= radius:
        low -= 1
    while high + 1 < len(members) and members[high + 1] - members[i] <= radius:
        high += 1
    return high - low
