"""The iteration that capacity, rate-distortion and the bottleneck share.

Each is a Blahut-Arimoto update of one or several distributions, which alone needs about 1/gap
steps. Momentum on the logarithms, dropped whenever the objective falls (O'Donoghue and Candès's
adaptive restart), takes far fewer. The gap is measured at the point returned, however it was found.
"""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from infolens.core.arrays import Floats
from infolens.core.errors import InfolensWarning, InputError

# No probability falls below e⁻⁶⁰ of the largest: it can grow back, and is never subnormal.
LOG_FLOOR = -60.0


class Iteration(NamedTuple):
    """The `objective` and `gap` at a point in nats, and the unnormalised logarithm of the next."""

    objective: float
    gap: float
    update: Floats


def ascend(
    step: Callable[[Floats, Floats], Iteration],
    start: Floats,
    tolerance: float,
    max_iterations: int,
) -> tuple[Floats, Iteration]:
    """Iterate `step(p, log_p)` on the distributions along axis 0 until its gap is small."""
    point = previous = np.log(np.maximum(start, np.exp(LOG_FLOOR)))
    objective, streak = -np.inf, 0
    for _ in range(max_iterations):
        p, log_p = _normalised(point)
        here = step(p, log_p)
        if here.gap <= tolerance:
            break
        if here.objective < objective and streak > 1:
            point, streak = previous, 0
            continue
        update = np.maximum(here.update - here.update.max(axis=0), LOG_FLOOR)
        point = update + streak / (streak + 3) * (update - previous)
        previous, objective, streak = update, here.objective, streak + 1
    return p, here


def _normalised(log_weights: Floats) -> tuple[Floats, Floats]:
    """The distributions along axis 0 that have these weights, and their logarithms."""
    shifted = np.maximum(log_weights - log_weights.max(axis=0), LOG_FLOOR)
    weights = np.exp(shifted)
    total = weights.sum(axis=0)
    return weights / total, shifted - np.log(total)


def check_stopping(tolerance: float, max_iterations: int) -> None:
    """Refuse a stopping rule that makes no sense."""
    if not tolerance > 0:
        raise InputError(f"tolerance is {tolerance!r}. Pass a number above 0.")
    if not (isinstance(max_iterations, int | np.integer) and max_iterations >= 1):
        raise InputError(f"max_iterations is {max_iterations!r}. Pass a whole number from 1.")


def warn_if_unconverged(what: str, gap: float, tolerance: float, unit: str) -> None:
    """Warn the caller of a public function that its `gap` is above the `tolerance`."""
    if gap > tolerance:
        warnings.warn(
            f"{what} did not converge: it stopped with a gap of {gap:.2g} {unit}, above the "
            f"tolerance of {tolerance:.2g}. Raise max_iterations, or the tolerance.",
            InfolensWarning,
            stacklevel=3,
        )
