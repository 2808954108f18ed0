"""Which unlabelled examples to label first: uncertain ones that stand for many others."""

import heapq
import math
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import entr
from sklearn.metrics import pairwise_distances, pairwise_distances_argmin_min

from infolens.columns.typed import Columns
from infolens.core.arrays import Floats, Integers
from infolens.evaluation.calibration import Calibration
from infolens.models.inputs import LinearInputs, TrainingTable
from infolens.targets.base import Target
from infolens.targets.numbers import Numbers

_CANDIDATES, _PICKED, _ROUNDS = 600, 150, 4
_WORD_LENGTH = 4  # The words of a text say far more than its length, whose deviation is 1.


def uncertainty(known: Target, predictions: Floats, calibration: Calibration) -> Floats:
    """How unsure a model is of each of its calibrated `predictions`."""
    if not known.discrete:
        low, high = calibration.interval(predictions)
        return np.asarray(((high - low) / (high - low).mean(axis=0).clip(min=1e-300)).sum(axis=1))
    shares = known.probabilities(predictions)
    if known.class_sizes():
        second, first = np.sort(shares, axis=1)[:, -2:].T
        return np.asarray(second - first)
    return np.asarray((entr(shares) + entr(1 - shares)).sum(axis=1))


def points_of(columns: Columns) -> Floats:
    """The rows as a linear model sees them, so that distances between them mean something.

    Each embedding varies as much as all the other columns together.
    """
    others = np.flatnonzero(columns.modelled & ~columns.embedded)
    blocks: list[Any] = [
        _with_unit_variance(block) * math.sqrt(max(len(others), 1))
        for position in np.flatnonzero(columns.embedded).tolist()
        for block in columns.features(position).parts.values()
        if block.ndim == 2
    ]
    if len(others):
        nothing = Numbers(("nothing",), np.zeros((columns.rows, 1)))
        table = TrainingTable.of(columns.take(others), nothing)
        blocks.append(LinearInputs(table.blocks, table.rarity, _WORD_LENGTH).transform(table.parts))
    is_sparse = any(map(sparse.issparse, blocks))
    points: Floats = sparse.hstack(blocks, "csr") if is_sparse else np.hstack(blocks)
    return points


def _with_unit_variance(block: Floats) -> Floats:
    centred = np.nan_to_num(block - np.nanmean(block, axis=0))
    return np.asarray(centred / (math.sqrt(centred.var(axis=0).sum()) or 1))


def order_by_use(labelled: Floats, pool: Floats, doubt: Floats) -> Integers:
    """The rows of `pool`, the most useful first. Both sets are points, and `doubt` is by row.

    Each round takes the least certain that are left, and picks a quarter of them greedily, so that
    every point of the pool has a labelled one near it. The rest follow by their doubt.
    """
    left, order = np.argsort(-doubt, kind="stable"), []
    gaps = pairwise_distances_argmin_min(pool, labelled)[1]
    for _ in range(_ROUNDS):
        if not len(candidates := left[:_CANDIDATES]):
            break
        distances = pairwise_distances(pool[candidates], pool)
        count = min(_PICKED, len(candidates))
        picked = _greedy_cover(distances, gaps, count)
        gaps = np.minimum(gaps, distances[picked].min(axis=0))
        order.append(candidates[picked])
        left = np.delete(left, picked)
    return np.concatenate([*order, left])


def _greedy_cover(distances: Floats, gaps: Floats, count: int) -> list[int]:
    """The rows of `distances` that in turn shrink the sum of the `gaps` most.

    A row's gain only falls, so just the best one so far needs to be computed again (Minoux 1978).
    """
    queue, picked = [(-np.inf, row) for row in range(len(distances))], list[int]()
    while len(picked) < count:
        _, row = heapq.heappop(queue)
        entry = -float(np.maximum(gaps - distances[row], 0).sum()), row
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        else:
            picked.append(row)
            gaps = np.minimum(gaps, distances[row])
    return picked
