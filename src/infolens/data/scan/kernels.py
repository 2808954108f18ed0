"""Loops over the bytes of Arrow's text, where cell i is `content[offsets[i] : offsets[i + 1]]`."""

import numpy as np

from infolens.core.arrays import Array, Booleans
from infolens.core.compiled import kernel, subroutine

_START, _PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)  # Those of FNV-1a.
_ZERO, _NINE, _MINUS = b"09-"


@kernel()
def hash_cells(offsets: Array, content: Array, hashes: Array) -> None:
    """A hash of each cell."""
    for cell in range(len(hashes)):
        value = _START
        for at in range(np.uint64(offsets[cell]), np.uint64(offsets[cell + 1])):
            value = (value ^ np.uint64(content[at])) * _PRIME
        hashes[cell] = value


@kernel()
def mark_new_shapes(offsets: Array, content: Array, seen: Array, room: int, new: Booleans) -> int:
    """Mark as `new` the first cell of each shape, while there is `room`, and give what is left.

    `seen` is a hash table of the earlier shapes, whose size is a power of two above that room.
    """
    last = np.uint64(len(seen) - 1)
    for cell in range(len(new)):
        shape = _shape(content, np.uint64(offsets[cell]), np.uint64(offsets[cell + 1]))
        slot = (shape >> np.uint64(32)) & last
        while seen[slot] and seen[slot] != shape:
            slot = (slot + np.uint64(1)) & last
        if not seen[slot]:
            seen[slot], new[cell] = shape, True
            room -= 1
            if not room:
                break
    return room


@subroutine(inline="always")
def _shape(content: Array, start: np.uint64, end: np.uint64) -> np.uint64:
    """A hash of a cell, in which a run of digits counts only for what may change its type.

    A first run may be a code with a leading zero, a year, a Unix time or too long for a float.
    A later one may be thousands, a year, or a fraction of nothing but zeros.
    """
    one, shape, is_first = np.uint64(1), _START, True
    at = start + np.uint64(end - start > one and content[start] == _MINUS)
    while at < end:
        first, bits = at, 0
        while at < end and _ZERO <= content[at] <= _NINE:
            bits |= content[at]
            at += one
        if at == first:
            symbol = np.int64(content[at])
            at += one
        else:
            size = np.int64(at - first)
            if is_first:
                padded = size > 1 and content[first] == _ZERO
                symbol = 256 + padded + 2 * (size == 4) + 4 * (size > 7) + 8 * (size > 15)
            else:
                symbol = 512 + (bits == _ZERO) + 2 * (size == 3) + 4 * (size == 4)
            is_first = False
        shape = (shape ^ np.uint64(symbol)) * _PRIME
    return shape * _PRIME | one
