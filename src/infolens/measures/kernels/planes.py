"""The estimator of Kraskov, Stögbauer and Grassberger for one column against another.

The plane is cut into strips along x, each about as wide as a ball and sorted by y. A sweep in
the order of y keeps a cursor in every strip, so a row finds its neighbours in a few steps.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from infolens.core.arrays import Floats, Integers
from infolens.measures.kernels.ranks import FAR, Axis, count_near, make_axis, shell_excess


class Strips(NamedTuple):
    """Scores `x` and `y` strip by strip. Strip s is starts[s]:starts[s + 1]."""

    x: Integers
    y: Integers
    starts: Integers
    cursors: Integers


@njit(cache=True, nogil=True)
def columns_against_column(
    block: Floats,
    orders: Integers,
    y: Floats,
    y_order: Integers,
    table: Integers,
    psi: Floats,
    k: int,
) -> Floats:
    """The information in nats between `y` and each column of a (columns, rows) block."""
    y_axis = make_axis(y, y_order, table)
    run_starts, start = np.empty(len(y), np.int64), 0
    for i in range(len(y)):
        start = start if i < y_axis.run_ends[start] else i
        run_starts[y_order[i]] = start
    information = np.empty(len(block))
    for j in range(len(block)):
        x_axis = make_axis(block[j], orders[j], table)
        strips, sweep = _cut_strips(x_axis, orders[j], y_axis, run_starts, k)
        information[j] = _information(x_axis, y_axis, strips, sweep, psi, k)
    return information


@njit(cache=True, nogil=True)
def _cut_strips(
    x_axis: Axis, order: Integers, y_axis: Axis, run_starts: Integers, k: int
) -> tuple[Strips, Integers]:
    """The strips, and the strip of each row in the order of (y, x). Ties in x share a strip."""
    rows = len(order)
    width = 1.5 * np.sqrt(k * rows)
    starts, count = np.zeros(rows + 1, np.int64), 0
    sweep, swept_x = np.empty(rows, np.int64), np.empty(rows, np.int64)
    placed = np.zeros(rows, np.int32)
    for i in range(rows):
        is_new = i > 0 and x_axis.run_ends[i - 1] == i
        if is_new and x_axis.run_ends[i] - starts[count] > width:
            count += 1
            starts[count] = i
        run = run_starts[order[i]]
        sweep[run + placed[run]], swept_x[run + placed[run]] = count, x_axis.scores[i]
        placed[run] += 1
    starts[count + 1] = rows

    x, y = np.empty(rows, np.int64), np.empty(rows, np.int64)
    cursors = starts[: count + 1].copy()
    for i in range(rows):
        slot = cursors[sweep[i]]
        x[slot], y[slot] = swept_x[i], y_axis.scores[i]
        cursors[sweep[i]] += 1
    return Strips(x, y, starts[: count + 2], starts[: count + 1].copy()), sweep


@njit(cache=True, nogil=True)
def _information(
    x_axis: Axis, y_axis: Axis, strips: Strips, sweep: Integers, psi: Floats, k: int
) -> float:
    rows, total, i = len(sweep), 0.0, 0
    nearest = np.empty(k + 1)
    while i < rows:
        strip = sweep[i]
        slot = strips.cursors[strip]
        x, y, end = strips.x[slot], strips.y[slot], slot + 1
        while end < strips.starts[strip + 1] and strips.y[end] == y and strips.x[end] == x:
            end += 1
        copies = end - slot
        radius, inside = 1, copies
        if copies <= k:
            radius, inside = _find_nearest(strips, x_axis.scores, strip, nearest), 0
            for distance in nearest:
                inside += distance < radius
        term = psi[inside] - psi[count_near(x_axis, x, radius)] - psi[count_near(y_axis, y, radius)]
        if inside == 1:
            hits = _count_box(strips, x_axis.scores, strip, radius) - 1
            term -= shell_excess(x_axis, x, radius, hits) + shell_excess(y_axis, y, radius, hits)
        total += copies * term
        strips.cursors[strip] = end
        i += copies
    return float(psi[rows] + total / rows)


@njit(cache=True, nogil=True, fastmath=True, forceinline=True)
def _find_nearest(strips: Strips, sorted_x: Integers, home: int, nearest: Floats) -> int:
    """Fill `nearest` with the least distances from the row at `home`'s cursor; return the last."""
    xs, ys, starts, cursors = strips
    x, y, radius = xs[cursors[home]], ys[cursors[home]], float(FAR)
    for rank in range(len(nearest)):
        nearest[rank] = FAR
    for side in (1, -1):
        strip = home if side == 1 else home - 1
        while 0 <= strip < len(cursors):
            start, end = starts[strip], starts[strip + 1]
            gap = max(sorted_x[start] - x, x - sorted_x[end - 1])
            if gap >= radius:
                break
            up, down = cursors[strip], cursors[strip] - 1
            while True:
                above = ys[up] - y if up < end else FAR
                below = y - ys[down] if down >= start else FAR
                if max(min(above, below), gap) >= radius:
                    break
                # As floats, both candidates sink into the sorted list without a branch.
                first = float(max(above, abs(xs[min(up, end - 1)] - x)))
                second = float(max(below, abs(xs[max(down, start)] - x)))
                for rank in range(len(nearest)):
                    held = nearest[rank]
                    held, first = min(held, first), max(held, first)
                    radius, second = min(held, second), max(held, second)
                    nearest[rank] = radius
                up, down = up + 1, down - 1
            strip += side
    return int(radius)


@njit(cache=True, nogil=True)
def _count_box(strips: Strips, sorted_x: Integers, home: int, radius: int) -> int:
    """How many rows are at most `radius` from the row at `home`'s cursor."""
    xs, ys, starts, cursors = strips
    x, y, count = xs[cursors[home]], ys[cursors[home]], 0
    strip = home
    while strip > 0 and x - sorted_x[starts[strip] - 1] <= radius:
        strip -= 1
    while strip < len(cursors) and sorted_x[starts[strip]] - x <= radius:
        slot = cursors[strip]
        while slot > starts[strip] and y - ys[slot - 1] <= radius:
            slot -= 1
        while slot < starts[strip + 1] and ys[slot] - y <= radius:
            count += abs(xs[slot] - x) <= radius
            slot += 1
        strip += 1
    return count
