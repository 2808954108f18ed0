"""Searches of a k-d tree in the maximum norm. Node i has the children 2i and 2i + 1."""

from typing import NamedTuple

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.core.compiled import kernel, subroutine


class Tree(NamedTuple):
    """`points` in tree order; each node's box from `low` to `high`, and its `spans` of points."""

    points: Floats
    low: Floats
    high: Floats
    spans: Integers


_STACK = 128  # nodes that wait in a search, which has at most one for each level of the tree


def neighbour_distances(tree: Tree, centres: Floats, ranks: Integers) -> Floats:
    """The distance from each centre to its ranks[i]-th nearest point, counted from 0."""
    distances, nearest = np.empty(len(centres)), np.empty(ranks.max(initial=0) + 1)
    _search_nearest(tree, centres, ranks, np.empty(_STACK, np.int64), nearest, distances)
    return distances


def count_inside(tree: Tree, centres: Floats, radii: Floats) -> Integers:
    """How many points lie strictly within each centre's radius."""
    counts = np.empty(len(centres), np.int64)
    _search_inside(tree, centres, radii, np.empty(_STACK, np.int64), counts)
    return counts


@kernel()
def _search_nearest(
    tree: Tree,
    centres: Floats,
    ranks: Integers,
    stack: Integers,
    nearest: Floats,
    distances: Floats,
) -> None:
    for i in range(len(centres)):
        centre, last = centres[i], ranks[i]
        for rank in range(last + 1):
            nearest[rank] = np.inf
        stack[0], depth = 1, 1
        while depth > 0:
            depth -= 1
            node = stack[depth]
            if _box_distances(tree, node, centre)[0] >= nearest[last]:
                continue
            if 2 * node < len(tree.spans):
                left = _box_distances(tree, 2 * node, centre)[0]
                nearer = 2 * node + (_box_distances(tree, 2 * node + 1, centre)[0] < left)
                stack[depth], stack[depth + 1] = nearer ^ 1, nearer
                depth += 2
                continue
            for point in range(tree.spans[node, 0], tree.spans[node, 1]):
                distance = _distance(tree.points, point, centre)
                if distance < nearest[last]:
                    for rank in range(last + 1):
                        held = nearest[rank]
                        nearest[rank], distance = min(held, distance), max(held, distance)
        distances[i] = nearest[last]


@kernel()
def _search_inside(
    tree: Tree, centres: Floats, radii: Floats, stack: Integers, counts: Integers
) -> None:
    """A box that lies wholly inside is counted at once."""
    for i in range(len(centres)):
        centre, radius, count = centres[i], radii[i], 0
        stack[0], depth = 1, 1
        while depth > 0:
            depth -= 1
            node = stack[depth]
            least, most = _box_distances(tree, node, centre)
            if least >= radius:
                continue
            if most < radius:
                count += tree.spans[node, 1] - tree.spans[node, 0]
            elif 2 * node < len(tree.spans):
                stack[depth], stack[depth + 1] = 2 * node, 2 * node + 1
                depth += 2
            else:
                for point in range(tree.spans[node, 0], tree.spans[node, 1]):
                    count += _distance(tree.points, point, centre) < radius
        counts[i] = count


@subroutine(forceinline=True)
def _box_distances(tree: Tree, node: int, centre: Floats) -> tuple[float, float]:
    """The least and the greatest distance from `centre` to a node's box."""
    least = most = 0.0
    for axis in range(len(centre)):
        low, high = tree.low[node, axis] - centre[axis], centre[axis] - tree.high[node, axis]
        least, most = max(least, max(low, high)), max(most, -min(low, high))
    return least, most


@subroutine(forceinline=True)
def _distance(points: Floats, point: int, centre: Floats) -> float:
    distance = 0.0
    for axis in range(len(centre)):
        distance = max(distance, abs(points[point, axis] - centre[axis]))
    return distance
