"""Whether whole numbers that look like class codes are quantities, such as days or counts.

The numbers alone cannot tell. But the inputs of a quantity change steadily from one value to the
next, while those of classes jump about, since the order of codes means nothing.
"""

import numpy as np
import pandas as pd
from scipy.special import chdtri, entr

from infolens.core.arrays import Floats, Integers

_MANY_LEVELS, _FEWEST_LEVELS, _FEWEST_COUNTS = 20, 8, 5
_UNEVEN = 3  # The commonest value has so many times the rows of the rarest.
_CHANCE_RISE = 2  # in the root of a count, whose standard deviation is a half
_MOST_ROWS, _MOST_COLUMNS, _MOST_CATEGORIES = 5000, 200, 20
_FALSE_ALARMS = 1e-4
_MOST_MISFIT = 1 / 3  # of the trend


def is_quantity(levels: Integers, codes: Integers, inputs: pd.DataFrame) -> bool:
    """`codes` are each row's position in the ascending `levels`."""
    if not _is_spread_like_a_quantity(levels, np.bincount(codes)):
        return False
    rows = np.random.default_rng(0).permutation(len(codes))[:_MOST_ROWS]
    inputs = inputs.iloc[:, :: 1 + inputs.shape[1] // _MOST_COLUMNS]
    # Where classes were collected one after another, a batch or a time rises with their codes.
    columns = _standard_ranks(inputs.iloc[rows, [not _is_sorted(x) for _, x in inputs.items()]])
    # So does the code of a parent category, which never varies within a class.
    columns = columns[:, pd.DataFrame(columns).groupby(codes[rows]).var().max().to_numpy() > 0]
    return columns.size > 0 and _follows_a_trend(codes[rows], columns)


def _is_spread_like_a_quantity(levels: Integers, sizes: Integers) -> bool:
    """Many values, or fewer that thin out to either side. Short rating scales stay classes."""
    if len(levels) > _MANY_LEVELS and np.exp(entr(sizes / sizes.sum()).sum()) > _FEWEST_LEVELS:
        return True
    if len(levels) < (_FEWEST_COUNTS if levels[0] == 0 else _FEWEST_LEVELS):
        return False
    roots = np.sqrt(sizes[:-1])  # The last value may stand for all higher ones.
    sides = roots[roots.argmax() :], roots[roots.argmax() :: -1]
    thins_out = all((side - np.minimum.accumulate(side)).max() < _CHANCE_RISE for side in sides)
    return bool(thins_out and sizes.max() > _UNEVEN * sizes.min())


def _is_sorted(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and column.is_monotonic_increasing


def _standard_ranks(inputs: pd.DataFrame) -> Floats:
    """Those of the numbers and of short categories. An ID may only tell how rows were sorted."""
    found = [np.empty((len(inputs), 0))]
    for _, column in inputs.items():
        if column.dtype.kind in "biuf":
            values = pd.Series(column.to_numpy(dtype=float, na_value=np.nan))
            if not (values.is_unique and (values % 1 == 0).all()):
                found.append(values.rank(na_option="top").to_numpy()[:, np.newaxis])
        elif (text := column.astype(str)).nunique() <= _MOST_CATEGORIES:
            found.append(pd.get_dummies(text).to_numpy(dtype=float))
    ranks = np.hstack(found)
    ranks = ranks[:, np.ptp(ranks, axis=0) > 0]
    return np.asarray((ranks - ranks.mean(axis=0)) / ranks.std(axis=0))


def _follows_a_trend(codes: Integers, columns: Floats) -> bool:
    """Whether a line explains most of how the columns' means differ between the values.

    By chance, a column's `trend` is χ² with one degree of freedom, and its `misfit` has the others.
    """
    by_value = pd.DataFrame(columns).groupby(codes)
    sizes, means = by_value.size().to_numpy(), by_value.mean().to_numpy()
    place = np.cumsum(sizes) - sizes / 2 - len(codes) / 2
    trend = ((sizes * place) @ means) ** 2 / (sizes @ place**2)
    misfit, freedom = sizes @ means**2 - trend, max(len(sizes) - 2, 1)
    chance = _FALSE_ALARMS / columns.shape[1]
    related = (trend > chdtri(1, chance)) | (misfit > chdtri(freedom, chance))
    expected = freedom * related.sum()
    excess = misfit[related].sum() - expected - np.sqrt(2 * expected)
    return bool(excess < _MOST_MISFIT * trend[related].sum())
