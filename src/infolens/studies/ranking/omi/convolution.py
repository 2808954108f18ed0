"""What a weight-sharing linear model sees of an image."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from infolens.core.arrays import Floats
from infolens.representations.patches import sample_patches
from infolens.representations.pixels import Batches
from infolens.representations.steps import Mix, Separable, StackTiles

_PATCH = 5
_FILTERS = 16
_GRID = 4


def pooled_responses(pixels: Batches, rng: np.random.Generator) -> Batches:
    """The responses of the 16 principal 5×5 patches, pooled on a 4×4 grid.

    Filtering and pooling are both linear, so each cell's patches are pooled first and filtered
    once. Images with a side under 20 get smaller patches.
    """
    height, width, _ = pixels.shape
    side = max(1, min(_PATCH, height // _GRID, width // _GRID))
    _, _, filters = randomized_svd(sample_patches(pixels, side, rng), _FILTERS, random_state=0)
    pool = Separable(_pooling(height, side), _pooling(width, side))
    return Batches(pixels.then([pool, StackTiles(np.array(side)), Mix(filters)]).joined())


def _pooling(size: int, side: int) -> Floats:
    """Unit rows, one for each cell and offset in the patch, that add up the cell's positions."""
    positions = np.arange(size - side + 1)
    cells = np.array_split(positions, min(_GRID, len(positions)))
    pooling = np.zeros((len(cells), side, size))
    for index, cell in enumerate(cells):
        for offset in range(side):
            pooling[index, offset, cell + offset] = 1 / np.sqrt(len(cell))
    return pooling.reshape(-1, size)
