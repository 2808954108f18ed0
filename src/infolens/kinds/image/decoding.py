"""One image file to pixels: upright, in its true colours and at the working size."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import ExifTags, Image, ImageOps

from infolens.core.arrays import Array, Booleans, Floats
from infolens.data.dataset import Reader
from infolens.kinds.image.deep import Bands, read_deep_colour, read_tiff, tiff_layout
from infolens.kinds.image.levels import PixelRange, as_bytes, far_origin
from infolens.kinds.image.opening import (
    UnreadableError,
    check_extent,
    is_image_name,
    opened,
    reporting_damage,
)
from infolens.kinds.image.outliers import tails

__all__ = [
    "Decoded",
    "ImageHeader",
    "Resolution",
    "UnreadableError",
    "decode",
    "decode_with_pillow",
    "from_bands",
    "is_grey",
    "is_image_name",
    "read_bytes",
    "read_header",
    "resize",
]

Resolution = tuple[int, int]
"""Height and width."""

# Black and white shapes both stand out on this ground.
_GREY = 128
_CAMERA_TAGS = (ExifTags.Base.Make, ExifTags.Base.Model)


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
    """Pixels of shape (height, width, bands): uint8, or floats from a file of over 8 bits.

    Those that still have to be laid on a ground have an `opacity`, from 0 to 1. Deep ones are
    NaN where values are missing, and have the `tails` of their values before resizing.
    """

    pixels: Array
    native: Resolution
    transparent: bool = False
    has_more_frames: bool = False
    starts_with_rgb: bool = False
    opacity: Array | None = None
    tails: Floats | None = None
    has_missing: bool = False

    def as_bytes(self, pixel_range: PixelRange | None = None) -> Array:
        """The finished pixels as uint8. Deep ones are scaled by `pixel_range`."""
        pixels = as_bytes(self.pixels, pixel_range)
        if self.opacity is None:
            return pixels
        return np.asarray(np.rint(pixels * self.opacity + _GREY * (1 - self.opacity)), np.uint8)


def read_bytes(read: Reader) -> bytes:
    """The bytes of an image file."""
    try:
        return read()
    except OSError as error:
        raise UnreadableError(error.strerror or str(error)) from error


def read_header(data: bytes) -> ImageHeader:
    """What an image file says of itself. No pixel is decoded."""
    if layout := tiff_layout(data):
        height, width, bands = layout.shape
        return ImageHeader("TIFF", width, height, f"{bands} x {layout.dtype}")
    with opened(data) as image:
        # PNG's own method would decode the pixels, in case there are tags behind them.
        exif = Image.Image.getexif(image)
        make, model = (str(exif.get(tag, "")).strip("\0 ") for tag in _CAMERA_TAGS)
        tables = tuple(map(tuple, getattr(image, "quantization", {}).values()))
        return ImageHeader(str(image.format), *image.size, image.mode, tables, make, model)


def decode(
    data: bytes, shape: Resolution | None = None, *, least_side: int | None = None
) -> Decoded:
    """The image at `shape`, or else at its own size or any that has `least_side` pixels a side."""
    if layout := tiff_layout(data):
        with reporting_damage():
            height, width, count = layout.shape
            check_extent(height, width, count, layout.size)
            decoded = from_bands(read_tiff(data, layout), shape)
        return replace(decoded, starts_with_rgb=layout.starts_with_rgb)
    with opened(data) as image:
        if bands := read_deep_colour(data, image):
            return from_bands(bands, shape)
        return _decode(image, shape, least_side)


def decode_with_pillow(data: bytes, shape: Resolution) -> Decoded:
    """`decode`, with only the high byte of deep colour and only the first three bands."""
    with opened(data) as image:
        return _decode(image, shape, None)


def from_bands(bands: Bands, shape: Resolution | None) -> Decoded:
    """The values of a file at `shape`, or else at their own size."""
    values, opacity = bands.values, bands.opacity
    native = values.shape[0], values.shape[1]
    shape = shape or native
    deep = values.dtype != np.uint8
    if (origin := far_origin(values, bands.missing)) is not None:
        values = values - origin
    if deep or np.any(bands.missing):
        values = _with_nan_for_missing(values, bands.missing)
    has_missing = values.dtype != np.uint8 and bool(np.isnan(values).any())
    pixels = _resized_around_missing(values, shape) if has_missing else resize(values, shape)
    if has_missing and not deep:
        pixels = np.rint(np.nan_to_num(pixels)).astype(np.uint8)
    if origin is not None:
        pixels, values = pixels + origin, np.where(np.isnan(values), np.nan, bands.values)
    if pixels.shape[-1] == 3 and is_grey(pixels):
        pixels, values = pixels[..., :1], values[..., :1]
    return Decoded(
        pixels,
        native,
        transparent=opacity is not None and bool((opacity < 1).any()),
        has_more_frames=bands.has_more_frames,
        opacity=None if opacity is None else resize(opacity.astype(np.float32), shape),
        tails=tails(values) if deep else None,
        has_missing=has_missing,
    )


def _with_nan_for_missing(values: Array, missing: Booleans | bool) -> Array:
    """The values as float32, of which complex ones, as from a radar, give their magnitude."""
    with np.errstate(over="ignore"):  # A no-data value is often the lowest float64.
        floats = (abs(values) if values.dtype.kind == "c" else values).astype(np.float32)
        floats[~np.isfinite(floats) | missing] = np.nan
    return floats


def _resized_around_missing(values: Array, shape: Resolution) -> Array:
    """Each pixel is the weighted mean of those values under it that are present."""
    weights = resize((~np.isnan(values)).astype(np.float32), shape)
    return resize(np.nan_to_num(values), shape) / np.where(weights > 0, weights, np.nan)


def resize(pixels: Array, shape: Resolution) -> Array:
    """Pixels of shape (height, width, channels), uint8 or float32, at another size."""
    if pixels.shape[:2] == shape:
        return pixels
    planes = [_resized(Image.fromarray(plane), shape) for plane in np.moveaxis(pixels, -1, 0)]
    return np.stack(planes, axis=-1)


def shrunk(picture: Array, side: int) -> Array:
    """A picture in its own shape, with at most `side` pixels on its longer side."""
    factor = min(side / max(picture.shape[:2]), 1)
    height, width = (max(round(factor * length), 1) for length in picture.shape[:2])
    return resize(picture, (height, width))


def _decode(image: Image.Image, shape: Resolution | None, least_side: int | None) -> Decoded:
    width, height = image.size
    # The further frames of a photograph are only previews of it.
    has_more_frames = image.format != "MPO" and getattr(image, "is_animated", False)
    if shape is not None:
        least_side = 2 * max(shape)  # Twice the size leaves room to filter.
    if least_side is not None:
        image.draft(None, (least_side, least_side))  # JPEG decodes far faster at 1/2, 1/4 or 1/8.
    stored = image.size
    _turn_upright(image)
    native = (height, width) if image.size == stored else (width, height)
    shape = shape or (image.height, image.width)
    if image.mode == "F" or image.mode.startswith("I"):
        # Pillow's own conversion to 8 bits clips at 255 instead of scaling.
        bands = Bands(np.asarray(image)[..., None], has_more_frames=has_more_frames)
        return replace(from_bands(bands, shape), native=native)
    flat, transparent = _flatten(image)
    pixels = np.atleast_3d(_resized(flat, shape))
    pixels = pixels[..., :1] if is_grey(pixels) else pixels
    return Decoded(pixels, native, transparent, has_more_frames)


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
    flat = Image.new("RGB", image.size, (_GREY,) * 3)
    flat.paste(layer, mask=layer)
    return flat, layer.getchannel("A").getextrema() != (255, 255)


def _resized(image: Image.Image, shape: Resolution) -> Array:
    """Pillow's bilinear filter widens as it shrinks, so it averages and never overshoots."""
    return np.asarray(image.resize(shape[::-1], Image.Resampling.BILINEAR))
