"""Images in arrays: as a data set, and at the working size."""

from dataclasses import replace
from typing import Any

import numpy as np

from infolens.core.arrays import Array, Integers, off_device, white_level
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.data import limits
from infolens.data.dataset import Dataset
from infolens.data.roles import with_target
from infolens.data.splits import group_codes
from infolens.kinds.image.decoding import Resolution, is_grey, resize
from infolens.kinds.image.kind import Image
from infolens.kinds.image.levels import PICTURE_BANDS, PixelRange
from infolens.kinds.image.outliers import some_of
from infolens.kinds.image.pixels import Pixels, check_pixel_memory
from infolens.kinds.image.sizes import Size, size_note, working_shape
from infolens.targets.base import Target
from infolens.targets.new_labels import labels_like
from infolens.targets.reading import make_target

BYTE_RANGE = PixelRange((0.0,), (256.0,))
_OVERSHOOT = 0.1  # Noise and sharp resizing take pixels a little past black and white.
_LEAST_CONTRAST = 1 / 8
_LEAST_RELATIVE_RANGE = 2.0**-17  # 64 steps of float32


def array_dataset(
    images: Any,
    y: Any,
    *,
    task: str | None = None,
    groups: Any = None,
    parts: Array | None = None,
    name: str = "images",
    origin: str = "the labels that were given",
    like: Target | None = None,
) -> Dataset:
    """Labelled images that are already in memory. They are not copied.

    Parameters
    ----------
    images : array-like of shape (n, height, width) or (n, height, width, channels)
    y : array-like of shape (n,) or (n, targets)
        Matched to `images` by position.
    task : {"classification", "regression", "multilabel"}, optional
    groups : array-like of shape (n,), optional
    parts, name, origin
        As in `Dataset`.
    like : Target, optional
        The training labels, if these are of a test set.
    """
    data = _of_arrays(name, *_as_stack(off_device(images)))
    y, groups = off_device(y), off_device(groups)
    labels = len(y if isinstance(y, list | tuple) else np.atleast_1d(y))
    if labels != len(data):
        raise InputError(
            f"There are {len(data):,} images but {labels:,} labels. Give one label an image."
        )
    group_codes(groups, len(data))
    try:
        data = with_target(data, make_target(y, task) if like is None else labels_like(like, y))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    groups = None if groups is None else np.asarray(groups)
    return replace(data, groups=groups, parts=parts, origin=origin)


def unlabelled_arrays(images: Any, name: str = "images") -> Dataset:
    """A stack of images, a list of images of any sizes, or one of shape (height, width, 1 or 3)."""
    if isinstance(images, list | tuple):
        return _of_arrays(name, [_as_stack([off_device(one)])[0][0] for one in images], [])
    images = np.asarray(off_device(images))
    is_one = images.ndim == 3 and images.shape[-1] in PICTURE_BANDS
    return _of_arrays(name, *_as_stack(images[None] if is_one else images))


def array_pixels(images: Array, rows: Integers, size: Size) -> Pixels:
    """Some `rows`, scaled as `white_level` says: to uint8 where that is exact, else to float32."""
    native = images.shape[1], images.shape[2]
    shape = working_shape(native, size)
    pixel_range, white = array_range(images), white_level(images.dtype)
    as_bytes = white == 255 and pixel_range in (None, BYTE_RANGE)
    pixels = _working_pixels(images, rows, shape, as_bytes)
    notes = size_note([native], shape, pixels.shape[-1]), *_scale_note(pixels, images.dtype)
    return Pixels(pixels, rows, pixel_range, notes, 1 if as_bytes else white)


def _of_arrays(name: str, images: Array | list[Array], notes: list[Note]) -> Dataset:
    examples = [f"row {row}" for row in range(len(images))]
    return Dataset.of_contents(name, Image.name, examples, images, notes=tuple(notes))


