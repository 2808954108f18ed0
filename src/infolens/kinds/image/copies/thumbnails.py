"""An image as a thumbnail, which is small enough to keep for every image of a large set."""

import numpy as np
from PIL import Image
from scipy.fft import dctn

from infolens.core.arrays import Array, Floats

SIDE = 16
NEARLY_WHITE = 248
CLIPPED, LIFTED = 3, 4
"""The channels of a thumbnail that follow red, green and blue."""

_LUMA = np.array([0.299, 0.587, 0.114], dtype=np.float32)
_FREQUENCIES = 8
_SQUARE_ROOTS = np.rint(np.sqrt(255 * np.arange(256))).astype(np.uint8)
_BILINEAR = Image.Resampling.BILINEAR


def thumbnail(picture: Array) -> Array:
    """Bytes of shape (height, width, 1 or 3) as bytes of shape (16, 16, 5).

    The first three channels are each cell's mean colour. That does not foretell what a change of
    tone does to a cell with both light and dark pixels, so two more follow: how much of the cell
    is too bright to be stored, and its brightness once the shadows are lifted.
    """
    image = as_image(picture)
    clipped = as_image((picture >= NEARLY_WHITE) * np.uint8(255)).convert("L")
    lifted = Image.fromarray(_SQUARE_ROOTS.take(np.asarray(image.convert("L"))))
    colours, *planes = (each.resize((SIDE, SIDE), _BILINEAR) for each in (image, clipped, lifted))
    return np.dstack([np.asarray(each) for each in (colours.convert("RGB"), *planes)])


def as_image(picture: Array) -> Image.Image:
    """Bytes of shape (height, width, 1 or 3) as a Pillow image."""
    return Image.fromarray(picture[..., 0] if picture.shape[-1] == 1 else picture)


def luma(colours: Array) -> Floats:
    """The brightness of thumbnails, or of other values whose last axis starts with RGB."""
    return np.asarray(colours[..., :3].astype(np.float32) @ _LUMA)


def fingerprints(thumbnails: Array) -> Floats:
    """Unit vectors that stay nearly the same when an image is mirrored or brightened.

    They hold the lowest frequencies of the brightness, without its mean.
    """
    spectra = _spectra(thumbnails)
    # Mirroring changes the sign of the odd horizontal frequencies, and nothing else.
    spectra[:, :, 1::2] = np.abs(spectra[:, :, 1::2])
    return _unit_vectors(spectra)


def turned_fingerprints(thumbnails: Array) -> Floats:
    """Fingerprints that also survive flips and quarter turns, and so tell fewer images apart."""
    spectra = _spectra(thumbnails)
    odd = (np.indices(spectra.shape[1:]) % 2).any(axis=0)
    spectra[:, odd] = np.abs(spectra[:, odd])
    # A quarter turn also swaps each horizontal frequency with the vertical one.
    return _unit_vectors(np.triu(spectra + spectra.mT) + np.tril(np.abs(spectra - spectra.mT)))


def _spectra(thumbnails: Array) -> Floats:
    spectra = dctn(luma(thumbnails), axes=(1, 2))[:, :_FREQUENCIES, :_FREQUENCIES]
    # The very lowest frequencies are the strongest in any photograph, and would drown the others.
    spectra *= np.sqrt(np.hypot(*np.indices(spectra.shape[1:])))
    return np.asarray(spectra)


def _unit_vectors(spectra: Floats) -> Floats:
    vectors = spectra.reshape(len(spectra), -1)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9))
