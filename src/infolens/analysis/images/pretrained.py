"""Pretrained backbones on an image set: frozen under a new head, and briefly fine-tuned."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from infolens.analysis.images.models import PretrainedModel
from infolens.backbones.backbone import Backbone
from infolens.backbones.cache import EmbeddingCache
from infolens.backbones.embedding import embed, squared
from infolens.core.arrays import Array, Floats
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.core.progress import Progress, tracked
from infolens.data.dataset import Dataset
from infolens.data.limits import check_memory
from infolens.data.splits import Fold
from infolens.evaluation.engine import Learner, cross_validate
from infolens.kinds.image.originals import Original
from infolens.kinds.image.sets import ImageSet
from infolens.models.base import Training
from infolens.models.frozen import FrozenHead
from infolens.models.pipelines.fitting import fit_frozen, fit_tuned
from infolens.models.pipelines.pixels import ImageForm
from infolens.models.tuning import FineTuning
from infolens.networks.examples import choose_device
from infolens.studies.ranking.problems import Problem
from infolens.studies.ranking.race import EFFORTS
from infolens.targets.base import Target


def square_of(original: Original, side: int) -> Array:
    """An original as a backbone sees it."""
    # JPEGs decode faster at a reduced scale. Twice the side leaves room to filter.
    return squared(original.pixels(2 * side), side)


class BackboneTrials:
    """The `backbones`, cheapest first, on the sample `data`. Each embeds it once."""

    def __init__(
        self,
        backbones: Sequence[Backbone],
        data: ImageSet,
        device: str,
        progress: Progress,
    ) -> None:
        cheapest_first = sorted(backbones, key=lambda backbone: backbone.multiplications)
        choose_device(device)  # A device that is not there is refused before any work.
        self.backbones = {backbone.name: backbone for backbone in cheapest_first}
        self.source, self.device, self.progress = data.source, device, progress
        self._form = ImageForm.of_set(data)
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

    def frozen_models(self, problem: Problem, folds: Sequence[Fold]) -> Iterator[PretrainedModel]:
        """A head on each backbone as soon as it is evaluated, and then one on all together."""
        together = [tuple(self.backbones)] if len(self.backbones) > 1 else []
        for names in [*((name,) for name in self.backbones), *together]:
            yield self._frozen_model(names, problem, folds)

    def tuned_model(self, name: str, problem: Problem, effort: str, seed: int) -> PretrainedModel:
        """The backbone `name` after a brief fine-tuning."""
        backbone, target = self.backbones[name], problem.target
        squares, training = (
            self._squares(backbone.side),
            Training(seed, EFFORTS[effort].length, self.device),
        )
        family = FineTuning(backbone=backbone, progress=self.progress)
        return PretrainedModel(
            name=f"{name}, fine-tuned",
            mode="tuned",
            held_out=problem.judge(family.predict(squares, target, problem.fold, training)),
            refit=partial(fit_tuned, self._form, backbone, squares, target, training),
            **self._costs([name]),
        )

    def head(self, names: Sequence[str], groups: Array | None) -> FrozenHead:
        return FrozenHead.on([self.backbones[name] for name in names], groups)

    def learner(self, names: Sequence[str], target: Target, groups: Array | None) -> Learner:
        """Trains a head on these backbones, on any fold of the sample."""
        head, inputs = self.head(names, groups), self.embeddings(names)
        return partial(head.predict, inputs, target, training=Training())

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

    def summaries_of(self, name: str, new: Dataset) -> Floats:
        """The same for `new` images, which are known to be readable."""
        backbone, rows = self.backbones[name], np.arange(len(new))
        source = replace(self.source, data=new, sample=rows)
        squares = source.map_readable(partial(square_of, side=backbone.side), rows)
        told = tracked(squares, f"Embedding the new images with {name}", self.progress, len(new))
        return embed(backbone, told, self.cache, self.device)[:, : backbone.summary_features]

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

    def _frozen_model(
        self, names: Sequence[str], problem: Problem, folds: Sequence[Fold]
    ) -> PretrainedModel:
        target, groups, name = problem.target, problem.groups, f"{' + '.join(names)}, frozen"
        learner, inputs = self.learner(names, target, groups), self.embeddings(names)
        backbones = [self.backbones[each] for each in names]
        stage, forward = f"Evaluating {name}", problem.forward
        return PretrainedModel(
            name=name,
            mode="frozen",
            held_out=cross_validate(
                learner, folds, target, groups, self.progress, stage, forward=forward
            ),
            refit=lambda _: fit_frozen(self._form, backbones, inputs, target, groups),
            learner=learner,
            **self._costs(names),
        )

    def _costs(self, names: Sequence[str]) -> dict[str, Any]:
        backbones = [self.backbones[name] for name in names]
        return {
            "backbones": tuple(names),
            "side": max(backbone.side for backbone in backbones),
            "parameters": sum(backbone.parameters for backbone in backbones),
            "multiplications": sum(backbone.multiplications for backbone in backbones),
        }
