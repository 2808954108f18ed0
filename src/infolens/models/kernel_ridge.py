"""Kernel ridge regression, with its penalty chosen by exact leave-one-out predictions.

The model answers with a weighted sum of the training labels, in which similar rows count most. For
a kernel matrix K and a penalty λ, its weights are α = G·y with G = (K + λI)⁻¹. Had the rows b been
left out, their errors would have been G_bb⁻¹·α_b. So one eigendecomposition of K gives every row a
held-out prediction at every penalty (Rifkin and Lippert 2007).
"""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.special import log_softmax

from infolens.core.arrays import Array, Floats, Integers

_PENALTIES = (3, 1, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001)
_MOST_ROWS_FOR_THE_PENALTY = 1000
# Standardised rows lie at a mean squared distance of 2, so the kernel is wide and smooth.
_KERNEL_WIDTH = 4.0


class KernelRidge:
    """A `Predictor` with a Gaussian kernel, for rows whose squared length is about 1.

    Training rows that share one of the `groups` are left out together.
    """

    def __init__(self, train: Floats, held_out: Floats, groups: Array | None = None) -> None:
        self._kernel, self._similarities = _kernel(train, train), _kernel(held_out, train)
        count = min(len(train), _MOST_ROWS_FOR_THE_PENALTY)
        self._trial_rows = np.arange(count) * len(train) // count
        self._groups = None if groups is None else groups[self._trial_rows]
        self._factors: dict[float, tuple[Floats, bool]] = {}

    @property
    def queries(self) -> int:
        return len(self._similarities)

    def classify(self, codes: Integers) -> Floats:
        """Regress on an indicator for each class, and turn the results into log probabilities."""
        indicators = np.eye(codes.max() + 1)[codes]
        shares = indicators.mean(axis=0)
        centred, trial = indicators - shares, self._trial_rows
        fits = {
            penalty: _fit_softmax(self.left_out(centred[trial], penalty), shares, codes[trial])
            for penalty in _PENALTIES
        }
        penalty = min(fits, key=lambda penalty: fits[penalty][0])
        slope, bias = fits[penalty][1]
        logits = slope * self._predicted(centred, penalty) + bias * np.log(shares)
        return np.asarray(log_softmax(logits, axis=1))

    def regress(self, values: Floats) -> Floats:
        centred = (values - values.mean())[:, np.newaxis]
        trial = centred[self._trial_rows]
        penalty = min(_PENALTIES, key=lambda p: np.abs(trial - self.left_out(trial, p)).mean())
        return np.asarray(values.mean() + self._predicted(centred, penalty)[:, 0])

    def left_out(self, values: Floats, penalty: float) -> Floats:
        """For each trial row, what a model without that row and its group predicts of `values`."""
        eigenvalues, vectors = self._spectrum
        scaled = vectors / (eigenvalues + penalty)  # G is scaled · vectorsᵀ.
        weights = scaled @ (vectors.T @ values)
        errors = weights / np.einsum("ij,ij->i", scaled, vectors)[:, np.newaxis]
        for rows in self._blocks:
            errors[rows] = np.linalg.solve(scaled[rows] @ vectors[rows].T, weights[rows])
        return np.asarray(values - errors)

    def _predicted(self, values: Floats, penalty: float) -> Floats:
        if penalty not in self._factors:
            penalised = self._kernel.astype(np.float64)
            penalised[np.diag_indices_from(penalised)] += penalty
            self._factors[penalty] = cho_factor(penalised.T, overwrite_a=True)
        return np.asarray(self._similarities @ cho_solve(self._factors[penalty], values))

    @cached_property
    def _spectrum(self) -> tuple[Floats, Floats]:
        trial = self._kernel[np.ix_(self._trial_rows, self._trial_rows)]
        return np.linalg.eigh(trial.astype(np.float64))

    @cached_property
    def _blocks(self) -> list[Integers]:
        """The trial rows of each group that has several. A lone group leaves nothing to learn."""
        if self._groups is None:
            return []
        codes = pd.factorize(self._groups, use_na_sentinel=False)[0]
        sizes = np.bincount(codes)
        shared = np.flatnonzero((sizes > 1) & (sizes < len(codes)))
        return [np.flatnonzero(codes == code) for code in shared]


def _kernel(rows: Floats, others: Floats) -> Floats:
    """exp(−distance² / width) for each pair, computed in place."""
    kernel = rows @ others.T
    kernel *= 2
    kernel -= np.einsum("ij,ij->i", rows, rows)[:, np.newaxis]
    kernel -= np.einsum("ij,ij->i", others, others)
    kernel /= _KERNEL_WIDTH
    return np.asarray(np.exp(kernel, out=kernel))


def _fit_softmax(scores: Floats, shares: Floats, codes: Integers) -> tuple[float, Floats]:
    """The least mean code length of logits a·scores + b·log(shares), and its (a, b).

    A little of each label is spread over all classes, so that a stays finite where the scores are
    never wrong (Platt 1999).
    """
    wanted = np.tile(shares / (len(codes) + 1), (len(codes), 1))
    wanted[np.arange(len(codes)), codes] += len(codes) / (len(codes) + 1)
    terms = np.stack(np.broadcast_arrays(scores, np.log(shares)))

    def cost(factors: Floats) -> tuple[float, Floats]:
        logs = log_softmax(np.tensordot(factors, terms, axes=1), axis=1)
        gradient = np.tensordot(terms, np.exp(logs) - wanted)
        return -float((wanted * logs).sum()) / len(codes), gradient / len(codes)

    found = minimize(cost, [5.0, 1.0], jac=True, bounds=[(0, None), (0, None)])
    return found.fun, found.x
