"""Normal scores, and the neighbour estimators that score many single columns at once."""

import threading
from collections.abc import Callable

import numpy as np
from scipy.special import digamma, ndtri

from infolens.core.arrays import Booleans, Floats, Integers
from infolens.information.measures.kernels.classes import against_classes, empty_members
from infolens.information.measures.kernels.planes import against_column, empty_strips
from infolens.information.measures.kernels.ranks import MISSING, UNIT, Axis, empty_axis
from infolens.information.measures.kernels.sorting import sort_block

NEIGHBOURS = 3
TAILS = 0.02
"""Neighbour searches leave this much of each tail out of the normal scores, which would otherwise
tear apart the ends of a bounded variable. Plain ranks would make distances tie in every row."""

_SORTED_CELLS = 2**16  # Larger work arrays would be asked of the system anew each time.


def score_table(rows: int, tails: float) -> Integers:
    """Entry h is the normal quantile of h / (2·rows) in `UNIT`s, exactly antisymmetric."""
    shares = tails + (1 - 2 * tails) * np.arange(1, rows) / (2 * rows)
    lower = np.rint(UNIT * ndtri(shares)).astype(np.int64)
    return np.concatenate([[0], lower, [0], -lower[::-1]])


def normal_scores(block: Floats, tails: float = 0.0) -> Floats:
    """Each column of a (columns, rows) block as the normal quantiles of its mid-ranks.

    Scores are multiples of 1 / `UNIT`, so their differences are exact.
    """
    table, scores = score_table(block.shape[1], tails), np.full(block.shape, MISSING / UNIT)
    for column, score in zip(block, scores, strict=True):
        present = ~np.isnan(column)
        _, levels, counts = np.unique(column[present], return_inverse=True, return_counts=True)
        score[present] = table[2 * np.cumsum(counts) - counts + (~present).sum()][levels] / UNIT
    return scores


def class_counts(classes: Integers, counted: Booleans | None = None, levels: int = 0) -> Integers:
    """How many `counted` entries of each row of `classes` have each of at least `levels` codes."""
    levels = max(levels, int(classes.max()) + 1)
    cells = classes + levels * np.arange(len(classes))[:, None]
    chosen = cells.ravel() if counted is None else cells[counted]
    return np.bincount(chosen, minlength=levels * len(classes)).reshape(-1, levels)


class _ThreadRoom(threading.local):
    """An `axis` for each thread. Columns without ties all have the same, so it is filled once."""

    def __init__(self, rows: int) -> None:
        self.axis = empty_axis(rows)


class PairEstimator:
    """Unclipped neighbour estimates in nats, for C-ordered blocks of shape (columns, `rows`)."""

    def __init__(self, rows: int, neighbours: int = NEIGHBOURS) -> None:
        self.neighbours = min(neighbours, rows // 2)
        self._tables = score_table(rows, TAILS), digamma(np.arange(rows + 1.0))
        self._ones = np.ones((1, rows), np.uint32)
        self._room = _ThreadRoom(rows)

    def numbers_with_classes(self, block: Floats, classes: Integers) -> Floats:
        codes, nats = classes.astype(np.uint32), []
        estimate = self._with_classes(self._room.axis, np.bincount(classes)[None])
        for part in np.array_split(block, min(1 + block.size // _SORTED_CELLS, len(block))):
            ordered, orders = sort_block(part)
            nats.append(estimate(ordered, codes.take(orders, mode="wrap"), self._ones))
        return np.concatenate(nats)

    def entries_with_classes(self, block: Floats, classes: Integers, weights: Integers) -> Floats:
        """The same for entries that each stand for `weights` rows. All three have one shape."""
        ordered, orders = sort_block(block)
        classes, weights = (np.take_along_axis(each, orders, axis=1) for each in (classes, weights))
        axis = empty_axis(block.shape[1])
        estimate = self._with_classes(axis, class_counts(classes, weights > 0))
        return estimate(ordered, classes.astype(np.uint32), weights.astype(np.uint32))

    def classes_with_number(self, block: Integers, y: Floats) -> Floats:
        ordered, (order,) = sort_block(y[None])
        estimate = self._with_classes(self._room.axis, class_counts(block))
        return estimate(ordered, block.astype(np.uint32).take(order, axis=1), self._ones)

    def numbers_with_number(self, block: Floats, y: Floats) -> Floats:
        (ordered, orders), rows = sort_block(block), len(y)
        (sorted_y,), (y_order,) = sort_block(y[None])
        y_starts = np.empty(rows, np.uint32)
        y_starts[y_order] = np.searchsorted(sorted_y, sorted_y)
        room = (empty_axis(rows), empty_axis(rows)), empty_strips(rows)
        nearest, nats = np.empty(self.neighbours + 1), np.empty(len(block))
        against_column(
            ordered,
            y_starts.take(orders),
            sorted_y,
            self._ones[0],
            *room,
            *self._tables,
            nearest,
            nats,
        )
        return nats

    def _with_classes(self, axis: Axis, counts: Integers) -> Callable[..., Floats]:
        """`against_classes` for any number of blocks, which share its work arrays."""
        room = axis, empty_members(len(axis.ranked), counts.shape[1], self.neighbours)

        def estimate(ordered: Floats, classes: Integers, weights: Integers) -> Floats:
            nats = np.empty(len(classes))
            against_classes(
                ordered, classes, weights, counts, *room, *self._tables, self.neighbours, nats
            )
            return nats

        return estimate
