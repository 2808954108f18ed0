"""Normal scores, and the neighbour estimators that score many single columns at once."""

import numpy as np
from scipy.special import digamma, ndtri

from infolens.core.arrays import Floats, Integers
from infolens.measures import class_kernels, plane_kernels
from infolens.measures.rank_kernels import UNIT, make_axis

NEIGHBOURS = 5


def score_table(rows: int) -> Integers:
    """Entry h is the normal quantile of h / (2·rows) in `UNIT`s, exactly antisymmetric."""
    lower = np.rint(UNIT * ndtri(np.arange(1, rows) / (2 * rows))).astype(np.int64)
    return np.concatenate([[0], lower, [0], -lower[::-1]])


def normal_scores(block: Floats) -> Floats:
    """Each column of a (columns, rows) block as the normal quantiles of its mid-ranks.

    Scores are multiples of 1 / `UNIT`, so their differences are exact.
    """
    table, scores = score_table(block.shape[1]), np.empty(block.shape)
    for column, order, score in zip(block, np.argsort(block), scores, strict=True):
        score[order] = make_axis(column, order, table).scores[:-1] / UNIT
    return scores


class PairEstimator:
    """Unclipped neighbour estimates in nats, for C-ordered blocks of shape (columns, `rows`)."""

    def __init__(self, rows: int, neighbours: int = NEIGHBOURS) -> None:
        self._constants = (
            score_table(rows),
            digamma(np.arange(rows + 1.0)),
            min(neighbours, rows // 2),
        )

    def numbers_with_classes(self, block: Floats, classes: Integers) -> Floats:
        orders = np.argsort(block)
        return class_kernels.columns_against_classes(block, orders, classes, *self._constants)

    def classes_with_number(self, block: Integers, y: Floats) -> Floats:
        return class_kernels.classes_against_column(block, y, np.argsort(y), *self._constants)

    def numbers_with_number(self, block: Floats, y: Floats) -> Floats:
        orders = np.argsort(block)
        return plane_kernels.columns_against_column(
            block, orders, y, np.argsort(y), *self._constants
        )
