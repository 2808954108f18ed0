"""Metrics of held-out predictions, with their 95% intervals."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from infolens.core.arrays import Array
from infolens.evaluation.intervals import Noise, margin_of_mean, sampling_noise, unseen_share
from infolens.targets.metrics import Measurement

_ERRORS = ("mae", "rmse", "log_loss", "deviance")


@dataclass(frozen=True)
class Ranged:
    """A `value` in a metric's unit, such as a gain or a forecast, and its 95% `interval`."""

    value: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Metric(Ranged):
    """A measured metric, and what the best `blind` guess gets."""

    blind: float


def with_interval(
    name: str, measured: Measurement, groups: Array | None, inflation: float = 1
) -> Metric:
    """Each group, if there are any, counts as one draw. `inflation` multiplies the variance."""
    value, influence, blind, trials = measured
    if trials is not None:
        noise = sampling_noise(influence, groups).times(inflation)
        draws = min(trials, noise.freedom + 1) / inflation
        return Metric(value, _wilson(value, noise, draws), blind)
    # Even if every row has the same error, unseen ones may differ by as much as the baseline's.
    scale = 1 if name == "r2" else abs(blind) or 1
    margin = margin_of_mean(influence, groups) * math.sqrt(inflation)
    margin = max(margin, unseen_share(len(influence)) * scale)
    low, high = value - margin, value + margin
    return Metric(value, (low, min(high, 1)) if name == "r2" else (max(low, 0), high), blind)


def direction(name: str) -> int:
    """1 where more of the metric is better, and −1 for an error."""
    return -1 if name in _ERRORS else 1


def is_beyond(name: str, value: float, metric: Metric) -> bool:
    """Whether `value` is better than all of the `metric`'s interval."""
    sign = direction(name)
    return sign * value > max(sign * end for end in metric.interval)


def scores_better(metrics: Mapping[str, Metric], others: Mapping[str, Metric]) -> bool:
    """Whether `metrics` beat the `others` in the one that leads those."""
    name, other = next(iter(others.items()))
    return name in metrics and direction(name) * (metrics[name].value - other.value) > 0


def made_worse(name: str, metric: Metric, amount: float) -> Metric:
    """The metric with its value, and the worse end of its interval, so much worse."""
    value, (low, high) = metric.value, metric.interval
    if direction(name) < 0:
        return Metric(value + amount, (low, high + amount), metric.blind)
    least = -math.inf if name == "r2" else 0
    return Metric(max(value - amount, least), (max(low - amount, least), high), metric.blind)


def _wilson(share: float, noise: Noise, trials: float) -> tuple[float, float]:
    """Wilson's interval, for as many independent trials as would have this much noise."""
    spread = share * (1 - share)
    count = spread / noise.variance if min(spread, noise.variance) > 1e-15 else trials
    weight = Noise(1, noise.freedom).margin() ** 2 / count
    centre = (share + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * spread + weight**2 / 4) / (1 + weight)
    return max(min(centre - margin, share), 0), min(max(centre + margin, share), 1)
