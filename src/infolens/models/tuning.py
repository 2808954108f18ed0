"""A pretrained backbone, fine-tuned."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from infolens.core.arrays import Array
from infolens.core.progress import Progress, silent
from infolens.core.state import stored
from infolens.models.base import Family, Input, Training
from infolens.models.fitted_networks import FittedNetwork
from infolens.models.named_backbone import NamedBackbone, NamedNetwork
from infolens.models.naming import UnusableError
from infolens.targets.base import Target

if TYPE_CHECKING:
    from torch import nn

    from infolens.backbones.backbone import Backbone

_Named = TypeVar("_Named", bound=NamedNetwork[Any])

_IMAGES_SHOWN = 1800
_MOST_EPOCHS = 10


@dataclass(frozen=True, kw_only=True)
class FineTuning(Family):
    """All of a backbone's weights, trained briefly with a linear head. Inputs are bytes."""

    backbone: Backbone
    progress: Progress = silent
    takes: Input = "images"
    needs_torch: bool = True

    def fit(self, inputs: Array, target: Target, training: Training) -> TunedNetwork[NamedBackbone]:
        from infolens.backbones.tuning import fine_tune
        from infolens.networks.examples import Examples, choose_device

        if len(target) < 2:
            raise UnusableError("it needs at least two training images")
        rows = np.arange(len(target))
        examples = Examples(inputs, target, rows, choose_device(training.device))
        epochs = tuning_epochs(len(rows), training.length)
        network = fine_tune(self.backbone, examples, rows, epochs, training.seed, self.progress)
        named = NamedBackbone.of(self.backbone)
        return TunedNetwork.of(network, examples.outputs, examples.scale, backbone=named)


@stored("tuned-network")
@dataclass(frozen=True, eq=False, kw_only=True)
class TunedNetwork(FittedNetwork, Generic[_Named]):
    """New weights for the layers of a `backbone` of images or of text, and for a head."""

    backbone: _Named

    def _build(self) -> nn.Module:
        backbone = self.backbone.load()
        from infolens.backbones.tuning import with_head

        return with_head(backbone, self.outputs).cpu()


def tuning_epochs(rows: int, length: float) -> int:
    """As many passes over the training rows as show the backbone a fixed number of images."""
    return min(max(round(length * _IMAGES_SHOWN / rows), 1), _MOST_EPOCHS)
