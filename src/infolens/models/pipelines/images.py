"""Pipelines for images: frozen backbones, a fine-tuned one, and models from scratch."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from infolens.backbones.precision import in_float32
from infolens.core.arrays import Array, Floats
from infolens.core.extras import require
from infolens.core.notes import Note
from infolens.core.progress import Progress, tracked
from infolens.core.state import stored
from infolens.data.dataset import Dataset
from infolens.kinds.image.decoding import UnreadableError
from infolens.kinds.image.kind import Image
from infolens.kinds.image.source import map_in_threads
from infolens.models.base import Input, in_form
from infolens.models.fitted_networks import FittedNetwork
from infolens.models.named_backbone import NamedBackbone
from infolens.models.pipelines.base import FullPipeline, Outputs
from infolens.models.pipelines.pixels import ImageForm, NewImage
from infolens.models.tuning import TunedNetwork
from infolens.representations.pixels import Batches, as_images
from infolens.representations.storage import Fitted as FittedRepresentation
from infolens.targets.base import Fitted

if TYPE_CHECKING:
    from torch import nn

_BATCH = 128


@dataclass(frozen=True, eq=False)
class NewImages:
    """So many images without labels, which `read` gives a few at a time."""

    count: int
    read: Callable[[], Iterable[NewImage]]

    def __len__(self) -> int:
        return self.count

    @classmethod
    def of(cls, data: Dataset) -> NewImages:
        contents = data.contents[Image.name]
        if callable(contents):
            return cls(len(data), lambda: contents(data.rows))
        return cls(len(data), lambda: (as_images([contents[row]])[0] for row in data.rows))


@dataclass(frozen=True, eq=False)
class ImagePipeline(FullPipeline):
    """Reads images in threads, brings them to the training images' `form`, and predicts."""

    form: ImageForm

    def inputs_of(self, data: Dataset) -> NewImages:
        return NewImages.of(data)

    @in_float32()
    def outputs(self, examples: NewImages, device: str | None, progress: Progress) -> Outputs:
        self._load(device, progress)
        told: set[Note] = set()
        skipped: dict[int, str] = {}

        def readable() -> Iterator[Any]:
            prepared = map_in_threads(lambda image: self._prepare(image, told), examples.read())
            for row, one in enumerate(tracked(prepared, "Predicting", progress, examples.count)):
                if isinstance(one, UnreadableError):
                    skipped[row] = str(one)
                else:
                    yield one

        images, outputs = readable(), []
        while batch := list(islice(images, _BATCH)):
            outputs.append(self._predict(batch, device))
        values = np.concatenate(outputs, dtype=np.float64) if outputs else np.empty((0, 0))
        return Outputs(values, skipped, sorted(told, key=str))

    def network(self) -> nn.Module | None:
        """The PyTorch module that `Model.network` shows, if there is one."""
        return None

    @abstractmethod
    def _load(self, device: str | None, progress: Progress) -> None:
        """Get ready, so that what is missing shows before any image is read."""

    @abstractmethod
    def _prepare(self, image: NewImage, told: set[Note]) -> Any:
        """One image as the model takes it."""

    @abstractmethod
    def _predict(self, batch: list[Any], device: str | None) -> Floats: ...


@dataclass(frozen=True, eq=False)
class _OnBackbones(ImagePipeline):
    """The backbones saw the training images at their own size if `originals`."""

    originals: bool

    def _square(self, image: NewImage, side: int, told: set[Note]) -> Array:
        from infolens.backbones.embedding import squared

        if self.originals:
            return squared(self.form.picture(image, side, told), side)
        return squared(self.form.working_picture(image, told), side)


@stored("frozen-backbones")
@dataclass(frozen=True, eq=False)
class FrozenBackbones(_OnBackbones):
    """A `head` on the embeddings of `backbones`, side by side."""

    backbones: tuple[NamedBackbone, ...]
    head: Fitted

    @property
    def name(self) -> str:
        return f"{' + '.join(backbone.name for backbone in self.backbones)}, frozen"

    def _load(self, device: str | None, progress: Progress) -> None:
        for backbone in self.backbones:
            backbone.load(progress)

    def _prepare(self, image: NewImage, told: set[Note]) -> dict[int, Array]:
        sides = {backbone.side for backbone in self.backbones}
        return {side: self._square(image, side, told) for side in sides}

    def _predict(self, batch: list[dict[int, Array]], device: str | None) -> Floats:
        from infolens.backbones.embedding import embed

        embeddings = [
            embed(backbone.load(), [one[backbone.side] for one in batch], device=device or "auto")
            for backbone in self.backbones
        ]
        return self.head.predict(np.hstack(embeddings))


@stored("tuned-backbone")
@dataclass(frozen=True, eq=False)
class TunedBackbone(_OnBackbones):
    """A backbone whose weights were all trained."""

    fitted: TunedNetwork[NamedBackbone]

    @property
    def name(self) -> str:
        return f"{self.fitted.backbone.name}, fine-tuned"

    def network(self) -> nn.Module:
        return self.fitted.module()

    def _load(self, device: str | None, progress: Progress) -> None:
        self.fitted.backbone.load(progress)
        self.fitted.module(device or "auto")

    def _prepare(self, image: NewImage, told: set[Note]) -> Array:
        return self._square(image, self.fitted.backbone.side, told)

    def _predict(self, batch: list[Array], device: str | None) -> Floats:
        return self.fitted.predict(np.stack(batch))


@stored("from-scratch")
@dataclass(frozen=True, eq=False)
class FromScratch(ImagePipeline):
    """A model of some `family`, which `takes` a form of a fitted `representation`.

    A representation that is the user's own is a function, and cannot be stored.
    """

    representation: FittedRepresentation | Callable[[Array], Batches]
    family: str
    takes: Input
    fitted: Fitted

    @property
    def name(self) -> str:
        candidate = getattr(self.representation, "name", "your own representation")
        return f"{self.family} on {candidate}"

    def network(self) -> nn.Module | None:
        if callable(self.representation) or not isinstance(self.fitted, FittedNetwork):
            return None
        from torch import nn

        from infolens.representations.module import RepresentationModule

        module = self.fitted.module()
        represent = RepresentationModule(self.representation)
        return nn.Sequential(represent.to(next(module.parameters()).device), module).eval()

    def view(self, images: Array) -> Batches:
        """Images at the working size, in the representation."""
        if callable(self.representation):
            return self.representation(images)
        return Batches(images, self.representation.steps)

    def _load(self, device: str | None, progress: Progress) -> None:
        if isinstance(self.fitted, FittedNetwork):
            require("torch", "Predicting with a network")
            self.fitted.module(device)

    def _prepare(self, image: NewImage, told: set[Note]) -> Array:
        return self.form.working(image, told)

    def _predict(self, batch: list[Array], device: str | None) -> Floats:
        return self.fitted.predict(in_form(self.view(np.stack(batch)), self.takes))
