"""Files that Pillow would misread: every TIFF that is not plain bytes, and deep colour."""

import io
import logging
import re
from contextlib import suppress
from dataclasses import dataclass

import imagecodecs
import numpy as np
import tifffile
from PIL import ExifTags, Image
from tifffile import COMPRESSION, PHOTOMETRIC

from infolens.core.arrays import Array, Booleans

# What these two log about a damaged file is told once, in the note on that file.
for _name in ("tifffile", "imagecodecs", "PIL"):
    logging.getLogger(_name).addHandler(logging.NullHandler())

_TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_PNG_DEPTH_AND_KIND = slice(24, 26)
_DEEP_PNG_KINDS = (b"\x10\x02", b"\x10\x04", b"\x10\x06")  # RGB, grey with alpha, and RGBA
_JPEG_2000_SIZES = re.compile(rb"\xff\x4f\xff\x51.{36}\0[\2-\4](.)", re.DOTALL)
_PPM_HEADER = re.compile(rb"P6(?:(?:\s|#.*\n)+(\d+)){3}\s")
_ALPHA = (tifffile.EXTRASAMPLE.ASSOCALPHA, tifffile.EXTRASAMPLE.UNASSALPHA)
_PLAIN_VALUES = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB)
_NEEDING_CONVERSION = (PHOTOMETRIC.SEPARATED, PHOTOMETRIC.CIELAB, PHOTOMETRIC.YCBCR)
_PILLOWS_CODECS = (
    COMPRESSION.NONE,
    COMPRESSION.JPEG,
    COMPRESSION.OJPEG,
    COMPRESSION.LZW,
    COMPRESSION.PACKBITS,
    COMPRESSION.DEFLATE,
    COMPRESSION.ADOBE_DEFLATE,
    COMPRESSION.CCITTRLE,
    COMPRESSION(3),  # These two are for faxes. Their names differ between versions of tifffile.
    COMPRESSION(4),
)


@dataclass(frozen=True)
class Bands:
    """Upright `values` of shape (height, width, bands), and any `opacity` from 0 to 1.

    Values are `missing` where they are what the file declares to stand for no data.
    """

    values: Array
    opacity: Array | None = None
    has_more_frames: bool = False
    missing: Booleans | bool = False


@dataclass(frozen=True)
class TiffLayout:
    """How a TIFF holds its first image, whose `shape` is (height, width, bands).

    `axes` are those three among the axes of the file's array, which has `size` values in all.
    It `is_picture` if it has bytes of grey or colour, or is stored as a palette or a negative.
    """

    axes: tuple[int, ...]
    shape: tuple[int, ...]
    dtype: str
    size: int
    starts_with_rgb: bool
    is_picture: bool


def tiff_layout(data: bytes) -> TiffLayout | None:
    """The layout of a TIFF, unless Pillow reads it well or it is no TIFF at all."""
    if not data.startswith(_TIFF_MARKS):
        return None
    try:
        return _layout(data)
    except Exception:  # Pillow may yet read it, and otherwise tells of the damage.
        return None


def _layout(data: bytes) -> TiffLayout | None:
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        series = _main_series(file)
        page = series.keyframe
        axes = _image_axes(series.axes, series.shape)
        shape = (*(series.shape[axis] for axis in axes), 1)[:3]
        kind = page.photometric
        as_rgb = kind == PHOTOMETRIC.YCBCR and page.compression == COMPRESSION.JPEG
        colours = 3 if kind == PHOTOMETRIC.RGB or as_rgb else 1
        has_alpha = shape[2] == colours + 1 and set(page.extrasamples) <= set(_ALPHA)
        ordinary = shape[2] == page.samplesperpixel and (shape[2] == colours or has_alpha)
        in_bytes = series.dtype in (np.uint8, np.bool)
        is_picture = kind not in _PLAIN_VALUES or (in_bytes and ordinary)
        if kind in _NEEDING_CONVERSION and not as_rgb:
            return None
        usual = page.compression in _PILLOWS_CODECS and not file.is_bigtiff
        usual = usual and page == file.pages.first and _no_data(page) is None
        if is_picture and in_bytes and usual and page.bitspersample in (1, 2, 4, 8):
            return None
        return TiffLayout(axes, shape, series.dtype.name, series.size, colours == 3, is_picture)


def _main_series(file: tifffile.TiffFile) -> tifffile.TiffPageSeries:
    """Scanners and cameras may put a thumbnail first."""
    return next((each for each in file.series if not each.keyframe.is_reduced), file.series[0])


