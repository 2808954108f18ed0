"""From pixels of any depth and any number of bands to the bytes of an ordinary picture."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Array, Booleans, Floats
from infolens.core.state import stored
from infolens.kinds.image.outliers import extremes

PICTURE_BANDS = (1, 3)
"""An ordinary picture is grey or colour."""

# A range that starts at zero, or that bands share, must leave the values so much of itself.
_LEAST_SHARE_FROM_ZERO, _LEAST_SHARE_OF_A_BAND = 1 / 4, 1 / 16
_FLOAT32_STEP = 2.0**-23
_FEWEST_STEPS = 64  # across the middle half of a band's values
_GLANCED_PIXELS = 1000


@stored("pixel-range")
@dataclass(frozen=True)
class PixelRange:
    """The values from `low` to `low + span`, which are to be spread over a byte's 256 levels.

    Each holds one number for all the bands, or one for each.
    """

    low: tuple[float, ...]
    span: tuple[float, ...]

    @classmethod
    def fitting(cls, images: Sequence[Array], their_tails: Sequence[Floats] = ()) -> "PixelRange":
        """The range for these images, which leaves out their outliers, as `extremes` finds them.

        Grey and colour get one span, so that hues stay as they are. It is a power of two, since
        12-bit sensors write 16-bit files. Other bands may differ in unit, so each gets its own.
        """
        lows, highs = extremes(images, their_tails)
        low, high, widths = float(lows.min()), float(highs.max()), highs - lows
        if low > 0 and not 0 < high - low < _LEAST_SHARE_FROM_ZERO * high:
            low = 0.0
        flattened = (widths > 0) & (widths < _LEAST_SHARE_OF_A_BAND * (high - low))
        if len(lows) not in PICTURE_BANDS or flattened.any():
            return cls(tuple(lows.tolist()), tuple(np.where(widths > 0, widths, 1).tolist()))
        return cls((low,), (float(2 ** np.ceil(np.log2(high - low or 1))),))

    def suits(self, pixels: Array) -> bool:
        """Whether the range has a span for each band of `pixels`. Grey is three equal bands."""
        bands = pixels.shape[-1]
        return len(self.low) in (1, bands) or (bands, len(self.low)) == PICTURE_BANDS

    def to_bytes(self, pixels: Array) -> Array:
        """The pixels as uint8. Values outside the range become black or white, and NaN black."""
        levels = (pixels - np.array(self.low)) * (256 / np.array(self.span))
        return np.asarray(np.fmax(levels, 0).clip(max=255), dtype=np.uint8)

    def __str__(self) -> str:
        extent = f"{min(self.low):g} to {np.add(self.low, self.span).max():g}"
        return extent if len(self.low) == 1 else f"each band's own range, within {extent},"


def far_origin(values: Array, missing: Booleans | bool = False) -> Floats | None:
    """The middle of each band, if one lies so far from zero that float32 would merge its values."""
    if values.dtype.kind == "c" or np.can_cast(values.dtype, np.float32):
        return None
    step = max(math.isqrt(values[..., 0].size // _GLANCED_PIXELS), 1)
    known = np.isfinite(values) & ~np.asarray(missing)
    glance = np.where(known[::step, ::step], values[::step, ::step], np.nan).astype(float)
    bands = glance.reshape(-1, values.shape[-1])
    bands[:, np.isnan(bands).all(axis=0)] = 0
    low, middle, high = np.nanquantile(bands, [0.25, 0.5, 0.75], axis=0, method="lower")
    too_narrow = (low < high) & (high - low < _FEWEST_STEPS * _FLOAT32_STEP * np.abs(middle))
    return middle if too_narrow.any() else None


def as_bytes(pixels: Array, pixel_range: PixelRange | None = None) -> Array:
    """The pixels as uint8, scaled by `pixel_range` or else by their own range if they need it."""
    if pixels.dtype == np.uint8:
        return pixels
    if pixel_range is None or not pixel_range.suits(pixels):
        pixel_range = PixelRange.fitting([pixels])
    return pixel_range.to_bytes(pixels)


def as_picture(pixels: Array, pixel_range: PixelRange | None = None) -> Array:
    """`as_bytes`, and of shape (height, width, 1 or 3).

    Where there are neither one nor three bands, the means of their first, middle and last third
    become red, green and blue.
    """
    pixels = as_bytes(pixels, pixel_range)
    bands = pixels.shape[-1]
    if bands in PICTURE_BANDS:
        return pixels
    edges = np.linspace(0, bands, 4)
    starts, stops = np.floor(edges[:-1]).astype(int), np.ceil(edges[1:]).astype(int)
    thirds = [pixels[..., a:b].mean(axis=-1) for a, b in zip(starts, stops, strict=True)]
    return np.asarray(np.rint(np.stack(thirds, axis=-1)), dtype=np.uint8)


def describe_bands(bands: int) -> str:
    """A number of bands, for a message."""
    return {1: "grey", 3: "colour"}.get(bands, f"{bands:,} bands")
