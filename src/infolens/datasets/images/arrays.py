"""Image sets from arrays, in memory or in an .npz file."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from infolens.core.arrays import Array, Integers, off_device
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.datasets import limits
from infolens.datasets.images.decoding import Resolution, is_grey, resize
from infolens.datasets.images.file_trees import open_zip, unpacked_size
from infolens.datasets.images.levels import PixelRange
from infolens.datasets.images.originals import ArrayOriginal
from infolens.datasets.images.pixels import check_pixel_memory
from infolens.datasets.images.sets import ImageSet, assemble, label_and_sample
from infolens.datasets.images.sizes import Size, check_size, size_note, working_shape
from infolens.datasets.images.source import ImageSource
from infolens.datasets.splits import group_codes

_OVERSHOOT = 0.1  # Noise and sharp resizing take pixels a little past black and white.


def image_set_from_arrays(
    images: Any,
    y: Any,
    *,
    task: str | None = None,
    groups: Any = None,
    size: Size = "native",
    max_samples: int | None = None,
    name: str = "images",
    random_state: int = 0,
) -> ImageSet:
    """Check, sample, resize and split images that are already in memory.

    Parameters
    ----------
    images : array-like of shape (n, height, width) or (n, height, width, 1 or 3)
        Whole numbers from 0 to 255 become uint8. Anything else becomes float32, unscaled.
    y : array-like of shape (n,) or (n, targets)
        Matched to `images` by position.
    groups : array-like of shape (n,), optional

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
        name, y, task=task, parts=None, max_samples=max_samples, random_state=random_state
    )
    native = images.shape[1], images.shape[2]
    shape = working_shape(native, size)
    pixels = _working_pixels(images, rows, shape)
    pixel_range = None if images.dtype == np.uint8 else _pixel_range(images)
    source = ImageSource(
        files=np.array([f"row {row}" for row in range(len(images))], dtype=object),
        target=target,
        groups=None if groups is None else np.asarray(groups),
        parts=None,
        sample=rows,
        originals=lambda rows: (
            ArrayOriginal(partial(images.__getitem__, row), pixel_range) for row in rows
        ),
        pixel_range=pixel_range,
    )
    notes += [*sampling, size_note([native], shape, pixels.shape[-1]), *_range_note(pixels)]
    return assemble(name, pixels, source, positions=rows, notes=notes, random_state=random_state)


def read_npz(path: Path, names: Sequence[str]) -> dict[str, Array]:
    """The arrays called `names`. Nothing is unpickled."""
    with open_zip(path) as archive:
        limits.check_memory(unpacked_size(archive), f"Reading {path.name}", "Save a part of it.")
        held = [member.removesuffix(".npy") for member in archive.namelist()]
    if absent := [name for name in names if name not in held]:
        raise InputError(
            f"{path.name} has no array {absent[0]!r}; it holds {', '.join(held) or 'nothing'}. "
            "Save it with numpy.savez(path, images=..., labels=...)."
        )
    try:
        with np.load(path, allow_pickle=False) as arrays:
            return {name: np.asarray(arrays[name]) for name in names}
    except Exception as error:  # Damage shows as errors of zipfile, zlib, tokenize or NumPy.
        raise InputError(
            f"Cannot read {path.name}: {error}. Save it again, with arrays of numbers or text "
            "and none of Python objects."
        ) from error


def _as_stack(images: Any) -> tuple[Array, list[Note]]:
    """A view of shape (n, height, width, 1 or 3)."""
    try:
        stack = np.asarray(images)
    except ValueError as error:
        raise InputError("The images differ in shape. Resize them, or give a folder.") from error
    if stack.dtype.kind not in "biuf":
        raise InputError(f"Images must be an array of numbers, not of {stack.dtype}. Convert it.")
    if stack.ndim == 3:
        stack = stack[..., None]
    if stack.ndim == 4 and 0 not in stack.shape[1:]:
        if stack.shape[3] in (1, 3):
            return stack, []
        if stack.shape[1] in (1, 3):
            return np.moveaxis(stack, 1, 3), [
                Note("channel-order", "images", "read as (n, channels, height, width)")
            ]
    raise InputError(
        f"The images have shape {np.shape(images)}. Give (n, height, width) for grey "
        "or (n, height, width, 3) for colour."
    )


def _pixel_range(images: Array) -> PixelRange:
    """The values that stand for black and white in an array that is not of bytes."""
    low, high = float(images.min()), float(images.max())
    if images.dtype.kind in "iu" and low >= 0 and high <= 255:
        return PixelRange(0, 256)
    if low > -_OVERSHOOT and high < 1 + _OVERSHOOT:
        return PixelRange(0, 1)
    return PixelRange.covering(low, high)


def _range_note(pixels: Array) -> list[Note]:
    """Floats have white at 1, so tell if they lie well outside [0, 1]."""
    if pixels.dtype == np.uint8:
        return []
    low, high = pixels.min(), pixels.max()
    if low > -_OVERSHOOT and high < 1 + _OVERSHOOT:
        return []
    message = (
        f"values from {low:.4g} to {high:.4g} are used unscaled, with black at 0 and white at 1; "
        "lab and +raw depend on that, so scale colours to that range before relying on those"
    )
    return [Note("pixel-scale", "images", message)]


def _working_pixels(images: Array, rows: Integers, shape: Resolution) -> Array:
    """The sampled rows at the working size. Images that need no change are not copied."""
    if images.shape[-1] > 1 and all(is_grey(images[row]) for row in rows):
        images = images[..., :1]
    low, high = images.min(), images.max()
    if not -1e30 < float(low) <= float(high) < 1e30:
        raise InputError("The images hold missing, infinite or huge values. Replace them.")
    fits_a_byte = images.dtype.kind in "iu" and low >= 0 and high <= 255
    dtype = np.dtype(np.uint8 if fits_a_byte else np.float32)
    if images.dtype == dtype and images.shape[:3] == (len(rows), *shape):
        return np.ascontiguousarray(images)
    check_pixel_memory(len(rows), shape, images.shape[-1] * dtype.itemsize)
    pixels = np.empty((len(rows), *shape, images.shape[-1]), dtype=dtype)
    for position, row in enumerate(rows):
        pixels[position] = resize(images[row].astype(dtype), shape)
    return pixels
