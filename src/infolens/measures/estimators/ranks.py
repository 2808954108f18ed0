"""Normal scores, and the neighbour estimators that score many single columns at once."""

import numpy as np
from scipy.special import digamma, ndtri

from infolens.core.arrays import Floats, Integers
from infolens.measures.kernels.classes import against_classes, empty_members
from infolens.measures.kernels.planes import against_column, empty_strips
from infolens.measures.kernels.ranks import MISSING, UNIT, empty_axis

NEIGHBOURS = 3
TAILS = 0.02
"""Neighbour searches leave this much of each tail out of the normal scores, which would otherwise
tear apart the ends of a bounded variable. Plain ranks would make distances tie in every row."""


def sort_block(block: Floats) -> tuple[Floats, Integers]:
    """Each column of a C-ordered (columns, rows) block sorted, with NaN last, and its order.

    NumPy sorts values several times as fast as it finds their order. So the values become whole
    numbers that sort alike, and carry their row in place of their last bits.
    """
    rows, bits = block.shape[1], block.view(np.int64)
    row_mask = (1 << rows.bit_length()) - 1
    orders = bits >> 63
    orders &= 2**63 - 1
    orders ^= bits
    orders &= ~row_mask
    orders |= np.arange(rows)
    orders.sort()
    orders &= row_mask
    ordered = block.take(orders + rows * np.arange(len(block))[:, None], mode="clip")
    # That misplaces values that differ only in their last bits, and a NaN with a sign.
    wrong = (ordered[:, 1:] < ordered[:, :-1]).any(axis=1) | np.isnan(ordered[:, 0])
    for column in np.flatnonzero(wrong):
        mended = np.argsort(ordered[column], kind="stable")
        ordered[column], orders[column] = ordered[column, mended], orders[column, mended]
    return ordered, orders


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


class PairEstimator:
    """Unclipped neighbour estimates in nats, for C-ordered blocks of shape (columns, `rows`)."""

    def __init__(self, rows: int, neighbours: int = NEIGHBOURS) -> None:
        self.neighbours = min(neighbours, rows // 2)
        self._tables = score_table(rows, TAILS), digamma(np.arange(rows + 1.0))
        self._ones = np.ones((1, rows), np.int32)

    def numbers_with_classes(self, block: Floats, classes: Integers) -> Floats:
        ordered, orders = sort_block(block)
        return self._with_classes(ordered, classes.astype(np.uint32).take(orders), self._ones)

    def entries_with_classes(self, block: Floats, classes: Integers, weights: Integers) -> Floats:
        """The same for entries that each stand for `weights` rows. All three have one shape."""
        ordered, orders = sort_block(block)
        classes, weights = (np.take_along_axis(each, orders, axis=1) for each in (classes, weights))
        return self._with_classes(ordered, classes.astype(np.uint32), weights.astype(np.int32))

    def classes_with_number(self, block: Integers, y: Floats) -> Floats:
        ordered, (order,) = sort_block(y[None])
        return self._with_classes(ordered, block.astype(np.uint32).take(order, axis=1), self._ones)

    def numbers_with_number(self, block: Floats, y: Floats) -> Floats:
        (ordered, orders), sorted_y, rows = sort_block(block), np.sort(y), len(y)
        y_starts = np.searchsorted(sorted_y, y).take(orders)
        room = (empty_axis(rows), empty_axis(rows)), empty_strips(rows)
        nearest, nats = np.empty(self.neighbours + 1), np.empty(len(block))
        against_column(
            ordered, y_starts, sorted_y, self._ones[0], *room, *self._tables, nearest, nats
        )
        return nats

    def _with_classes(self, ordered: Floats, classes: Integers, weights: Integers) -> Floats:
        (columns, entries), k = classes.shape, self.neighbours
        room = empty_axis(entries), empty_members(entries, int(classes.max()) + 1, k)
        nats = np.empty(columns)
        against_classes(ordered, classes, weights, *room, *self._tables, k, nats)
        return nats
