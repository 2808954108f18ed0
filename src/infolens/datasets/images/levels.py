"""From pixels of any depth and any number of bands to the bytes of an ordinary picture."""

from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Array


@dataclass(frozen=True)
class PixelRange:
    """The values from `low` to `low + span`, which are to be spread over a byte's 256 levels."""

    low: float
    span: float

    @classmethod
    def covering(cls, lowest: float, highest: float) -> "PixelRange":
        """A range whose span is a power of two, since 12-bit sensors write 16-bit files."""
        low = min(0.0, float(lowest))
        extent = float(highest) - low
        return cls(low, 1.0 if extent <= 1 else float(2 ** (np.floor(np.log2(extent)) + 1)))

    def to_bytes(self, pixels: Array) -> Array:
        """The pixels as uint8. Values outside the range become black or white."""
        levels = (pixels.astype(float) - self.low) * (256 / self.span)
        return np.asarray(levels.clip(0, 255), dtype=np.uint8)

    def __str__(self) -> str:
        return f"{self.low:g} to {self.low + self.span:g}"


def as_picture(pixels: Array, pixel_range: PixelRange | None = None) -> Array:
    """Bytes of shape (height, width, 1 or 3).

    Pixels that are not bytes are scaled by `pixel_range`, or else by their own range. Where there
    are neither one nor three bands, the means of their first, middle and last third become red,
    green and blue.
    """
    if pixels.dtype != np.uint8:
        pixel_range = pixel_range or PixelRange.covering(pixels.min(), pixels.max())
        pixels = pixel_range.to_bytes(pixels)
    bands = pixels.shape[-1]
    if bands in (1, 3):
        return pixels
    edges = np.linspace(0, bands, 4)
    starts, stops = np.floor(edges[:-1]).astype(int), np.ceil(edges[1:]).astype(int)
    thirds = [pixels[..., a:b].mean(axis=-1) for a, b in zip(starts, stops, strict=True)]
    return np.asarray(np.rint(np.stack(thirds, axis=-1)), dtype=np.uint8)
