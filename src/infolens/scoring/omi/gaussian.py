"""I(x; y) as a Gaussian model of uncorrelated components sees it, free of small-sample bias."""

import math

import numpy as np
from scipy.special import digamma

from infolens.core.arrays import Array, Floats, Integers
from infolens.datasets.splits import fold_rows
from infolens.scoring.codes import (
    blind_guess,
    information_ceiling,
    pointwise_information,
)
from infolens.scoring.intervals import Estimate, Noise, sampling_noise
from infolens.targets.base import Target

_FOLDS = 10
_LEAST_UNEXPLAINED = 1e-12


def gaussian_information(
    scores: Floats, target: Target, groups: Array | None, random_state: int
) -> Estimate:
    """Nats that centred principal `scores` (n, k) hold about the target; for classes, ≤ H(y)."""
    if scores.shape[1] == 0:
        return Estimate(0.0, 0.0, 0.0)
    if target.classes is None and groups is None:
        return _jointly_gaussian(scores, target.values)
    # No formula gives the bias for classes, or for rows that resemble their group's.
    gains = _cross_validated(scores / scores.std(axis=0), target, groups, random_state)
    ceiling = information_ceiling(target)
    return Estimate.around(gains.mean(), sampling_noise(gains, groups), ceiling)


def _jointly_gaussian(scores: Floats, values: Floats) -> Estimate:
    """−½ Σ log(1 − ρ²) over the canonical correlations, less its exact bias."""
    n = len(scores)
    x = _basis(scores[:, : n // 2])  # further components would leave no residual to measure
    y = _basis(values - values.mean(axis=0))[:, : n // 4]
    correlations = np.linalg.svd(x.T @ y, compute_uv=False)
    plug_in = -np.log(np.maximum(1 - correlations**2, _LEAST_UNEXPLAINED)).sum() / 2
    # From the mean log-determinant of a Wishart matrix, with and without x's degrees of freedom.
    freedom = n - 1 - np.arange(y.shape[1])
    bias = (digamma(freedom / 2) - digamma((freedom - x.shape[1]) / 2)).sum() / 2
    variance = float(correlations @ correlations) / n  # ρ²/n from each term
    return Estimate.around(plug_in - bias, Noise(variance, math.inf))


def _basis(columns: Floats) -> Floats:
    """An orthonormal basis of the columns' span, whatever their scales."""
    norms = np.linalg.norm(columns, axis=0)
    basis, lengths, _ = np.linalg.svd(columns[:, norms > 0] / norms[norms > 0], full_matrices=False)
    return np.asarray(basis[:, lengths > 1e-8])


def _cross_validated(x: Floats, target: Target, groups: Array | None, random_state: int) -> Floats:
    """Each row's share of H(y) − H(y|x), from a model that was fitted without it."""
    guess = blind_guess(target)
    predictions = np.empty((len(x), len(guess)))
    for train, held_out in fold_rows(target, _FOLDS, groups=groups, random_state=random_state):
        known, labels, queries = x[train], target.values[train], x[held_out]
        if target.classes is None:
            predictions[held_out] = _conditional_means(known, labels, queries)
        else:
            predictions[held_out] = guess + _log_likelihoods(known, labels, len(guess), queries)
    return pointwise_information(predictions, guess, target)


def _conditional_means(x: Floats, values: Floats, queries: Floats) -> Floats:
    """Under a joint Gaussian, which one imagined row along each axis keeps defined."""
    centre, mean = x.mean(axis=0), values.mean(axis=0)
    x = x - centre
    weights = np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ (values - mean))
    return np.asarray(mean + (queries - centre) @ weights)


def _log_likelihoods(x: Floats, labels: Integers, classes: int, queries: Floats) -> Floats:
    """Under one Gaussian a class, all with one covariance, up to a constant for each query."""
    sums = np.zeros((classes, x.shape[1]))
    np.add.at(sums, labels, x)
    # One imagined row at the centre for each class, and one along each axis, keep both defined.
    means = sums / (np.bincount(labels, minlength=classes) + 1)[:, np.newaxis]
    residuals = x - means[labels]
    covariance = (residuals.T @ residuals + np.eye(x.shape[1])) / len(x)
    weights = np.linalg.solve(covariance, means.T)
    return np.asarray(queries @ weights - np.einsum("ck,kc->c", means, weights) / 2)
