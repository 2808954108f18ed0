"""Compiled loops of ReliefF. Two values of column j differ by min(|a − b|·scales[j], 1)."""

import numpy as np
from numba import njit

from infolens.core.arrays import Array, Floats, Integers

_TILE_VALUES = 2**15


@njit(cache=True, nogil=True, fastmath=True)
def distances_from(values: Array, scales: Floats, start: int, stop: int) -> Floats:
    """The summed differences between rows `start` to `stop` of `values` and every row."""
    rows, columns = values.shape
    distances = np.empty((stop - start, rows), np.float32)
    tile = max(_TILE_VALUES // columns, 8)  # rows that stay in the cache while the others pass
    for top in range(0, rows, tile):
        for i in range(start, stop):
            row = values[i]
            for other in range(top, min(top + tile, rows)):
                far, total = values[other], np.float32(0)
                for j in range(columns):
                    gap = abs(np.float32(row[j]) - np.float32(far[j]))
                    total += min(gap * scales[j], np.float32(1))
                distances[i - start, other] = total
    return distances


@njit(cache=True, nogil=True)
def nearest_by_class(distances: Floats, start: int, classes: Integers, count: int) -> Integers:
    """The `count` rows of each class nearest to each row from `start` on, padded with -1."""
    nearest = np.full((len(distances), classes.max() + 1, count), -1)
    reach = np.empty(nearest.shape[1:], np.float32)
    for i in range(len(distances)):
        reach[:] = np.inf
        for other in range(len(classes)):
            distance, kind, slot = distances[i, other], classes[other], count - 1
            if distance >= reach[kind, slot] or other == start + i:
                continue
            while slot > 0 and distance < reach[kind, slot - 1]:
                reach[kind, slot] = reach[kind, slot - 1]
                nearest[i, kind, slot] = nearest[i, kind, slot - 1]
                slot -= 1
            reach[kind, slot], nearest[i, kind, slot] = distance, other
    return nearest


@njit(cache=True, nogil=True, fastmath=True)
def sum_differences(
    values: Array, scales: Floats, rows: Integers, others: Integers, weights: Floats
) -> Floats:
    """Each column's differences over the pairs (`rows`, `others`), summed with `weights`."""
    totals = np.zeros(values.shape[1])
    for pair in range(len(rows)):
        row, far = values[rows[pair]], values[others[pair]]
        for j in range(len(totals)):
            gap = abs(np.float32(row[j]) - np.float32(far[j]))
            totals[j] += weights[pair] * min(gap * scales[j], np.float32(1))
    return totals
