"""Regression of an amount: a number from 0 up that is skewed, a count, or mostly zero.

Its median may stay put while its mean moves, which the Laplace code of other numbers cannot see.
The code here is the Tweedie distribution of power 1.5: the sum of a Poisson number of exponential
claims. It has a mass at zero, its spread grows with its mean, and it is shortest at the true mean.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import entr, i1e

from infolens.core.arrays import Floats
from infolens.core.state import stored
from infolens.targets import metrics
from infolens.targets.adjustments import Adjustment, Affine, best_inverse_temperature
from infolens.targets.base import Estimator, TargetScale
from infolens.targets.metrics import Measurement
from infolens.targets.mistakes import Mistakes
from infolens.targets.numbers import MOST_SPREADS, Numbers, NumbersModel

_TIED_AT_THE_MEDIAN = 0.1  # of the rows: with so many, a small signal leaves the median unmoved
_LOWEST_OUTPUT = 0.01  # of the mean
_LOWEST_MEAN = 1e-12  # of the mean, which keeps every code finite
_POWERS = (0.5, 2.5)
_DISPERSIONS = (1e-9, 1e6)
_FAR_OUT = 4  # interquartile ranges beyond a quartile, which is six deviations of a Gaussian


def are_amounts(values: Floats) -> bool:
    """Whether one column is from 0 up, and either spreads beyond its mean or is a small count."""
    if values.shape[1] > 1 or values.min() < 0:
        return False
    column, median = values[:, 0] / values.max(), np.median(values)
    usual = np.minimum(column, np.quantile(column, 0.99, method="lower"))
    tied = (values == median).mean() >= _TIED_AT_THE_MEDIAN
    leans_right = ((column - column.mean()) ** 3).mean() > 0
    return bool(usual.std() > usual.mean() or (values.min() == 0 and tied and leans_right))


@stored("amounts-model")
@dataclass(frozen=True, eq=False)
class AmountsModel(NumbersModel):
    """Least squares can go below zero, where no amount has a code, so its outputs are held up."""

    def join(self, predictions: list[Floats]) -> Floats:
        return np.asarray(np.maximum(super().join(predictions), _LOWEST_OUTPUT * self.baseline))


@stored("power-adjustment")
@dataclass(frozen=True, eq=False)
class Power:
    """Rises from `least`, at a prediction of `start`, by `rise` over the next `span`.

    It bends by the `power` within the span, and goes on straight beyond it.
    """

    start: float
    span: float
    power: float
    least: float
    rise: float

    def apply(self, predictions: Floats) -> Floats:
        along = np.maximum(np.asarray(predictions, dtype=np.float64) - self.start, 0) / self.span
        return np.asarray(self.least + self.rise * np.where(along < 1, along**self.power, along))


@stored("amounts")
@dataclass(frozen=True)
class Amounts(Numbers):
    """`values` have the shape (rows, 1). Predictions are means, in the same units."""

    loss = "mse_loss"
    fitted_to_calibrate = 2

    def scale(self) -> TargetScale:
        """The mean, and the standard deviation without the very largest amounts."""
        deviation = self._unit * self.mean((self._capped - self.mean(self._capped)) ** 2) ** 0.5
        return TargetScale(self.blind_guess(), np.where(deviation > 0, deviation, 1.0))

    def entropy(self) -> float:
        return float(self.mean(self.code_lengths(self.blind_guess())))

    def share(self, information: float) -> float:
        """As for other numbers, but a zero has no size to learn, only that it is a zero."""
        some = float(self.mean(self.values[:, 0] > 0))
        return 1 - math.exp(-information / (some + entr(some) + entr(1 - some) or 1))

    def blind_guess(self) -> Floats:
        """The mean."""
        return np.asarray(self.mean(self.values))

    def fit(self, estimator: Estimator) -> AmountsModel:
        scale = self.scale()
        scores = scale.standardise(self._capped * self._unit)
        varied = np.ptp(scores, axis=0) > 0
        models = tuple(map(estimator.regress, scores.T[varied]))
        return AmountsModel(scale.centre, varied, models, scale.spread)

    def calibration(self, predictions: Floats, guess: Floats) -> Adjustment:
        if guess.ndim == 1:
            return self._best_power(predictions, self._deviance)
        # Each row has a baseline from its past, so the mean of these rows must stay unknown.
        evidence, floor = predictions - guess, np.full(1, _LOWEST_MEAN * self._unit)
        factor = best_inverse_temperature(
            lambda b: self._deviance((guess + b * evidence) / self._unit)
        )
        return Affine(guess, np.full(1, factor), floor=floor)

    def decision(self, predictions: Floats, guess: Floats) -> Adjustment:
        """Squared error alone would neglect the small amounts, and the deviance the large ones."""
        if self.metric == "mae":
            return super().decision(predictions, guess)
        if self.metric == "deviance":
            return self.calibration(predictions, guess)
        return self._best_power(predictions, lambda x: self._deviance(x) * self._squared_error(x))

    def code_lengths(self, predictions: Floats) -> Floats:
        """The dispersion is the one that codes these rows best."""
        amounts = self.values[:, 0] / self._unit
        halves = self._deviances(predictions / self._unit) / 2
        some = amounts > 0
        roots = np.sqrt(amounts[some])

        def lengths(log_dispersion: float) -> Floats:
            dispersion = math.exp(log_dispersion)
            found = halves / dispersion
            found[some] += np.log(dispersion * roots / 2 / i1e(4 * roots / dispersion))
            return found

        bounds, tolerance = np.log(_DISPERSIONS), {"xatol": 1e-3}
        best = minimize_scalar(lambda x: self.mean(lengths(x)), bounds=bounds, options=tolerance).x
        return np.asarray(lengths(best) + some * math.log(self._unit))

    def loss_and_gradient(self, predictions: Floats) -> tuple[float, Floats]:
        spread = self.scale().spread
        errors = (predictions - self._capped * self._unit) / spread
        return float(self.mean(errors[:, 0] ** 2)), self.weighed(2 * errors / spread)

    def blending_loss(self, predictions: Floats) -> tuple[float, Floats]:
        return self.loss_and_gradient(predictions)

    def error(self, predictions: Floats) -> float:
        """The root of the mean deviance, since a mean does not aim at a small absolute error."""
        return math.sqrt(self._deviance(predictions / self._unit) * math.sqrt(self._unit))

    def usual_metrics(self, answers: Floats, scores: Floats) -> dict[str, Measurement]:
        """R² leads. The absolute error would favour a model that always says the median."""
        found = super().usual_metrics(answers, scores)
        led = {name: found[name] for name in ("r2", "rmse")}
        if self.metric != "mae":  # A median of zero has no deviance.
            means = np.maximum(answers[:, 0], _LOWEST_MEAN * self._unit)
            led["deviance"] = metrics.deviance(means, self.values[:, 0], self.weights)
        return led | found

    def mistakes(self, calibrated: Floats, guess: Floats) -> Mistakes:
        """Large claims are what amounts are like, so the error must also be far out as a ratio."""
        if not (some := self.values[:, 0] > 0).any():
            return Mistakes(some)
        ratios = np.log(self.values[some, 0] / calibrated[some, 0])
        low, high = np.quantile(ratios, [0.25, 0.75])
        some[some] = np.abs(ratios - (low + high) / 2) > (_FAR_OUT + 0.5) * (high - low)
        return Mistakes(some & super().mistakes(calibrated, guess).suspect)

    @cached_property
    def _unit(self) -> float:
        return float(self.blind_guess()[0]) or 1.0

    @cached_property
    def _capped(self) -> Floats:
        """The values in units of their mean. The cap keeps one huge claim from deciding a fit."""
        amounts = self.values / self._unit
        return np.minimum(amounts, MOST_SPREADS / (float(self.mean(amounts[:, 0] > 0)) or 1))

    def _deviances(self, means: Floats) -> Floats:
        """Each row's. Here and below, `means` are in units of the mean of all the rows."""
        amounts = self.values / self._unit
        return metrics.unit_deviances(np.maximum(means, _LOWEST_MEAN), amounts)[:, 0]

    def _deviance(self, means: Floats) -> float:
        return float(self.mean(self._deviances(means)))

    def _squared_error(self, means: Floats) -> float:
        return float(self.mean((means - self._capped)[:, 0] ** 2))

    def _best_power(self, predictions: Floats, cost: Callable[[Floats], float]) -> Power:
        """Of the maps that leave the predictions right on average, the one with the least cost."""
        start, unit = max(float(predictions.min()), 0), float(self.blind_guess()[0])
        if (span := float(predictions.max()) - start) <= 0 or unit == 0:
            return Power(start, 1, 1, unit, 0)
        along = Power(start, span, 1, 0, 1).apply(predictions)

        def log_cost(parameters: Floats) -> float:
            least, bent = math.exp(parameters[0]), along ** parameters[1]
            return math.log(cost(least + (1 - least) * bent / self.mean(bent)) + _LOWEST_MEAN)

        lowest = math.log(_LOWEST_MEAN)
        found = minimize(log_cost, [-2, 1], bounds=[(lowest, 0), _POWERS], tol=1e-6).x
        # The search stops short of where a useless and a perfect model belong.
        unchanged = np.log(np.clip(start / unit, _LOWEST_MEAN, 1))
        log_least, power = min(found, *np.array([[0, 1], [unchanged, 1]]), key=log_cost).tolist()
        least = unit * math.exp(log_least)
        return Power(start, span, power, least, (unit - least) / self.mean(along[:, 0] ** power))
