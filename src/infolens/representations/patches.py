"""Small square patches drawn from images, for the statistics that all positions share."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from infolens.core.arrays import Floats
from infolens.representations.pixels import Batches

_PATCHES = 20_000


def sample_patches(pixels: Batches, side: int, rng: np.random.Generator) -> Floats:
    """Centred patches of shape (patches, side · side · channels), as many from each image."""
    height, width, channels = pixels.shape
    each = math.ceil(_PATCHES / len(pixels.images))
    drawn = []
    for batch in pixels:
        windows = sliding_window_view(batch, (side, side, channels), axis=(1, 2, 3))
        image = np.arange(len(batch)).repeat(each)
        top, left = rng.integers([height - side + 1, width - side + 1], size=(len(image), 2)).T
        drawn.append(windows[image, top, left].reshape(len(image), -1))
    patches = np.concatenate(drawn, dtype=np.float64)
    patches -= patches.mean(axis=0)
    return patches
