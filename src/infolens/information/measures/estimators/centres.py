"""The rows whose neighbours are sought, where seeking them for every row would take too long.

In many dimensions a search reads nearly all rows, so the time for all rows is quadratic. An
estimate is a mean over rows, and the mean over a sample of them aims at the same value.
"""

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.core.notes import Note

_TREE_DIMENSIONS = 4  # Up to here a k-d tree finds neighbours in logarithmic time.
_BLIND_DIMENSIONS = 12  # From here on it hardly helps.
_FEWEST_CENTRES = 1000
_DISTANCES = 4 * 10**6


def centre_count(dimensions: int, rows: int) -> int:
    """About how many of the `rows` are centres."""
    if dimensions <= _TREE_DIMENSIONS:
        return rows
    affordable = _FEWEST_CENTRES * 1.6 ** max(_BLIND_DIMENSIONS - dimensions, 0)
    return min(max(int(affordable), _DISTANCES // rows), rows)


def centre_notes(dimensions: int, rows: int) -> list[Note]:
    """A note if only some rows are centres."""
    if (count := centre_count(dimensions, rows)) == rows:
        return []
    message = f"averaged over about {count:,} rows, whose neighbours were sought among all {rows:,}"
    return [Note("sampled", "The estimate", message)]


def centre_weights(numbers: Floats, codes: Integers) -> Floats:
    """The share of the sample that each row stands for, which is 0 unless it is a centre.

    Centres are evenly spaced by how far out they lie, so they depend on no seed and no order of
    the rows. Rare levels of the `codes` get more than their share, and weigh less for it.
    """
    count, peers = centre_count(*numbers.shape), np.bincount(codes)[codes]
    if count == len(codes):
        return np.full(count, 1 / count)
    chances = np.clip(count / (4 * (codes.max() + 1) * peers), count / len(codes), 1)
    order = np.lexsort((np.abs(numbers).sum(axis=0), peers))
    drawn = order[np.diff(np.rint(np.cumsum(chances[order])), prepend=0) > 0]
    weights = np.zeros(len(codes))
    weights[drawn] = 1 / chances[drawn]
    return np.asarray(weights / weights.sum())
