"""Gaussian windows between two sets of points: the pair sums that every estimate is made of."""

import numpy as np

from infolens.core.arrays import Floats

# Below this, products of two overlaps are denormal in single precision and many times slower.
_LEAST_EXPONENT = -30.0


def overlaps(points: Floats, others: Floats, bandwidth: float) -> Floats:
    """exp(−|a − b|² / 4σ²) for every pair: two windows of variance σ² convolve to 2σ²."""
    a, b = points / (2 * bandwidth), others / (2 * bandwidth)
    # One product gives 2a·b − |a|² − |b|², which spares two passes over the pairs.
    left = np.column_stack([2 * a, -(a * a).sum(axis=1), -np.ones(len(a), a.dtype)])
    right = np.column_stack([b, np.ones(len(b), b.dtype), (b * b).sum(axis=1)])
    exponents: Floats = left @ right.T
    np.clip(exponents, _LEAST_EXPONENT, 0, out=exponents)
    return np.exp(exponents, out=exponents)


def pull(weighted: Floats, points: Floats, others: Floats, bandwidth: float) -> Floats:
    """The gradient, with respect to `points`, of the sum of `weighted` overlaps."""
    sums = weighted @ np.column_stack([others, np.ones(len(others), others.dtype)])
    return np.asarray((sums[:, :-1] - sums[:, -1:] * points) / (2 * bandwidth**2))


def row_sums(pairs: Floats) -> Floats:
    """The sum of each row, as a product: several times faster than `sum` on short rows."""
    return pairs @ np.ones(pairs.shape[1], pairs.dtype)
