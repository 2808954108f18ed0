"""Sorting long columns of 64-bit keys in linear time.

A radix sort orders the keys by their leading bits, in one pass for each group of bits, or *digit*.
The few keys that share those bits are then put right by insertion. NumPy's own sort is about as
fast on many processors, but takes five times as long on some common ones, such as AMD's Zen 4.
"""

import numpy as np

from infolens.core.arrays import Booleans, Integers
from infolens.core.compiled import kernel, subroutine

_ROWS = range(2**10, 2**17)  # Shorter columns do not repay the counts, and longer ones miss caches.
_DIGITS, _DIGIT_BITS = 3, 10
_LAST_VALUE = 2**_DIGIT_BITS - 1
_MOVES_PER_KEY = 4


def sort_keys(block: Integers) -> None:
    """Sort each column of a C-ordered (columns, rows) block of int64 in place."""
    if block.shape[1] not in _ROWS:
        block.sort()
        return
    places = np.empty((_DIGITS, _LAST_VALUE + 1), np.uint32)
    spare = np.empty(block.shape[1], np.uint64)
    finished = np.empty(len(block), bool)
    _sort_columns(block, places, spare, finished)
    for column in np.flatnonzero(~finished):
        block[column].sort()


@kernel()
def _sort_columns(block: Integers, places: Integers, spare: Integers, finished: Booleans) -> None:
    """All columns go in one call, during which other threads can run."""
    for j in range(len(block)):
        least = most = block[j, 0]
        for i in range(block.shape[1]):
            least, most = min(least, block[j, i]), max(most, block[j, i])
        span, ignored = np.uint64(most) - np.uint64(least), 0
        while (span >> ignored) >= 2 ** (_DIGITS * _DIGIT_BITS):
            ignored += 1
        keys = block[j].view(np.uint64)
        finished[j] = _radix_sort(keys, np.uint64(least), ignored, places, spare)


@subroutine()
def _radix_sort(
    keys: Integers, least: np.uint64, ignored: int, places: Integers, spare: Integers
) -> bool:
    """Order `keys` by their distance from the `least`, whose last `ignored` bits get no digit.

    Return False, with the order unfinished, if too many keys differ only in those bits.
    """
    for digit in range(_DIGITS):
        for value in range(_LAST_VALUE + 1):
            places[digit, value] = 0
    for i in range(len(keys)):
        keys[i] -= least
        for digit in range(_DIGITS):
            shift = ignored + digit * _DIGIT_BITS
            places[digit, (keys[i] >> shift) & _LAST_VALUE] += 1

    source, target = keys, spare
    for digit in range(_DIGITS):
        place, shift, start = places[digit], ignored + digit * _DIGIT_BITS, 0
        for value in range(len(place)):
            place[value], start = start, start + place[value]
        for i in range(len(keys)):
            key = source[i]
            value = (key >> shift) & _LAST_VALUE
            slot = place[value]
            target[slot], place[value] = key, slot + 1
        source, target = target, source

    # The insertion writes into `keys`, and adds the least one back as it goes.
    moves = _MOVES_PER_KEY * len(keys)
    for i in range(len(keys)):
        key, slot = source[i], i
        while slot > 0 and key < keys[slot - 1] - least and moves > 0:
            keys[slot], slot, moves = keys[slot - 1], slot - 1, moves - 1
        keys[slot] = key + least
    return moves > 0
