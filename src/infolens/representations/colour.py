"""Maps that change each pixel's colour coordinates. A grey image has none to change."""

import numpy as np

from infolens.core.errors import InputError
from infolens.representations.pixels import Batches
from infolens.representations.steps import Mix, PowerLaw, Scale, Step

_PREC_EPSILON = 1e-5

# IEC 61966-2-1. Dividing each row by its sum makes X, Y and Z relative to the white point.
_SRGB_TO_XYZ = np.array(
    [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
)


def ycbcr(pixels: Batches) -> list[Step]:
    """JPEG's full-range luma and chroma, with neutral chroma at one half."""
    if _is_grey(pixels, "ycbcr"):
        return []
    red, _, blue = np.eye(3)
    luma = np.array([0.299, 0.587, 0.114])
    matrix = np.stack([luma, (blue - luma) / 1.772, (red - luma) / 1.402])
    return [Mix(matrix), Scale(np.array([0, -0.5, -0.5]), np.array(1.0))]


def prec(pixels: Batches) -> list[Step]:
    """(Λ + εI)^(−1/2) Vᵀ, from the uncentred second moment V Λ Vᵀ of the channels."""
    channels = pixels.shape[-1]
    moment = np.zeros((channels, channels))
    for batch in pixels:
        colours = batch.reshape(len(batch), -1, channels)
        moment += (colours.swapaxes(1, 2) @ colours).sum(axis=0, dtype=np.float64)
    vectors, values, _ = np.linalg.svd(moment / (pixels.images.size // channels))
    # An eigenvector's sign is arbitrary. Fixing it gives the same numbers on every machine.
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(channels)])
    return [Mix(vectors.T / np.sqrt(values + _PREC_EPSILON)[:, np.newaxis])]


def lab(pixels: Batches) -> list[Step]:
    """CIE L*a*b* of sRGB under D65, divided by 100 so that lightness lies in [0, 1]."""
    if _is_grey(pixels, "lab"):
        return []
    gamma, offset = 2.4, 0.055
    return [
        Scale(np.array(-offset), np.array(1 + offset)),
        # The knee whose tangent passes through black.
        PowerLaw(np.array(gamma), np.array(offset / (1 + offset) * gamma / (gamma - 1))),
        Mix(_SRGB_TO_XYZ / _SRGB_TO_XYZ.sum(axis=1, keepdims=True)),
        PowerLaw(np.array(1 / 3), np.array((6 / 29) ** 3)),
        Mix(np.array([[0, 1.16, 0], [5, -5, 0], [0, 2, -2]])),
        Scale(np.array([0.16, 0, 0]), np.array(1.0)),
    ]


def _is_grey(pixels: Batches, name: str) -> bool:
    channels = pixels.shape[-1]
    if channels not in (1, 3):
        raise InputError(
            f"{name} needs red, green and blue on the last axis, which has {channels} entries. "
            "Pass images of shape (n, height, width, 3)."
        )
    return channels == 1
