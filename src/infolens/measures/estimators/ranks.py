"""Normal scores, and the neighbour estimators that score many single columns at once."""

import numpy as np
from scipy.special import digamma, ndtri

from infolens.core.arrays import Floats, Integers
from infolens.measures.kernels import classes as class_kernels
from infolens.measures.kernels import planes as plane_kernels
from infolens.measures.kernels.ranks import UNIT, make_axis
from infolens.measures.kernels.sorting import sort_columns

NEIGHBOURS = 3
TAILS = 0.02
"""Neighbour searches leave this much of each tail out of the normal scores, which would otherwise
tear apart the ends of a bounded variable. Plain ranks would make distances tie in every row."""


def sort_orders(block: Floats) -> Integers:
    """The rows of each column of a C-ordered (columns, rows) block by value, with NaN last."""
    orders = np.empty(block.shape, np.int64)
    for column in np.flatnonzero(sort_columns(block, orders)):
        orders[column] = np.argsort(block[column])
    return orders


def score_table(rows: int, tails: float) -> Integers:
    """Entry h is the normal quantile of h / (2·rows) in `UNIT`s, exactly antisymmetric."""
    shares = tails + (1 - 2 * tails) * np.arange(1, rows) / (2 * rows)
    lower = np.rint(UNIT * ndtri(shares)).astype(np.int64)
    return np.concatenate([[0], lower, [0], -lower[::-1]])


def normal_scores(block: Floats, tails: float = 0.0) -> Floats:
    """Each column of a (columns, rows) block as the normal quantiles of its mid-ranks.

    Scores are multiples of 1 / `UNIT`, so their differences are exact.
    """
    table, scores = score_table(block.shape[1], tails), np.empty(block.shape)
    for column, order, score in zip(block, sort_orders(block), scores, strict=True):
        score[order] = make_axis(column, order, table).scores[:-1] / UNIT
    return scores


class PairEstimator:
    """Unclipped neighbour estimates in nats, for C-ordered blocks of shape (columns, `rows`)."""

    def __init__(self, rows: int, neighbours: int = NEIGHBOURS) -> None:
        psi = digamma(np.arange(rows + 1.0))
        self._constants = score_table(rows, TAILS), psi, min(neighbours, rows // 2)

    def numbers_with_classes(self, block: Floats, classes: Integers) -> Floats:
        orders = sort_orders(block)
        return class_kernels.columns_against_classes(block, orders, classes, *self._constants)

    def classes_with_number(self, block: Integers, y: Floats) -> Floats:
        return class_kernels.classes_against_column(
            block, y, sort_orders(y[None])[0], *self._constants
        )

    def numbers_with_number(self, block: Floats, y: Floats) -> Floats:
        orders = sort_orders(block)
        return plane_kernels.columns_against_column(
            block, orders, y, sort_orders(y[None])[0], *self._constants
        )
