"""Compiled loops that pack codes into bit planes, and count contingency tables from those."""

import numpy as np

from infolens.core.arrays import Array, Integers
from infolens.core.compiled import kernel, subroutine


@kernel()
def count_planes(planes: Array, positions: Integers, masks: Array, tables: Array) -> None:
    """Count (columns, levels - 1, words) bit `planes` in (cells, words) `masks`, bar level 0."""
    for k in range(len(positions)):
        for level in range(tables.shape[1] - 1):
            plane = planes[positions[k], level]
            for cell in range(len(masks)):
                mask, total = masks[cell], np.uint64(0)
                for word in range(len(plane)):
                    total += _ones(plane[word] & mask[word])
                tables[k, level + 1, cell] = total


@subroutine()
def _ones(word: np.uint64) -> np.uint64:
    """The number of set bits. LLVM knows this idiom, and emits the processor's own instruction."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (word * np.uint64(0x0101010101010101)) >> np.uint64(56)


def pack_rows(matrix: Array, low: np.uint8, planes: Array) -> int:
    """Set bit i of `planes[j, level]` where the C-ordered byte `matrix[i, j]` is low + level + 1.

    Returns the largest offset from `low`, modulo 256.
    """
    strip = min(matrix.shape[1], 2**14)
    octets, largest = np.empty((planes.shape[1], 8, strip), np.uint8), np.zeros(strip, np.uint8)
    _pack_strips(matrix, low, planes, octets, np.empty(strip, np.uint64), largest)
    return int(largest.max())


@kernel()
def _pack_strips(
    matrix: Array, low: np.uint8, planes: Array, octets: Array, words: Array, largest: Array
) -> None:
    """Words are built for a strip of columns at a time, which reads the rows as they lie."""
    (rows, columns), strip = matrix.shape, len(words)
    for left in range(0, columns, strip):
        width = min(strip, columns - left)
        for top in range(0, rows, 64):
            octets[:] = 0
            for i in range(min(64, rows - top)):
                row, bit = matrix[top + i, left : left + width], np.uint8(1 << i % 8)
                for j in range(width):
                    largest[j] = max(largest[j], np.uint8(row[j] - low))
                for level in range(planes.shape[1]):
                    value, octet = np.uint8(low + level + 1), octets[level, i // 8]
                    for j in range(width):
                        octet[j] |= bit if row[j] == value else np.uint8(0)
            for level in range(planes.shape[1]):
                for j in range(width):
                    word = np.uint64(0)
                    for k in range(8):
                        word |= np.uint64(octets[level, k, j]) << np.uint64(8 * k)
                    words[j] = word
                for j in range(width):
                    planes[left + j, level, top // 64] = words[j]


@kernel()
def narrow(values: Array, small: Array) -> bool:
    """Copy flat `values` to the int8 `small`, and tell whether all of them survive that."""
    for start in range(0, len(values), 4096):
        source, copy, exact = values[start : start + 4096], small[start : start + 4096], True
        for i in range(len(source)):
            copy[i] = source[i] if -128 <= source[i] <= 127 else 0
            exact &= copy[i] == source[i]
        if not exact:
            return False
    return True
