"""A 64-bit number for each row, which is equal for rows with equal values in the given columns.

The fingerprints of separate columns add up, modulo 2⁶⁴, to that of all of them together.
"""

from typing import Any

import numpy as np
from scipy import sparse

from infolens.columns.survey import blocks, dense_block
from infolens.core.arrays import Array, Floats, Integers

_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio


def row_fingerprints(matrix: Any, positions: Integers, salt: int = 0) -> Array:
    """The fingerprints of a dense or CSC matrix. Those with another `salt` are unrelated."""
    total = np.zeros(matrix.shape[0], np.uint64)
    if sparse.issparse(matrix):
        entries = matrix[:, positions].tocoo()
        np.add.at(total, entries.row, _scrambled(entries.data, salt + positions[entries.col]))
        return total
    for part in blocks(positions, len(total)):
        total += _scrambled(dense_block(matrix, part), salt + part[:, None]).sum(axis=0)
    return total


def _scrambled(values: Floats, places: Integers) -> Array:
    """Bits that look random for each value in each place, but are 0 for the value 0."""
    # Both zeros, and all kinds of NaN, must have the same bits.
    bits = np.where(np.isnan(values), np.nan, values + np.float64(0)).view(np.uint64)
    bits ^= bits >> np.uint64(32)
    bits *= (2 * places.astype(np.uint64) + np.uint64(1)) * _ODD
    for _ in range(2):
        bits ^= bits >> np.uint64(29)
        bits *= _ODD
    return bits