def _as_stack(images: Any) -> tuple[Array, list[Note]]:
    """A view of shape (n, height, width, channels)."""
    try:
        stack = np.asarray(images)
    except ValueError as error:
        raise InputError("The images differ in shape. Resize them, or give a folder.") from error
    if stack.dtype.kind not in "biuf":
        raise InputError(f"Images must be an array of numbers, not of {stack.dtype}. Convert it.")
    if stack.ndim == 3:
        stack = stack[..., None]
    if stack.ndim != 4 or 0 in stack.shape[1:]:
        raise InputError(
            f"The images have shape {np.shape(images)}. Give (n, height, width) for grey "
            f"or (n, height, width, 3) for colour. Signals need {option('kinds', 'signal')}."
        )
    _, first, middle, last = stack.shape
    if last in PICTURE_BANDS:
        return stack, []
    # Of two ends that could be the bands, the one that leaves a square, or else the shorter, is.
    if first in PICTURE_BANDS or (first != middle and (middle == last or first < last)):
        stack, order = np.moveaxis(stack, 1, 3), "(n, channels, height, width)"
    else:
        order = "(n, height, width, channels)"
    if stack.shape[-1] > limits.MAX_BANDS:
        raise InputError(
            f"The images have {stack.shape[-1]:,} bands, over the limit of {limits.MAX_BANDS:,}. "
            "Keep some of them."
        )
    return stack, [Note("channel-order", "images", f"read as {order}")]


def array_range(images: Array) -> PixelRange | None:
    """The values that stand for black and white in a picture of an array that is not of bytes."""
    if images.dtype == np.uint8:
        return None
    low, high = float(images.min()), float(images.max())
    if not -1e30 < low <= high < 1e30:
        raise InputError("The images hold missing, infinite or huge values. Replace them.")
    if 0 < high - low < _LEAST_RELATIVE_RANGE * abs(low) and images.dtype != np.float32:
        raise InputError(
            f"The images' values lie so close to {low:.9g} that float32 cannot tell them apart. "
            "Subtract that offset from the array."
        )
    if images.dtype.kind in "iu" and low >= 0 and high <= 255:
        return BYTE_RANGE
    if low > -_OVERSHOOT and high < 1 + _OVERSHOOT and high - low > _LEAST_CONTRAST:
        return PixelRange((0.0,), (1.0,))
    return PixelRange.fitting(some_of(images))


def _scale_note(pixels: Array, given: np.dtype[Any]) -> list[Note]:
    """Tell of pixels that lie well outside [0, 1], or that their type leaves nearly black."""
    if pixels.dtype == np.uint8:
        return []
    white, low, high = white_level(given), float(pixels.min()), float(pixels.max())
    if white == 1 and low > -_OVERSHOOT and high < 1 + _OVERSHOOT:
        return []
    use = "used unscaled" if white == 1 else f"divided by {white:,}"
    message = (
        f"values from {low * white:.5g} to {high * white:.5g} are {use}, with black at 0 and white "
        "at 1; lab and +raw depend on that, so scale colours to that range before relying on those"
    )
    return [Note("pixel-scale", "images", message)]


def _working_pixels(images: Array, rows: Integers, shape: Resolution, as_bytes: bool) -> Array:
    """The sampled rows at the working size. Images that need no change are not copied."""
    if images.shape[-1] == 3 and all(is_grey(images[row]) for row in rows):
        images = images[..., :1]
    dtype = np.dtype(np.uint8 if as_bytes else np.float32)
    if images.dtype == dtype and images.shape[:3] == (len(rows), *shape):
        return np.ascontiguousarray(images)
    check_pixel_memory(len(rows), shape, images.shape[-1] * dtype.itemsize)
    pixels = np.empty((len(rows), *shape, images.shape[-1]), dtype=dtype)
    for position, row in enumerate(rows):
        pixels[position] = resize(images[row].astype(dtype), shape)
    if not as_bytes:
        pixels /= white_level(images.dtype)
    return pixels
