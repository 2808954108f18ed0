"""Images and coefficients as pictures that a person can look at."""

import math

import numpy as np

from infolens.core.arrays import Array, Integers
from infolens.kinds.contents import Preview
from infolens.kinds.image.decoding import UnreadableError, resize
from infolens.kinds.image.levels import PICTURE_BANDS, as_picture
from infolens.kinds.image.originals import Original
from infolens.kinds.image.source import ImageSource

_CLIPPED_PERCENT = 1
_LONGEST_SHOWN_SIDE = 400


def preview(values: Array) -> Array:
    """Bytes of shape (height, width, 1 or 3), with the contrast stretched.

    Any other number of channels is laid out as a mosaic, with a tile for each.
    """
    if values.shape[-1] not in (1, 3):
        values = _mosaic(values, depth=3 if values.shape[-1] % 3 == 0 else 1)
    low, high = np.percentile(values, [_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT])
    return np.asarray(np.rint(255 * ((values - low) / (high - low or 1)).clip(0, 1)), np.uint8)


def photograph(image: Array) -> Array:
    """An image of bytes as it is, and any other as a `preview`. Many bands become three."""
    if image.dtype == np.uint8 or image.shape[-1] not in PICTURE_BANDS:
        return as_picture(image)
    return preview(image)


def originals_to_show(source: ImageSource, rows: Integers) -> tuple[Preview, ...]:
    """The originals of some `rows` in their own shape, shrunk if they are large."""

    def shrunk(original: Original) -> Array:
        pixels = original.pixels(_LONGEST_SHOWN_SIDE)
        factor = min(_LONGEST_SHOWN_SIDE / max(pixels.shape[:2]), 1)
        height, width = (math.ceil(factor * side) for side in pixels.shape[:2])
        return resize(pixels, (height, width))

    blank = np.zeros((1, 1, 1), np.uint8)  # for a file that has gone since it was judged
    found = source.map(shrunk, rows)
    return tuple(Preview(blank if isinstance(each, UnreadableError) else each) for each in found)


def _mosaic(values: Array, depth: int) -> Array:
    height, width, channels = values.shape
    across = math.ceil(math.sqrt(channels // depth))
    padded = np.pad(values, ((0, 0), (0, 0), (0, across**2 * depth - channels)))
    tiles = padded.reshape(height, width, across, across, depth).transpose(2, 0, 3, 1, 4)
    return tiles.reshape(across * height, across * width, depth)
