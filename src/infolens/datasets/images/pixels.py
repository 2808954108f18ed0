"""Many image files to one array, decoded in threads."""

import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
from joblib import cpu_count

from infolens.core.arrays import Array, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.core.progress import Progress, tracked
from infolens.datasets import limits
from infolens.datasets.images.catalogues import Catalogue, skipped_notes
from infolens.datasets.images.decoding import Decoded, Resolution, decode
from infolens.datasets.images.sizes import Size, size_note, typical_shape, working_shape

_PROBES = 101
_MOST_THREADS = 16
_FILES_A_THREAD = 32


@dataclass(frozen=True)
class Pixels:
    """The `images` of those catalogue `rows` that could be read."""

    images: Array
    rows: Integers
    notes: tuple[Note, ...]


def read_pixels(catalogue: Catalogue, rows: Integers, size: Size, progress: Progress) -> Pixels:
    """Decode some ascending `rows` to uint8 at one working size, skipping unreadable files."""
    with warnings.catch_warnings():
        # Pillow warns of odd metadata, and of large images, which have a limit of their own here.
        warnings.filterwarnings("ignore", module=r"PIL\.")
        shape = working_shape(_native_shape(catalogue, rows), size)
        results = tracked(_decoded(catalogue, rows, shape), "Reading images", progress, len(rows))
        stack = _Stack(len(rows), shape)
        kept, skipped = [], []
        for row, result in zip(rows, results, strict=True):
            if isinstance(result, str):
                skipped.append((catalogue.files[row], result))
            else:
                kept.append(row)
                stack.add(result)
    images, notes = stack.finish()
    return Pixels(images, np.array(kept, dtype=np.int64), (*notes, *skipped_notes(skipped)))


def check_pixel_memory(count: int, shape: Resolution, bytes_a_pixel: int) -> None:
    """Refuse a stack of images that cannot fit in memory."""
    limits.check_memory(
        count * shape[0] * shape[1] * bytes_a_pixel,
        f"{counted(count, 'image')} of {shape[0]}x{shape[1]}",
        f"Lower {option('size')} or {option('max_samples')}.",
    )


def _decoded(catalogue: Catalogue, rows: Integers, shape: Resolution) -> Iterator[Decoded | str]:
    """Pillow releases the GIL. Batches bound the files that are held at once."""
    threads = min(cpu_count(), _MOST_THREADS)
    readers = catalogue.readers(rows)
    with ThreadPoolExecutor(threads) as pool:
        while batch := list(islice(readers, threads * _FILES_A_THREAD)):
            yield from pool.map(partial(decode, shape=shape), batch)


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

    def finish(self) -> tuple[Array, list[Note]]:
        notes = [size_note(self._natives, self._shape, self._images.shape[-1])]
        if self._deep:
            notes.append(self._place_deep_images())
        if self._transparent:
            count = counted(self._transparent, "image")
            notes.append(Note("transparency", "transparency", f"{count} laid on a mid-grey ground"))
        return self._images[: len(self._natives)], notes

    def _place_deep_images(self) -> Note:
        """Scale all of them alike, by a power of two: 12-bit sensors write 16-bit files."""
        low = min(0.0, *(float(pixels.min()) for pixels in self._deep.values()))
        extent = max(float(pixels.max()) for pixels in self._deep.values()) - low
        span = 1.0 if extent <= 1 else 2.0 ** (np.floor(np.log2(extent)) + 1)
        for position, pixels in self._deep.items():
            self._images[position] = np.minimum((pixels.astype(float) - low) * (256 / span), 255)
        count = counted(len(self._deep), "image")
        return Note(
            "pixel-depth",
            "depth",
            f"{count} of over 8 bits: {low:g} to {low + span:g} became 256 levels",
        )
