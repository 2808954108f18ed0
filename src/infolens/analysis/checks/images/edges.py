"""Images as patterns of fine edges, in which a fixed mark stands out and a photograph does not.

A *pattern* holds the sign of the Laplacian: +1 where a pixel is brighter than the mean of its four
neighbours, −1 where it is darker. Over many photographs each pixel's signs cancel, however bright
or colourful they are. Under a watermark they agree, even where it is faint.
"""

from collections.abc import Sequence

import numpy as np

from infolens.core.arrays import Array, Floats, Integers
from infolens.kinds.image.decoding import Resolution, resize

GRID = 8
"""Patterns are summed up in so many cells a side."""

_PATCH = 32
_MOSTLY = 0.9


def typical_shape(sketches: Sequence[Array]) -> Resolution:
    """The median height and width."""
    height, width = np.median([sketch.shape for sketch in sketches], axis=0)
    return int(height), int(width)


def stretched_patterns(sketches: Sequence[Array]) -> Array:
    """Patterns of the images at one shape. A mark that scales with its image keeps its place."""
    shape = typical_shape(sketches)
    return np.array([_signs(resize(s[..., np.newaxis], shape)[..., 0]) for s in sketches])


def anchored_patterns(sketches: Sequence[Array]) -> Array | None:
    """Patterns of nine patches: the corners, the middles of the sides, and the centre.

    A mark at a fixed distance from a corner keeps its place here, whatever the image's shape.
    Images of one shape need no such patterns, and get None.
    """
    shape = typical_shape(sketches)
    if np.mean([sketch.shape == shape for sketch in sketches]) >= _MOSTLY:
        return None
    patch = min(_PATCH, min(shape) // 2)
    return np.array(
        [_signs(s)[_anchored(s.shape[0], patch)][:, _anchored(s.shape[1], patch)] for s in sketches]
    )


def cell_numbers(shape: tuple[int, ...]) -> Integers:
    """For each pixel, the cell of the grid that holds it, counted in reading order."""
    down, across = (np.arange(length) * GRID // length for length in shape)
    return np.asarray(GRID * down[:, np.newaxis] + across)


def cell_sums(values: Floats) -> Floats:
    """The sums of an image's `values` in each cell, of shape (8, 8)."""
    sums = np.bincount(cell_numbers(values.shape).ravel(), values.ravel())
    return sums.astype(float).reshape(GRID, GRID)


def _signs(grey: Array) -> Array:
    values = grey.astype(np.int16)
    around = values[2:, 1:-1] + values[:-2, 1:-1] + values[1:-1, 2:] + values[1:-1, :-2]
    signs = np.zeros(grey.shape, dtype=np.int8)
    signs[1:-1, 1:-1] = np.sign(4 * values[1:-1, 1:-1] - around)
    return signs


def _anchored(length: int, patch: int) -> Integers:
    """The positions of the first, the middle and the last `patch` pixels along a side."""
    starts = np.array([[0], [(length - patch) // 2], [length - patch]])
    return np.asarray((starts + np.arange(patch)).ravel().clip(0, length - 1))
