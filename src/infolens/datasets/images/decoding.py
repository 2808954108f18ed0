"""One image file to pixels: upright, in its true colours and at the working size."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from infolens.core.arrays import Array
from infolens.datasets import limits
from infolens.datasets.images.file_trees import Reader

Resolution = tuple[int, int]
"""Height and width."""

_SUFFIXES_OF_FORMAT = {
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "PNG": (".png",),
    "BMP": (".bmp",),
    "GIF": (".gif",),
    "TIFF": (".tif", ".tiff"),
    "WEBP": (".webp",),
    "PPM": (".ppm", ".pgm", ".pbm", ".pnm"),
    "JPEG2000": (".jp2",),
    "AVIF": (".avif",),
}
# Pillow has more formats, one of which runs an outside program; older versions lack AVIF.
_FORMATS = [name for name in _SUFFIXES_OF_FORMAT if name in Image.registered_extensions().values()]
IMAGE_SUFFIXES = tuple(suffix for name in _FORMATS for suffix in _SUFFIXES_OF_FORMAT[name])

# Black and white shapes both stand out on this ground.
_GROUND = (128, 128, 128)
_CAMERA_TAGS = (ExifTags.Base.Make, ExifTags.Base.Model)


class UnreadableError(Exception):
    """One image cannot be read. The message is a clause that says why."""


@dataclass(frozen=True)
class ImageHeader:
    """How an image is stored. `quantisation` holds a JPEG's tables, which its quality sets."""

    format: str
    width: int
    height: int
    mode: str
    quantisation: tuple[tuple[int, ...], ...] = ()
    camera_make: str = ""
    camera_model: str = ""


@dataclass(frozen=True)
class Decoded:
    """Pixels of shape (height, width, 1 or 3): uint8, or float32 from a file of over 8 bits."""

    pixels: Array
    native: Resolution
    transparent: bool = False


def is_image_name(name: str) -> bool:
    """Whether a file's extension, in any letter case, is that of a format that is read."""
    return name.lower().endswith(IMAGE_SUFFIXES)


def read_bytes(read: Reader) -> bytes:
    """The bytes of an image file."""
    try:
        return read()
    except OSError as error:
        raise UnreadableError(error.strerror or str(error)) from error


def read_header(data: bytes) -> ImageHeader:
    """What an image file says of itself. No pixel is decoded."""
    with _opened(data) as image:
        # PNG's own method would decode the pixels, in case there are tags behind them.
        exif = Image.Image.getexif(image)
        make, model = (str(exif.get(tag, "")).strip("\0 ") for tag in _CAMERA_TAGS)
        tables = tuple(map(tuple, getattr(image, "quantization", {}).values()))
        return ImageHeader(str(image.format), *image.size, image.mode, tables, make, model)


def decode(
    data: bytes, shape: Resolution | None = None, *, least_side: int | None = None
) -> Decoded:
    """The image at `shape`, or else at its own size or any that has `least_side` pixels a side."""
    if shape is not None:
        least_side = 2 * max(shape)  # Twice the size leaves room to filter.
    with _opened(data) as image:
        return _decode(image, shape, least_side)


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > limits.MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError as error:
        reason = f"it has more than the limit of {limits.MAX_PIXELS:,} pixels"
        raise UnreadableError(reason) from error
    except UnidentifiedImageError as error:
        raise UnreadableError("the file is not an image, or its header is damaged") from error
    except Exception as error:  # Pillow's decoders raise errors of many types on damaged files.
        raise UnreadableError(str(error) or "the file is damaged") from error


def resize(pixels: Array, shape: Resolution) -> Array:
    """Pixels of shape (height, width, channels), uint8 or float32, at another size."""
    if pixels.shape[:2] == shape:
        return pixels
    planes = [_resized(Image.fromarray(plane), shape) for plane in np.moveaxis(pixels, -1, 0)]
    return np.stack(planes, axis=-1)


def _decode(image: Image.Image, shape: Resolution | None, least_side: int | None) -> Decoded:
    width, height = image.size
    if least_side is not None:
        image.draft(None, (least_side, least_side))  # JPEG decodes far faster at 1/2, 1/4 or 1/8.
    stored = image.size
    _turn_upright(image)
    native = (height, width) if image.size == stored else (width, height)
    shape = shape or (image.height, image.width)
    if image.mode == "F" or image.mode.startswith("I"):
        # Pillow's own conversion to 8 bits clips at 255 instead of scaling.
        deep = np.asarray(image, dtype=np.float32)[..., None]
        if not np.isfinite(deep).all():
            raise ValueError("it holds infinite or missing values")
        return Decoded(resize(deep, shape), native)
    flat, transparent = _flatten(image)
    pixels = np.atleast_3d(_resized(flat, shape))
    return Decoded(pixels[..., :1] if is_grey(pixels) else pixels, native, transparent)


def _turn_upright(image: Image.Image) -> None:
    # Once parsed, the raw EXIF goes: Pillow would rewrite it, and fails on some cameras' tags.
    image.getexif()
    image.info.pop("exif", None)
    ImageOps.exif_transpose(image, in_place=True)


def is_grey(pixels: Array) -> bool:
    """Whether all channels, on the last axis, are the same."""
    return all(np.array_equal(pixels[..., 0], pixels[..., c]) for c in range(1, pixels.shape[-1]))


def _flatten(image: Image.Image) -> tuple[Image.Image, bool]:
    """The image in mode L or RGB, and whether any of it was transparent."""
    if not image.has_transparency_data:
        return image if image.mode in ("L", "RGB") else image.convert("RGB"), False
    layer = image.convert("RGBA")
    flat = Image.new("RGB", image.size, _GROUND)
    flat.paste(layer, mask=layer)
    return flat, layer.getchannel("A").getextrema() != (255, 255)


def _resized(image: Image.Image, shape: Resolution) -> Array:
    """Pillow's bilinear filter widens as it shrinks, so it averages and never overshoots."""
    return np.asarray(image.resize(shape[::-1], Image.Resampling.BILINEAR))
