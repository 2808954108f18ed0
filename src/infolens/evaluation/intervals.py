"""Confidence intervals for means of per-row scores, from one or several sources of noise."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from infolens.core.arrays import Array, Floats
from infolens.data.splits import group_codes

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Noise:
    """The variance of an estimate, and the degrees of freedom with which that is known."""

    variance: float
    freedom: float

    def __add__(self, other: "Noise") -> "Noise":
        """Independent sources together, with Welch and Satterthwaite's degrees of freedom."""
        total = self.variance + other.variance
        doubt = self.variance**2 / self.freedom + other.variance**2 / other.freedom
        return Noise(total, total**2 / doubt if doubt else math.inf)

    def times(self, factor: float) -> "Noise":
        """The same source with its variance scaled."""
        return Noise(self.variance * factor, self.freedom)

    def margin(self, confidence: float = CONFIDENCE) -> float:
        """Half the width of the two-sided interval."""
        return float(stdtrit(self.freedom, (1 + confidence) / 2)) * math.sqrt(self.variance)


def sampling_noise(values: Floats, groups: Array | None = None) -> Noise:
    """The noise in the mean of per-row `values`. Each group, if there are several, is one draw."""
    residuals = values - values.mean()
    codes = group_codes(groups, len(values))
    if codes is not None and codes.max() > 0:
        residuals = np.bincount(codes, weights=residuals)
    draws = max(len(residuals), 2)
    variance = float(residuals @ residuals) / len(values) ** 2 * draws / (draws - 1)
    return Noise(variance, draws - 1)


def margin_of_mean(values: Floats, groups: Array | None) -> float:
    """Half the width of the mean's interval, even for `values` whose squares would overflow."""
    unit = float(np.abs(values).max()) or 1.0
    return unit * sampling_noise(values / unit, groups).margin()


def unseen_share(draws: float) -> float:
    """How much of a population can be unlike every one of so many draws: about 3 / draws.

    Where all the draws agree, they show no noise, and this is the doubt that remains.
    """
    return float(1 - (1 - CONFIDENCE) ** (1 / draws))


@dataclass(frozen=True)
class Estimate:
    """An amount of information with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def around(
        cls, mean: float, noise: Noise, draws: float, ceiling: float = math.inf
    ) -> "Estimate":
        """The interval around `mean` nats, all kept between 0 and `ceiling`, as information is.

        It has room for a kind of example that the `draws` missed, on which a model gains nothing,
        or a nat. That alone never takes its low end to 0.
        """
        value, margin, unseen = min(max(mean, 0), ceiling), noise.margin(), unseen_share(draws)
        low = min(mean - margin, value * (1 - unseen))
        high = max(mean + margin, value + unseen * min(ceiling or 1, 1))
        return cls(float(value), float(max(low, 0)), float(min(high, ceiling)))

    def __truediv__(self, divisor: float) -> "Estimate":
        return Estimate(self.value / divisor, self.low / divisor, self.high / divisor)
