"""The rate-distortion curve of a discrete memoryless source."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr

from infolens.core.arrays import Floats
from infolens.core.errors import InputError
from infolens.core.units import Unit, nats_per
from infolens.information.channels.distributions import as_distribution, as_numbers
from infolens.information.channels.iteration import (
    Iteration,
    ascend,
    check_stopping,
    warn_if_unconverged,
)

_LARGEST_EXPONENT = 400.0  # e⁻⁴⁰⁰ is as good as 0, and its products are not subnormal.


@dataclass(frozen=True, eq=False)
class RateDistortion:
    """Points of the curve R(D), by rising distortion, ready for `numpy.interp`.

    Attributes
    ----------
    rate : ndarray of shape (points,)
        The least I(X; reproduction) that gives each distortion, in `unit` for each symbol.
    distortion : ndarray of shape (points,)
        The mean distortion, from the least possible to where the rate stops falling.
    encoders : ndarray of shape (points, symbols, reproductions)
        p(reproduction | symbol) at each point.
    gap : float
        No rate is more than this above the true curve.
    unit : {"bits", "nats"}
    """

    rate: Floats
    distortion: Floats
    encoders: Floats
    gap: float
    unit: Unit


def rate_distortion(
    p_x: ArrayLike,
    distortion: ArrayLike,
    *,
    points: int = 50,
    unit: Unit = "bits",
    tolerance: float = 1e-6,
    max_iterations: int = 100_000,
) -> RateDistortion:
    """Trace the least rate at which a source can be described within each mean distortion.

    Parameters
    ----------
    p_x : array-like of shape (symbols,)
        The source's probabilities, or counts.
    distortion : array-like of shape (symbols, reproductions)
        The cost of each reproduction of each symbol, on any scale. Infinity forbids one.
    points : int
        The most points to find, spread along the curve. A straight stretch gets only its ends.
    unit : {"bits", "nats"}
    tolerance : float
        The duality gap at which to stop, in `unit`.
    max_iterations : int
        For each point. If these leave a larger gap, the result comes with an `InfolensWarning`.

    Returns
    -------
    RateDistortion

    References
    ----------
    Blahut (1972).
    """
    nats = nats_per(unit)
    check_stopping(tolerance, max_iterations)
    if not points >= 2:
        raise InputError(f"points is {points!r}. Pass at least 2, for the ends of the curve.")
    p = as_distribution(p_x, "p_x", 1)
    source = _Source(p, _as_costs(distortion, len(p)), tolerance * nats, max_iterations)
    curve, gap = _trace(source, points)
    warn_if_unconverged("The rate-distortion curve", gap / nats, tolerance, unit)
    distortions, rates, encoders, _ = (np.array(values) for values in zip(*curve, strict=True))
    return RateDistortion(rates / nats, distortions, encoders, gap / nats, unit)


def _as_costs(distortion: ArrayLike, symbols: int) -> Floats:
    costs = as_numbers(distortion, "distortion", 2)
    if len(costs) != symbols:
        raise InputError(
            f"distortion has {len(costs)} rows and p_x has {symbols} entries. "
            "Give each symbol of the source one row."
        )
    if not np.isfinite(costs.min(axis=1)).all():
        raise InputError("A row of distortion has no finite least cost. Give each symbol one.")
    return costs


class _Point(NamedTuple):
    distortion: float
    rate: float
    encoder: Floats
    gap: float


class _Source:
    """Finds single points of one source's curve, in nats."""

    def __init__(self, p: Floats, costs: Floats, tolerance: float, max_iterations: int) -> None:
        self.p, self.tolerance, self.max_iterations = p, tolerance, max_iterations
        self.allowed = np.isfinite(costs)
        self.least = costs.min(axis=1)
        self.excess = np.where(self.allowed, costs - self.least[:, None], 0)

    def least_distortion(self) -> _Point:
        return self._solve(1.0 * (self.allowed & (self.excess == 0)))

    def least_rate(self) -> _Point:
        """The best constant reproduction, if one is allowed for every symbol that occurs."""
        shared = self.allowed[self.p > 0].all(axis=0)
        if not shared.any():
            return self.tangent(slope=0)
        encoder = np.zeros_like(self.excess)
        encoder[:, np.argmin(np.where(shared, self.p @ self.excess, np.inf))] = 1
        return self._point(encoder, gap=0)._replace(rate=0.0)

    def tangent(self, slope: float) -> _Point:
        """The point that minimises rate + slope · distortion."""
        exponents = np.minimum(slope * self.excess, _LARGEST_EXPONENT)
        return self._solve(self.allowed * np.exp(-exponents))

    def _solve(self, kernel: Floats) -> _Point:
        """The best encoder of the form p(j|x) ∝ q(j) · kernel(x, j)."""

        def step(q: Floats, log_q: Floats) -> Iteration:
            totals = kernel @ q
            # Blahut's bound: no q raises the objective by more than the largest log gain.
            log_gains = np.log((self.p / totals) @ kernel + np.finfo(float).tiny)
            return Iteration(
                float(self.p @ np.log(totals)), float(log_gains.max()), log_q + log_gains
            )

        q, found = ascend(step, np.ones(kernel.shape[1]), self.tolerance, self.max_iterations)
        return self._point(kernel * q / (kernel @ q)[:, None], max(0.0, found.gap))

    def _point(self, encoder: Floats, gap: float) -> _Point:
        distortion = self.p @ (self.least + (encoder * self.excess).sum(axis=1))
        rate = entr(self.p @ encoder).sum() - self.p @ entr(encoder).sum(axis=1)
        return _Point(float(distortion), max(0.0, float(rate)), encoder, gap)


def _trace(source: _Source, points: int) -> tuple[list[_Point], float]:
    """Points of the curve, and the largest gap met on the way.

    The curve is convex, so between two points it has a tangent parallel to their chord. Splitting
    the longest chord there spreads the points evenly, on any scale of distortion.
    """
    first, last = source.least_distortion(), source.least_rate()
    width, height = last.distortion - first.distortion, first.rate - last.rate
    gap = max(first.gap, last.gap)
    if width <= 0 or height <= 0:
        return [first if height <= 0 else last], gap

    def length(chord: tuple[_Point, _Point]) -> float:
        left, right = chord
        return math.hypot(
            (right.distortion - left.distortion) / width, (left.rate - right.rate) / height
        )

    curve, chords = [first, last], [(first, last)]
    while chords and len(curve) < points:
        chords.sort(key=length)
        left, right = chords.pop()
        slope = (left.rate - right.rate) / (right.distortion - left.distortion)
        point = source.tangent(slope)
        gap = max(gap, point.gap)
        sag = left.rate - point.rate - slope * (point.distortion - left.distortion)
        if sag > 1e-12 and left.distortion < point.distortion < right.distortion:
            curve.append(point)
            chords += pairwise((left, point, right))
    return sorted(curve, key=lambda point: point.distortion), gap
