"""What is learnt from held-out predictions, and then applied to a model's new ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.optimize import minimize_scalar

from infolens.core.arrays import Floats
from infolens.core.state import stored

LARGEST_FACTOR = 8.0

_FEW_CLASSES = 50
_MOST_STEPS, _PRECISION = 50, 1e-3


class Adjustment(Protocol):
    """A `stored` map of predictions, of shape (rows, outputs), that keeps each output's order."""

    def apply(self, predictions: Floats) -> Floats: ...


@stored("affine-adjustment")
@dataclass(frozen=True, eq=False)
class Affine:
    """centre + factors · (predictions − centre) + shifts, and never under the `floor`.

    For logits, a factor is an inverse temperature. At 0 the model is ignored.
    """

    centre: Floats
    factors: Floats
    shifts: Floats | float = 0.0
    floor: Floats | None = None

    def apply(self, predictions: Floats) -> Floats:
        evidence = np.asarray(predictions, dtype=np.float64) - self.centre
        adjusted = np.asarray(self.centre + self.factors * evidence + self.shifts)
        return adjusted if self.floor is None else np.maximum(adjusted, self.floor)


def best_inverse_temperature(cost: Callable[[float], Any]) -> float:
    """The calibration factor with the least `cost`."""
    found = minimize_scalar(cost, bounds=(0, LARGEST_FACTOR), method="bounded").x
    # The search stops short of 0 and of 1, where a useless and a perfect model belong.
    return float(min(found, 1.0, 0.0, key=cost))


def convex_inverse_temperature(slopes: Callable[[float], tuple[float, float]]) -> float:
    """The same by Newton's method, given the first two derivatives of a convex cost."""
    low, high, factor = -np.inf, np.inf, 1.0
    for _ in range(_MOST_STEPS):
        slope, curvature = slopes(factor)
        low, high = (low, factor) if slope > 0 else (factor, high)
        tried = min(max(factor - slope / max(curvature, 1e-12), 0), LARGEST_FACTOR)
        if abs(tried - factor) < _PRECISION:
            return float(tried)
        factor = tried if low < tried < high else (max(low, 0) + min(high, LARGEST_FACTOR)) / 2
    return factor


def log_probabilities(logits: Floats) -> Floats:
    """With few classes this is several times as fast as SciPy's `log_softmax`."""
    # NumPy is slow along short axes, so a few classes come first in memory.
    logs = np.asfortranarray(logits) if logits.shape[-1] < _FEW_CLASSES else logits
    logs = logs - logs.max(axis=-1, keepdims=True)
    return np.asarray(logs - np.log(np.exp(logs).sum(axis=-1, keepdims=True)))
