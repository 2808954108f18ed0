"""The extremes of a set of deep images, without its hot pixels and undeclared no-data values.

One such value would leave all the others a few of a byte's levels. Percentiles of the pixels would
also cut off small bright objects, such as stars. So extremes count as real if they span several
pixels in several images, and are not all one value.
"""

import math
from collections.abc import Sequence

import numpy as np

from infolens.core.arrays import Array, Floats

_HOT_PIXELS = 2
_ENOUGH_IMAGES = 1000
_SHARE_OF_ODD_IMAGES = 0.05
# These two are multiples of the usual range of the values.
_REACH = 2.0
_ROOM_FOR_OUTLIERS = 0.25


def some_of(images: Array) -> list[Array]:
    """Enough of a stack of images to tell its extremes."""
    rows = np.random.default_rng(0).permutation(len(images))[:_ENOUGH_IMAGES]
    return [images[row] for row in rows]


def tails(pixels: Array) -> Floats:
    """An image's low and its negated high end, of shape (bands, 2 ends, 2). NaN is ignored.

    Each end has its value once hot pixels are left out, and the next if that value is left out too.
    """
    bands = np.moveaxis(pixels, -1, 0).astype(np.result_type(pixels, np.float32))
    ordered = [np.sort(band[~np.isnan(band)]) for band in bands]
    return np.array([[_tail(values), _tail(-values[::-1])] for values in ordered])


def extremes(images: Sequence[Array], their_tails: Sequence[Floats] = ()) -> tuple[Floats, Floats]:
    """The lowest and the highest value to show of each band. A grey image counts for all bands.

    The tails are best taken before resizing, which smears an outlier over its neighbours.
    """
    their_tails = their_tails or [tails(image) for image in images]
    bands = max(map(len, their_tails))
    stacked = np.stack([np.broadcast_to(each, (bands, 2, 2)) for each in their_tails], axis=-1)
    low, negated_high = np.array([[_usual_end(*end) for end in band] for band in stacked]).T
    width = np.where(-negated_high > low, -negated_high - low, np.inf)
    floor, ceiling = np.nan_to_num([low, -negated_high]) + [[-_REACH], [_REACH]] * width
    lowest, highest = np.full(bands, np.inf), np.full(bands, -np.inf)
    below, above = np.zeros((2, bands), dtype=bool)
    for image in images:
        values = image.reshape(-1, image.shape[-1]).T
        too_low, too_high = values < floor[:, None], values > ceiling[:, None]
        inside = np.where(too_low | too_high, np.nan, values)
        lowest = np.fmin(lowest, np.fmin.reduce(inside, axis=1))
        highest = np.fmax(highest, np.fmax.reduce(inside, axis=1))
        below, above = below | too_low.any(axis=1), above | too_high.any(axis=1)
    empty, room = lowest > highest, _ROOM_FOR_OUTLIERS * width
    return (
        np.where(empty, 0, lowest - np.where(below, room, 0)),
        np.where(empty, 0, highest + np.where(above, room, 0)),
    )


def _tail(ascending: Array) -> tuple[float, float]:
    first = _at(ascending, _HOT_PIXELS)
    return first, _at(ascending[ascending > first], _HOT_PIXELS)


def _usual_end(firsts: Floats, seconds: Floats) -> float:
    """The low end of nearly all images. The very lowest value may mark missing data in them all."""
    ends = np.where(firsts == np.fmin.reduce(firsts), seconds, firsts)
    return _at(np.sort(ends[~np.isnan(ends)]), math.ceil(_SHARE_OF_ODD_IMAGES * len(firsts)))


def _at(ascending: Array, position: int) -> float:
    """The value at `position`, though never past the median."""
    return float(ascending[min(position, len(ascending) // 2)]) if len(ascending) else math.nan
