"""What more examples of the same kind would give, and how many a goal needs.

The model's error falls as c + a·n^(−α) with the number of examples n. The exponent is too noisy to
fit, so it is taken as usual, or as the curve's own slope where that is steep. The range runs from a
curve that levels off soon to one with no floor, and allows for the noise in the measured gain.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import brentq

from infolens.core.errors import InputError
from infolens.core.options import option
from infolens.evaluation.curves import Curve
from infolens.evaluation.metrics import Metric, Ranged, direction

FACTORS = (2, 4, 8)
_USUAL_EXPONENT, _SOON_LEVEL = 0.45, 1.0
_FARTHEST = 64  # times the examples
_WORTHWHILE, _NOTICEABLE = 0.1, 0.005  # of the headline's error, and of the baseline's

Outlook = Literal["helps", "helps-little", "unclear"]


@dataclass(frozen=True)
class ForecastPoint:
    """The `metrics` to expect of so many `examples`."""

    examples: int
    metrics: Mapping[str, Ranged]


@dataclass(frozen=True)
class Goal:
    """The `examples` that reach a `value`, and their range. None is more than a forecast covers."""

    value: float
    examples: int | None
    interval: tuple[int | None, int | None]


@dataclass(frozen=True)
class Forecast:
    """From the `examples` that models saw: the `points`, the `whole_set` if larger, the goal.

    The `outlook` is what the `next_step`, one of those points, gains in the leading metric.
    """

    examples: int
    points: tuple[ForecastPoint, ...]
    whole_set: ForecastPoint | None
    goal: Goal | None
    next_step: ForecastPoint
    outlook: Outlook


@dataclass(frozen=True)
class _Trend:
    """How one metric's error, its distance from a perfect score, goes on from the headline's.

    `drop` is the log of the factor by which the last `span`-fold growth divided the error.
    """

    name: str
    headline: Metric
    span: float
    drop: float
    margin: float

    def at(self, factor: float) -> Ranged:
        error, *ends = (
            _error(self.name, x) for x in (self.headline.value, *self.headline.interval)
        )
        best, likely, worst = (error * self._left(factor, *way) for way in self._ways())
        # The headline's own noise carries over, in proportion to the error that is left.
        below, above = (
            abs(end - error) * self._left(factor, *self._ways()[1]) for end in sorted(ends)
        )
        low = max(likely - math.hypot(likely - best, below), 0)
        high = likely + math.hypot(worst - likely, above)
        first, last = sorted(_error(self.name, end) for end in (low, high))
        return Ranged(_error(self.name, likely), (first, last))

    def _ways(self) -> list[tuple[float, float]]:
        """The drop and the exponent of the hopeful, the likely and the doubtful curve."""
        return [
            (self.drop + self.margin, 0),
            (self.drop, _USUAL_EXPONENT),
            (self.drop - self.margin, _SOON_LEVEL),
        ]

    def _left(self, factor: float, drop: float, exponent: float) -> float:
        """The share of the error that is left with `factor` times the examples."""
        if drop <= 0:
            return 1.0
        exponent = max(exponent, drop / math.log(self.span))  # The floor is never below zero.
        removable = math.expm1(drop) / (self.span**exponent - 1)
        return float(1 - removable * (1 - factor**-exponent))


def check_goal(goal: float, name: str) -> None:
    """Refuse a `goal` that the metric `name` cannot have."""
    if not 0 < goal < (1 if direction(name) > 0 else math.inf):
        scale = "between 0 and 1, such as 0.95" if direction(name) > 0 else "above 0"
        raise InputError(f"{option('goal')} is a value of {name}, {scale}, and not {goal!r}.")


def forecast(
    curve: Curve, headline: Mapping[str, Metric], seen: int, total: int, goal: float | None
) -> Forecast | None:
    """Models have `seen` so many of the `total` examples. The `goal` is in the leading metric."""
    names = [name for name in headline if name in curve.margins]
    if len(curve.sizes) < 2 or names[:1] != list(headline)[:1]:
        return None
    trends = [_trend(curve, name, headline[name]) for name in names]

    def point(examples: int) -> ForecastPoint:
        return ForecastPoint(examples, {t.name: t.at(examples / seen) for t in trends})

    step = total if total >= FACTORS[0] * seen else FACTORS[1] * seen
    return Forecast(
        examples=seen,
        points=tuple(point(factor * seen) for factor in FACTORS),
        whole_set=point(total) if total > seen else None,
        goal=None if goal is None else _goal(trends[0], goal, seen),
        next_step=point(step),
        outlook=_outlook(curve, trends[0], step / seen),
    )


def _outlook(curve: Curve, trend: _Trend, factor: float) -> Outlook:
    """The curve must clearly still rise, in the metric or in bits, which are less noisy."""
    rises = trend.drop > trend.margin or (curve.last_gain is not None and curve.last_gain.low > 0)
    values = trend.headline.value, trend.headline.blind, trend.at(factor).value
    error, baseline, expected = (_error(trend.name, value) for value in values)
    if not rises or expected >= error:
        return "unclear"
    worthwhile = error - expected >= max(_WORTHWHILE * error, _NOTICEABLE * baseline)
    return "helps" if worthwhile else "helps-little"


def _trend(curve: Curve, name: str, headline: Metric) -> _Trend:
    tiny = np.finfo(float).eps
    first, last = (_error(name, curve.metrics[at][name].value) + tiny for at in (curve.start, -1))
    span = curve.sizes[-1] / curve.sizes[curve.start]
    drop = float(np.clip(math.log(first / last), -math.log(span), math.log(span)))
    return _Trend(name, headline, span, drop, min(curve.margins[name] / first, math.log(span)))


def _error(name: str, value: float) -> float:
    """A value's distance from a perfect score. This is its own inverse."""
    return value if direction(name) < 0 else 1 - value


def _goal(trend: _Trend, goal: float, seen: int) -> Goal:
    sign = direction(trend.name)

    def needed(which: int) -> int | None:
        """For the hopeful end of the range, the expected value, or the doubtful end."""

        def surplus(factor: float) -> float:
            expected = trend.at(factor)
            scores = sorted(sign * x for x in (expected.value, *expected.interval))[::-1]
            return scores[which] - sign * goal

        if surplus(1) >= 0:
            return seen
        if surplus(_FARTHEST) < 0:
            return None
        return max(int(float(f"{seen * brentq(surplus, 1, _FARTHEST):.2g}")), seen + 1)

    return Goal(goal, needed(1), (needed(0), needed(2)))
