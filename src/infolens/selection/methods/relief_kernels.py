"""Compiled loops of ReliefF. Two values of column j differ by min(|a − b|·scales[j], 1)."""

import numpy as np

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.compiled import kernel

_TILE_VALUES = 2**15


@kernel(fastmath=True)
def fill_distances(values: Array, scales: Floats, centres: Integers, distances: Floats) -> None:
    """Write the summed differences between the rows `centres` of `values` and every row."""
    rows, columns = values.shape
    tile = max(_TILE_VALUES // columns, 8)  # rows that stay in the cache while the others pass
    for top in range(0, rows, tile):
        for i in range(len(centres)):
            row = values[centres[i]]
            for other in range(top, min(top + tile, rows)):
                far, total = values[other], np.float32(0)
                for j in range(columns):
                    gap = abs(np.float32(row[j]) - np.float32(far[j]))
                    total += min(gap * scales[j], np.float32(1))
                distances[i, other] = total


@kernel()
def find_nearest(
    distances: Floats, centres: Integers, classes: Integers, reach: Floats, nearest: Integers
) -> None:
    """Write the rows of each class that are nearest to each centre, and their distances.

    `nearest` and `reach` have the shape (centres, classes, neighbours). `reach` starts infinite.
    """
    for i in range(len(centres)):
        for other in range(len(classes)):
            distance, kind, slot = distances[i, other], classes[other], reach.shape[2] - 1
            if distance >= reach[i, kind, slot] or other == centres[i]:
                continue
            while slot > 0 and distance < reach[i, kind, slot - 1]:
                reach[i, kind, slot] = reach[i, kind, slot - 1]
                nearest[i, kind, slot] = nearest[i, kind, slot - 1]
                slot -= 1
            reach[i, kind, slot], nearest[i, kind, slot] = distance, other


@kernel(fastmath=True)
def add_differences(
    values: Array, scales: Floats, rows: Integers, others: Integers, weights: Floats, totals: Floats
) -> None:
    """Add each column's differences over the pairs (`rows`, `others`), times their `weights`."""
    for pair in range(len(rows)):
        row, far = values[rows[pair]], values[others[pair]]
        for j in range(len(totals)):
            gap = abs(np.float32(row[j]) - np.float32(far[j]))
            totals[j] += weights[pair] * min(gap * scales[j], np.float32(1))
