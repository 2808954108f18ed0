"""The top of a covariance spectrum, from a few passes over batches and no covariance matrix."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Floats
from infolens.representations.pixels import Batches

_OVERSAMPLING = 46
_MOST_PASSES = 10
_SETTLED = 0.01  # nats of entropy that a pass may still add to the average component
_NEGLIGIBLE = 1e-9  # of the largest eigenvalue: below this, single precision holds only rounding


@dataclass(frozen=True)
class Components:
    """Principal components: falling `variances` (k,) and every row's centred `scores` (n, k)."""

    variances: Floats
    scores: Floats


def principal_components(rows: Batches, count: int, rng: np.random.Generator) -> Components:
    """The `count` leading components, or as many as vary, by randomised subspace iteration.

    Each pass multiplies by the centred data X and by Xᵀ (Halko, Martinsson and Tropp 2011).
    The start is a random mix of the rows themselves, so a rotation of the data changes nothing.
    """
    n, dimensions = len(rows.images), math.prod(rows.shape)
    width = min(count + _OVERSAMPLING, n - 1, dimensions)
    mean, directions = _mean_and_mixes(rows, rng.standard_normal((n, width)))
    entropy = -math.inf
    for _ in range(_MOST_PASSES):
        basis = directions @ _orthonormaliser(directions).astype(directions.dtype)
        if basis.shape[1] == 0:
            return Components(np.zeros(0), np.zeros((n, 0)))
        scores, directions = _multiply_twice(rows, mean, basis)
        # Rayleigh-Ritz on the span of the scores uses both products of the pass.
        to_unit = _orthonormaliser(scores)
        directions = directions @ to_unit.astype(directions.dtype)
        squares, rotation = _eigenpairs(directions)
        squares, rotation = squares[:count], rotation[:, :count]
        previous, entropy = entropy, float(np.log(squares).mean()) / 2
        if entropy - previous < _SETTLED or width in (n - 1, dimensions):
            break
    return Components(squares / (n - 1), scores @ (to_unit @ rotation * np.sqrt(squares)))


def _mean_and_mixes(rows: Batches, weights: Floats) -> tuple[Floats, Floats]:
    """The mean row, and Xᵀ times the centred `weights`, in one pass."""
    origin = rows.first().ravel()
    weights = np.column_stack([weights - weights.mean(axis=0), np.ones(len(weights))])
    total = np.zeros((weights.shape[1], len(origin)), origin.dtype)
    start = 0
    for flat in _centred(rows, origin):
        total += weights[start : start + len(flat)].T.astype(flat.dtype) @ flat
        start += len(flat)
    return origin + total[-1] / len(weights), total[:-1].T


def _multiply_twice(rows: Batches, mean: Floats, basis: Floats) -> tuple[Floats, Floats]:
    """X · basis and Xᵀ · X · basis, in one pass."""
    total = np.zeros(basis.shape[::-1], basis.dtype)
    scores = []
    for flat in _centred(rows, mean):
        scores.append(flat @ basis)
        total += scores[-1].T @ flat
    return np.concatenate(scores), total.T


def _centred(rows: Batches, centre: Floats) -> Iterator[Floats]:
    """Flat batches, large enough that the products outweigh adding each to its total."""
    for batch in rows.batches(times_larger=4):
        flat = batch.reshape(len(batch), -1)
        flat -= centre
        yield flat


def _eigenpairs(columns: Floats) -> tuple[Floats, Floats]:
    """The falling eigenvalues of columnsᵀ · columns that are not negligible, and their vectors."""
    precise = columns.astype(np.float64, copy=False)
    values, vectors = np.linalg.eigh(precise.T @ precise)
    kept = np.flatnonzero(values > _NEGLIGIBLE * values[-1])[::-1]
    return values[kept], vectors[:, kept]


def _orthonormaliser(columns: Floats) -> Floats:
    """The matrix that turns `columns` into an orthonormal basis of their span."""
    values, vectors = _eigenpairs(columns)
    return vectors / np.sqrt(values)
