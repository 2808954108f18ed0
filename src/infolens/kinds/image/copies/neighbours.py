"""Each vector's nearest neighbours, found without comparing all pairs.

A random projection tree (Dasgupta and Freund 2008) halves the vectors again and again along random
directions. Only those that end in the same leaf are compared. Close vectors share a leaf in at
least one of several trees, and the work grows little faster than the number of vectors.
"""

import math

import numpy as np

from infolens.core.arrays import Floats, Integers

_TREES = 8
_LEAF = 128


def nearest_neighbours(vectors: Floats, count: int) -> tuple[Integers, Floats]:
    """The rows of each vector's `count` nearest others, nearest first, and their distances.

    Both have the shape (n, count), or (n, n - 1) where there are no more. The trees are the same
    in every run, so the result depends on the vectors alone.
    """
    count = min(count, len(vectors) - 1)
    rng = np.random.default_rng(0)
    trees = _TREES if len(vectors) > _LEAF else 1
    found = [_within_leaves(vectors, _leaves(vectors, rng), count) for _ in range(trees)]
    rows, distances = (np.hstack(part) for part in zip(*found, strict=True))

    # A neighbour that several trees have found counts once.
    by_row = np.argsort(rows, axis=1)
    rows, distances = (np.take_along_axis(part, by_row, 1) for part in (rows, distances))
    distances[:, 1:][rows[:, 1:] == rows[:, :-1]] = np.inf
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(rows, nearest, 1), np.take_along_axis(distances, nearest, 1)


def _leaves(vectors: Floats, rng: np.random.Generator) -> list[Integers]:
    """The rows in each leaf of one tree. A direction joins two of the vectors, to suit the data."""
    depth = max(math.ceil(math.log2(len(vectors) / _LEAF)), 0)
    starts, ends = rng.integers(len(vectors), size=(2, depth))
    nodes: list[Integers] = [np.arange(len(vectors))]
    for heights in (vectors[ends] - vectors[starts]) @ vectors.T:
        ordered = (node[np.argsort(heights[node])] for node in nodes)
        nodes = [half for node in ordered for half in np.split(node, [len(node) // 2])]
    return nodes


def _within_leaves(vectors: Floats, leaves: list[Integers], count: int) -> tuple[Integers, Floats]:
    rows = np.empty((len(vectors), count), dtype=np.int32)
    squares = np.empty((len(vectors), count), dtype=np.float32)
    for leaf in leaves:
        # Centring keeps the small distances between very similar vectors from being rounded away.
        members = vectors[leaf] - vectors[leaf].mean(axis=0)
        products = members @ members.T
        between = products.diagonal()[:, np.newaxis] + products.diagonal() - 2 * products
        np.fill_diagonal(between, np.inf)
        nearest = np.argpartition(between, count, axis=1)[:, :count]
        rows[leaf], squares[leaf] = leaf[nearest], np.take_along_axis(between, nearest, 1)
    return rows, np.sqrt(squares.clip(min=0))
