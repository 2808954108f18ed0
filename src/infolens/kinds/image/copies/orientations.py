"""The eight ways to lay an image down: four quarter turns, each with its mirror image."""

import numpy as np

from infolens.core.arrays import Array, Floats, Integers

ORIENTATIONS = ("", "mirrored", "flipped", *["turned"] * 5)
"""What each orientation is called. The first leaves an image as it is."""

UPRIGHT = 2
"""How many of the orientations, from the first, keep the top at the top."""


def oriented(images: Array, orientation: int) -> Array:
    """Square `images` of shape (n, side, side, ...) in one of the orientations."""
    images = images[:, :, ::-1] if orientation & 1 else images
    images = images[:, ::-1] if orientation & 2 else images
    return images.swapaxes(1, 2) if orientation & 4 else images


def best_orientations(first: Floats, second: Floats, tried: int = len(ORIENTATIONS)) -> Integers:
    """For each grey image of `second`, the orientation in which it is most like that of `first`."""
    gains = [(first * (oriented(second, each) - second)).sum(axis=(1, 2)) for each in range(tried)]
    return np.asarray(np.argmax(gains, axis=0))
