"""The models of an image analysis, trained on arrays so that they can be used."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infolens.analysis.images.backbone_choice import named_backbones
from infolens.api.model import Model
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.display import showing
from infolens.core.errors import InputError, check_choice
from infolens.core.extras import require
from infolens.core.progress import Progress, tracked
from infolens.data.splits import fold_rows, group_codes
from infolens.evaluation.calibration import Calibration
from infolens.evaluation.engine import FOLDS
from infolens.models.base import Training
from infolens.models.frozen import FrozenHead
from infolens.models.pipelines.fitting import fit_from_scratch, fit_frozen, fit_tuned
from infolens.models.pipelines.pixels import ImageForm
from infolens.models.registry import FAMILIES
from infolens.networks.architectures import ARCHITECTURES
from infolens.representations.pixels import as_images
from infolens.studies.ranking.race import EFFORTS
from infolens.targets.base import Target
from infolens.targets.reading import make_target

if TYPE_CHECKING:
    from infolens.backbones.backbone import Backbone

_FEWEST_TO_CALIBRATE = 40  # Fewer errors hold none beyond the ends of a 95% interval.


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
) -> Model:
    """Train one of the models that `analyze` evaluates, on all of `images`.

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

    Returns
    -------
    Model
        A head on frozen backbones is calibrated by cross-validation. A network is not calibrated.
    """
    check_choice("effort", effort, EFFORTS)
    require("torch", "Training an image model")
    images, target = as_images(images), make_target(labels, task)
    if len(images) != len(target):
        raise InputError(f"There are {len(images):,} images, but {len(target):,} labels.")
    with showing(progress) as tell:
        loaded = named_backbones(backbones, tell)
        if bool(loaded) == (family is not None):
            raise InputError("Give either `backbones`, or a `family` to train from scratch.")
        if tuned and len(loaded) != 1:
            raise InputError("Fine-tuning takes exactly one backbone.")
        form = ImageForm.of_array(images)
        if family is not None:
            check_choice("family", family, ARCHITECTURES)
            training = EFFORTS[effort].trainings(len(images), device, random_state)[0]
            if images.dtype != np.uint8:
                images = np.stack([form.working(image, set()) for image in images])
            scratch = fit_from_scratch(
                form, representation, family, FAMILIES[family], images, target, training
            )
            return Model(scratch, target)
        if tuned:
            training = Training(random_state, EFFORTS[effort].length, device)
            squares = np.stack(list(_squares(images, form, loaded[0].side)))
            network = fit_tuned(form, loaded[0], squares, target, training, tell, originals=False)
            return Model(network, target)
        codes = group_codes(groups, len(target))
        embeddings = np.hstack([_embedded(images, form, one, device, tell) for one in loaded])
        frozen = fit_frozen(form, loaded, embeddings, target, codes, originals=False)
        head = FrozenHead.on(loaded, codes)
        return Model(frozen, target, _calibration(head, embeddings, target, codes, random_state))


def _squares(images: Array, form: ImageForm, side: int) -> Iterator[Array]:
    from infolens.backbones.embedding import squared

    return (squared(form.working_picture(image, set()), side) for image in images)


def _embedded(
    images: Array, form: ImageForm, backbone: Backbone, device: str, progress: Progress
) -> Floats:
    from infolens.backbones.cache import EmbeddingCache
    from infolens.backbones.embedding import embed

    stage = f"Embedding with {backbone.name}"
    squares = tracked(_squares(images, form, backbone.side), stage, progress, len(images))
    return embed(backbone, squares, EmbeddingCache(), device)


def _calibration(
    head: FrozenHead, embeddings: Floats, target: Target, groups: Integers | None, seed: int
) -> Calibration | None:
    """What cross-validation tells of the head, if there are enough images and groups for that."""
    if len(target) < _FEWEST_TO_CALIBRATE or (groups is not None and len(set(groups)) < FOLDS):
        return None
    folds = fold_rows(target, FOLDS, groups=groups, random_state=seed)
    outputs = np.concatenate([head.predict(embeddings, target, fold, Training()) for fold in folds])
    rows = np.concatenate([fold.held_out for fold in folds])
    return Calibration.fit(outputs, target.blind_guess(), target.take(rows))
