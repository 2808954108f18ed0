"""Many image files to one array, decoded in threads."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Array, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.core.progress import Progress, tracked
from infolens.datasets import limits
from infolens.datasets.images.catalogues import Catalogue, skipped_notes
from infolens.datasets.images.decoding import (
    Decoded,
    Resolution,
    UnreadableError,
    decode,
    read_bytes,
)
from infolens.datasets.images.levels import PixelRange
from infolens.datasets.images.sizes import Size, size_note, typical_shape, working_shape
from infolens.datasets.images.source import map_in_threads

_PROBES = 101


@dataclass(frozen=True)
class Pixels:
    """The `images` of those catalogue `rows` that could be read, and any range of deep pixels."""

    images: Array
    rows: Integers
    pixel_range: PixelRange | None
    notes: tuple[Note, ...]


def read_pixels(catalogue: Catalogue, rows: Integers, size: Size, progress: Progress) -> Pixels:
    """Decode some ascending `rows` to uint8 at one working size, skipping unreadable files."""
    shape = working_shape(_native_shape(catalogue, rows), size)
    results = tracked(_decoded(catalogue, rows, shape), "Reading images", progress, len(rows))
    stack = _Stack(len(rows), shape)
    kept, skipped = [], []
    for row, result in zip(rows, results, strict=True):
        if isinstance(result, UnreadableError):
            skipped.append((catalogue.files[row], str(result)))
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
    catalogue: Catalogue, rows: Integers, shape: Resolution
) -> Iterator[Decoded | UnreadableError]:
    return map_in_threads(lambda read: decode(read_bytes(read), shape), catalogue.readers(rows))


def _native_shape(catalogue: Catalogue, rows: Integers) -> Resolution:
    """The typical size of some evenly spread images."""
    stride = max(1, len(rows) // _PROBES)
    for start in range(stride):
        results = list(_decoded(catalogue, rows[start::stride], (1, 1)))
        if shapes := [result.native for result in results if isinstance(result, Decoded)]:
            return typical_shape(shapes)
    raise InputError(
        f"None of the images can be read. Check the files, such as "
        f"{catalogue.files[rows[stride - 1]]}: {results[0]}."
    )


class _Stack:
    """Collects images in one array, which stays grey until one of them has colour."""

    def __init__(self, capacity: int, shape: Resolution) -> None:
        check_pixel_memory(capacity, shape, 1)
        self._shape = shape
        self._images = np.zeros((capacity, *shape, 1), dtype=np.uint8)
        self._natives: list[Resolution] = []
        self._deep: dict[int, Array] = {}
        self._transparent = 0

    def add(self, image: Decoded) -> None:
        position, capacity = len(self._natives), len(self._images)
        self._natives.append(image.native)
        self._transparent += image.transparent
        if image.pixels.dtype != np.uint8:
            if not self._deep:
                check_pixel_memory(capacity, self._shape, 5)
            self._deep[position] = image.pixels
            return
        if image.pixels.shape[-1] > self._images.shape[-1]:
            check_pixel_memory(capacity, self._shape, 3)
            grey = self._images[:position]
            self._images = np.zeros((capacity, *self._shape, 3), dtype=np.uint8)
            self._images[:position] = grey
        self._images[position] = image.pixels

    def finish(self) -> tuple[Array, PixelRange | None, list[Note]]:
        notes = [size_note(self._natives, self._shape, self._images.shape[-1])]
        pixel_range = self._place_deep_images() if self._deep else None
        if self._deep:
            deep = f"{counted(len(self._deep), 'image')} of over 8 bits"
            notes.append(Note("pixel-depth", "depth", f"{deep}: {pixel_range} became 256 levels"))
        if self._transparent:
            count = counted(self._transparent, "image")
            notes.append(Note("transparency", "transparency", f"{count} laid on a mid-grey ground"))
        return self._images[: len(self._natives)], pixel_range, notes

    def _place_deep_images(self) -> PixelRange:
        """Scale all of them alike, so that a bright image stays brighter than a dark one."""
        deep = self._deep.values()
        pixel_range = PixelRange.covering(min(map(np.min, deep)), max(map(np.max, deep)))
        for position, pixels in self._deep.items():
            self._images[position] = pixel_range.to_bytes(pixels)
        return pixel_range
