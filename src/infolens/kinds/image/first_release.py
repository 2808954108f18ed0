"""Pixels as release 0.1 read them, so that the studies which it began can go on.

It left arrays of wide integers unscaled, and read every file with Pillow, which keeps only the
high byte of deep colour. A study's trials are comparable only if all of them see the same pixels.
"""

from dataclasses import replace

import numpy as np

from infolens.core.arrays import Array
from infolens.core.notes import Note
from infolens.kinds.image.arrays import BYTE_RANGE
from infolens.kinds.image.decoding import Decoded, decode_with_pillow, resize
from infolens.kinds.image.originals import ArrayOriginal, FileOriginal
from infolens.kinds.image.pixels import ImageStack
from infolens.kinds.image.sets import ImageSet


def as_first_read(data: ImageSet) -> ImageSet:
    """The same images, labels and split, with the pixels that release 0.1 gave."""
    if data.white > 1:
        images = _unscaled(data)
    elif isinstance(next(data.source.originals(data.source.sample)), FileOriginal):
        images = _through_pillow(data)
    else:
        return data
    notes = [note for note in data.notes if note.kind not in ("pixel-scale", "pixel-depth")]
    kept = Note("kept-pixels", "pixels", "read as when the study began; a new study would differ")
    return replace(data, images=images, white=1, pixel_range=None, notes=(*notes, kept))


def _unscaled(data: ImageSet) -> Array:
    _, height, width, channels = data.images.shape
    dtype = np.uint8 if data.source.pixel_range == BYTE_RANGE else np.float32
    images = np.empty(data.images.shape, dtype)
    for position, original in enumerate(data.source.originals(data.source.sample)):
        assert isinstance(original, ArrayOriginal)
        images[position] = resize(original.values()[..., :channels].astype(dtype), (height, width))
    return images


def _through_pillow(data: ImageSet) -> Array:
    count, height, width, _ = data.images.shape
    stack = ImageStack(count, (height, width))
    for result in data.source.map(
        lambda original: decode_with_pillow(original.data(), (height, width)), data.source.sample
    ):
        if not isinstance(result, Decoded):
            return data.images
        stack.add(result)
    return stack.finish()[0]