def read_tiff(data: bytes, layout: TiffLayout) -> Bands:
    """The first image of a TIFF with all its bands, whether as samples, planes or pages."""
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        series = _main_series(file)
        page = series.keyframe
        whole = np.moveaxis(series.asarray(maxworkers=1), layout.axes, range(len(layout.axes)))
        frames = whole.reshape(*layout.shape, -1)
        values = _upright(frames[..., 0], page.tags.valueof("Orientation", 1))
        marked = bool(set(page.extrasamples) & set(_ALPHA)) and values.shape[-1] in (2, 4)
        missing = _declared_missing(values, _no_data(page))
        if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
            values = np.moveaxis(page.colormap[:, values[..., 0].astype(np.intp)] >> 8, 0, -1)
            values = values.astype(np.uint8)
        elif values.dtype in (np.uint8, np.bool) and page.bitspersample <= 8:
            values = _as_whole_bytes(values, page)
        elif page.photometric == PHOTOMETRIC.MINISWHITE:
            white = 2**page.bitspersample - 1 if values.dtype.kind == "u" else 1.0
            values = white - values
    has_more_frames = frames.shape[-1] > 1
    # Writers mark a fourth band as alpha by default, so the values must look like it too.
    if marked and _looks_like_alpha(values[..., -1]):
        opacity, missing = values[..., -1:] / _opaque(values), missing[..., :-1]
        return Bands(values[..., :-1], opacity, has_more_frames, missing)
    return Bands(values, None, has_more_frames, missing)


def _no_data(page: tifffile.TiffPage) -> float | None:
    """GDAL's tag. tifffile's own `nodata` is 0 where there is none."""
    with suppress(ValueError):
        return float(str(page.tags.valueof("GDAL_NODATA")).replace(",", "."))
    return None


def _declared_missing(values: Array, no_data: float | None) -> Booleans:
    """Which values are `no_data`. In bytes all bands must be, since 0 and 255 are colours too."""
    if no_data is None:
        return np.broadcast_to(False, values.shape)
    if values.dtype.kind == "f":  # The tag may have only six digits of the lowest float.
        with np.errstate(over="ignore"):
            return np.isclose(values, no_data, rtol=1e-5 * (abs(no_data) > 1e30), atol=0)
    missing: Booleans = values == no_data
    if values.dtype == np.uint8:
        missing[:] = missing.all(axis=-1, keepdims=True)
    return missing


def _as_whole_bytes(values: Array, page: tifffile.TiffPage) -> Array:
    """Values of up to 8 bits, with black at 0 and white at 255."""
    if page.bitspersample < 8:
        values = np.rint(values * (255 / (2**page.bitspersample - 1))).astype(np.uint8)
    return 255 - values if page.photometric == PHOTOMETRIC.MINISWHITE else values


def read_deep_colour(data: bytes, image: Image.Image) -> Bands | None:
    """The full values of a PNG, JPEG 2000 or PPM file, if it has several bands of over 8 bits."""
    if image.format == "PNG" and data[_PNG_DEPTH_AND_KIND] in _DEEP_PNG_KINDS:
        values = imagecodecs.png_decode(data)
    elif image.format == "JPEG2000" and (sizes := _JPEG_2000_SIZES.search(data)):
        if sizes[1][0] % 128 < 8:  # This byte holds a sign bit, and the depth less one.
            return None
        values = imagecodecs.jpeg2k_decode(data)
    elif image.format == "PPM" and (header := _PPM_HEADER.match(data)) and int(header[1]) > 255:
        values = np.frombuffer(data, ">u2", image.height * image.width * 3, header.end())
    else:
        return None
    values = values.reshape(image.height, image.width, -1)
    values = _upright(values, Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1))
    if image.format == "PNG" and values.shape[-1] != 3:
        return Bands(values[..., :-1], values[..., -1:] / _opaque(values))
    return Bands(values)


def _image_axes(names: str, shape: tuple[int, ...]) -> tuple[int, ...]:
    """The axes of rows, columns and any bands, by tifffile's names. Other axes count frames."""
    if names == "QYX":  # An array that was saved without names: the bands are at its shorter end.
        return (0, 1, 2) if shape[2] <= shape[0] else (1, 2, 0)
    bands = [names.index(name) for name in "SC" if name in names]
    return names.index("Y"), names.index("X"), *bands[:1]


def _opaque(values: Array) -> float:
    return 1.0 if values.dtype.kind == "f" else float(np.iinfo(values.dtype).max)


def _looks_like_alpha(band: Array) -> bool:
    """Whether some pixels are opaque, and most are either that or clear."""
    opaque = band == _opaque(band)
    return bool(opaque.any() and (opaque | (band == 0)).mean() > 0.5)


def _upright(values: Array, orientation: int) -> Array:
    """Undo one of EXIF's eight orientations."""
    if orientation in (5, 6, 7, 8):
        values = values.swapaxes(0, 1)
    if orientation in (3, 4, 7, 8):
        values = values[::-1]
    return values[:, ::-1] if orientation in (2, 3, 6, 7) else values
