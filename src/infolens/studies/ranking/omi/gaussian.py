"""I(x; y) as a Gaussian model of uncorrelated components sees it, free of small-sample bias."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import digamma

from infolens.core.arrays import Array, Floats, Integers
from infolens.data.splits import Fold, fold_rows
from infolens.evaluation.engine import cross_validate
from infolens.evaluation.intervals import Estimate, Noise
from infolens.models.estimators import Coefficients
from infolens.targets.base import Target

_FOLDS = 10
_ROWS_FOR_A_COMPONENT = 4
_LEAST_UNEXPLAINED = 1e-12


def gaussian_information(
    scores: Floats, target: Target, groups: Array | None, random_state: int
) -> Estimate:
    """Nats that centred principal `scores` (n, k) hold about the target; for classes, ≤ H(y)."""
    if scores.shape[1] == 0:
        return Estimate(0.0, 0.0, 0.0)
    if not target.discrete and groups is None:
        return _jointly_gaussian(scores, target.values)
    # No formula gives the bias for classes, or for rows that resemble their group's.
    # With nearly as many components as rows, all the rows would lie equally far from each other.
    leading = scores[:, : len(scores) // _ROWS_FOR_A_COMPONENT]
    x, target = leading / leading.std(axis=0), target.plain()

    def learner(fold: Fold) -> Floats:
        return target.take(fold.train).fit(_Gaussian(x[fold.train])).predict(x[fold.held_out])

    folds = fold_rows(target, _FOLDS, groups=groups, random_state=random_state)
    return cross_validate(learner, folds, target, groups).information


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
    return Estimate.around(plug_in - bias, Noise(variance, math.inf), n)


def _basis(columns: Floats) -> Floats:
    """An orthonormal basis of the columns' span, whatever their scales."""
    largest = np.abs(columns).max(axis=0)
    scaled = columns[:, largest > 0] / largest[largest > 0]  # Its squares cannot overflow.
    basis, lengths, _ = np.linalg.svd(scaled / np.linalg.norm(scaled, axis=0), full_matrices=False)
    return np.asarray(basis[:, lengths > 1e-8])


@dataclass(frozen=True, eq=False)
class _Gaussian:
    """An `Estimator`. One imagined row along each axis keeps its covariance invertible."""

    train: Floats

    def classify(self, codes: Integers) -> Coefficients:
        """Under one Gaussian for each class, all with one covariance."""
        x, sizes = self.train, np.bincount(codes)
        sums = np.zeros((len(sizes), x.shape[1]))
        np.add.at(sums, codes, x)
        means = sums / (sizes + 1)[:, np.newaxis]  # with one imagined row at the centre
        residuals = x - means[codes]
        covariance = (residuals.T @ residuals + np.eye(x.shape[1])) / len(x)
        weights = np.linalg.solve(covariance, means.T)
        intercepts = np.log(sizes + 0.5) - np.einsum("ck,kc->c", means, weights) / 2
        return Coefficients(weights, intercepts, floor=np.finfo(float).tiny)

    def regress(self, values: Floats) -> Coefficients:
        """The conditional means under a joint Gaussian."""
        centre, mean = self.train.mean(axis=0), values.mean()
        x = self.train - centre
        weights = np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ (values - mean))
        return Coefficients(weights[:, np.newaxis], mean - centre @ weights)
