"""Training a pipeline on all the images that there are, so that it can be kept."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from infolens.core.arrays import Array, Floats
from infolens.core.progress import Progress, silent
from infolens.models.base import Family, Training, in_form
from infolens.models.frozen import FrozenHead
from infolens.models.named_backbone import NamedBackbone
from infolens.models.pipelines.images import FromScratch, FrozenBackbones, TunedBackbone
from infolens.models.pipelines.pixels import ImageForm
from infolens.models.tuning import FineTuning
from infolens.representations.pixels import Batches
from infolens.representations.transformer import Representation, fitted_state
from infolens.targets.base import Target

if TYPE_CHECKING:
    from infolens.backbones.backbone import Backbone


def fit_frozen(
    form: ImageForm,
    backbones: Sequence[Backbone],
    embeddings: Floats,
    target: Target,
    groups: Array | None = None,
    *,
    originals: bool = True,
) -> FrozenBackbones:
    """A head on the backbones' `embeddings`, side by side, of `originals` or of working images."""
    head = FrozenHead.on(backbones, groups).fit(embeddings, target, Training())
    return FrozenBackbones(form, originals, tuple(map(NamedBackbone.of, backbones)), head)


def fit_tuned(
    form: ImageForm,
    backbone: Backbone,
    squares: Array,
    target: Target,
    training: Training,
    progress: Progress = silent,
    *,
    originals: bool = True,
) -> TunedBackbone:
    """The backbone, fine-tuned on `squares` of its side, of `originals` or of working images."""
    fitted = FineTuning(backbone=backbone, progress=progress).fit(squares, target, training)
    return TunedBackbone(form, originals, fitted)


def fit_from_scratch(
    form: ImageForm,
    representation: str | Callable[[Array], Batches],
    name: str,
    family: Family,
    images: Array,
    target: Target,
    training: Training,
) -> FromScratch:
    """The `family` called `name`, on a built-in representation or on the user's own, fitted one."""
    if callable(representation):
        inputs = in_form(representation(images), family.takes)
        return FromScratch(
            form, representation, name, family.takes, family.fit(inputs, target, training)
        )
    state = fitted_state(Representation(representation).fit(images))
    inputs = in_form(Batches(images, state.steps), family.takes)
    return FromScratch(form, state, name, family.takes, family.fit(inputs, target, training))
