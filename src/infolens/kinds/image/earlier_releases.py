"""Pixels as earlier releases read them, so that the studies which they began can go on.

A study's trials are comparable only if all of them see the same pixels. Release 0.1 left arrays of
wide integers unscaled, and read every file with Pillow. Release 0.2 still left it most TIFFs of one
band. Both skipped files with missing values, and scaled deep ones by their very extremes.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from infolens.core.arrays import Array, Integers
from infolens.core.notes import Note
from infolens.data.splits import Split
from infolens.kinds.image.arrays import BYTE_RANGE
from infolens.kinds.image.decoding import (
    Decoded,
    Resolution,
    decode,
    decode_with_pillow,
    from_bands,
    resize,
)
from infolens.kinds.image.deep import read_tiff, tiff_layout
from infolens.kinds.image.levels import PICTURE_BANDS, PixelRange
from infolens.kinds.image.opening import reporting_damage
from infolens.kinds.image.originals import ArrayOriginal, FileOriginal, originals
from infolens.kinds.image.pixels import ImageStack
from infolens.kinds.image.sets import ImageSet

_NOT_FOR_PILLOW = ("float16", "float64", "int64", "uint64")
_OF_TODAYS_PIXELS = ("pixel-scale", "pixel-depth", "missing-pixels")


def earlier_readings(data: ImageSet) -> Iterator[ImageSet]:
    """The same labelled images as each earlier release gave them, the latest first."""
    notes = [note for note in data.notes if note.kind not in _OF_TODAYS_PIXELS]
    kept = Note("kept-pixels", "pixels", "read as when the study began; a new study would differ")
    data = replace(data, notes=(*notes, kept))
    if data.white > 1:
        yield replace(data, images=_unscaled(data), white=1, pixel_range=None)
    elif isinstance(next(originals(data.source.data)), FileOriginal):
        yield from _read_again(data, _decode_as_second_release)
        yield from _read_again(data, decode_with_pillow)


def _unscaled(data: ImageSet) -> Array:
    _, height, width, channels = data.images.shape
    dtype = np.uint8 if data.source.pixel_range == BYTE_RANGE else np.float32
    images = np.empty(data.images.shape, dtype)
    for position, original in enumerate(originals(data.source.data, data.source.sample)):
        assert isinstance(original, ArrayOriginal)
        images[position] = resize(original.values()[..., :channels].astype(dtype), (height, width))
    return images


def _decode_as_second_release(data: bytes, shape: Resolution) -> Decoded:
    if (layout := tiff_layout(data)) is None:
        return decode(data, shape)
    if layout.is_picture or (layout.shape[2] == 1 and layout.dtype not in _NOT_FOR_PILLOW):
        return decode_with_pillow(data, shape)
    with reporting_damage():
        return from_bands(replace(read_tiff(data, layout), missing=False), shape)


def _read_again(
    data: ImageSet, reader: Callable[[bytes, Resolution], Decoded]
) -> Iterator[ImageSet]:
    """The set of those images that `reader` can read, unless there are none."""
    _, height, width, channels = data.images.shape
    results = data.source.map(lambda file: reader(file.data(), (height, width)), data.source.sample)
    images = {
        row: replace(result, pixels=result.pixels[..., : max(channels, 3)])
        for row, result in enumerate(results)
        if isinstance(result, Decoded) and not result.has_missing
    }
    if not images:
        return
    deep = [image.pixels for image in images.values() if image.pixels.dtype != np.uint8]
    pixel_range = _covering(deep) if deep else None
    stack = ImageStack(len(images), (height, width))
    for image in images.values():
        stack.add(Decoded(image.as_bytes(pixel_range), image.native))
    readable = _taken(data, np.array(list(images)))
    source = replace(readable.source, pixel_range=pixel_range)
    yield replace(readable, images=stack.finish()[0], pixel_range=pixel_range, source=source)


def _covering(images: list[Array]) -> PixelRange:
    lows = np.min(np.broadcast_arrays(*(image.min(axis=(0, 1)) for image in images)), axis=0)
    highs = np.max(np.broadcast_arrays(*(image.max(axis=(0, 1)) for image in images)), axis=0)
    if len(lows) not in PICTURE_BANDS:
        spans = np.where(highs > lows, highs.astype(float) - lows, 1)
        return PixelRange(tuple(lows.tolist()), tuple(spans.tolist()))
    low = min(0.0, float(lows.min()))
    extent = float(highs.max()) - low
    return PixelRange((low,), (1.0 if extent <= 1 else 2.0 ** (int(np.log2(extent)) + 1),))


def _taken(data: ImageSet, rows: Integers) -> ImageSet:
    """All but the pixels of some `rows`."""
    parts = data.split.train, data.split.validation, data.split.test
    train, validation, test = (np.flatnonzero(np.isin(rows, part)) for part in parts)
    return replace(
        data,
        target=data.target.take(rows).without_empty_classes(),
        files=tuple(data.files[row] for row in rows),
        positions=data.positions[rows],
        groups=None if data.groups is None else data.groups[rows],
        copies=data.copies[rows],
        split=Split(train, validation, test, data.split.notes),
        source=replace(data.source, sample=data.source.sample[rows]).with_sampled_classes(),
    )
