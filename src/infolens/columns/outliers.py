"""Limits that keep a typing error or a code such as −9999 from setting a column's scale."""

import math

import numpy as np

from infolens.core.arrays import Floats, Integers

_TAIL = 0.05
_FAR, _VERY_FAR = 10, 1000
_FEWEST_IN_BULK = 4
_MANY_COLUMNS = 100


def outlier_limits(numbers: Floats) -> Floats:
    """The lower and upper limit of each column, as (2, columns); infinite where none is needed."""
    limits = np.tile([[-np.inf], [np.inf]], numbers.shape[1])
    for position in _doubtful(numbers):
        limits[:, position] = _limits(numbers[:, position])
    return limits


def _doubtful(numbers: Floats) -> Integers:
    """The columns that may have outliers. Clearing the rest at once spares a wide table the loop.

    The bulk of some rows, with as many values left in each tail, lies within the bulk of all. So
    a few rows clear most columns that have neither ties nor gaps, and are quicker to sort.
    """
    doubtful, tail = np.arange(numbers.shape[1]), math.ceil(_TAIL * len(numbers))
    if len(doubtful) < _MANY_COLUMNS or len(numbers) < 2:
        return doubtful
    whole = np.ptp(numbers, axis=0)
    for rows in (4 * tail, len(numbers)):
        ordered = np.sort(numbers[:rows, doubtful].T)
        bulk = ordered[:, -1 - tail] - ordered[:, tail]
        distinct = (ordered[:, 1:] > ordered[:, :-1]).all(axis=1)
        doubtful = doubtful[~(distinct & (whole[doubtful] <= _FAR * bulk))]
    return doubtful


def _limits(column: Floats) -> tuple[float, float]:
    """One width of the bulk beyond it, on each side where a value lies `_FAR` widths out.

    The bulk is the middle of the distinct values, so a code counts once however often it occurs,
    and a heap of zeros does not make outliers of all the rest.
    """
    values = np.unique(column)
    values = values[~np.isnan(values)]
    tail = math.ceil(_TAIL * len(values))
    if len(values) < 2 * tail + _FEWEST_IN_BULK:
        return _limits_of_few(values)
    low, high = values[tail], values[-1 - tail]
    width = high - low
    return (
        low - width if values[0] < low - _FAR * width else -np.inf,
        high + width if values[-1] > high + _FAR * width else np.inf,
    )


def _limits_of_few(values: Floats) -> tuple[float, float]:
    """A handful of values have no bulk, so one is clipped only if the others vanish beside it."""
    if len(values) < 3:
        return -np.inf, np.inf
    upper, lower = values[-1] - values[1], values[-2] - values[0]
    return (
        values[1] - upper if (values[1] - values[0]) / _VERY_FAR > upper else -np.inf,
        values[-2] + lower if (values[-1] - values[-2]) / _VERY_FAR > lower else np.inf,
    )
