"""What is learnt from held-out predictions, and then applied to a model's new ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.optimize import minimize_scalar

from infolens.core.arrays import Floats
from infolens.core.state import stored

LARGEST_FACTOR = 8.0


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


def log_probabilities(logits: Floats) -> Floats:
    """With few classes this is several times as fast as SciPy's `log_softmax`."""
    by_class = np.ascontiguousarray(logits.T)
    by_class = by_class - by_class.max(axis=0)
    return np.asarray((by_class - np.log(np.exp(by_class).sum(axis=0))).T)
