"""A candidate as a scikit-learn transformer."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from infolens.core.arrays import Array, Floats, white_level
from infolens.core.errors import InputError
from infolens.core.extras import require
from infolens.core.files import PathOrText
from infolens.core.notes import Note, warn_of
from infolens.representations.candidates import parse_candidate
from infolens.representations.normalisation import NORMALISATIONS
from infolens.representations.pixels import Batches, as_images, precision
from infolens.representations.steps import in_precision
from infolens.representations.storage import Fitted, read_fitted, write_fitted

if TYPE_CHECKING:
    from torch import nn

_MOST_COLOURS = 4
_CHANNELS_FIRST = (
    "read as {} high and {} wide, with {} channels. "
    "If their channels come first, pass numpy.moveaxis(images, 1, -1)"
)


class Representation(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """An invertible map of images followed by a normalisation. See `make_representation`."""

    def __init__(self, name: str = "rgb") -> None:
        self.name = name

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Learn the map and its normalisation from training images (n, height, width, channels)."""
        image_map, suffix = parse_candidate(self.name)
        pixels = Batches(as_images(X))
        mapped = pixels.then(image_map.fit(pixels))
        if pixels.shape[0] in (1, 3) and pixels.shape[-1] > _MOST_COLOURS:
            warn_of([Note("channel-order", "images", _CHANNELS_FIRST.format(*pixels.shape))])
        steps = (*mapped.steps, *NORMALISATIONS[suffix](mapped))
        self._fitted = Fitted(self.name, np.shape(X)[1:], pixels.images.dtype.name, steps)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The coefficients (n, height, width, channels): float64 for float64, else float32."""
        return self._batches(X).joined()

    def inverse_transform(self, X: ArrayLike) -> Array:
        """The images that have these coefficients, in the type and scale that `fit` was given."""
        check_is_fitted(self)
        values = as_images(X)
        blank = np.zeros((1, *self._fitted.image_shape))
        _check_shape("coefficients", values.shape[1:], self._batches(blank).shape)
        for step in reversed(self._fitted.steps):
            values = in_precision(step, precision(values.dtype)).inverse(values)
        dtype = np.dtype(self._fitted.image_type)
        if dtype.kind != "f":
            values = np.rint(values * white_level(dtype))
        if dtype.kind == "u":
            values = values.clip(0, np.iinfo(dtype).max)
        return values.astype(dtype).reshape(len(values), *self._fitted.image_shape)

    def save(self, path: PathOrText) -> None:
        """Write the fitted candidate to a file that `load_representation` opens."""
        check_is_fitted(self)
        write_fitted(self._fitted, path)

    def to_torch(self) -> "nn.Module":
        """The same map as a module on PyTorch's batches, (n, channels, height, width)."""
        check_is_fitted(self)
        require("torch", "A representation as a module")
        from infolens.representations.module import RepresentationModule

        return RepresentationModule(self._fitted)

    def _batches(self, X: ArrayLike) -> Batches:
        check_is_fitted(self)
        images = as_images(X)
        _check_shape("images", images.shape[1:], self._fitted.pixel_shape)
        return Batches(images, self._fitted.steps)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")


def make_representation(name: str) -> Representation:
    """A scikit-learn transformer for arrays of shape (n, height, width, channels).

    Parameters
    ----------
    name : str
        One of ``rgb``, ``ycbcr``, ``prec``, ``lab``, ``dct``, ``block-dct``, ``dct-channels``,
        ``haar``, ``zca`` and ``shuffle``. By default the mean image is then subtracted and one
        standard deviation divides everything. The suffix ``+std`` gives each coefficient its own,
        ``+minmax`` maps the whole range to [0, 1], and ``+raw`` does not normalise.

    Notes
    -----
    Floats are taken to have white at 1. Integers are divided by 255, or by 65,535 for uint16.
    """
    parse_candidate(name)
    return Representation(name)


def load_representation(path: PathOrText) -> Representation:
    """Open a fitted candidate that its ``save`` method wrote. The file holds arrays, not code."""
    return as_transformer(read_fitted(path))


def as_transformer(fitted: Fitted) -> Representation:
    """The transformer that has this fitted state."""
    representation = Representation(fitted.name)
    representation._fitted = fitted
    return representation


def fitted_state(representation: Representation) -> Fitted:
    """All that a fitted transformer knows."""
    return representation._fitted


def fitted_batches(name: str, training_images: Array, images: Array) -> Batches:
    """`images` in a candidate that is fitted on `training_images`, without holding them all."""
    return Representation(name).fit(training_images)._batches(images)


def _check_shape(what: str, shape: tuple[int, ...], expected: tuple[int, ...]) -> None:
    if shape != expected:
        raise InputError(
            f"The {what} have shape {shape}, but this representation was fitted for {expected} "
            "(height, width, channels). Resize them, or fit it again."
        )
