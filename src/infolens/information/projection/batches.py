"""Batches of rows in which a rare class is present, so that it pulls on the projection too."""

import numpy as np

from infolens.core.arrays import Integers
from infolens.information.projection.ascent import draw
from infolens.information.projection.target_window import WindowedTarget

_LEAST_SHARE = 1 / 16
_MOST_ADDED = 1 / 4


class BatchSampler:
    """Draws rows at random, and more from each class that has under a set share of the rows."""

    def __init__(self, labels: WindowedTarget, rng: np.random.Generator) -> None:
        self._rows, self._rng = len(labels), rng
        sizes = np.bincount(labels.values) if labels.values.ndim == 1 else np.array([len(labels)])
        self._share = min(_LEAST_SHARE, _MOST_ADDED / len(sizes))
        rare = np.flatnonzero(sizes < self._share * len(labels))
        self._rare = [np.flatnonzero(labels.values == code) for code in rare]

    def __call__(self, size: int) -> Integers:
        """Distinct rows: `size` of them, and up to a quarter as many again from rare classes."""
        rows, quota = draw(self._rows, size, self._rng), int(self._share * size)
        if not (self._rare and quota):
            return rows
        added = [members[draw(len(members), quota, self._rng)] for members in self._rare]
        return np.unique(np.concatenate([rows, *added]))
