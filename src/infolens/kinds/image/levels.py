"""From pixels of any depth and any number of bands to the bytes of an ordinary picture."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from infolens.core.arrays import Array
from infolens.core.state import stored

PICTURE_BANDS = (1, 3)
"""An ordinary picture is grey or colour."""


@stored("pixel-range")
@dataclass(frozen=True)
class PixelRange:
    """The values from `low` to `low + span`, which are to be spread over a byte's 256 levels.

    Each holds one number for all the bands, or one for each.
    """

    low: tuple[float, ...]
    span: tuple[float, ...]

    @classmethod
    def covering(cls, lowest: ArrayLike, highest: ArrayLike) -> "PixelRange":
        """The range for bands that have these extremes.

        Grey and colour get one span, so that hues stay as they are. It is a power of two, since
        12-bit sensors write 16-bit files. Other bands may differ in unit, so each gets its own.
        """
        lows, highs = np.atleast_1d(lowest).astype(float), np.atleast_1d(highest).astype(float)
        if len(lows) not in PICTURE_BANDS:
            spans = np.where(highs > lows, highs - lows, 1)
            return cls(tuple(lows.tolist()), tuple(spans.tolist()))
        low = min(0.0, float(lows.min()))
        extent = float(highs.max()) - low
        return cls((low,), (1.0 if extent <= 1 else float(2 ** (np.floor(np.log2(extent)) + 1)),))

    def suits(self, pixels: Array) -> bool:
        """Whether the range has a span for each band of `pixels`."""
        return len(self.low) in (1, pixels.shape[-1])

    def to_bytes(self, pixels: Array) -> Array:
        """The pixels as uint8. Values outside the range become black or white."""
        levels = (pixels - np.array(self.low)) * (256 / np.array(self.span))
        return np.asarray(levels.clip(0, 255), dtype=np.uint8)

    def __str__(self) -> str:
        extent = f"{min(self.low):g} to {np.add(self.low, self.span).max():g}"
        return extent if len(self.low) == 1 else f"each band's own range, within {extent},"


def as_bytes(pixels: Array, pixel_range: PixelRange | None = None) -> Array:
    """The pixels as uint8, scaled by `pixel_range` or else by their own range if they need it."""
    if pixels.dtype == np.uint8:
        return pixels
    if pixel_range is None or not pixel_range.suits(pixels):
        pixel_range = PixelRange.covering(pixels.min(axis=(0, 1)), pixels.max(axis=(0, 1)))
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
