"""Training a model just as an analysis does, but keeping it for images that come later."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import nn

from infolens.backbones.backbone import Backbone
from infolens.backbones.cache import EmbeddingCache
from infolens.backbones.embedding import embed, squared
from infolens.backbones.tuning import fine_tune
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.progress import Progress, silent, tracked
from infolens.data.splits import Fold
from infolens.kinds.image.levels import PixelRange, as_picture
from infolens.models.base import Training
from infolens.models.frozen import FrozenHead
from infolens.models.networks import Network
from infolens.models.registry import FAMILIES
from infolens.models.training import brief_schedule
from infolens.models.tuning import tuning_epochs
from infolens.networks.architectures import Architecture
from infolens.networks.examples import Examples, choose_device
from infolens.networks.modules import build_network
from infolens.networks.training import train
from infolens.representations.transformer import Representation
from infolens.studies.ranking.race import Effort
from infolens.targets.base import Target

Predict = Callable[[Array], Floats]
"""From images (n, height, width, channels) to logits, or to numbers in the target's units."""

_PREDICTION_BATCH = 64


@dataclass(frozen=True, eq=False)
class Fitter:
    """Trains on all of `images`."""

    images: Array
    target: Target
    effort: Effort
    device: str
    random_state: int
    progress: Progress

    def frozen(self, backbones: Sequence[Backbone], groups: Integers | None) -> Predict:
        """A kernel head has no weights but its training embeddings, so those are what is kept."""
        cache, head = EmbeddingCache(), FrozenHead.on(backbones, groups)

        def embeddings(images: Array, progress: Progress = silent) -> Floats:
            parts = []
            for backbone in backbones:
                pictures = tracked(
                    self._pictures(images), f"Embedding with {backbone.name}", progress
                )
                parts.append(embed(backbone, pictures, cache, self.device))
            return np.hstack(parts)

        known = embeddings(self.images, self.progress)

        def predict(images: Array) -> Floats:
            fold = Fold(self._rows, len(known) + np.arange(len(images)))
            inputs = np.vstack([known, embeddings(images)])
            return head.fit_predict(inputs, self.target, fold, Training())

        return predict

    def tuned(self, backbone: Backbone) -> tuple[nn.Module, Predict]:
        def squares(images: Array) -> Array:
            return np.stack([squared(picture, backbone.side) for picture in self._pictures(images)])

        examples = self._examples(squares(self.images))
        epochs = tuning_epochs(len(self.images), self.effort.length)
        network = fine_tune(
            backbone, examples, self._rows, epochs, self.random_state, self.progress
        )
        return network, lambda images: self._outputs(network, squares(images))

    def from_scratch(self, family: str, candidate: str) -> tuple[nn.Module, Predict]:
        """The first run that the race gives this family and candidate."""
        probe, rows = FAMILIES[family], len(self.images)
        assert isinstance(probe, Network)
        assert isinstance(probe.design, Architecture)
        training = self.effort.trainings(rows, self.device, self.random_state)[0]
        representation = Representation(candidate).fit(self.images)
        examples = self._examples(representation.transform(self.images))
        build = partial(build_network, probe.design, examples.input_shape, examples.outputs)
        schedule = brief_schedule(probe.schedule, rows, training.length)
        network = train(build, examples, self._rows, schedule, training.seed).network
        whole = nn.Sequential(representation.to_torch().to(examples.device), network)
        return whole, lambda images: self._outputs(network, representation.transform(images))

    @property
    def _rows(self) -> Integers:
        return np.arange(len(self.images))

    def _examples(self, inputs: Array) -> Examples:
        return Examples(inputs, self.target, self._rows, choose_device(self.device))

    def _pictures(self, images: Array) -> list[Array]:
        """Pixels that are not bytes are scaled as those of the training images were."""
        pixel_range = PixelRange.covering(self.images.min(), self.images.max())
        return [as_picture(image, pixel_range) for image in images]

    def _outputs(self, network: nn.Module, inputs: Array) -> Floats:
        device = choose_device(self.device)
        with torch.no_grad():
            batches = torch.split(torch.from_numpy(inputs), _PREDICTION_BATCH)
            results = [network(batch.float().to(device).movedim(-1, 1)) for batch in batches]
        outputs, scale = torch.cat(results).numpy(force=True), self.target.scale()
        return outputs if scale is None else scale.restore(outputs)
