"""A new head on the embeddings of frozen backbones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

import numpy as np

from infolens.core.arrays import Array, Floats
from infolens.data.splits import Fold
from infolens.models.base import Family, Training
from infolens.models.kernel_ridge import KernelRidge
from infolens.targets.base import Target

if TYPE_CHECKING:
    from infolens.backbones.backbone import Backbone

_MOST_DEVIATIONS = 5


@dataclass(frozen=True, kw_only=True)
class FrozenHead(Family):
    """Kernel ridge regression on embeddings, which needs no training loop and has no seed.

    Each feature is standardised, and then counts by its share of the `feature_weights`. `groups`
    has an entry for every row of the inputs, and keeps the choice of the penalty honest.
    """

    feature_weights: Floats = field(repr=False)
    groups: Array | None = field(default=None, repr=False)

    @classmethod
    def on(cls, backbones: Sequence[Backbone], groups: Array | None = None) -> Self:
        """The head for these backbones' embeddings, side by side. Each backbone counts equally."""
        weights = np.concatenate([backbone.feature_weights for backbone in backbones])
        return cls(feature_weights=weights / len(backbones), groups=groups)

    def fit_predict(self, inputs: Floats, target: Target, fold: Fold, training: Training) -> Floats:
        train, held_out = inputs[fold.train], inputs[fold.held_out]
        mean, deviation = train.mean(axis=0), train.std(axis=0)
        deviation[np.ptp(train, axis=0) == 0] = np.inf
        for rows in (train, held_out):  # Indexing made copies, which may be changed in place.
            rows -= mean
            rows /= deviation
            rows.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=rows)
            rows *= np.sqrt(self.feature_weights, dtype=rows.dtype)
        groups = None if self.groups is None else self.groups[fold.train]
        return target.take(fold.train).predict_with(KernelRidge(train, held_out, groups))
