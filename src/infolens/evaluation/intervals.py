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


@dataclass(frozen=True)
class Estimate:
    """An amount of information with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, mean: float, noise: Noise, ceiling: float = math.inf) -> "Estimate":
        """The interval around `mean`, all kept between 0 and `ceiling`, as information is."""
        margin = noise.margin()
        return cls(*np.clip([mean, mean - margin, mean + margin], 0, ceiling).tolist())

    def __truediv__(self, divisor: float) -> "Estimate":
        return Estimate(self.value / divisor, self.low / divisor, self.high / divisor)
