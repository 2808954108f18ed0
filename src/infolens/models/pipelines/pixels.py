"""Bringing a new image to the form that the training images had."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from infolens.core.arrays import Array, white_level
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.state import stored
from infolens.data.dataset import Reader
from infolens.kinds.image.arrays import BYTE_RANGE, array_range
from infolens.kinds.image.decoding import (
    UnreadableError,
    decode,
    decode_with_pillow,
    read_bytes,
    resize,
)
from infolens.kinds.image.levels import PICTURE_BANDS, PixelRange, as_picture
from infolens.kinds.image.originals import FileOriginal
from infolens.kinds.image.sets import ImageSet

NewImage = Reader | Array
"""A function that reads an image file, or an array of shape (height, width, channels)."""

# Arrays that fill one of these ranges have a known white, so bytes can be brought to their scale.
_WHITE_OF_RANGE: dict[PixelRange | None, int] = {
    PixelRange((0.0,), (1.0,)): 1,
    BYTE_RANGE: 255,
    PixelRange((0.0,), (65_536.0,)): 65_535,
}
_LUMA = np.array([[0.299], [0.587], [0.114]])  # ITU-R BT.601, as in JPEG and Pillow


@stored("image-form")
@dataclass(frozen=True)
class ImageForm:
    """The training images at the working size. Its methods add what they changed to `told`.

    Attributes
    ----------
    shape : (height, width, channels)
    dtype : {"uint8", "float32"}
    white : int
        What an array of wide integers was divided by, or 1.
    pixel_range : PixelRange or None
        The values that became a byte's 256 levels, where the pixels were not bytes.
    """

    shape: tuple[int, ...]
    dtype: str
    white: int = 1
    pixel_range: PixelRange | None = None

    @classmethod
    def of_set(cls, data: ImageSet) -> Self:
        """The form of a set's sample."""
        # An array of small integers became bytes without being scaled.
        pixel_range = data.pixel_range if data.images.dtype == np.uint8 else data.source.pixel_range
        return cls(data.images.shape[1:], data.images.dtype.name, data.white, pixel_range)

    @classmethod
    def of_array(cls, images: Array) -> Self:
        """The form of (n, height, width, channels) at its own size."""
        pixel_range, white = array_range(images), white_level(images.dtype)
        if white == 255 and pixel_range in (None, BYTE_RANGE):
            return cls(images.shape[1:], "uint8")
        return cls(images.shape[1:], "float32", white, pixel_range)

    def working(self, image: NewImage, told: set[Note]) -> Array:
        """The image as a model from scratch sees it: in this shape, type and scale."""
        pixels = self._decoded(image, told) if callable(image) else self._resized(image, told)
        return np.broadcast_to(self._in_channels(pixels, told), self.shape)

    def picture(self, image: NewImage, side: int, told: set[Note]) -> Array:
        """The original as bytes in grey or colour, for a backbone that takes `side` pixels."""
        if not callable(image):
            self._check_bands(image)
            pixels = as_picture(self._on_scale(image), self.pixel_range)
        else:  # JPEGs decode faster at a reduced scale. Twice the side leaves room to filter.
            pixels = FileOriginal(image, self.pixel_range).pixels(2 * side)
        return self._in_channels(pixels, told) if self.shape[-1] == 1 else pixels

    def working_picture(self, image: NewImage, told: set[Note]) -> Array:
        """`picture`, for a backbone that saw the training images only at the working size."""
        pixels = self.working(image, told)
        return as_picture(pixels * self.white if self.white > 1 else pixels, self.pixel_range)

    @property
    def _has_deep_files(self) -> bool:
        return self.dtype == "uint8" and self.pixel_range is not None

    def _decoded(self, read: Reader, told: set[Note]) -> Array:
        height, width, channels = self.shape
        data = read_bytes(read)
        decoded = decode(data, (height, width))
        if channels in PICTURE_BANDS and decoded.starts_with_rgb:
            decoded = replace(decoded, pixels=decoded.pixels[..., :3])
        if self.dtype == "uint8" and not self._has_deep_files and decoded.pixels.dtype != np.uint8:
            told.add(_note("files of over 8 bits became 256 levels, as the training images had"))
            if decoded.pixels.shape[-1] == 3:
                decoded = decode_with_pillow(data, (height, width))
        if not self._suits(decoded.pixels):
            bands = counted(decoded.pixels.shape[-1], "band")
            raise UnreadableError(f"it has {bands}, and the model was trained on {self._bands}")
        if self.dtype == "uint8":
            return decoded.as_bytes(self.pixel_range)
        if decoded.pixels.dtype != np.uint8 and self.white == 65_535:
            return np.asarray(np.nan_to_num(decoded.pixels) / self.white)
        if decoded.pixels.dtype == np.uint8 and self.pixel_range in _WHITE_OF_RANGE:
            return self._resized(decoded.as_bytes(), told)
        raise InputError(
            "The model was trained on an array whose scale a file's pixels cannot be matched to. "
            "Read the files into an array on that scale, and pass that."
        )

    def _resized(self, image: Array, told: set[Note]) -> Array:
        height, width, _ = self.shape
        self._check_bands(image)
        if image.shape[:2] != (height, width):
            size = f"{height}x{width} (height x width)"
            told.add(_note(f"resized to {size}, which the model was trained on"))
        pixels = self._on_scale(image)
        if self.pixel_range and self._has_deep_files and pixels.dtype != np.uint8:
            return self.pixel_range.to_bytes(resize(pixels.astype(np.float32), (height, width)))
        resized = resize(pixels.astype(self.dtype), (height, width))
        return resized / self.white if self.white > 1 and pixels.dtype.kind in "iu" else resized

    def _on_scale(self, image: Array) -> Array:
        """An array on the scale that the training images came on."""
        if self.dtype != "uint8":
            if image.dtype != np.uint8 or self.pixel_range not in _WHITE_OF_RANGE:
                return image
            scaled = image * np.float32(_WHITE_OF_RANGE[self.pixel_range] / 255)
            return scaled.astype(np.uint16) if self.white > 1 else scaled
        if self._has_deep_files:
            return image
        if image.dtype.kind not in "iu" or not 0 <= image.min() <= image.max() <= 255:
            raise InputError(
                f"The model was trained on whole numbers from 0 to 255, and an image holds "
                f"{image.dtype} up to {image.max():g}. Scale it so, and convert it to uint8."
            )
        return image.astype(np.uint8, copy=False)

    def _in_channels(self, pixels: Array, told: set[Note]) -> Array:
        if pixels.shape[-1] <= self.shape[-1]:
            return pixels
        told.add(_note("colour was turned to grey, which the model was trained on"))
        grey = pixels @ _LUMA
        return np.asarray(grey.round() if pixels.dtype == np.uint8 else grey, pixels.dtype)

    def _suits(self, pixels: Array) -> bool:
        bands = {pixels.shape[-1], self.shape[-1]}
        return len(bands) == 1 or bands == set(PICTURE_BANDS)

    def _check_bands(self, image: Array) -> None:
        if not self._suits(image):
            raise InputError(
                f"An image has shape {image.shape}, and the model was trained on {self._bands}. "
                f"Give (height, width, {self.shape[-1]})."
            )

    @property
    def _bands(self) -> str:
        return counted(self.shape[-1], "band")


def _note(message: str) -> Note:
    return Note("converted-images", "images", message)
