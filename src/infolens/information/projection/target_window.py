"""The target as the Parzen estimates see it: how alike the labels of any two rows are."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata
from sklearn.cluster import KMeans

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.notes import Note
from infolens.information.projection.windows import overlaps
from infolens.targets.base import Target

_TARGET_BANDWIDTH = 0.4
"""The window on one numeric target, in standard deviations of its ranks."""

_TARGET_GROUPS = 8


@dataclass(frozen=True)
class WindowedTarget:
    """Class codes of shape (n,), or the standardised ranks of numeric targets, (n, targets)."""

    values: Array

    @classmethod
    def of(cls, values: Array) -> "WindowedTarget":
        """Keep class codes, and rank numeric targets so that skew and outliers do not count."""
        if values.ndim == 1:
            return cls(values.astype(np.int32))
        ranks = rankdata(values, axis=0)
        spread = ranks.std(axis=0)
        return cls((ranks - ranks.mean(axis=0)) / np.where(spread > 0, spread, 1))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Integers | slice) -> "WindowedTarget":
        return WindowedTarget(self.values[rows])

    @property
    def bandwidth(self) -> float:
        """The window on numeric targets. It grows with their number, as distances do."""
        return _TARGET_BANDWIDTH * math.sqrt(self.values.shape[1])

    @property
    def peak(self) -> float:
        """The factor that turns `likeness` into the integral of two rows' label densities."""
        if self.values.ndim == 1:
            return 1.0
        return float((4 * math.pi * self.bandwidth**2) ** (-self.values.shape[1] / 2))

    def likeness(self, others: "WindowedTarget", dtype: np.dtype) -> Floats:
        """A matrix in [0, 1], with 1 where a row's label equals that of one of `others`."""
        if self.values.ndim == 1:
            return np.asarray(self.values[:, None] == others.values, dtype)
        return overlaps(self.values.astype(dtype), others.values.astype(dtype), self.bandwidth)

    def commonest_count(self) -> int:
        """The rows of the largest class, or of the commonest value of the first numeric target."""
        return int(np.unique_counts(self.values.reshape(len(self), -1)[:, 0]).counts.max())

    def groups(self) -> Integers:
        """Codes 0, 1, ... of the classes, or of a few ranges of a numeric target."""
        distinct, codes = np.unique(self.values, axis=0, return_inverse=True)
        if self.values.ndim == 1 or len(distinct) <= _TARGET_GROUPS:
            return codes.ravel()
        return np.asarray(KMeans(_TARGET_GROUPS, random_state=0).fit_predict(self.values))


def target_notes(target: Target) -> tuple[Note, ...]:
    """How `target` was read. The windows know no yes/no labels, and take them as numbers."""
    if not (target.discrete and len(target.names) > 1):
        return target.notes
    message = f"the {len(target.names)} columns of this multilabel target are read as numbers"
    return (Note("labels-as-numbers", "labels", message),)
