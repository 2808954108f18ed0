"""The portfolio of acquisition functions, their maximisation, and GP-Hedge's choice among them.

An acquisition function takes the posterior mean and standard deviation. It returns the worth of
trying a point, and that worth's derivatives by the mean and by the deviation. Improvements are on
a log scale, where they stay apart instead of underflowing.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import erfcx, log_ndtr, softmax

from infolens.core.arrays import Booleans, Floats
from infolens.studies.search.sampler.surrogate import Surrogate

Acquisition = Callable[[Any, Any], tuple[Any, Any, Any]]

LBFGS_ITERATIONS = 20
MARGIN = 0.15  # the least improvement that PI counts, as a share of the best's lead on the median
CONFIDENCE = 1.96
_EXPERTS = 3


def _hazard(z: Any) -> Any:
    """φ(z) / Φ(z), which stays finite far into the lower tail."""
    return math.sqrt(2 / math.pi) / erfcx(-z / math.sqrt(2))


def log_expected_improvement(mean: Any, deviation: Any, best: float) -> tuple[Any, Any, Any]:
    """EI = σ Φ(z) (z + φ(z) / Φ(z)), with z = (best − μ) / σ."""
    z = np.maximum((best - mean) / deviation, -1e4)  # beyond this the sum cancels to 0
    hazard = _hazard(z)
    gain = deviation * (z + hazard)
    return log_ndtr(z) + np.log(gain), -1 / gain, hazard / gain


def log_probability_of_improvement(mean: Any, deviation: Any, goal: float) -> tuple[Any, Any, Any]:
    """PI = Φ((goal − μ) / σ)."""
    z = (goal - mean) / deviation
    slope = -_hazard(z) / deviation
    return log_ndtr(z), slope, slope * z


def negative_lower_bound(mean: Any, deviation: Any) -> tuple[Any, Any, Any]:
    """LCB = μ − κσ, negated so that more is better."""
    return CONFIDENCE * deviation - mean, -1.0, CONFIDENCE


def portfolio(values: Floats) -> tuple[Acquisition, ...]:
    """EI, PI and LCB, given the `values` seen so far.

    Without a margin, PI creeps along in tiny, sure steps. One in standard deviations would be far
    too wide wherever a few values are huge.
    """
    best, median = np.quantile(values, [0, 0.5])
    return (
        partial(log_expected_improvement, best=best),
        partial(log_probability_of_improvement, goal=best - MARGIN * (median - best)),
        negative_lower_bound,
    )


def climb(acquisition: Acquisition, surrogate: Surrogate, start: Floats, free: Booleans) -> Floats:
    """Move the `free` coordinates of `start` uphill by L-BFGS, within the unit cube."""
    point = start.copy()

    def cost(coordinates: Floats) -> tuple[float, Floats]:
        point[free] = coordinates
        mean, deviation, mean_slope, deviation_slope = surrogate.predict_with_gradients(point)
        worth, by_mean, by_deviation = acquisition(mean, deviation)
        return -worth, -(by_mean * mean_slope + by_deviation * deviation_slope)[free]

    if free.any():
        point[free] = minimize(
            cost,
            start[free],
            jac=True,
            method="L-BFGS-B",
            bounds=[(0, 1)] * free.sum(),
            options={"maxiter": LBFGS_ITERATIONS, "ftol": 1e-6},
        ).x
    return point


def hedge_probabilities(surrogate: Surrogate, nominees: Floats) -> Floats:
    """How likely each acquisition is to be followed, given its past `nominees` (rounds, 3, d).

    An acquisition gains by how low the posterior mean now is at the points it nominated. The
    learning rate is Hedge's √(8 ln k / t), for k experts and t rounds.
    """
    rounds, experts = len(nominees), _EXPERTS
    if rounds == 0:
        return np.full(experts, 1 / experts)
    means, _ = surrogate.predict(nominees.reshape(rounds * experts, -1))
    gains = -means.reshape(rounds, experts).sum(axis=0)
    return np.asarray(softmax(math.sqrt(8 * math.log(experts) / rounds) * gains))
