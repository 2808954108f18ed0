"""The models of an image analysis, trained again so that they can be used."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from infolens.analysis.images.backbone_choice import named_backbones
from infolens.core.arrays import Array, Floats, off_device
from infolens.core.display import showing
from infolens.core.errors import InputError, check_choice
from infolens.core.extras import require
from infolens.core.progress import Progress
from infolens.data.splits import group_codes
from infolens.networks.architectures import ARCHITECTURES
from infolens.representations.pixels import as_images
from infolens.studies.ranking.race import EFFORTS
from infolens.targets.base import Target
from infolens.targets.reading import make_target

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True, eq=False, repr=False)
class ImageModel:
    """What `fit_image_model` returns.

    Attributes
    ----------
    classes : ndarray or None
        The classes, in the order of the columns of `predict_proba`.
    network : torch.nn.Module or None
        The trained network, which takes the pixels as (n, channels, height, width) batches of
        uint8 and gives logits or standardised numbers. A frozen backbone's head is no network.
    """

    classes: Array | None
    network: nn.Module | None
    _target: Target
    _labels: Array
    _outputs: Callable[[Array], Floats]

    def predict(self, images: Any) -> Array:
        """Each image's class, its numbers, or 0 and 1 for each yes/no label."""
        return self._target.decided(self._outputs(as_images(images)), self._labels)

    def predict_proba(self, images: Any) -> Floats:
        """The probability of each class, or of a yes to each label."""
        return self._target.probabilities(self._outputs(as_images(images)))


def fit_image_model(
    images: Any,
    labels: Any,
    *,
    backbones: str | Sequence[str] = (),
    tuned: bool = False,
    family: str | None = None,
    representation: str = "rgb",
    task: str | None = None,
    groups: Any = None,
    effort: str = "normal",
    device: str = "auto",
    random_state: int = 0,
    progress: Progress | bool = True,
) -> ImageModel:
    """Train one of the models that `analyze` judges. Its page prints the call for the best one.

    Parameters
    ----------
    images : array of shape (n, height, width, channels)
        Bytes, as `load_images` gives them. The model scales and normalises them itself.
    labels : array-like of shape (n,) or (n, targets)
    backbones : str or list of str
        Hub names or folders. They stay frozen under one new head, unless `tuned`.
    tuned : bool
        Fine-tune all the weights of one backbone.
    family : {"dense", "conv", "resnet"}, optional
        In place of `backbones`, a small network that is trained from scratch on `representation`.
    task : {"classification", "regression", "multilabel"}, optional
        Inferred from the labels by default.
    groups : array-like of shape (n,), optional
        Images of one group are left out together while a frozen head chooses its penalty.
    effort : {"minimal", "quick", "normal", "thorough"}
        How long a network trains.
    """
    check_choice("effort", effort, EFFORTS)
    require("torch", "Training an image model")
    from infolens.analysis.images import fitting

    images, target = as_images(images), make_target(labels, task)
    if len(images) != len(target):
        raise InputError(f"There are {len(images):,} images, but {len(target):,} labels.")
    with showing(progress) as tell:
        loaded = named_backbones(backbones, tell)
        if bool(loaded) == (family is not None):
            raise InputError("Give either `backbones`, or a `family` to train from scratch.")
        if tuned and len(loaded) != 1:
            raise InputError("Fine-tuning takes exactly one backbone.")
        fitter = fitting.Fitter(images, target, EFFORTS[effort], device, random_state, tell)
        if family is not None:
            check_choice("family", family, ARCHITECTURES)
            network, outputs = fitter.from_scratch(family, representation)
        elif tuned:
            network, outputs = fitter.tuned(loaded[0])
        else:
            network, outputs = None, fitter.frozen(loaded, group_codes(groups, len(target)))
    given = np.array(off_device(labels))
    return ImageModel(target.classes_as_given(given), network, target, given, outputs)
