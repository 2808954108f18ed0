"""Maps that mix or move pixels: cosine transforms, wavelets, whitening and the shuffle."""

import numpy as np
from scipy.fft import dct as scipy_dct
from scipy.linalg import block_diag

from infolens.core.arrays import Floats
from infolens.representations.patches import sample_patches
from infolens.representations.pixels import Batches
from infolens.representations.steps import MixEach, Reorder, Separable, StackTiles, Step

_BLOCK = 8
_HAAR_LEVELS = 3
_ZCA_PATCH = 5
_ZCA_EPSILON = 0.1  # of the mean eigenvalue, so that noise is not blown up to the signal's size


def dct(pixels: Batches) -> list[Step]:
    """The orthonormal type-II cosine transform of the whole image."""
    height, width, _ = pixels.shape
    return [Separable(_cosines(height), _cosines(width))]


def block_dct(pixels: Batches) -> list[Step]:
    """The same on 8×8 blocks. Smaller blocks at the edges get a transform of their own size."""
    height, width, _ = pixels.shape
    return [Separable(_block_cosines(height), _block_cosines(width))]


def dct_channels(pixels: Batches) -> list[Step]:
    """Block DCT with one pixel a block and its frequencies as channels (Gueguen et al. 2018)."""
    # A smaller block at the edge has zeros for the frequencies that it lacks.
    vertical, horizontal = (
        np.pad(_block_cosines(side), ((0, -side % _BLOCK), (0, 0))) for side in pixels.shape[:2]
    )
    return [Separable(vertical, horizontal), StackTiles(np.array(_BLOCK))]


def haar(pixels: Batches) -> list[Step]:
    """Three levels of orthonormal Haar wavelets along each axis, the coarsest first."""
    height, width, _ = pixels.shape
    return [Separable(_wavelets(height), _wavelets(width))]


def zca(pixels: Batches) -> list[Step]:
    """Whiten every 5×5 patch by ZCA, and average the results where patches overlap.

    Made symmetric and given mirrored borders, that is a convolution which the cosine transform
    diagonalises. Its response at each frequency is positive definite, so it inverts exactly.
    """
    height, width, channels = pixels.shape
    side = min(_ZCA_PATCH, height, width)
    patches = sample_patches(pixels, side, np.random.default_rng(0))
    values, vectors = np.linalg.eigh(patches.T @ patches / len(patches))
    floor = _ZCA_EPSILON * values.mean() or 1.0
    whitening = (vectors / np.sqrt(values + floor)) @ vectors.T
    lags = np.subtract.outer(np.arange(side), np.arange(side))
    down, across = (np.cos(np.pi / n * np.multiply.outer(range(n), lags)) for n in (height, width))
    response = np.einsum(
        "uik,vjl,ijcklz->uvcz",
        down,
        across,
        whitening.reshape((side, side, channels) * 2) / side**2,
        optimize=True,
    )
    vertical, horizontal = _cosines(height), _cosines(width)
    return [Separable(vertical, horizontal), MixEach(response), Separable(vertical.T, horizontal.T)]


def shuffle(pixels: Batches) -> list[Step]:
    """One fixed permutation of the positions: the same information, harder to see."""
    height, width, _ = pixels.shape
    return [Reorder(np.random.default_rng(0).permutation(height * width))]


def _cosines(size: int) -> Floats:
    return np.asarray(scipy_dct(np.eye(size), norm="ortho", axis=0))


def _block_cosines(size: int) -> Floats:
    sides = [min(_BLOCK, size - start) for start in range(0, size, _BLOCK)]
    return np.asarray(block_diag(*map(_cosines, sides)))


def _wavelets(size: int) -> Floats:
    coarse = np.eye(size)
    details: list[Floats] = []
    for _ in range(_HAAR_LEVELS):
        paired = len(coarse) // 2 * 2  # an odd one out moves on to the next level as it is
        left, right = coarse[0:paired:2], coarse[1:paired:2]
        details.insert(0, (left - right) / np.sqrt(2))
        coarse = np.vstack([(left + right) / np.sqrt(2), coarse[paired:]])
    return np.vstack([coarse, *details])
