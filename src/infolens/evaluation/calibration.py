"""What held-out predictions teach a model about itself: blend weights, confidence, intervals."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from infolens.core.arrays import Floats
from infolens.core.state import stored
from infolens.evaluation.intervals import CONFIDENCE
from infolens.targets.base import Target

_ROWS_FOR_A_RANGE = 200  # Each tail of a range then holds five errors.
_MOST_RANGES = 10


@stored("error-quantiles")
@dataclass(frozen=True, eq=False)
class ErrorQuantiles:
    """One number's held-out errors at the ends of an interval, near each of some predictions."""

    centres: Floats
    low: Floats
    high: Floats

    @classmethod
    def fit(cls, predicted: Floats, truth: Floats) -> "ErrorQuantiles":
        """Conformal quantiles in each range of predictions, since errors often grow with them."""
        count = min(max(len(truth) // _ROWS_FOR_A_RANGE, 1), _MOST_RANGES)
        edges = np.quantile(predicted, np.arange(1, count) / count)
        ranges = np.searchsorted(edges, predicted)
        found = []
        for rows in (ranges == each for each in np.unique(ranges)):
            errors = np.sort((truth - predicted)[rows])
            tail = max(math.floor((len(errors) + 1) * (1 - CONFIDENCE) / 2), 1)
            found.append((np.median(predicted[rows]), errors[tail - 1], errors[-tail]))
        return cls(*np.transpose(found))

    def around(self, predicted: Floats) -> Floats:
        """The low and the high end for each prediction, of shape (2, rows). It lies between."""
        low, high = (np.interp(predicted, self.centres, end) for end in (self.low, self.high))
        return np.stack([predicted + np.minimum(low, 0), predicted + np.maximum(high, 0)])


@stored("calibration")
@dataclass(frozen=True, eq=False)
class Calibration:
    """Turns a model's outputs into baseline + `factors` · (outputs − baseline).

    The outputs of a blend are first averaged with its members' `weights`. Numbers also have the
    quantiles of their `errors`, one for each target.
    """

    baseline: Floats
    factors: Floats
    weights: Floats | None = None
    errors: tuple[ErrorQuantiles, ...] = ()

    @classmethod
    def fit(cls, outputs: Floats, baseline: Floats, target: Target) -> "Calibration":
        """Learn from a model's `outputs` for labelled rows that it never saw."""
        weights = None
        if outputs.ndim == 3:
            weights = blend_weights(outputs - baseline[:, np.newaxis], baseline, target)
            outputs = outputs @ weights
        factors = target.calibration(outputs, baseline)
        if target.discrete:
            return cls(baseline, factors, weights)
        predicted = cls(baseline, factors).apply(outputs)
        errors = tuple(map(ErrorQuantiles.fit, predicted.T, target.values.T))
        return cls(baseline, factors, weights, errors)

    def apply(self, outputs: Floats) -> Floats:
        """Calibrated logits or numbers, of shape (rows, outputs)."""
        blended = outputs if self.weights is None else (outputs * self.weights).sum(axis=-1)
        return np.asarray(self.baseline + self.factors * (blended - self.baseline))

    def interval(self, predictions: Floats) -> Floats:
        """The 95% prediction intervals of calibrated numbers, of shape (2, rows, targets)."""
        return np.stack(list(map(ErrorQuantiles.around, self.errors, predictions.T)), axis=-1)


def blend_weights(evidence: Floats, guess: Floats, target: Target) -> Floats:
    """The shares of the members that code `target` best. Calibration sets their total later."""
    rows, outputs, members = evidence.shape
    # NumPy is slow along short axes, so the rows come last.
    by_member = evidence.T.reshape(members, outputs * rows)

    def cost(weights: Floats) -> tuple[float, Floats]:
        blend = (weights @ by_member).reshape(outputs, rows).T
        loss, gradient = target.loss_and_gradient(guess + blend)
        return loss, by_member @ gradient.T.ravel() / rows

    even = np.full(members, 1 / members)
    limits = {"maxiter": 20, "maxls": 5, "ftol": 1e-5}
    found = minimize(cost, even, jac=True, bounds=[(0, 4)] * members, options=limits).x
    return np.asarray(found / found.sum() if found.any() else even)
