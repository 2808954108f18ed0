"""Sorting with the order of the rows, at nearly the speed of sorting values alone.

Sorting values is several times as fast as finding their order. So the values become whole numbers
that sort alike, and carry their row in place of their last bits.
"""

import numpy as np

from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.compiled import kernel
from infolens.information.measures.kernels.radix import sort_keys

_MAGNITUDE = 2**63 - 1
_WORTH_COMPILING = 2**15  # values


def sort_block(block: Floats) -> tuple[Floats, Integers]:
    """Each column of a C-ordered (columns, rows) block sorted, with NaN last, and its order."""
    if block.size < _WORTH_COMPILING:
        orders = np.argsort(block)
        return np.take_along_axis(block, orders, axis=1), orders
    row_mask = (1 << block.shape[1].bit_length()) - 1
    ordered, orders = np.empty(block.shape), np.empty(block.shape, np.int64)
    _pack(block.view(np.int64), row_mask, orders)
    sort_keys(orders)
    wrong = np.empty(len(block), bool)
    _unpack(block, row_mask, orders, ordered, wrong)
    for column in np.flatnonzero(wrong):
        mended = np.argsort(ordered[column], kind="stable")
        ordered[column], orders[column] = ordered[column, mended], orders[column, mended]
    return ordered, orders


@kernel()
def _pack(bits: Integers, row_mask: int, keys: Integers) -> None:
    """The bits of a float order as it does, once those of a negative one are flipped."""
    for j in range(bits.shape[0]):
        for i in range(bits.shape[1]):
            keys[j, i] = (bits[j, i] ^ (bits[j, i] >> 63 & _MAGNITUDE)) & ~row_mask | i


@kernel()
def _unpack(block: Floats, row_mask: int, keys: Integers, ordered: Floats, wrong: Booleans) -> None:
    """Flag a column as `wrong` if a number follows a larger one, or a NaN."""
    for j in range(block.shape[0]):
        falls, last = False, -np.inf
        for i in range(block.shape[1]):
            row = keys[j, i] & row_mask
            value = block[j, row]
            falls |= (value == value) & (not value >= last)
            keys[j, i], ordered[j, i], last = row, value, value
        wrong[j] = falls
