"""Ross's neighbour estimator: one ordered column against classes, in linear time once sorted.

An entry may stand for several rows with one value and one class, as the zeros of a sparse column
do. Its weight is their number. Such a value must have more than k entries in that class.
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


class Members(NamedTuple):
    """The `scores` and `weights` of the entries, class by class, and where each class `ends`.

    Each class is followed, and the first is preceded, by k places that are left free. `radii`
    and `inside` are room for each member's ball, and the members strictly inside it. Scores and
    radii are whole numbers held exactly as floats, which the processor compares faster.
    """

    scores: Floats
    weights: Integers
    radii: Floats
    inside: Integers
    ends: Integers


def empty_members(entries: int, classes: int, k: int) -> Members:
    """Room for the entries of one column after another."""
    places = entries + (classes + 1) * k
    scores, radii = np.empty((2, places))
    weights, inside = np.empty(places, np.int32), np.empty(places, np.int64)
    return Members(scores, weights, radii, inside, np.empty(classes, np.uint32))


@kernel()
def against_classes(
    ordered: Floats,
    classes: Integers,
    weights: Integers,
    counts: Integers,
    axis: Axis,
    members: Members,
    table: Integers,
    psi: Floats,
    k: int,
    information: Floats,
) -> None:
    """Write the nats between each `ordered` column and the `classes` of its entries.

    These and the `weights` have shape (columns, entries). `counts`, of shape (columns, classes),
    are the entries whose weight is not 0. Any but `classes` may have one row for all columns.
    """
    rows, ends = len(psi) - 1, members.ends
    for j in range(len(information)):
        codes, weight, start = classes[j], weights[j % len(weights)], k
        if j < len(ordered):
            fill_axis(axis, ordered[j], weight, table)
        for code in range(len(ends)):
            ends[code] = start
            start += counts[j % len(counts), code] + k
        for i in range(len(codes)):
            own_class, copies, score = codes[i], weight[i], axis.ranked[i]
            if copies > 0:
                slot = ends[own_class]
                ends[own_class] = slot + 1
                members.scores[slot], members.weights[slot] = score, copies
        total, start = 0.0, k
        for code in range(len(ends)):
            total += _class_sum(axis, members, start, ends[code], psi, k)
            start = ends[code] + k
        information[j] = total / rows


@subroutine()
def _class_sum(axis: Axis, members: Members, start: int, stop: int, psi: Floats, k: int) -> float:
    """The sum of the terms of one class, whose sorted members lie from `start` to `stop`."""
    scores, weights, radii, insides, _ = members
    centres, own_weights, size = scores[start:stop], weights[start:stop], 0
    for i in range(len(centres)):
        size += own_weights[i]
    if size < 2:
        return 0.0
    for free in range(k):
        scores[start - 1 - free], scores[stop + free] = -2 * FAR, 2 * FAR
    k = k if k < size // 2 else size // 2
    # The k nearest fill one of the windows of k + 1 members around a member. With the members in
    # the inner loop, the processor takes several at a time.
    for i in range(len(centres)):
        radii[i], insides[i] = FAR, 1
    for offset in range(k + 1):
        lower, upper = scores[start - offset :], scores[start - offset + k :]
        for i in range(len(centres)):
            reach = max(centres[i] - lower[i], upper[i] - centres[i])
            radii[i] = np.minimum(radii[i], reach)  # Python's min compiles to a slow masked store.
    for offset in range(1, k):
        lower, upper = scores[start - offset :], scores[start + offset :]
        for i in range(len(centres)):
            insides[i] += (centres[i] - lower[i] < radii[i]) + (upper[i] - centres[i] < radii[i])

    total, copies = size * (psi[-1] - psi[size]), 0
    for i in range(len(centres)):
        centre, radius, inside = int(centres[i]), int(radii[i]), insides[i]
        copies += own_weights[i]
        if radius == 0:
            if scores[start + i + 1] == centre:  # The last of the equal members stands for all.
                continue
            radius, inside = 1, copies
        shadow = count_near(axis, centre, radius)
        total += copies * (psi[np.uint32(inside)] - psi[np.uint32(shadow)])
        if inside == 1:
            hits, low, high = 0, start + i - 1, start + i + 1
            while centre - scores[low] <= radius:
                hits, low = hits + weights[low], low - 1
            while scores[high] - centre <= radius:
                hits, high = hits + weights[high], high + 1
            total -= shell_excess(axis, centre, radius, shadow, hits)
        copies = 0
    return total  # type: ignore[no-any-return]
