"""Stochastic ascent on batches of rows, which is what keeps time and memory free of n²."""

from collections.abc import Callable

import numpy as np

from infolens.core.arrays import Floats, Integers

Gradient = Callable[[Floats], Floats]

_MOMENTUM = 0.8


def draw(rows: int, size: int, rng: np.random.Generator) -> Integers:
    """A batch of distinct rows: all of them, where there are no more than `size`."""
    return np.arange(rows) if rows <= size else rng.choice(rows, size, replace=False)


def climb(
    point: Floats,
    gradient: Gradient,
    rates: Floats,
    constrain: Callable[[Floats], Floats] = np.asarray,
) -> Floats:
    """Step uphill once for each of the `rates`, which are the longest that the steps can be.

    Only the gradient's direction is used, since its size varies by orders of magnitude with the
    bandwidth and the dimension. Directions that disagree cancel, so steps shorten near a summit.
    """
    velocity = np.zeros_like(point)
    for rate in rates:
        slope = gradient(point)
        velocity *= _MOMENTUM
        velocity += (1 - _MOMENTUM) * slope / (np.linalg.norm(slope) or 1)
        point = constrain(point + float(rate) * velocity)
    return point


def orthonormal(matrix: Floats) -> Floats:
    """The nearest matrix with orthonormal columns."""
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return np.asarray(left @ right)


def along_constraint(slope: Floats, directions: Floats) -> Floats:
    """The part of `slope` that keeps `directions` orthonormal, to first order."""
    inner = directions.T @ slope
    return np.asarray(slope - directions @ (inner + inner.T) / 2)
