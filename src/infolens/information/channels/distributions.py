"""Users' tables of probabilities, checked and normalised."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from infolens.core.arrays import Floats
from infolens.core.errors import InputError

_ROUNDING = 2e-3  # Lets through a few probabilities that were typed to three decimals.


def as_numbers(values: Any, name: str, dimensions: int) -> Floats:
    """A float64 vector or matrix that is not empty and holds no NaN."""
    form = "a vector" if dimensions == 1 else "a matrix"
    try:
        array = np.asarray(values.toarray() if sparse.issparse(values) else values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be {form} of numbers: {error}") from error
    if array.ndim != dimensions or array.size == 0:
        raise InputError(f"{name} has shape {array.shape}. Pass {form} that is not empty.")
    if np.isnan(array).any():
        raise InputError(f"{name} holds missing values. Give every entry a number.")
    return array


def as_weights(values: ArrayLike, name: str, dimensions: int) -> Floats:
    """Finite numbers, none of them negative."""
    array = as_numbers(values, name, dimensions)
    if array.min() < 0 or np.isinf(array.max()):
        raise InputError(f"{name} holds negative or infinite values. Pass finite ones from 0 up.")
    return array


def as_distribution(values: ArrayLike, name: str, dimensions: int) -> Floats:
    """Probabilities that sum to 1, from such probabilities or from counts."""
    weights = as_weights(values, name, dimensions)
    total = weights.sum()
    are_counts = total > 0 and np.array_equal(weights, np.round(weights))
    if not are_counts and abs(total - 1) > _ROUNDING:
        raise InputError(f"{name} sums to {total:g}. Pass probabilities that sum to 1, or counts.")
    return np.asarray(weights / total)


def as_channel(values: ArrayLike, name: str) -> Floats:
    """A matrix whose every row sums to 1."""
    channel = as_weights(values, name, 2)
    totals = channel.sum(axis=1)
    worst = np.argmax(abs(totals - 1))
    if abs(totals[worst] - 1) > _ROUNDING:
        transposed = np.allclose(channel.sum(axis=0), 1, atol=_ROUNDING)
        remedy = "Its columns do: transpose it." if transposed else "Divide each by its sum."
        raise InputError(
            f"Row {worst} of {name} sums to {totals[worst]:g}. Rows are inputs, and each must sum "
            f"to 1. {remedy}"
        )
    return np.asarray(channel / totals[:, None])
