"""The four ways to bring a representation's coefficients to a common scale."""

from collections.abc import Callable

import numpy as np

from infolens.core.arrays import Floats
from infolens.representations.pixels import Batches
from infolens.representations.steps import Scale, Step

_STD_FLOOR = 1e-3  # of the overall standard deviation


def _centred(values: Batches) -> list[Step]:
    mean, variance = _moments(values)
    return [Scale(mean, np.array(_overall_std(variance)))]


def _standardised(values: Batches) -> list[Step]:
    mean, variance = _moments(values)
    return [Scale(mean, np.sqrt(variance) + _STD_FLOOR * _overall_std(variance))]


def _unit_range(values: Batches) -> list[Step]:
    extremes = np.array([(batch.min(), batch.max()) for batch in values], dtype=np.float64)
    return [Scale(np.array(extremes.min()), np.array(np.ptp(extremes) or 1.0))]


NORMALISATIONS: dict[str, Callable[[Batches], list[Step]]] = {
    "": _centred,
    "+std": _standardised,
    "+minmax": _unit_range,
    "+raw": lambda values: [],
}


def _moments(values: Batches) -> tuple[Floats, Floats]:
    """Each coefficient's mean and variance. Measuring from the first image avoids cancellation."""
    origin = values.first()
    total, squares = np.zeros(origin.shape), np.zeros(origin.shape)
    for batch in values:
        batch -= origin
        total += batch.sum(axis=0)
        squares += np.einsum("i...,i...->...", batch, batch)
    shift = total / len(values.images)
    return origin + shift, np.maximum(squares / len(values.images) - shift**2, 0)


def _overall_std(variance: Floats) -> float:
    return float(np.sqrt(variance.mean())) or 1.0
