"""Entropy and information, in nats, of the Gaussian with the sample's covariance."""

import math

import numpy as np
from scipy.special import digamma

from infolens.core.arrays import Floats

_RANK_TOLERANCE = 1e-7


def gaussian_entropy(numbers: Floats, weights: Floats | None = None) -> float:
    """½·log det(2πe·Σ) of a (d, rows) block; −∞ where some columns determine another."""
    scaled, scales = _standardised(numbers, weights)
    spreads = np.linalg.svd(scaled, compute_uv=False)
    if len(spreads) < len(numbers) or spreads.min() < _RANK_TOLERANCE:
        return -np.inf
    return float((np.log(spreads * np.sqrt(math.tau * math.e)) + np.log(scales)).sum())


def gaussian_information(x: Floats, y: Floats, z: Floats, weights: Floats | None = None) -> float:
    """−½·Σ log(1 − ρ²) over the canonical correlations of x and y, with z regressed out."""
    given = _basis(_standardised(z, weights)[0])
    scaled = (_standardised(block, weights)[0] for block in (x, y))
    return _canonical_information(*(_basis(block - block @ given.T @ given) for block in scaled))


def corrected_gaussian_information(x: Floats, y: Floats) -> float:
    """`gaussian_information` less its exact bias on Gaussian data; 0 with too few rows for that."""
    first, second = (_basis(_standardised(block, None)[0]) for block in (x, y))
    rows, steps = x.shape[1], np.arange(1, len(first) + 1)
    if rows <= 2 * (len(first) + len(second)):
        return 0.0
    # A Wishart matrix has E log det = Σ ψ((rows − i) / 2) and terms that cancel here.
    bias = (digamma((rows - steps) / 2) - digamma((rows - len(second) - steps) / 2)).sum() / 2
    return _canonical_information(first, second) - float(bias)


def deviations(block: Floats) -> Floats:
    """The standard deviation of each column of a (columns, rows) block, at any scale."""
    return _standardised(block, None)[1]


def _largest(block: Floats) -> Floats:
    """In units of its largest value, no column's squares overflow or vanish."""
    return np.asarray(np.abs(block).max(axis=1, initial=np.finfo(float).tiny))


def _canonical_information(first: Floats, second: Floats) -> float:
    unexplained = 1 - np.linalg.svd(first @ second.T, compute_uv=False) ** 2
    return np.inf if (unexplained < 1e-13).any() else abs(float(np.log(unexplained).sum())) / 2


def _standardised(block: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """Centred columns of length 1 (or 0), whose products are correlations, and their deviations."""
    shares = (
        np.full(block.shape[1], 1 / block.shape[1]) if weights is None else weights / weights.sum()
    )
    shifted = block - block[:, :1]  # a constant becomes exactly 0
    centred = (shifted - (shifted @ shares)[:, None]) * np.sqrt(shares)
    largest = _largest(centred)
    scales = np.linalg.norm(centred / largest[:, None], axis=1) * largest
    return centred / np.where(scales > 0, scales, 1)[:, None], scales


def _basis(block: Floats) -> Floats:
    """Orthonormal rows that span the block, so that copies and constants add nothing."""
    _, spreads, basis = np.linalg.svd(block, full_matrices=False)
    return basis[spreads > _RANK_TOLERANCE]
