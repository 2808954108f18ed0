"""Opening an image file within the limits, and telling why where that fails."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, UnidentifiedImageError

from infolens.core.errors import UnreadableError as UnreadableError
from infolens.data import limits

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


def is_image_name(name: str) -> bool:
    """Whether a file's extension, in any letter case, is that of a format that is read."""
    return name.lower().endswith(IMAGE_SUFFIXES)


@contextmanager
def opened(data: bytes) -> Iterator[Image.Image]:
    """The file in Pillow, of which only the header has been read."""
    with reporting_damage(), Image.open(io.BytesIO(data), formats=_FORMATS) as image:
        check_extent(image.height, image.width)
        yield image


@contextmanager
def reporting_damage() -> Iterator[None]:
    """Turn whatever a decoder raises into an `UnreadableError`."""
    try:
        yield
    except Image.DecompressionBombError as error:
        reason = f"it has more than the limit of {limits.MAX_PIXELS:,} pixels"
        raise UnreadableError(reason) from error
    except UnidentifiedImageError as error:
        raise UnreadableError("the file is not an image, or its header is damaged") from error
    except Exception as error:  # Decoders raise errors of many types on damaged files.
        raise UnreadableError(str(error) or "the file is damaged") from error


def check_extent(height: int, width: int, bands: int = 1, values: int = 0) -> None:
    """Within `reporting_damage`, refuse an image that is too large to decode."""
    if height * width > limits.MAX_PIXELS:
        raise Image.DecompressionBombError
    if bands > limits.MAX_BANDS:
        raise ValueError(f"it has more than the limit of {limits.MAX_BANDS:,} bands")
    if values > limits.MAX_VALUES:
        raise ValueError(f"its bands hold more than the limit of {limits.MAX_VALUES:,} values")
