"""What held-out predictions teach a model about itself: blend weights, confidence, intervals."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from infolens.core.arrays import Floats
from infolens.core.state import stored
from infolens.evaluation.intervals import CONFIDENCE
from infolens.targets.adjustments import Adjustment
from infolens.targets.base import Target

_ROWS_FOR_A_RANGE = 200  # Each tail of a range then holds five errors.
_MOST_RANGES = 10
_UNEVEN_NATS = 20  # Without it, the few mistakes on a small table would choose a member by luck.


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
    """Turns a model's outputs into probabilities' logits, and into answers.

    The outputs of a blend are first averaged with its members' `weights`. Without a `decision`,
    the answers are the calibrated outputs. Numbers also have the quantiles of their `errors`, one
    for each target, and the `floor` below which no interval reaches.
    """

    adjustment: Adjustment
    weights: Floats | None = None
    decision: Adjustment | None = None
    errors: tuple[ErrorQuantiles, ...] = ()
    floor: Floats | None = None

    @classmethod
    def fit(cls, outputs: Floats, baseline: Floats, target: Target) -> "Calibration":
        """Learn from a model's `outputs` for labelled rows that it never saw."""
        weights = None
        if outputs.ndim == 3:
            evidence, penalty = outputs - baseline[:, np.newaxis], _UNEVEN_NATS * target.discrete
            weights = blend_weights(evidence, baseline, target, penalty)
            outputs = outputs @ weights
        if target.discrete:
            decision = target.decision(outputs, baseline) if target.decides else None
            return cls(_doubting_calibration(outputs, baseline, target), weights, decision)
        adjustment = target.decision(outputs, baseline)
        errors = tuple(map(ErrorQuantiles.fit, adjustment.apply(outputs).T, target.values.T))
        return cls(adjustment, weights, errors=errors, floor=target.floor())

    def apply(self, outputs: Floats) -> Floats:
        """Calibrated logits or numbers, of shape (rows, outputs)."""
        return self.adjustment.apply(self._blended(outputs))

    def answers(self, outputs: Floats) -> Floats:
        """The same, with the thresholds that suit the user's metric."""
        return (self.decision or self.adjustment).apply(self._blended(outputs))

    def interval(self, predictions: Floats) -> Floats:
        """The 95% prediction intervals of calibrated numbers, of shape (2, rows, targets)."""
        ends = np.stack(list(map(ErrorQuantiles.around, self.errors, predictions.T)), axis=-1)
        return ends if self.floor is None else np.maximum(ends, self.floor)

    def _blended(self, outputs: Floats) -> Floats:
        return outputs if self.weights is None else (outputs * self.weights).sum(axis=-1)


def _doubting_calibration(outputs: Floats, baseline: Floats, target: Target) -> Adjustment:
    """The calibration with one more example, whose label is drawn at random.

    A few rows without a mistake would otherwise ask for certainty. Platt's targets do the same.
    """
    rows = np.arange(len(target))
    weights = np.ones(len(rows)) if target.weights is None else target.weights
    doubled = target.take(np.append(rows, np.random.default_rng(0).permutation(rows)))
    doubled = doubled.weighted(np.append(weights, weights / len(rows)))
    return doubled.calibration(np.concatenate([outputs, outputs]), baseline)


def blend_weights(evidence: Floats, guess: Floats, target: Target, penalty: float = 0) -> Floats:
    """The shares of the members that predict `target` best. Calibration sets their total later.

    The `penalty`, in nats over all the rows, is on the squared distance from even shares.
    """
    target, evidence = target.thinned(evidence)
    rows, outputs, members = evidence.shape
    # NumPy is slow along short axes, so the rows come last.
    by_member = evidence.T.reshape(members, outputs * rows)

    def cost(weights: Floats) -> tuple[float, Floats]:
        blend = (weights @ by_member).reshape(outputs, rows).T
        loss, gradient = target.blending_loss(guess + blend)
        total = weights.sum() or 1
        uneven = weights / total - 1 / members
        pull = 2 * penalty * (uneven - uneven @ uneven) / total
        slopes = by_member @ gradient.T.ravel() + pull
        return loss + penalty * uneven @ uneven / rows, slopes / rows

    even = np.full(members, 1 / members)
    limits = {"maxiter": 20, "maxls": 5, "ftol": 1e-5}
    found = minimize(cost, even, jac=True, bounds=[(0, 4)] * members, options=limits).x
    return np.asarray(found / found.sum() if found.any() else even)
