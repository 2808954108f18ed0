"""Whether two images with the same thumbnail also share their fine detail.

Two blurred surfaces under one lamp, or two spectrograms of one word, differ only in detail that a
thumbnail averages away. A copy keeps the detail of its original.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from infolens.core.arrays import Array, Floats
from infolens.kinds.image.copies.matching import NOTICEABLY_BRIGHTER
from infolens.kinds.image.copies.orientations import ORIENTATIONS, oriented
from infolens.kinds.image.copies.thumbnails import NEARLY_WHITE, as_image
from infolens.kinds.image.decoding import ImageHeader
from infolens.kinds.image.originals import Original

_SIDE = 64
_BAND = (0.7, 2)  # Two blurs, in pixels. Compression ruins finer detail, and light sets coarser.
_FAINTEST_DETAIL = 0.25  # in grey levels: what rounding alone gives
# The correlation of detail that survives each kind of edit.
_AFTER_BRIGHTENING, _AFTER_RESAMPLING, _AFTER_COMPRESSION = 0.93, 0.85, 0.65


class Detail(NamedTuple):
    """An image in `grey` bytes, with at most 64 pixels along either axis."""

    grey: Array
    header: ImageHeader

    @classmethod
    def of(cls, original: Original) -> "Detail":
        image = as_image(original.pixels(2 * _SIDE)).convert("L")
        size = min(image.width, _SIDE), min(image.height, _SIDE)
        return cls(np.asarray(image.resize(size, Image.Resampling.BILINEAR)), original.header())


def share_detail(one: Detail, other: Detail) -> bool:
    """Whether their detail agrees, in any orientation, as well as the edit between them allows."""
    side = min(*one.grey.shape, *other.grey.shape)
    first, second = _square(one.grey, side), _square(other.grey, side)
    if (one.header.format, one.header.quantisation) != (
        other.header.format,
        other.header.quantisation,
    ):
        least = _AFTER_COMPRESSION
    elif one.header == other.header and abs(first.mean() - second.mean()) >= NOTICEABLY_BRIGHTER:
        least = _AFTER_BRIGHTENING
    else:
        least = _AFTER_RESAMPLING
    (detail, seen), turnable = _band(first), np.stack(_band(second))
    for orientation in range(len(ORIENTATIONS)):
        other_detail, also_seen = oriented(turnable, orientation)
        weights = seen * also_seen
        energies = [(weights * each**2).sum() for each in (detail, other_detail)]
        if max(energies) <= _FAINTEST_DETAIL**2 * weights.sum():
            return True  # There is no detail that could tell them apart.
        if (weights * detail * other_detail).sum() >= least * np.sqrt(np.prod(energies)):
            return True
    return False


def _square(grey: Array, side: int) -> Floats:
    image = Image.fromarray(grey).convert("F")
    return np.asarray(image.resize((side, side), Image.Resampling.BILINEAR))


def _band(grey: Floats) -> tuple[Floats, Floats]:
    """The detail, and each pixel's weight. Near pure white or black, an edit may have erased it."""
    fine, coarse = (gaussian_filter(grey, blur) for blur in _BAND)
    clipped = np.float32((grey >= NEARLY_WHITE) | (grey <= 255 - NEARLY_WHITE))
    return fine - coarse, (1 - gaussian_filter(clipped, _BAND[1])).clip(min=0.5) ** 4
