"""One image as the user gave it: a file, or a row of an array."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from hashlib import sha256
from typing import Protocol

from infolens.core.arrays import Array, Integers
from infolens.data.dataset import Dataset, Reader
from infolens.kinds.image.decoding import ImageHeader, decode, read_bytes, read_header
from infolens.kinds.image.kind import Image
from infolens.kinds.image.levels import PixelRange, as_picture


class Original(Protocol):
    """Nothing is read until a method is called, and any of them may raise `UnreadableError`."""

    def data(self) -> bytes:
        """The bytes that are stored: those of the file, or the raw values of the array."""

    def digest(self) -> str:
        """A hash of the content, found without decoding. Equal digests mean equal `pixels`."""

    def header(self) -> ImageHeader:
        """What can be told of the image without decoding it."""

    def pixels(self, side: int | None = None) -> Array:
        """Upright bytes of shape (height, width, 1 or 3), in the image's own proportions.

        A caller that needs only `side` pixels on the shorter side may get a smaller image than
        the original, but none smaller than that. `as_picture` has the rule for deep pixels and
        for other numbers of bands.
        """


class FileOriginal:
    """An image file, which is read at most once."""

    def __init__(self, read: Reader, pixel_range: PixelRange | None = None) -> None:
        self._read, self._pixel_range = cache(read), pixel_range

    def data(self) -> bytes:
        return read_bytes(self._read)

    def digest(self) -> str:
        return _digest(self.data(), self._pixel_range)

    def header(self) -> ImageHeader:
        return read_header(self.data())

    def pixels(self, side: int | None = None) -> Array:
        return as_picture(decode(self.data(), least_side=side).as_bytes(self._pixel_range))


@dataclass(frozen=True)
class ArrayOriginal:
    """An image whose `values` give an array of shape (height, width, channels)."""

    values: Callable[[], Array] = field(repr=False)
    pixel_range: PixelRange | None = None

    def data(self) -> bytes:
        return self.values().tobytes()

    def digest(self) -> str:
        values = self.values()
        return _digest(values.tobytes(), (values.shape, values.dtype.str, self.pixel_range))

    def header(self) -> ImageHeader:
        values = self.values()
        height, width, channels = values.shape
        return ImageHeader("array", width, height, f"{channels} x {values.dtype.name}")

    def pixels(self, side: int | None = None) -> Array:
        return as_picture(self.values(), self.pixel_range)


def originals(
    data: Dataset, rows: Integers | None = None, pixel_range: PixelRange | None = None
) -> Iterator[Original]:
    """The image of each row, or of some `rows`, with deep pixels scaled by `pixel_range`."""
    contents, positions = data.contents[Image.name], data.rows if rows is None else data.rows[rows]
    if callable(contents):
        return (FileOriginal(read, pixel_range) for read in contents(positions))
    return (ArrayOriginal(partial(contents.__getitem__, at), pixel_range) for at in positions)


def _digest(data: bytes, reading: object) -> str:
    """A hash of `data`, and of whatever else decides which pixels it stands for."""
    digest = sha256(data)
    digest.update(repr(reading).encode())
    return digest.hexdigest()
