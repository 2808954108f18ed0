"""Regression: each row has one or several numbers.

Their code is a Laplace density whose scale is the mean absolute error, which matches the L1 loss.
Each bit of information therefore halves that error. A model's answers are means, unless the user's
metric is the absolute error.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.state import stored
from infolens.targets import metrics
from infolens.targets.adjustments import (
    LARGEST_FACTOR,
    Adjustment,
    Affine,
    best_inverse_temperature,
)
from infolens.targets.base import Estimator, Target, TargetModel, TargetScale
from infolens.targets.metrics import Measurement
from infolens.targets.mistakes import Mistakes

_QUANTILE_BINS = 10
_FINEST_SCALE = 1e-6  # of the target's own spread, which keeps a perfect prediction's code finite
MOST_SPREADS = 20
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
        return self._scale

    def floor(self) -> Floats:
        """A number that is never negative is not predicted to be."""
        return np.where(self.values.min(axis=0) < 0, -np.inf, 0)

    def plain(self) -> Target:
        return Numbers(self.names, self.values, self.notes, weights=self.weights)

    def subsets(self) -> dict[str, Integers]:
        subsets: dict[str, Integers] = {}
        for name, values in zip(self.names, self.values.T, strict=True):
            fifths = np.searchsorted(np.quantile(values, [0.2, 0.4, 0.6, 0.8]), values)
            for fifth in np.unique(fifths):
                rows = np.flatnonzero(fifths == fifth)
                subsets[f"{name} from {values[rows].min():g} to {values[rows].max():g}"] = rows
        return subsets

    def spelt(self, row: int) -> str:
        return ", ".join(f"{value:.7g}" for value in self.values[row])

    def strata(self) -> Integers:
        """The deciles of the first target."""
        first = self.values[:, 0]
        edges = np.quantile(first, np.arange(1, _QUANTILE_BINS) / _QUANTILE_BINS, method="lower")
        return np.searchsorted(edges, first)

    def as_column(self) -> Target:
        """Several targets give way to the first principal component of their standard scores."""
        if len(self.names) == 1:
            return self
        scores = self._scores(self.values)
        axis = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False).Vh[0]
        name = f"the first principal component of {', '.join(self.names)}"
        return Numbers((name,), scores @ axis[:, np.newaxis], weights=self.weights)

    def separately(self) -> list[Target]:
        if len(self.names) == 1:
            return [self.weighted(None)]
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
        clipped = self._scores(self.values)
        varied = np.asarray(clipped.any(axis=0))
        models = tuple(map(estimator.regress, clipped.T[varied]))
        return NumbersModel(scale.centre, varied, models, scale.spread)

    def calibration(self, predictions: Floats, guess: Floats) -> Adjustment:
        """Each target has its own factor, so one that cannot be learnt spoils no other."""
        predicted = np.asarray(predictions, dtype=np.float64) - guess
        factors = list(map(self._best_factor, predicted.T, (self.values - guess).T))
        return Affine(guess, np.array(factors))

    def decision(self, predictions: Floats, guess: Floats) -> Adjustment:
        """A line through each target's means or medians."""
        scale, floor = self.scale(), self.floor()
        pairs = self._scores(predictions).T, self._scores(self.values).T
        factors, shifts = np.transpose(list(map(self._line, *pairs, scale.standardise(floor))))
        return Affine(scale.centre, factors, shifts * scale.spread, floor)

    def code_lengths(self, predictions: Floats) -> Floats:
        errors = np.abs(self.values - predictions)
        scale = np.maximum(self.mean(errors), np.maximum(_FINEST_SCALE * self._spread, _TINY))
        return np.asarray((np.log(2 * scale) + errors / scale).sum(axis=1))

    def loss_and_gradient(self, predictions: Floats) -> tuple[float, Floats]:
        spread = self.scale().spread
        errors = (predictions - self.values) / spread
        return float(self.mean(np.abs(errors).sum(axis=1))), self.weighed(np.sign(errors) / spread)

    def blending_loss(self, predictions: Floats) -> tuple[float, Floats]:
        """Squared error, which aims at the mean. It grows only linearly for outliers."""
        if self.metric == "mae":
            return self.loss_and_gradient(predictions)
        spread = self.scale().spread
        errors = (predictions - self.values) / spread
        slopes = errors.clip(-MOST_SPREADS, MOST_SPREADS)
        losses = (slopes * (2 * errors - slopes)).sum(axis=1)
        return float(self.mean(losses)), self.weighed(2 * slopes / spread)

    def blind_loss(self, other: Target) -> float:
        """Errors are measured on the scale of these rows, on which a network is trained."""
        return float(np.abs(self.scale().standardise(other.values)).mean())

    def error(self, predictions: Floats) -> float:
        return float(self.weighed(np.abs(self.values - predictions)).mean())

    def errors(self, answers: Floats) -> Floats:
        return np.asarray(np.abs(self.values - answers).mean(axis=1))

    def usual_metrics(self, answers: Floats, scores: Floats) -> dict[str, Measurement]:
        """Each is the mean over the targets."""
        pairs = list(zip(answers.T, self.values.T, strict=True))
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

    def mistakes(self, calibrated: Floats, guess: Floats) -> Mistakes:
        """Errors far beyond those of similar predictions, and beyond a blind guess's usual one.

        A model's own errors have long tails, and grow with the prediction, so both are needed.
        """
        errors = np.abs(self.values - calibrated)
        usual = np.column_stack(list(map(_usual_errors, calibrated.T, errors.T)))
        sizes = errors / np.maximum(np.maximum(_SUSPECT_ERRORS * usual, self._spread), _TINY)
        return Mistakes(np.asarray(np.any(list(map(_beyond_the_tail, sizes.T)), axis=0)))

    def typical(self) -> tuple[float, None]:
        return float(self._median[0]), None

    @cached_property
    def _median(self) -> Floats:
        return metrics.median(self.values, self.weights)

    @cached_property
    def _spread(self) -> Floats:
        return np.asarray(self.mean(np.abs(self.values - self._median)))

    @cached_property
    def _scale(self) -> TargetScale:
        return TargetScale(self.blind_guess(), np.where(self._spread > 0, self._spread, 1.0))

    def _scores(self, values: Floats) -> Floats:
        return self.scale().standardise(values).clip(-MOST_SPREADS, MOST_SPREADS)

    def _line(self, predicted: Floats, truth: Floats, floor: float) -> tuple[float, float]:
        """The slope and the intercept with the least squared error, or absolute error."""
        centred, power = predicted - self.mean(predicted), 1 if self.metric == "mae" else 2
        slope = self.mean(centred * truth) / (self.mean(centred**2) or 1)
        slope = float(np.clip(slope, 0, LARGEST_FACTOR))
        intercept = float(self.mean(truth - slope * predicted))
        if power == 2 and (slope * predicted + intercept >= floor).all():
            return slope, intercept

        def error(line: Floats) -> float:
            answers = np.maximum(abs(line[0]) * predicted + line[1], floor)
            return float(self.mean(np.abs(truth - answers) ** power))

        start = np.array([slope, intercept]) - 0.1 * np.eye(3, 2, -1)
        line = minimize(error, start[0], method="Nelder-Mead", options={"initial_simplex": start}).x
        return abs(line[0]), line[1]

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


def _beyond_the_tail(sizes: Floats) -> Booleans:
    """The sizes over 1 that stand apart. A tail that thins out smoothly is part of the outcome.

    Halving the size in even a very long tail more than doubles the rows beyond it.
    """
    ascending = np.sort(sizes)
    large = ascending[ascending > 1]
    beyond, beyond_half = (len(sizes) - np.searchsorted(ascending, large / by) for by in (1, 2))
    return np.asarray(sizes >= large[beyond_half < 2 * beyond].min(initial=np.inf))
