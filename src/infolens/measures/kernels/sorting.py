"""An argsort in linear time: a radix sort on the leading bits, then an insertion sort."""

import numpy as np
from numba import njit

from infolens.core.arrays import Floats, Integers

_DIGIT_BITS, _PASSES, _ROW_BITS = 11, 3, 30
_DIGITS = 2**_DIGIT_BITS


@njit(cache=True, nogil=True)
def sort_columns(block: Floats, orders: Integers) -> Integers:
    """Write each column's rows by value to `orders`, NaN last. Flag the columns left unsorted."""
    failed = np.zeros(len(block), np.int64)
    for j in range(len(block)):
        _radix_sort(block[j], orders[j])
        failed[j] = not _insertion_sort(block[j], orders[j])
    return failed


@njit(cache=True, nogil=True)
def _radix_sort(column: Floats, order: Integers) -> None:
    rows, bits = len(column), column.view(np.int64)
    keys, least, most = np.empty(rows, np.int64), 2**62, -(2**62)
    for i in range(rows):
        # The bits of a float's magnitude order as it does, and those of NaN are the largest.
        magnitude = (bits[i] & (2**63 - 1)) >> 2
        keys[i] = -magnitude if column[i] < 0 else magnitude
        least, most = min(least, keys[i]), max(most, keys[i])
    shift = 0
    while (most - least) >> shift >= _DIGITS**_PASSES:
        shift += 1
    slots = np.zeros((_PASSES, _DIGITS), np.uint32)
    for i in range(rows):
        key = (keys[i] - least) >> shift
        keys[i] = (key << _ROW_BITS) | i
        for place in range(_PASSES):
            slots[place, (key >> (place * _DIGIT_BITS)) & (_DIGITS - 1)] += 1
    source: Integers = keys
    destination = order
    for place in range(_PASSES):
        total = 0
        for digit in range(_DIGITS):
            slots[place, digit], total = total, total + slots[place, digit]
        for key in source:
            digit = (key >> (_ROW_BITS + place * _DIGIT_BITS)) & (_DIGITS - 1)
            destination[slots[place, digit]] = key
            slots[place, digit] += 1
        source, destination = destination, source
    for i in range(rows):
        order[i] = source[i] & (2**_ROW_BITS - 1)


@njit(cache=True, nogil=True)
def _insertion_sort(column: Floats, order: Integers) -> bool:
    """Finish a nearly right `order`, or give up once that proves it far from right."""
    moves = 0
    for i in range(1, len(order)):
        row, slot = order[i], i
        while slot > 0 and column[order[slot - 1]] > column[row]:
            order[slot] = order[slot - 1]
            slot -= 1
        order[slot] = row
        moves += i - slot
        if moves > 2 * len(order):
            return False
    return True
