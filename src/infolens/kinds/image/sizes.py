"""The working size: one height and width for all the images of a set."""

from collections.abc import Collection
from typing import Literal

import numpy as np

from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.kinds.image.decoding import Resolution
from infolens.kinds.image.levels import describe_bands

Size = int | tuple[int, int] | Literal["native"]


def check_size(size: object) -> None:
    """Refuse what is not a `Size`."""
    sides = size if isinstance(size, tuple | list) and len(size) == 2 else [size]
    usable = all(isinstance(side, int | np.integer) and side >= 1 for side in sides)
    if not usable and size != "native":
        raise InputError(
            f"Cannot use {size!r} as a size. Give the longer side, "
            "a height and a width, or 'native'."
        )


def typical_shape(shapes: Collection[Resolution]) -> Resolution:
    """The median longer side, at the median aspect ratio."""
    heights, widths = np.array(list(shapes)).T
    longer = np.quantile(np.maximum(heights, widths), 0.5, method="lower")
    aspect = np.quantile(heights / widths, 0.5, method="lower")
    return _fit(aspect, 1, longer)


def working_shape(native: Resolution, size: Size) -> Resolution:
    """The shape that `size` asks for. A longer side is an upper limit and never enlarges."""
    if size == "native":
        return native
    if isinstance(size, tuple | list):
        return int(size[0]), int(size[1])
    return _fit(*native, min(size, max(native)))


def size_note(natives: Collection[Resolution], shape: Resolution, channels: int) -> Note:
    """Tell the working size, and the sizes that were brought to it."""
    distinct = sorted(set(natives), key=lambda native: (native[0] * native[1], native))
    working = f"{_written(shape)} (height x width), {describe_bands(channels)}"
    if distinct == [shape]:
        return Note("size", "size", f"{working}, the images' own size")
    if len(distinct) == 1:
        origin = f"resized from {_written(distinct[0])}"
    else:
        extremes = f"{_written(distinct[0])} to {_written(distinct[-1])}"
        origin = f"resized without cropping from {len(distinct):,} sizes, {extremes}"
    return Note("size", "size", f"{working}, {origin}; {option('size')} changes that")


def _fit(height: float, width: float, longer: float) -> Resolution:
    scale = longer / max(height, width)
    return max(1, round(height * scale)), max(1, round(width * scale))


def _written(shape: Resolution) -> str:
    return f"{shape[0]}x{shape[1]}"
