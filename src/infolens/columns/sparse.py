"""Sparse columns as small dense blocks, so that work on them costs only their entries."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from infolens.core.arrays import Floats, Integers

BLOCK_CELLS = 2**18
"""So many values fit a processor's cache."""


class Entries(NamedTuple):
    """The stored `values` of the columns at `positions`, and their `rows`, as (columns, width).

    Zeros in row -1 fill each column up to the width. There are at least two, or else all of the
    column's zeros, so the block has the column's levels and its lone values. Each column has
    `hidden` more zeros than that.
    """

    positions: Integers
    values: Floats
    rows: Integers
    hidden: int


def entry_blocks(matrix: Any, positions: Integers) -> Iterator[Entries]:
    """The given columns of a CSC matrix, in blocks of those with about as many entries."""
    stored = np.diff(matrix.indptr)
    widths = np.minimum(2 ** np.ceil(np.log2(stored[positions] + 2)).astype(int), matrix.shape[0])
    for width in np.unique(widths).tolist():
        alike = positions[widths == width]
        for part in np.array_split(alike, min(-(-len(alike) * width // BLOCK_CELLS), len(alike))):
            filled = np.arange(width) < stored[part, None]
            entries = (matrix.indptr[part, None] + np.arange(width))[filled]
            values, rows = np.zeros(filled.shape), np.full(filled.shape, -1)
            values[filled], rows[filled] = matrix.data[entries], matrix.indices[entries]
            yield Entries(part, values, rows, matrix.shape[0] - width)
