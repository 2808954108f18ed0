"""The two ways to use a pretrained backbone: frozen under a new head, and fine-tuned."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

import numpy as np

from infolens.core.arrays import Array, Floats
from infolens.core.progress import Progress, silent
from infolens.datasets.splits import Fold
from infolens.scoring.families.base import Family, Input, Training
from infolens.scoring.families.kernel_ridge import KernelRidge
from infolens.scoring.naming import UnusableError
from infolens.targets.base import Target

if TYPE_CHECKING:
    from infolens.backbones.backbone import Backbone

_MOST_DEVIATIONS = 5
_IMAGES_SHOWN = 1800
_MOST_EPOCHS = 10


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


@dataclass(frozen=True, kw_only=True)
class FineTuning(Family):
    """All of a backbone's weights, trained briefly with a linear head. Inputs are bytes."""

    backbone: Backbone
    progress: Progress = silent
    takes: Input = "images"
    needs_torch: bool = True

    def fit_predict(self, inputs: Array, target: Target, fold: Fold, training: Training) -> Floats:
        from infolens.backbones.tuning import fine_tune
        from infolens.networks.examples import Examples, choose_device
        from infolens.scoring.families.training import predictions_of

        if len(fold.train) < 2:
            raise UnusableError("it needs at least two training images")
        examples = Examples(inputs, target, fold.train, choose_device(training.device))
        epochs = tuning_epochs(len(fold.train), training.length)
        network = fine_tune(
            self.backbone, examples, fold.train, epochs, training.seed, self.progress
        )
        return predictions_of(network, examples, fold.held_out)


def tuning_epochs(rows: int, length: float) -> int:
    """As many passes over the training rows as show the backbone a fixed number of images."""
    return min(max(round(length * _IMAGES_SHOWN / rows), 1), _MOST_EPOCHS)
