"""Ways to store an image, and the file that each makes of an original."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import product
from typing import NamedTuple

import numpy as np
from PIL import Image

from infolens.core.arrays import Array, Integers
from infolens.core.progress import Progress, tracked
from infolens.kinds.image.originals import Original
from infolens.kinds.image.source import ImageSource

SIZES = (4, 8, 12, 16, 24, 32, 48, 64, 80, 112, 160, 224, 320, 448, 640, 896, 1280)
QUALITIES = (10, 20, 30, 50, 75, 90, None)

DECODING_MARGIN = 2
"""A JPEG decodes faster at a reduced scale. This many times the size leaves room to filter."""

_LOSSLESS = 101  # PNG ranks above every JPEG quality.
_IMAGES_FOR_ROUGH_BYTES = 16


class Stored(NamedTuple):
    """The size of an image's file, and the pixels that are read back from it."""

    bytes: int
    pixels: Array


@dataclass(frozen=True)
class Setting:
    """How images are stored.

    Attributes
    ----------
    size : int
        The most pixels on the longer side. An image keeps its shape, and is never enlarged.
    colour : bool
    quality : int or None
        The quality of a JPEG file, or None for a lossless PNG file.
    """

    size: int
    colour: bool
    quality: int | None

    def __str__(self) -> str:
        file = "PNG" if self.quality is None else f"JPEG {self.quality}"
        return f"{self.size} px, {'colour' if self.colour else 'grey'}, {file}"

    def is_within(self, other: "Setting") -> bool:
        """Whether this keeps no more than `other` does, on any of the three axes."""
        return (
            self.size <= other.size
            and self.colour <= other.colour
            and (self.quality or _LOSSLESS) <= (other.quality or _LOSSLESS)
        )

    def shrink(self, pixels: Array) -> Image.Image:
        """Bytes of shape (height, width, 1 or 3), at this size and in this colour."""
        image = Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels)
        image = image.convert("RGB" if self.colour else "L")
        image.thumbnail((self.size, self.size), Image.Resampling.LANCZOS)
        return image

    def encode(self, image: Image.Image) -> bytes:
        """The file of an image that `shrink` gave. The report's snippet repeats both steps."""
        file = BytesIO()
        if self.quality is None:
            image.save(file, "PNG")
        else:
            image.save(file, "JPEG", quality=self.quality, optimize=True)
        return file.getvalue()

    def store(self, pixels: Array) -> Stored:
        """Make the file of an original's `pixels`, and read it back."""
        file = self.encode(self.shrink(pixels))
        return Stored(len(file), np.atleast_3d(np.asarray(Image.open(BytesIO(file)))))


def grid(top: Setting) -> list[Setting]:
    """Every setting from the poorest up to `top`. Each axis rises, and the last changes fastest."""
    # A size just below the top one would save too little to be worth a trial.
    sizes = [*(size for size in SIZES if size < 0.9 * top.size), top.size]
    return [Setting(*axes) for axes in product(sizes, sorted({False, top.colour}), QUALITIES)]


def stored(
    source: ImageSource, rows: Integers, setting: Setting | None, side: int
) -> Iterator[Stored]:
    """Some `rows` at a `setting`. None stands for the originals, of which `side` pixels suffice."""

    def store(original: Original) -> Stored:
        if setting is None:
            return Stored(len(original.data()), original.pixels(DECODING_MARGIN * side))
        return setting.store(original.pixels(DECODING_MARGIN * setting.size))

    return source.map_readable(store, rows)


def rough_bytes(
    source: ImageSource, settings: Sequence[Setting], progress: Progress
) -> tuple[dict[Setting, float], float]:
    """The mean bytes of a few images at each of the `settings`, and as they are stored now."""

    def sizes(original: Original) -> list[int]:
        pixels = original.pixels(DECODING_MARGIN * max(setting.size for setting in settings))
        shrunk = {(s.size, s.colour): s.shrink(pixels) for s in settings if s.quality is None}
        files = (s.encode(shrunk[s.size, s.colour]) for s in settings)
        return [*map(len, files), len(original.data())]

    rows = source.sample[:: math.ceil(len(source.sample) / _IMAGES_FOR_ROUGH_BYTES)]
    counted = tracked(source.map_readable(sizes, rows), "Counting bytes", progress, len(rows))
    *means, original = np.mean(list(counted), axis=0).tolist()
    return dict(zip(settings, means, strict=True)), original


def longest_side(source: ImageSource) -> int:
    """The longest side of any original in the sample."""
    headers = source.map_readable(lambda original: original.header(), source.sample)
    return max(max(header.width, header.height) for header in headers)
