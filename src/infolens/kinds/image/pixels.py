"""Many image files to one array, decoded in threads."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from infolens.core.arrays import Array, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.core.progress import Progress, tracked
from infolens.data import limits
from infolens.data.dataset import Dataset
from infolens.data.files.types import skipped_notes
from infolens.kinds.image.decoding import (
    Decoded,
    Resolution,
    UnreadableError,
    decode,
)
from infolens.kinds.image.levels import PICTURE_BANDS, PixelRange
from infolens.kinds.image.sizes import Size, size_note, typical_shape, working_shape
from infolens.kinds.image.source import map_originals

_IMAGES_TRIED = 101


@dataclass(frozen=True)
class Pixels:
    """The `images` of those `rows` that could be read, and any range of deep pixels.

    `white` is what an array of wide integers was divided by.
    """

    images: Array
    rows: Integers
    pixel_range: PixelRange | None
    notes: tuple[Note, ...]
    white: int = 1


def read_pixels(data: Dataset, rows: Integers, size: Size, progress: Progress) -> Pixels:
    """Decode some ascending `rows` to uint8 at one working size, skipping unreadable files."""
    native, bands = _typical_form(data, rows)
    shape = working_shape(native, size)
    stack = ImageStack(len(rows), shape, bands)
    results = tracked(_decoded(data, rows, shape), "Reading images", progress, len(rows))
    kept, skipped = [], []
    for row, result in zip(rows, results, strict=True):
        if isinstance(result, UnreadableError):
            skipped.append((data.examples[row], str(result)))
        elif bands == 1 and result.starts_with_rgb:
            kept.append(row)
            stack.add(replace(result, pixels=result.pixels[..., :3]))
        elif _fewest_bands(result) != bands:
            own = counted(result.pixels.shape[-1], "band")
            usual = "are grey or colour" if bands == 1 else f"have {bands}"
            skipped.append((data.examples[row], f"it has {own}, and most images {usual}"))
        else:
            kept.append(row)
            stack.add(result)
    images, pixel_range, notes = stack.finish()
    notes += skipped_notes(skipped)
    return Pixels(images, np.array(kept, dtype=np.int64), pixel_range, tuple(notes))


def check_pixel_memory(count: int, shape: Resolution, bytes_a_pixel: int) -> None:
    """Refuse a stack of images that cannot fit in memory."""
    limits.check_memory(
        count * shape[0] * shape[1] * bytes_a_pixel,
        f"{counted(count, 'image')} of {shape[0]}x{shape[1]}",
        f"Lower {option('size')} or {option('max_samples')}.",
    )


def _decoded(
    data: Dataset, rows: Integers, shape: Resolution
) -> Iterator[Decoded | UnreadableError]:
    return map_originals(lambda file: decode(file.data(), shape), data, rows)


def _fewest_bands(image: Decoded) -> int:
    """Grey and colour images go together, and count as one band until colour is seen."""
    bands: int = image.pixels.shape[-1]
    return 1 if bands in PICTURE_BANDS else bands


def _typical_form(data: Dataset, rows: Integers) -> tuple[Resolution, int]:
    """The typical size of some evenly spread images, and their commonest number of bands."""
    stride = max(1, len(rows) // _IMAGES_TRIED)
    for start in range(stride):
        results = list(_decoded(data, rows[start::stride], (1, 1)))
        if images := [result for result in results if isinstance(result, Decoded)]:
            [(bands, _)] = Counter(map(_fewest_bands, images)).most_common(1)
            return typical_shape([image.native for image in images]), bands
    raise InputError(
        f"None of the images can be read. Check the files, such as "
        f"{data.examples[rows[stride - 1]]}: {results[0]}."
    )


class ImageStack:
    """Collects images in one array of bytes. A grey one stays so until an image has colour."""

    def __init__(self, capacity: int, shape: Resolution, bands: int = 1) -> None:
        check_pixel_memory(capacity, shape, bands)
        self._shape = shape
        self._images = np.zeros((capacity, *shape, bands), dtype=np.uint8)
        self._natives: list[Resolution] = []
        self._deep: dict[int, Decoded] = {}
        self._transparent = self._animated = self._incomplete = 0

    def add(self, image: Decoded) -> None:
        position, capacity, bands = len(self._natives), len(self._images), image.pixels.shape[-1]
        self._natives.append(image.native)
        self._transparent += image.transparent
        self._animated += image.has_more_frames
        self._incomplete += image.has_missing
        if bands > self._images.shape[-1]:
            check_pixel_memory(capacity, self._shape, bands)
            grey = self._images[:position]
            self._images = np.zeros((capacity, *self._shape, bands), dtype=np.uint8)
            self._images[:position] = grey
        if image.pixels.dtype == np.uint8:
            self._images[position] = image.as_bytes()
            return
        if not self._deep:
            check_pixel_memory(capacity, self._shape, bands * (1 + image.pixels.itemsize))
        self._deep[position] = image

    def finish(self) -> tuple[Array, PixelRange | None, list[Note]]:
        """The array, the range that deep images were scaled by, and notes."""
        notes = [size_note(self._natives, self._shape, self._images.shape[-1])]
        pixel_range = self._place_deep_images() if self._deep else None
        if self._deep:
            deep = f"{counted(len(self._deep), 'image')} of over 8 bits"
            scaled = f"{pixel_range} became 256 levels, and any outliers black or white"
            notes.append(Note("pixel-depth", "depth", f"{deep}: {scaled}"))
        if self._incomplete:
            message = f"NaN and no-data pixels of {counted(self._incomplete, 'image')} became black"
            notes.append(Note("missing-pixels", "missing values", message))
        if self._transparent:
            count = counted(self._transparent, "image")
            notes.append(Note("transparency", "transparency", f"{count} laid on a mid-grey ground"))
        if self._animated:
            count = counted(self._animated, "file")
            notes.append(Note("frames", "frames", f"only the first frame of {count} was read"))
        return self._images[: len(self._natives)], pixel_range, notes

    def _place_deep_images(self) -> PixelRange:
        """Scale all of them alike, so that a bright image stays brighter than a dark one."""
        deep = self._deep.values()
        # An image may have lost a spare band since its tails were taken.
        tails = [each.tails[: each.pixels.shape[-1]] for each in deep if each.tails is not None]
        pixel_range = PixelRange.fitting([each.pixels for each in deep], tails)
        for position, image in self._deep.items():
            self._images[position] = image.as_bytes(pixel_range)
        return pixel_range
