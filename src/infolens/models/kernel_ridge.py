"""Kernel ridge regression, with its penalty chosen by exact leave-one-out predictions.

The model answers with a weighted sum of the training labels, in which similar rows count most. For
a kernel matrix K and a penalty λ, its weights are α = G·y with G = (K + λI)⁻¹. Had the rows b been
left out, their errors would have been G_bb⁻¹·α_b. So one Cholesky factor gives every row a
held-out prediction (Rifkin and Lippert 2007). Rows that weigh w are the same problem with K, y and
α scaled by √w.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.lapack import dtrtri
from scipy.optimize import minimize
from scipy.special import log_softmax

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.state import stored

_PENALTIES = (3, 1, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001)
_USUAL_PENALTY = 0.1
_MOST_ROWS_FOR_THE_PENALTY = 1000
# Standardised rows lie at a mean squared distance of 2, so the kernel is wide and smooth.
_KERNEL_WIDTH = 4.0
_CHUNK_ROWS = 1024


@stored("kernel-sum")
@dataclass(frozen=True, eq=False)
class KernelSum:
    """`intercepts`, plus a row's similarities to the `support` rows times their `weights`.

    With several outputs these are the logits of classes. With no `support`, the inputs are the
    similarities themselves.
    """

    support: Floats | None
    weights: Floats
    intercepts: Floats

    def predict(self, inputs: Floats) -> Floats:
        scores = self._sums(inputs) + self.intercepts
        return np.asarray(scores[:, 0] if scores.shape[1] == 1 else log_softmax(scores, axis=1))

    def _sums(self, inputs: Floats) -> Floats:
        if self.support is None:
            return inputs @ self.weights
        # The weights are large and cancel, so float32 would let a batch's size show in the result.
        support = self.support.astype(np.float64)
        chunks = np.array_split(inputs, 1 + len(inputs) // _CHUNK_ROWS)
        return np.vstack([kernel_of(x.astype(np.float64), support) @ self.weights for x in chunks])


class KernelRidge:
    """An `Estimator` with a Gaussian kernel, for rows whose squared length is about 1.

    Training rows that share one of the `groups` are left out together. `weights` average 1. A
    `precomputed` `train` is the kernel matrix, which is overwritten.
    """

    def __init__(
        self,
        train: Floats,
        groups: Array | None = None,
        weights: Floats | None = None,
        *,
        precomputed: bool = False,
    ) -> None:
        self._train = None if precomputed else train
        self._weights = np.ones(len(train)) if weights is None else weights
        self._roots = np.sqrt(self._weights)[:, np.newaxis]
        self._kernel = train if precomputed else kernel_of(train, train)
        if weights is not None:
            self._kernel *= self._roots
            self._kernel *= self._roots.T
        count = min(len(train), _MOST_ROWS_FOR_THE_PENALTY)
        self._trial_rows = np.arange(count) * len(train) // count
        self._groups = None if groups is None else groups[self._trial_rows]
        self._factors: dict[float, tuple[Floats, bool]] = {}
        self._inverse_roots: dict[float, Floats] = {}

    def classify(self, codes: Integers) -> KernelSum:
        """Regress on an indicator for each class, and turn the results into logits."""
        indicators = np.eye(codes.max() + 1)[codes]
        shares = np.average(indicators, 0, self._weights)
        centred, trial = indicators - shares, self._trial_rows
        labels = shares, codes[trial], self._weights[trial]
        fit = cache(lambda penalty: _fit_softmax(self.left_out(centred[trial], penalty), *labels))
        penalty = _best_penalty(lambda penalty: fit(penalty)[0])
        slope, bias = fit(penalty)[1]
        return KernelSum(self._train, slope * self._solved(centred, penalty), bias * np.log(shares))

    def regress(self, values: Floats) -> KernelSum:
        mean = np.average(values, weights=self._weights, keepdims=True)
        centred = (values - mean)[:, np.newaxis]
        trial, weights = centred[self._trial_rows], self._weights[self._trial_rows]
        penalty = _best_penalty(lambda p: (weights @ abs(trial - self.left_out(trial, p))).item())
        return KernelSum(self._train, self._solved(centred, penalty), mean)

    def left_out(self, values: Floats, penalty: float) -> Floats:
        """For each trial row, what a model without that row and its group predicts of `values`."""
        half, roots = self._inverse_root(penalty), self._roots[self._trial_rows]
        weights = half @ (half.T @ (values * roots))
        errors = weights / np.einsum("ij,ij->i", half, half)[:, np.newaxis]
        for rows in self._blocks:
            own = half[rows]
            errors[rows] = np.linalg.solve(own @ own.T, weights[rows])
        return np.asarray(values - errors / roots)

    def _solved(self, values: Floats, penalty: float) -> Floats:
        if penalty not in self._factors:
            penalised = _penalised(self._kernel, penalty)
            self._factors[penalty] = cho_factor(penalised.T, overwrite_a=True, check_finite=False)
        solved = cho_solve(self._factors[penalty], values * self._roots, check_finite=False)
        return np.ascontiguousarray(solved * self._roots)

    def _inverse_root(self, penalty: float) -> Floats:
        """The triangular R for which the trial rows have G = R·Rᵀ."""
        if penalty not in self._inverse_roots:
            lower = np.linalg.cholesky(_penalised(self._trial_kernel, penalty))
            self._inverse_roots[penalty] = dtrtri(lower.T, overwrite_c=True)[0]
        return self._inverse_roots[penalty]

    @cached_property
    def _trial_kernel(self) -> Floats:
        return self._kernel[np.ix_(self._trial_rows, self._trial_rows)]

    @cached_property
    def _blocks(self) -> list[Integers]:
        """The trial rows of each group that has several. A lone group leaves nothing to learn."""
        if self._groups is None:
            return []
        codes = pd.factorize(self._groups, use_na_sentinel=False)[0]
        sizes = np.bincount(codes)
        shared = np.flatnonzero((sizes > 1) & (sizes < len(codes)))
        return [np.flatnonzero(codes == code) for code in shared]


def gaussian(products: Floats, squares: Floats, other_squares: Floats) -> Floats:
    """exp(−distance² / width) for each pair of rows, in place of their inner `products`."""
    products *= 2
    products -= squares[:, np.newaxis]
    products -= other_squares
    products /= _KERNEL_WIDTH
    return np.asarray(np.exp(products, out=products))


def kernel_of(rows: Floats, others: Floats) -> Floats:
    """The similarity of each of the `rows` to each of the `others`."""
    return gaussian(rows @ others.T, *(np.einsum("ij,ij->i", x, x) for x in (rows, others)))


def _penalised(kernel: Floats, penalty: float) -> Floats:
    matrix = kernel.astype(np.float64)
    matrix[np.diag_indices_from(matrix)] += penalty
    return matrix


def _best_penalty(loss: Callable[[float], float]) -> float:
    """Walk downhill from the usual penalty, since each that is tried costs a factorisation."""
    at, losses = _PENALTIES.index(_USUAL_PENALTY), cache(lambda at: loss(_PENALTIES[at]))
    for step in 1, -1:
        while 0 <= at + step < len(_PENALTIES) and losses(at + step) < losses(at):
            at += step
    return _PENALTIES[at]


def _fit_softmax(
    scores: Floats, shares: Floats, codes: Integers, weights: Floats
) -> tuple[float, Floats]:
    """The least mean code length of logits a·scores + b·log(shares), and its (a, b).

    A little of each label is spread over all classes, so that a stays finite where the scores are
    never wrong (Platt 1999).
    """
    wanted = np.tile(shares / (len(codes) + 1), (len(codes), 1))
    wanted[np.arange(len(codes)), codes] += len(codes) / (len(codes) + 1)
    parts = (weights / weights.sum())[:, np.newaxis]
    terms = np.stack(np.broadcast_arrays(scores, np.log(shares)))

    def cost(factors: Floats) -> tuple[float, Floats]:
        logs = log_softmax(np.tensordot(factors, terms, axes=1), axis=1)
        gradient = np.tensordot(terms, (np.exp(logs) - wanted) * parts)
        return -float((wanted * logs * parts).sum()), gradient

    found = minimize(cost, [5.0, 1.0], jac=True, bounds=[(0, None), (0, None)])
    return found.fun, found.x
