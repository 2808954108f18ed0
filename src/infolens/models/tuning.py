"""A pretrained backbone, fine-tuned."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from infolens.core.arrays import Array, Floats
from infolens.core.progress import Progress, silent
from infolens.data.splits import Fold
from infolens.models.base import Family, Input, Training
from infolens.models.naming import UnusableError
from infolens.targets.base import Target

if TYPE_CHECKING:
    from infolens.backbones.backbone import Backbone

_IMAGES_SHOWN = 1800
_MOST_EPOCHS = 10


@dataclass(frozen=True, kw_only=True)
class FineTuning(Family):
    """All of a backbone's weights, trained briefly with a linear head. Inputs are bytes."""

    backbone: Backbone
    progress: Progress = silent
    takes: Input = "images"
    needs_torch: bool = True

    def fit_predict(self, inputs: Array, target: Target, fold: Fold, training: Training) -> Floats:
        from infolens.backbones.tuning import fine_tune
        from infolens.models.training import predictions_of
        from infolens.networks.examples import Examples, choose_device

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
