"""Whether two images with the same thumbnail also share their fine detail.

Two blurred surfaces under one lamp, or two spectrograms of one word, differ only in detail that a
thumbnail averages away. A copy keeps the detail of its original.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy.ndimage import gaussian_filter

from infolens.core.arrays import Array, Floats
from infolens.kinds.image.copies.matching import NOTICEABLY_BRIGHTER
from infolens.kinds.image.copies.orientations import best_orientations, oriented
from infolens.kinds.image.copies.thumbnails import NEARLY_WHITE, SIDE, as_image
from infolens.kinds.image.decoding import ImageHeader
from infolens.kinds.image.originals import Original

_DETAIL_SIDE = 64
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
        image = as_image(original.pixels(2 * _DETAIL_SIDE)).convert("L")
        size = min(image.width, _DETAIL_SIDE), min(image.height, _DETAIL_SIDE)
        return cls(np.asarray(image.resize(size, Image.Resampling.BILINEAR)), original.header())


def share_detail(one: Detail, other: Detail) -> bool:
    """Whether their detail agrees as well as the edit between them allows.

    One may be turned, and shifted by up to half a cell of a thumbnail.
    """
    side = min(*one.grey.shape, *other.grey.shape)
    first, second = _square(one.grey, side), _square(other.grey, side)
    orientation = best_orientations(first[np.newaxis], second[np.newaxis])[0]
    second = oriented(second[np.newaxis], orientation)[0]
    reach = side // (2 * SIDE)
    inner = np.s_[reach : side - reach]
    detail, seen = (plane[inner, inner] for plane in _band(first))
    shifted, also_seen = (sliding_window_view(plane, detail.shape) for plane in _band(second))

    def mean(products: Floats) -> Floats:
        return np.asarray(np.average(products, axis=(2, 3), weights=seen * also_seen))

    own, others = mean(np.broadcast_to(detail**2, shifted.shape)), mean(shifted**2)
    if max(own.max(), others.max()) <= _FAINTEST_DETAIL**2:
        return True  # There is no detail that could tell them apart.
    least = _least_correlation(one.header, other.header, abs(first.mean() - second.mean()))
    return bool((mean(detail * shifted) > least * np.sqrt(own * others)).any())


def _least_correlation(one: ImageHeader, other: ImageHeader, brighter_by: float) -> float:
    if (one.format, one.quantisation) != (other.format, other.quantisation):
        return _AFTER_COMPRESSION
    if one == other and brighter_by >= NOTICEABLY_BRIGHTER:
        return _AFTER_BRIGHTENING
    return _AFTER_RESAMPLING


def _square(grey: Array, side: int) -> Floats:
    image = Image.fromarray(grey).convert("F")
    return np.asarray(image.resize((side, side), Image.Resampling.BILINEAR))


def _band(grey: Floats) -> tuple[Floats, Floats]:
    """The detail, and each pixel's weight. Near pure white or black, an edit may have erased it."""
    fine, coarse = (gaussian_filter(grey, blur) for blur in _BAND)
    clipped = np.float32((grey >= NEARLY_WHITE) | (grey <= 255 - NEARLY_WHITE))
    return fine - coarse, (1 - gaussian_filter(clipped, _BAND[1])).clip(min=0.5) ** 4
