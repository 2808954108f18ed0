"""Regression: each row has one or several numbers.

Their code is a Laplace density whose scale is the mean absolute error, which matches the L1 loss.
Each bit of information therefore halves that error.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.state import stored
from infolens.targets import metrics
from infolens.targets.base import (
    Estimator,
    Target,
    TargetModel,
    TargetScale,
    best_inverse_temperature,
)
from infolens.targets.metrics import Measurement

_QUANTILE_BINS = 10
_FINEST_SCALE = 1e-6  # of the target's own spread, which keeps a perfect prediction's code finite
_MOST_SPREADS = 20
_SUSPECT_ERRORS = 12
_ROWS_FOR_A_RANGE = 100
_TINY = np.finfo(float).tiny


@stored("numbers-model")
@dataclass(frozen=True, eq=False)
class NumbersModel(TargetModel):
    """A regression for each target, of its distance from the baseline in units of its `spread`."""

    spread: Floats

    def join(self, predictions: list[Floats]) -> Floats:
        return np.column_stack(predictions) * self.spread[self.learnt] + self.baseline[self.learnt]


@stored("numbers")
@dataclass(frozen=True)
class Numbers(Target):
    """`values` are float64 of shape (rows, targets). Predictions are in the same units."""

    task = "regression"
    loss = "l1_loss"
    discrete = False

    def scale(self) -> TargetScale:
        """The median of each column, and the mean absolute deviation from it."""
        spread = self._spread
        return TargetScale(self.blind_guess(), np.where(spread > 0, spread, 1.0))

    def subsets(self) -> dict[str, Integers]:
        subsets: dict[str, Integers] = {}
        for name, values in zip(self.names, self.values.T, strict=True):
            fifths = np.searchsorted(np.quantile(values, [0.2, 0.4, 0.6, 0.8]), values)
            for fifth in np.unique(fifths):
                rows = np.flatnonzero(fifths == fifth)
                subsets[f"{name} from {values[rows].min():g} to {values[rows].max():g}"] = rows
        return subsets

    def spelt(self, row: int) -> str:
        return ", ".join(f"{value:g}" for value in self.values[row])

    def strata(self) -> Integers:
        """The deciles of the first target."""
        first = self.values[:, 0]
        edges = np.quantile(first, np.arange(1, _QUANTILE_BINS) / _QUANTILE_BINS, method="lower")
        return np.searchsorted(edges, first)

    def as_column(self) -> Target:
        """Several targets give way to the first principal component of their standard scores."""
        if len(self.names) == 1:
            return self
        scores = self.scale().standardise(self.values).clip(-_MOST_SPREADS, _MOST_SPREADS)
        axis = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False).Vh[0]
        name = f"the first principal component of {', '.join(self.names)}"
        return Numbers((name,), scores @ axis[:, np.newaxis], weights=self.weights)

    def separately(self) -> list[Target]:
        return [Numbers((name,), self.values[:, [at]]) for at, name in enumerate(self.names)]

    def entropy(self) -> float:
        """That of the best Laplace density, which depends on the targets' units."""
        spread = self._spread
        return float(np.log(2 * math.e * spread[spread > 0]).sum())

    def ceiling(self) -> float:
        return math.inf

    def share(self, information: float) -> float:
        """The part of the mean absolute error that is removed."""
        return 1 - math.exp(-information / len(self.names))

    def blind_guess(self) -> Floats:
        """Each target's median."""
        return self._median.copy()

    def fit(self, estimator: Estimator) -> NumbersModel:
        scale = self.scale()
        # Models that minimise squared error would chase outliers, which this code hardly counts.
        clipped = scale.standardise(self.values).clip(-_MOST_SPREADS, _MOST_SPREADS)
        varied = np.asarray(clipped.any(axis=0))
        models = tuple(map(estimator.regress, clipped.T[varied]))
        return NumbersModel(scale.centre, varied, models, scale.spread)

    def calibration(self, predictions: Floats, guess: Floats) -> Floats:
        """Each target has its own factor, so one that cannot be learnt spoils no other."""
        predicted = np.asarray(predictions, dtype=np.float64) - guess
        factors = list(map(self._best_factor, predicted.T, (self.values - guess).T))
        return np.array(factors)

    def code_lengths(self, predictions: Floats) -> Floats:
        errors = np.abs(self.values - predictions)
        scale = np.maximum(self.mean(errors), np.maximum(_FINEST_SCALE * self._spread, _TINY))
        return np.asarray((np.log(2 * scale) + errors / scale).sum(axis=1))

    def loss_and_gradient(self, predictions: Floats) -> tuple[float, Floats]:
        spread = self.scale().spread
        errors = (predictions - self.values) / spread
        return float(self.mean(np.abs(errors).sum(axis=1))), self.weighed(np.sign(errors) / spread)

    def blind_loss(self, other: Target) -> float:
        """Errors are measured on the scale of these rows, on which a network is trained."""
        return float(np.abs(self.scale().standardise(other.values)).mean())

    def error(self, predictions: Floats) -> float:
        return float(self.weighed(np.abs(self.values - predictions)).mean())

    def metrics(self, predictions: Floats) -> dict[str, Measurement]:
        """Each is the mean over the targets."""
        pairs = list(zip(predictions.T, self.values.T, strict=True))
        return {
            measure.__name__: metrics.averaged(measure(*pair, self.weights) for pair in pairs)
            for measure in (metrics.mae, metrics.rmse, metrics.r2)
        }

    def answers(self, calibrated: Floats) -> dict[str, Array]:
        columns = {}
        for position, name in enumerate(self.names):
            suffix = f" {name}" if len(self.names) > 1 else ""
            columns[f"label{suffix}"] = self.values[:, position]
            columns[f"predicted{suffix}"] = calibrated[:, position]
        return columns

    def decided(self, predictions: Floats) -> Array:
        return predictions[:, 0] if len(self.names) == 1 else predictions

    def suspects(self, calibrated: Floats, guess: Floats) -> Booleans:
        """Errors far beyond those of similar predictions, and beyond a blind guess's usual one.

        A model's own errors have long tails, and grow with the prediction, so both are needed.
        """
        errors = np.abs(self.values - calibrated)
        usual = np.column_stack(list(map(_usual_errors, calibrated.T, errors.T)))
        limits = np.maximum(_SUSPECT_ERRORS * usual, self._spread)
        return np.asarray((errors > limits).any(axis=1))

    def typical(self) -> tuple[float, None]:
        return float(self.blind_guess()[0]), None

    @cached_property
    def _median(self) -> Floats:
        return metrics.median(self.values, self.weights)

    @cached_property
    def _spread(self) -> Floats:
        return np.asarray(self.mean(np.abs(self.values - self.blind_guess())))

    def _best_factor(self, predicted: Floats, truth: Floats) -> float:
        return best_inverse_temperature(
            lambda b: np.log(self.mean(np.abs(truth - b * predicted)) + _TINY)
        )


def _usual_errors(predicted: Floats, errors: Floats) -> Floats:
    """The upper quartile of the errors in each row's range of predictions, or of all, if larger."""
    usual = np.full(len(errors), np.quantile(errors, 0.75))
    ranges = min(max(len(errors) // _ROWS_FOR_A_RANGE, 1), _QUANTILE_BINS)
    for rows in np.array_split(np.argsort(predicted), ranges):
        usual[rows] = max(usual[rows[0]], np.quantile(errors[rows], 0.75))
    return usual
