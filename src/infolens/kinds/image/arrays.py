"""Image sets from arrays, in memory or from an .npz file."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from infolens.core.arrays import Array, Integers, off_device, white_level
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.data import limits
from infolens.data.splits import group_codes
from infolens.kinds.image.decoding import Resolution, is_grey, resize
from infolens.kinds.image.descriptions import with_labels_note
from infolens.kinds.image.levels import PICTURE_BANDS, PixelRange
from infolens.kinds.image.originals import ArrayOriginal
from infolens.kinds.image.pixels import check_pixel_memory
from infolens.kinds.image.sets import ImageSet, assemble, label_and_sample
from infolens.kinds.image.sizes import Size, check_size, size_note, working_shape
from infolens.kinds.image.source import ImageSource

BYTE_RANGE = PixelRange((0.0,), (256.0,))
_OVERSHOOT = 0.1  # Noise and sharp resizing take pixels a little past black and white.


def image_set_from_arrays(
    images: Any,
    y: Any,
    *,
    task: str | None = None,
    groups: Any = None,
    parts: Array | None = None,
    size: Size = "native",
    max_samples: int | None = None,
    name: str = "images",
    origin: str = "the labels that were given",
    random_state: int = 0,
) -> ImageSet:
    """Check, sample, resize and split images that are already in memory.

    Parameters
    ----------
    images : array-like of shape (n, height, width) or (n, height, width, channels)
        They are scaled as `white_level` says: to uint8 where that is exact, and else to float32.
    y : array-like of shape (n,) or (n, targets)
        Matched to `images` by position.
    groups : array-like of shape (n,), optional
    parts : ndarray of shape (n,), optional
        "train", "val" or "test" for each image.
    origin : str
        Where the labels came from, in words that can follow "from".

    The other parameters are those of `load_images`.
    """
    check_size(size)
    images, notes = _as_stack(off_device(images))
    y, groups = off_device(y), off_device(groups)
    labels = len(y if isinstance(y, list | tuple) else np.atleast_1d(y))
    if labels != len(images):
        raise InputError(
            f"There are {len(images):,} images but {labels:,} labels. Give one label an image."
        )
    group_codes(groups, len(images))
    target, rows, sampling = label_and_sample(
        name, y, task=task, parts=parts, max_samples=max_samples, random_state=random_state
    )
    native = images.shape[1], images.shape[2]
    shape = working_shape(native, size)
    pixel_range, white = array_range(images), white_level(images.dtype)
    as_bytes = white == 255 and pixel_range in (None, BYTE_RANGE)
    pixels = _working_pixels(images, rows, shape, as_bytes)
    source = ImageSource(
        files=np.array([f"row {row}" for row in range(len(images))], dtype=object),
        target=target,
        groups=None if groups is None else np.asarray(groups),
        parts=parts,
        sample=rows,
        originals=lambda rows: (
            ArrayOriginal(partial(images.__getitem__, row), pixel_range) for row in rows
        ),
        pixel_range=pixel_range,
    )
    notes += [*sampling, size_note([native], shape, pixels.shape[-1])]
    notes += _scale_note(pixels, images.dtype)
    data = assemble(name, pixels, source, positions=rows, notes=notes, random_state=random_state)
    return with_labels_note(replace(data, white=1 if as_bytes else white), origin)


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
            "or (n, height, width, 3) for colour."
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
    lows, highs = images.min(axis=(0, 1, 2)), images.max(axis=(0, 1, 2))
    low, high = float(lows.min()), float(highs.max())
    if not -1e30 < low <= high < 1e30:
        raise InputError("The images hold missing, infinite or huge values. Replace them.")
    if images.dtype.kind in "iu" and low >= 0 and high <= 255:
        return BYTE_RANGE
    if low > -_OVERSHOOT and high < 1 + _OVERSHOOT:
        return PixelRange((0.0,), (1.0,))
    return PixelRange.covering(lows, highs)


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
