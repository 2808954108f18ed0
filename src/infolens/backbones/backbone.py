"""A backbone, loaded and checked."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from infolens.backbones.hub import PREPROCESSOR, backbone_folder
from infolens.backbones.loading import digest_of, frozen_model, loading
from infolens.backbones.network import PART_WEIGHTS, Embedder
from infolens.backbones.preprocessing import read_preprocessing
from infolens.core.arrays import Array, Floats
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.progress import Progress, silent

_SIDE = 112
_FEWEST_PATCHES_A_SIDE = 7
_OF_A_WRONG_SIZE = (AssertionError, RuntimeError, ValueError)


@dataclass(frozen=True, eq=False)
class Backbone:
    """A pretrained model, set up for square images of one size.

    Attributes
    ----------
    name : str
        The hub name or the folder, as it was given.
    revision : str or None
        The hub's commit that it was loaded from. A folder has none.
    side : int
        Images are resized to so many pixels each way. Nothing is cropped.
    parameters, multiplications : int
        The model's weights, and the multiplications that one image costs.
    feature_weights : ndarray of shape (features,)
        How much each feature of an embedding counts. They sum to 1.
    summary_features : int
        How many of the first features are the model's summary of the whole image.
    digest : bytes
        A hash of the model's files, so that a changed model shares no cached embeddings.
    """

    name: str
    revision: str | None
    network: Embedder = field(repr=False)
    side: int
    parameters: int
    multiplications: int
    feature_weights: Floats = field(repr=False)
    summary_features: int
    digest: bytes = field(repr=False)
    notes: tuple[Note, ...] = ()

    values_a_batch: ClassVar[int] = 16 * _SIDE * _SIDE * 3

    @property
    def features(self) -> int:
        return len(self.feature_weights)

    @property
    def architecture(self) -> str:
        return str(self.network.model.config.model_type)

    @staticmethod
    def load(name: str, revision: str | None) -> "Backbone":
        return load_backbone(name, revision=revision)

    def infer(self, batch: Sequence[Array], device: torch.device) -> torch.Tensor:
        """The embeddings of some squares of bytes."""
        # The channels stay last in memory, where convolutions are faster.
        pixels = torch.from_numpy(np.stack(batch)).to(device).movedim(-1, 1)
        return self.network.to(device)(pixels)  # type: ignore[no-any-return]


def load_backbone(name: str, progress: Progress = silent, revision: str | None = None) -> Backbone:
    """Load any vision model that transformers' ``AutoModel`` knows, by hub name or from a folder.

    Most were trained on 224 pixels a side. They run on 112 here, which costs a quarter as much,
    unless they are smaller, have large patches or take no other size than their own. A `revision`
    pins a hub model to one commit.
    """
    folder, revision = backbone_folder(name, progress, revision)
    with loading(name, "a vision model"):
        model = _vision_model(folder)
        preprocessing = read_preprocessing(folder, model.config)
        network = Embedder(model, preprocessing)
        side = _reduced_side(model.config, preprocessing.side)
        try:
            widths, multiplications = _measure(network, side)
        except _OF_A_WRONG_SIZE:
            # It is loaded again, since the attempt can leave a model, such as Swin, changed.
            network, side = Embedder(_vision_model(folder), preprocessing), preprocessing.side
            widths, multiplications = _measure(network, side)
    assumption = f"it has no {PREPROCESSOR}, so ImageNet's normalisation is used"
    return Backbone(
        name=name,
        revision=revision,
        network=network.eval(),
        side=side,
        parameters=sum(weights.numel() for weights in network.parameters()),
        multiplications=multiplications,
        feature_weights=np.repeat(np.divide(PART_WEIGHTS, widths), widths),
        summary_features=widths[0],
        digest=digest_of(folder),
        notes=(Note("assumed-normalisation", name, assumption),) if preprocessing.assumed else (),
    )


def at_side(backbone: Backbone, side: int) -> Backbone:
    """The same backbone, set up for images of another size."""
    try:
        return replace(backbone, side=side, multiplications=_measure(backbone.network, side)[1])
    except _OF_A_WRONG_SIZE as error:
        raise InputError(
            f"The backbone {backbone.name} cannot take images of {side}x{side} pixels. "
            f"Use its usual size, which is {backbone.side}."
        ) from error


def _vision_model(folder: Path) -> Any:
    """The model in `folder` or, of one such as CLIP that also reads text, the half for images."""
    model = frozen_model(folder, "vision_model")
    inputs = inspect.signature(model.forward).parameters
    if "pixel_values" not in inputs or model.main_input_name != "pixel_values":
        raise ValueError("it does not take images")
    if "spatial_shapes" in inputs:
        raise ValueError("it takes lists of patches (NaFlex), unlike its variants of a fixed size")
    # Convolutions are faster with the channels last, but on MPS their backward pass then crashes.
    if not torch.backends.mps.is_available():
        model = model.to(memory_format=torch.channels_last)
    return model


def _reduced_side(config: Any, own_side: int) -> int:
    patch = int(np.max(getattr(config, "patch_size", None) or 1))
    return min(own_side, patch * max(_SIDE // patch, _FEWEST_PATCHES_A_SIDE))


def _measure(network: Embedder, side: int) -> tuple[list[int], int]:
    """The width of each part of an embedding, and the multiplications for one image."""
    # The counter does not see inside the fused kernels of attention.
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        parts = network.parts(torch.zeros(1, 3, side, side))
    return [part.shape[1] for part in parts], counter.get_total_flops() // 2
