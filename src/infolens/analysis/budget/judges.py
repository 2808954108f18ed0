"""The quick models that tell how much information a form of the images keeps."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from infolens.core.arrays import Array
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.core.progress import Progress, tracked
from infolens.data.limits import check_memory
from infolens.evaluation.engine import HeldOut
from infolens.kinds.image.decoding import Resolution, resize
from infolens.models.base import Training
from infolens.models.frozen import FrozenHead
from infolens.models.registry import FAMILIES
from infolens.representations.candidates import BASELINE
from infolens.representations.transformer import fitted_batches
from infolens.studies.ranking.problems import Problem

if TYPE_CHECKING:
    from infolens.backbones.backbone import Backbone
    from infolens.backbones.cache import EmbeddingCache

_BYTES_A_VALUE = 6  # a byte of the working images, a byte here, and a float


class Judge(Protocol):
    """A model that learns anew from each form of the images.

    It enlarges small images to its own `shape`. It thus measures the detail that they have lost,
    and not its own dislike of small inputs.
    """

    @property
    def name(self) -> str: ...

    @property
    def shape(self) -> Resolution: ...

    def runs(self, pictures: Iterable[Array], problem: Problem) -> list[HeldOut]:
        """Learn from the training rows of `pictures`, and judge the others, once for each seed."""


@dataclass(frozen=True)
class BackboneJudge:
    """A frozen backbone under a new head, which has no seed.

    One that was fine-tuned for this set has no `cache`, since its embeddings serve no other run.
    """

    backbone: Backbone
    cache: EmbeddingCache | None
    device: str
    state: str = "frozen"

    @property
    def name(self) -> str:
        return f"{self.backbone.name}, {self.state}"

    @property
    def shape(self) -> Resolution:
        return self.backbone.side, self.backbone.side

    @property
    def notes(self) -> list[Note]:
        return [*self.backbone.notes, *(self.cache.notes if self.cache else ())]

    def runs(self, pictures: Iterable[Array], problem: Problem) -> list[HeldOut]:
        from infolens.backbones.embedding import embed  # This needs the extra for backbones.

        inputs = embed(self.backbone, pictures, self.cache, self.device)
        head = FrozenHead.on([self.backbone], problem.groups)
        return [problem.judge(head.predict(inputs, problem.target, problem.fold, Training()))]


@dataclass(frozen=True)
class ConvJudge:
    """The conv family, trained from scratch. Every setting gets the same `trainings`."""

    shape: Resolution
    channels: int
    trainings: Sequence[Training]
    progress: Progress
    name: str = "conv, from scratch"

    def runs(self, pictures: Iterable[Array], problem: Problem) -> list[HeldOut]:
        shape = len(problem.target), *self.shape, self.channels
        remedy = f"Lower {option('size')} or {option('max_samples')}."
        check_memory(_BYTES_A_VALUE * math.prod(shape), "Training the conv family", remedy)
        images = np.empty(shape, np.uint8)
        for row, picture in enumerate(pictures):
            images[row] = resize(picture[..., : self.channels], self.shape)
        view = fitted_batches(BASELINE, images[problem.train], images)
        return [
            problem.judge(FAMILIES["conv"].predict(view, problem.target, problem.fold, training))
            for training in tracked(self.trainings, "Training conv", self.progress)
        ]
