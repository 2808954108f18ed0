"""The estimator of Kraskov, Stögbauer and Grassberger for one column against another.

The plane is cut into strips along x, each about as wide as a ball and sorted by y. A sweep in
the order of y keeps a cursor in every strip, so a row finds its neighbours in a few steps.
"""

from typing import NamedTuple

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.core.compiled import kernel, subroutine
from infolens.information.measures.kernels.ranks import (
    FAR,
    Axis,
    count_near,
    fill_axis,
    shell_excess,
)


class Strips(NamedTuple):
    """Scores `x` and `y` strip by strip. Strip s is starts[s]:starts[s + 1].

    `sweep` is the strip of each row in the order of (y, x), and `swept_x` its score.
    """

    x: Integers
    y: Integers
    starts: Integers
    cursors: Integers
    sweep: Integers
    swept_x: Integers


def empty_strips(rows: int) -> Strips:
    """Room for the strips of one column after another."""
    return Strips(*np.empty((6, rows + 1), np.int64))


@kernel()
def against_column(
    ordered: Floats,
    y_starts: Integers,
    y: Floats,
    ones: Integers,
    axes: tuple[Axis, Axis],
    strips: Strips,
    table: Integers,
    psi: Floats,
    nearest: Floats,
    information: Floats,
) -> None:
    """Write the nats between the sorted `y` and each `ordered` column of a (columns, rows) block.

    `y_starts` tells for each entry how many rows have a smaller y. `nearest` has k + 1 places.
    """
    x_axis, y_axis = axes
    rows, k = len(y), len(nearest) - 1
    fill_axis(y_axis, y, ones, table)
    for j in range(len(ordered)):
        fill_axis(x_axis, ordered[j], ones, table)
        count = _cut_strips(strips, x_axis, y_axis, y_starts[j], 1.5 * (k * rows) ** 0.5)
        total, i = 0.0, 0
        while i < rows:
            strip = strips.sweep[i]
            slot = strips.cursors[strip]
            across, up, end = strips.x[slot], strips.y[slot], slot + 1
            while (
                end < strips.starts[strip + 1] and strips.y[end] == up and strips.x[end] == across
            ):
                end += 1
            copies = end - slot
            radius, inside = 1, copies
            if copies <= k:
                radius, inside = _find_nearest(strips, count, x_axis.ranked, strip, nearest), 0
                for rank in range(k):
                    inside += nearest[rank] < radius
            x_shadow = count_near(x_axis, across, radius)
            y_shadow = count_near(y_axis, up, radius)
            total += copies * (psi[inside] - psi[x_shadow] - psi[y_shadow])
            if inside == 1:
                hits = _count_box(strips, count, x_axis.ranked, strip, radius) - 1
                total -= shell_excess(x_axis, across, radius, x_shadow, hits)
                total -= shell_excess(y_axis, up, radius, y_shadow, hits)
            strips.cursors[strip] = end
            i += copies
        information[j] = psi[rows] + total / rows


@subroutine()
def _cut_strips(
    strips: Strips, x_axis: Axis, y_axis: Axis, y_starts: Integers, width: float
) -> int:
    """Fill `strips`, and return their number. Ties in x share a strip."""
    xs, ys, starts, cursors, sweep, swept_x = strips
    rows, count, starts[0] = len(y_starts), 1, 0
    for i in range(rows):
        cursors[i] = i
    for level in range(x_axis.state[1]):
        start, end = x_axis.below[level], x_axis.below[level + 1]
        if level > 0 and end - starts[count - 1] > width:
            starts[count] = start
            count += 1
        for i in range(start, end):
            slot = cursors[y_starts[i]]
            sweep[slot], swept_x[slot], cursors[y_starts[i]] = count - 1, x_axis.ranked[i], slot + 1
    starts[count] = rows
    # Filled from their ends, the strips leave their cursors at their starts.
    for strip in range(count):
        cursors[strip] = starts[strip + 1]
    for i in range(rows - 1, -1, -1):
        slot = cursors[sweep[i]] - 1
        xs[slot], ys[slot], cursors[sweep[i]] = swept_x[i], y_axis.ranked[i], slot
    return count


@subroutine(fastmath=True, forceinline=True)
def _find_nearest(
    strips: Strips, count: int, sorted_x: Integers, home: int, nearest: Floats
) -> int:
    """Fill `nearest` with the least distances from the row at `home`'s cursor; return the last."""
    xs, ys, starts, cursors, _, _ = strips
    x, y, radius = xs[cursors[home]], ys[cursors[home]], np.float64(FAR)
    for rank in range(len(nearest)):
        nearest[rank] = FAR
    for side in range(1, -2, -2):
        strip = home if side == 1 else home - 1
        while 0 <= strip < count:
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
                first = np.float64(max(above, abs(xs[min(up, end - 1)] - x)))
                second = np.float64(max(below, abs(xs[max(down, start)] - x)))
                for rank in range(len(nearest)):
                    held = nearest[rank]
                    held, first = min(held, first), max(held, first)
                    radius, second = min(held, second), max(held, second)
                    nearest[rank] = radius
                up, down = up + 1, down - 1
            strip += side
    return int(radius)


@subroutine()
def _count_box(strips: Strips, count: int, sorted_x: Integers, home: int, radius: int) -> int:
    """How many rows are at most `radius` from the row at `home`'s cursor."""
    xs, ys, starts, cursors, _, _ = strips
    x, y, found = xs[cursors[home]], ys[cursors[home]], 0
    strip = home
    while strip > 0 and x - sorted_x[starts[strip] - 1] <= radius:
        strip -= 1
    while strip < count and sorted_x[starts[strip]] - x <= radius:
        slot = cursors[strip]
        while slot > starts[strip] and y - ys[slot - 1] <= radius:
            slot -= 1
        while slot < starts[strip + 1] and ys[slot] - y <= radius:
            found += abs(xs[slot] - x) <= radius
            slot += 1
        strip += 1
    return found
