"""A trained network with all that it needs to predict on new images."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.special import softmax

from infolens.core.arrays import Array, Floats
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted, warn_of
from infolens.kinds.image.decoding import (
    UnreadableError,
    decode,
    decode_with_pillow,
    read_bytes,
    resize,
)
from infolens.kinds.image.levels import PICTURE_BANDS, PixelRange
from infolens.networks.architectures import Architecture
from infolens.networks.modules import build_network
from infolens.representations.pixels import as_images
from infolens.representations.transformer import Representation
from infolens.targets.base import TargetScale

_BATCH = 128
_LUMA = np.array([[0.299], [0.587], [0.114]])  # ITU-R BT.601, as in JPEG and Pillow


@dataclass(frozen=True, eq=False, repr=False)
class TrainedModel:
    """A network that a search trained, and the fitted candidate that feeds it.

    Attributes
    ----------
    representation : transformer
        The fitted candidate, as from `make_representation`.
    network : torch.nn.Module
        Takes the candidate's coefficients as (n, channels, height, width).
    image_shape : (height, width, channels)
        The working size, to which new images are brought.
    classes : tuple of str or None
        The class names, in the order of `predict_proba`'s columns. None for regression.
    targets : tuple of str
        The names of the label columns.
    validation_loss, test_loss : float
        In nats for classes. For numbers, the L1 loss over that of guessing the training median.
    """

    representation: Representation
    image_shape: tuple[int, ...]
    classes: tuple[str, ...] | None
    targets: tuple[str, ...]
    validation_loss: float
    test_loss: float
    _architecture: Architecture
    _weights: dict[str, Array]
    _scale: TargetScale | None
    _image_type: str
    _white: int = 1
    _pixel_range: PixelRange | None = None

    @cached_property
    def network(self) -> torch.nn.Module:
        shape = input_shape(self.representation, self.image_shape)
        with torch.random.fork_rng([]):  # Its random first weights leave the caller's seed alone.
            network = build_network(self._architecture, shape, len(self.classes or self.targets))
        network.load_state_dict({name: torch.tensor(w) for name, w in self._weights.items()})
        return network.eval()

    def predict(self, images: Any) -> Array:
        """Class names, or numbers in the targets' units: (n,), or (n, targets) for several.

        Parameters
        ----------
        images : array of shape (n, height, width[, channels]), or a list of arrays or of paths
            Of any size, grey or colour. Arrays are on the scale of the images that were searched.
        """
        outputs = self._outputs(images)
        if self._scale is None:
            return np.asarray(np.array(self.classes)[outputs.argmax(axis=1)])
        numbers = self._scale.restore(outputs)
        return numbers[:, 0] if len(self.targets) == 1 else numbers

    def predict_proba(self, images: Any) -> Floats:
        """The probability of each of `classes`, (n, classes). `images` are as for `predict`."""
        if self.classes is None:
            raise InputError("This model predicts numbers, not classes. Call predict.")
        return np.asarray(softmax(self._outputs(images), axis=1))

    def __repr__(self) -> str:
        return f"TrainedModel({self.representation.name!r}, {self._architecture})"

    def _outputs(self, images: Any) -> Floats:
        pixels, outputs = self._working_pixels(images), []
        device = next(self.network.parameters()).device
        while batch := list(islice(pixels, _BATCH)):
            values = torch.from_numpy(self.representation.transform(np.stack(batch)))
            with torch.no_grad():
                outputs.append(self.network(values.to(device).movedim(-1, 1)).cpu().numpy())
        if not outputs:
            raise InputError("There are no images to predict for. Give at least one.")
        return np.concatenate(outputs).astype(np.float64)

    def _working_pixels(self, images: Any) -> Iterator[Array]:
        """Each image in the size, the channels and the type that the network was trained on."""
        height, width, channels = self.image_shape
        if isinstance(images, np.ndarray):
            if images.ndim < 3 or (images.ndim == 3 and images.shape[-1] == 3 != width):
                raise InputError(f"Shape {images.shape} is that of one image. Pass [image].")
            images = as_images(images)
        for image in [images] if isinstance(images, str | PathLike) else images:
            is_file = isinstance(image, str | PathLike)
            pixels = self._read(Path(image)) if is_file else self._resized(image)
            bands = pixels.shape[-1]
            if bands != channels and not {bands, channels} <= set(PICTURE_BANDS):
                raise InputError(
                    f"An image has shape {pixels.shape}, and the model was trained on "
                    f"{counted(channels, 'band')}. Give (height, width, {channels})."
                )
            if bands > channels:
                _tell("colour was turned to grey, which the model was trained on")
                grey = pixels @ _LUMA
                pixels = (grey.round() if pixels.dtype == np.uint8 else grey).astype(pixels.dtype)
            yield np.broadcast_to(pixels, (height, width, channels))

    def _read(self, path: Path) -> Array:
        height, width, channels = self.image_shape
        # A model that saw only ordinary pictures is given any other file as the nearest one.
        ordinary = self._pixel_range is None and channels in PICTURE_BANDS
        reader = decode_with_pillow if ordinary else decode
        try:
            decoded = reader(read_bytes(path.read_bytes), (height, width))
        except UnreadableError as why:
            raise InputError(f"Cannot read {path}: {why}. Leave it out, or replace it.") from why
        unscaled = decoded.pixels.dtype != np.uint8 and self._pixel_range is None
        if unscaled or self._image_type != "uint8":
            raise InputError(
                f"The scale of {path} cannot be matched to the training images, since one of them "
                "has over 8 bits. Read it into an array on their scale, and pass that."
            )
        return decoded.as_bytes(self._pixel_range)

    def _resized(self, image: Any) -> Array:
        pixels = as_images(np.asarray(image)[None])[0]
        is_bytes = pixels.dtype.kind in "iu" and 0 <= pixels.min() <= pixels.max() <= 255
        if self._image_type == "uint8" and not is_bytes:
            raise InputError(
                f"The model was trained on whole numbers from 0 to 255, and an image holds "
                f"{pixels.dtype} up to {pixels.max():g}. Scale it so, and convert it to uint8."
            )
        height, width, _ = self.image_shape
        if pixels.shape[:2] != (height, width):
            _tell(f"resized to {height}x{width} (height x width), which the model was trained on")
        resized = resize(pixels.astype(self._image_type), (height, width))
        return resized / self._white if self._white > 1 and pixels.dtype.kind in "iu" else resized


def input_shape(representation: Representation, image_shape: tuple[int, ...]) -> tuple[int, ...]:
    """The (channels, height, width) that a network gets from a fitted candidate."""
    _, *sides, channels = representation.transform(np.zeros((1, *image_shape), np.uint8)).shape
    return (channels, *sides)


def _tell(message: str) -> None:
    warn_of([Note("converted-images", "images", message)])
