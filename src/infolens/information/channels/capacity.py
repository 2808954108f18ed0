"""The capacity of a discrete memoryless channel."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from infolens.core.arrays import Floats
from infolens.core.units import Unit, nats_per
from infolens.information.channels.distributions import as_channel
from infolens.information.channels.iteration import (
    Iteration,
    ascend,
    check_stopping,
    warn_if_unconverged,
)

_NEGLIGIBLE = 1e-200  # Smaller probabilities give subnormal products, which are slow.


@dataclass(frozen=True, eq=False)
class Capacity:
    """The most information that a channel can carry.

    Attributes
    ----------
    capacity : float
        I(X;Y) under `input_distribution`, in `unit` for each use of the channel.
    input_distribution : ndarray of shape (inputs,)
    gap : float
        The true capacity lies between `capacity` and `capacity + gap`.
    unit : {"bits", "nats"}
    """

    capacity: float
    input_distribution: Floats
    gap: float
    unit: Unit


def channel_capacity(
    p_y_given_x: ArrayLike,
    *,
    unit: Unit = "bits",
    tolerance: float = 1e-7,
    max_iterations: int = 100_000,
) -> Capacity:
    """Maximise I(X;Y) over the distribution of the input X.

    Parameters
    ----------
    p_y_given_x : array-like of shape (inputs, outputs)
        Each row is the distribution of the output for one input.
    unit : {"bits", "nats"}
    tolerance : float
        The duality gap at which to stop, in `unit`.
    max_iterations : int
        If these leave a larger gap, the result comes with an `InfolensWarning`.

    Returns
    -------
    Capacity

    References
    ----------
    Blahut (1972) and Arimoto (1972).
    """
    nats = nats_per(unit)
    check_stopping(tolerance, max_iterations)
    channel = np.maximum(as_channel(p_y_given_x, "p_y_given_x"), _NEGLIGIBLE)
    negative_entropies = (channel * np.log(channel)).sum(axis=1)

    def step(p: Floats, log_p: Floats) -> Iteration:
        # With D(x) = KL(p(y|x) ‖ p(y)), the mean of D is I(X;Y) ≤ capacity ≤ the largest D.
        divergences = negative_entropies - channel @ np.log(p @ channel)
        information = float(p @ divergences)
        return Iteration(information, float(divergences.max()) - information, log_p + divergences)

    p, found = ascend(step, np.ones(len(channel)), tolerance * nats, max_iterations)
    gap = max(0.0, found.gap) / nats
    warn_if_unconverged("The capacity", gap, tolerance, unit)
    return Capacity(max(0.0, found.objective) / nats, p, gap, unit)
