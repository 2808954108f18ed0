"""Maps that mix or move pixels: cosine transforms, wavelets, whitening and the shuffle."""

import numpy as np
from scipy.fft import dct as scipy_dct
from scipy.sparse import block_diag, csr_array, eye_array, vstack

from infolens.core.arrays import Floats
from infolens.representations.long_sides import FastCosines, SparseSums
from infolens.representations.patches import sample_patches
from infolens.representations.pixels import Batches
from infolens.representations.steps import MixEach, Reorder, Separable, StackTiles, Step

_BLOCK = 8
_HAAR_LEVELS = 3
_LONGEST_DENSE_SIDE = 1024  # Up to here a full matrix is small, and its product is the fastest way.
_ZCA_PATCH = 5
_ZCA_EPSILON = 0.1  # of the mean eigenvalue, so that noise is not blown up to the signal's size


def dct(pixels: Batches) -> list[Step]:
    """The orthonormal type-II cosine transform of the whole image."""
    height, width, _ = pixels.shape
    return _cosine_steps(height, width)


def block_dct(pixels: Batches) -> list[Step]:
    """The same on 8×8 blocks. Smaller blocks at the edges get a transform of their own size."""
    height, width, _ = pixels.shape
    return _sparse_steps(_block_cosines(height), _block_cosines(width))


def dct_channels(pixels: Batches) -> list[Step]:
    """Block DCT with one pixel a block and its frequencies as channels (Gueguen et al. 2018)."""
    # A smaller block at the edge has zeros for the frequencies that it lacks.
    vertical, horizontal = (_block_cosines(side, whole_blocks=True) for side in pixels.shape[:2])
    return [*_sparse_steps(vertical, horizontal), StackTiles(np.array(_BLOCK))]


def haar(pixels: Batches) -> list[Step]:
    """Three levels of orthonormal Haar wavelets along each axis, the coarsest first."""
    height, width, _ = pixels.shape
    return _sparse_steps(_wavelets(height), _wavelets(width))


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
    back = _cosine_steps(height, width, backward=True)
    return [*_cosine_steps(height, width), MixEach(response), *back]


def shuffle(pixels: Batches) -> list[Step]:
    """One fixed permutation of the positions: the same information, harder to see."""
    height, width, _ = pixels.shape
    return [Reorder(np.random.default_rng(0).permutation(height * width))]


def _cosine_steps(height: int, width: int, *, backward: bool = False) -> list[Step]:
    """The cosine transform of the whole image or, if `backward`, its inverse."""
    if max(height, width) > _LONGEST_DENSE_SIDE:
        sides = ((1, height), (2, width))
        return [FastCosines.along(axis, size, backward=backward) for axis, size in sides]
    vertical, horizontal = _cosines(height), _cosines(width)
    return [Separable(vertical.T, horizontal.T) if backward else Separable(vertical, horizontal)]


def _sparse_steps(vertical: csr_array, horizontal: csr_array) -> list[Step]:
    """One sparse matrix along the height, and another along the width."""
    if max(*vertical.shape, *horizontal.shape) > _LONGEST_DENSE_SIDE:
        return [SparseSums.along(1, vertical), SparseSums.along(2, horizontal)]
    return [Separable(vertical.toarray(), horizontal.toarray())]


def _cosines(size: int) -> Floats:
    return np.asarray(scipy_dct(np.eye(size), norm="ortho", axis=0))


def _block_cosines(size: int, *, whole_blocks: bool = False) -> csr_array:
    sides = [min(_BLOCK, size - start) for start in range(0, size, _BLOCK)]
    matrix = csr_array(block_diag(list(map(_cosines, sides))))
    if whole_blocks:
        matrix.resize(len(sides) * _BLOCK, size)
    return matrix


def _wavelets(size: int) -> csr_array:
    coarse = eye_array(size, format="csr")
    details: list[csr_array] = []
    for _ in range(_HAAR_LEVELS):
        paired = coarse.shape[0] // 2 * 2  # an odd one out moves on to the next level as it is
        left, right = coarse[0:paired:2], coarse[1:paired:2]
        details.insert(0, (left - right) / np.sqrt(2))
        coarse = vstack([(left + right) / np.sqrt(2), coarse[paired:]], format="csr")
    return vstack([coarse, *details], format="csr")
