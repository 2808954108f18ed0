"""Pretrained backbones on an image set: frozen under a new head, and briefly fine-tuned."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from infolens.analysis.images.models import PretrainedModel
from infolens.backbones.backbone import Backbone
from infolens.backbones.cache import EmbeddingCache
from infolens.backbones.embedding import embed, squared
from infolens.core.arrays import Array, Floats
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.core.progress import Progress, tracked
from infolens.data.limits import check_memory
from infolens.evaluation.engine import HeldOut, Learner
from infolens.kinds.image.originals import Original
from infolens.kinds.image.source import ImageSource
from infolens.models.base import Training
from infolens.models.frozen import FrozenHead
from infolens.models.tuning import FineTuning
from infolens.networks.examples import choose_device
from infolens.studies.ranking.problems import Problem
from infolens.studies.ranking.race import EFFORTS


def square_of(original: Original, side: int) -> Array:
    """An original as a backbone sees it."""
    # JPEGs decode faster at a reduced scale. Twice the side leaves room to filter.
    return squared(original.pixels(2 * side), side)


class BackboneTrials:
    """The `backbones`, cheapest first, on the sample of `source`. Each embeds it once."""

    def __init__(
        self,
        backbones: Sequence[Backbone],
        source: ImageSource,
        device: str,
        progress: Progress,
    ) -> None:
        cheapest_first = sorted(backbones, key=lambda backbone: backbone.multiplications)
        choose_device(device)  # A device that is not there is refused before any work.
        self.backbones = {backbone.name: backbone for backbone in cheapest_first}
        self.source, self.device, self.progress = source, device, progress
        self.cache = EmbeddingCache()
        self._embeddings: dict[str, Floats] = {}
        self._squares_by_side: dict[int, Array] = {}

    def notes(self, bands: int) -> list[Note]:
        """What the backbones saw, and anything amiss with them or with the cache."""
        sides = sorted({backbone.side for backbone in self.backbones.values()})
        sizes = " and ".join(f"{side}x{side}" for side in sides)
        message = f"they see the original images, resized to {sizes} without cropping"
        if bands == 1:
            message += ", with grey as equal red, green and blue"
        elif bands != 3:
            thirds = f"the first, middle and last third of the {counted(bands, 'band')}"
            message += f", with the means of {thirds} as red, green and blue"
        if self.source.pixel_range is not None:
            message += f"; {self.source.pixel_range} became 256 levels"
        own = [note for backbone in self.backbones.values() for note in backbone.notes]
        return [Note("backbone-input", "backbones", message), *own, *self.cache.notes]

    def frozen_models(self, problem: Problem) -> Iterator[PretrainedModel]:
        """A head on each backbone as soon as it is judged, and then one on all together."""
        together = [tuple(self.backbones)] if len(self.backbones) > 1 else []
        for names in [*((name,) for name in self.backbones), *together]:
            yield self._model(names, problem.judge(self.learner(names, problem)(problem.fold)))

    def tuned_model(self, name: str, problem: Problem, effort: str, seed: int) -> PretrainedModel:
        """The backbone `name` after a brief fine-tuning."""
        backbone = self.backbones[name]
        family = FineTuning(backbone=backbone, progress=self.progress)
        training = Training(seed, EFFORTS[effort].length, self.device)
        predictions = family.predict(
            self._squares(backbone.side), problem.target, problem.fold, training
        )
        return self._model((name,), problem.judge(predictions), effort)

    def learner(self, names: Sequence[str], problem: Problem) -> Learner:
        """The frozen head on these backbones, for any fold of the sample."""
        head, inputs = self.head(names, problem.groups), self.embeddings(names)
        return lambda fold: head.predict(inputs, problem.target, fold, Training())

    def head(self, names: Sequence[str], groups: Array | None) -> FrozenHead:
        return FrozenHead.on([self.backbones[name] for name in names], groups)

    def embeddings(self, names: Sequence[str]) -> Floats:
        """The sample's embeddings by these backbones, side by side."""
        for name in names:
            if name not in self._embeddings:
                backbone, stage = self.backbones[name], f"Embedding with {name}"
                squares = tracked(self._squares(backbone.side), stage, self.progress)
                self._embeddings[name] = embed(backbone, squares, self.cache, self.device)
        return np.hstack([self._embeddings[name] for name in names])

    def summaries(self, name: str) -> Floats:
        """The part of the sample's embeddings that sums up each whole image."""
        return self.embeddings([name])[:, : self.backbones[name].summary_features]

    def _squares(self, side: int) -> Array:
        """The sample as bytes of shape (n, side, side, 3). Files are read once for each size."""
        if side not in self._squares_by_side:
            rows = self.source.sample
            purpose = f"{counted(len(rows), 'image')} of {side}x{side} for a backbone"
            check_memory(len(rows) * side * side * 3, purpose, f"Lower {option('max_samples')}.")
            squares = np.empty((len(rows), side, side, 3), np.uint8)
            found = self.source.map_readable(partial(square_of, side=side), rows)
            stage = f"Reading the originals at {side} pixels"
            for at, square in enumerate(tracked(found, stage, self.progress, len(rows))):
                squares[at] = square
            self._squares_by_side[side] = squares
        return self._squares_by_side[side]

    def _model(
        self, names: tuple[str, ...], held_out: HeldOut, tuning_effort: str | None = None
    ) -> PretrainedModel:
        backbones = [self.backbones[name] for name in names]
        return PretrainedModel(
            backbones=names,
            tuning_effort=tuning_effort,
            side=max(backbone.side for backbone in backbones),
            parameters=sum(backbone.parameters for backbone in backbones),
            multiplications=sum(backbone.multiplications for backbone in backbones),
            held_out=held_out,
        )
