"""A k-d tree that, unlike SciPy's, stays fast when thousands of rows share one value."""

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.information.measures.kernels.trees import Tree

_LEAF_POINTS = 24


def build_tree(points: Floats) -> tuple[Tree, Integers]:
    """The tree of (rows, dimensions) `points`, and the rows in its order.

    Each level halves all its nodes at once, along their widest sides.
    """
    rows = len(points)
    depth = (rows // _LEAF_POINTS).bit_length()
    low, high = np.zeros((2, 2 << depth, points.shape[1]))
    spans, order = np.zeros((2 << depth, 2), np.int64), np.arange(rows)
    for level in range(depth + 1):
        nodes, edges = slice(1 << level, 2 << level), (np.arange((1 << level) + 1) * rows) >> level
        spans[nodes, 0], spans[nodes, 1] = edges[:-1], edges[1:]
        low[nodes] = np.minimum.reduceat(points, edges[:-1])
        high[nodes] = np.maximum.reduceat(points, edges[:-1])
        if level < depth:
            sides = high[nodes] - low[nodes]
            node = np.repeat(np.arange(1 << level), np.diff(edges))
            axis = sides.argmax(axis=1)[node]
            offset = points[np.arange(rows), axis] - low[nodes][node, axis]
            # The node is the key's whole part, and the place along its side the fraction.
            step = np.argsort(node + offset / (2 * sides[node, axis] + 1e-300))
            points, order = points[step], order[step]
    return Tree(np.ascontiguousarray(points), low, high, spans), order
