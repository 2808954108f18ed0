"""A new head on the embeddings of frozen backbones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from infolens.columns.embeddings import Standardisation
from infolens.core.arrays import Array, Floats
from infolens.data.splits import Fold
from infolens.models.base import Family, Pipeline, Training, View
from infolens.models.kernel_ridge import KernelRidge
from infolens.targets.base import Fitted, Target

if TYPE_CHECKING:
    from infolens.backbones.backbone import Backbone


@dataclass(frozen=True, kw_only=True)
class FrozenHead(Family):
    """Kernel ridge regression on embeddings, which needs no training loop and has no seed.

    Each feature is standardised, and then counts by its share of the `feature_weights`. `groups`
    has an entry for each row that is given, and keeps the choice of the penalty honest.
    """

    feature_weights: Floats = field(repr=False)
    groups: Array | None = field(default=None, repr=False)

    @classmethod
    def on(cls, backbones: Sequence[Backbone], groups: Array | None = None) -> Self:
        """The head for these backbones' embeddings, side by side. Each backbone counts equally."""
        weights = np.concatenate([backbone.feature_weights for backbone in backbones])
        return cls(feature_weights=weights / len(backbones), groups=groups)

    def predict(self, view: View, target: Target, fold: Fold, training: Training) -> Floats:
        head = self if self.groups is None else replace(self, groups=self.groups[fold.train])
        return Family.predict(head, view, target, fold, training)

    def fit(self, inputs: Floats, target: Target, training: Training) -> Fitted:
        scaling = Standardisation.fit(inputs, self.feature_weights)
        ridge = KernelRidge(scaling.transform(inputs), self.groups, target.weights)
        return Pipeline(scaling, target.fit(ridge))
