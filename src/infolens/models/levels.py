"""Target encoding: a column with many levels gives models the mean label at each of them.

A training row gets the mean of other rows, never its own label or its group's (cross-fitting), so
the model trusts the means no more than they deserve on new rows.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import f as f_distribution

from infolens.columns.parts import Parts, Splitter
from infolens.columns.typed import Columns
from infolens.core.arrays import Floats, Integers
from infolens.core.state import stored
from infolens.targets.base import Target

LEVEL_MEAN = "target encoding"

_FEWEST_LEVELS = 30
_FEWEST_ROWS = 200
_FOLDS = 10
_MOST_SCORES = 8
_MOST_SPREADS = 5
_TREND_RANGES = 64
_FALSE_ALARM = 1e-3


@stored("level-means")
@dataclass(frozen=True, eq=False)
class LevelMeans:
    """The `means`, of shape (levels, scores), at the ascending `levels` of one column."""

    levels: Floats
    means: Floats

    def of(self, values: Floats) -> Floats:
        """A level that was never seen gets 0, the mean of all rows."""
        values = np.fmax(values, -np.inf)
        places = np.searchsorted(self.levels, values).clip(max=len(self.levels) - 1)
        return np.asarray(self.means[places] * (self.levels[places] == values)[:, np.newaxis])


@stored("target-encoder")
@dataclass(frozen=True, eq=False)
class TargetEncoder:
    """The parts from a `splitter`, and then the `means` of the columns at some positions."""

    splitter: Splitter
    means: dict[int, LevelMeans]

    def transform(self, table: Columns) -> Parts:
        found = {at: means.of(table.values([at])[0]) for at, means in self.means.items()}
        return self.splitter.transform(table).with_summaries(LEVEL_MEAN, found)


def encoding_groups(groups: Integers | None, time: Floats | None) -> Integers | None:
    """The rows that cross-fitting keeps together: the `groups`, or else periods of the `time`."""
    if groups is not None or time is None:
        return groups
    return np.searchsorted(np.quantile(time, np.arange(1, _FOLDS) / _FOLDS), time)


def encode_levels(
    columns: Columns, known: Target, groups: Integers | None
) -> tuple[dict[int, LevelMeans], dict[int, Floats]]:
    """For each column whose levels tell something: its means, and the training rows' own."""
    means, own = {}, {}
    if not len(positions := columns_with_telling_levels(columns, known)):
        return {}, {}
    scores, weights = _scores(known), known.weighed(np.ones(len(known)))
    units = np.arange(len(known)) if groups is None else pd.factorize(groups)[0]
    folds = np.random.default_rng(0).permutation(units.max() + 1)[units] % _FOLDS
    for position in positions.tolist():
        values = np.fmax(columns.values([position])[0], -np.inf)
        levels, codes = np.unique(values, return_inverse=True)
        table, crossed = _shrunk_means(codes, scores, weights, folds)
        # Levels that never recur in another group tell nothing about new groups.
        if (agreement := (crossed * scores).sum(axis=1)).sum() > 2 * np.linalg.norm(agreement):
            means[position], own[position] = LevelMeans(levels, table), crossed
    return means, own


def columns_with_telling_levels(columns: Columns, known: Target) -> Integers:
    """The categories and whole numbers with many levels, whose labels differ from level to level.

    A number counts only if its levels differ beyond its trend, as codes written in digits do.
    """
    if columns.rows < _FEWEST_ROWS or columns.is_sparse:
        return np.zeros(0, np.int64)
    possible = columns.usable & (columns.categorical | ~(columns.discrete | columns.featured))
    first_rows = np.nan_to_num(columns.matrix[:_FEWEST_LEVELS])
    positions = np.flatnonzero(possible & (first_rows == np.floor(first_rows)).all(axis=0))
    if not len(positions):
        return positions
    scores = _scores(known)
    p_values = [
        _p_value(columns.values([at])[0], scores, ordered=not columns.categorical[at])
        for at in positions.tolist()
    ]
    return np.asarray(positions[np.array(p_values) * len(positions) < _FALSE_ALARM])


def _p_value(values: Floats, scores: Floats, ordered: bool) -> float:
    """An F test of the levels, within ranges of them if they are `ordered`."""
    codes, levels = pd.factorize(values, sort=True, use_na_sentinel=False)
    count, ranges = len(levels), _TREND_RANGES if ordered else 1
    if count < ranges + _FEWEST_LEVELS or len(codes) < count + _FEWEST_LEVELS:
        return 1
    within = _unexplained(codes, scores)
    between = _unexplained(codes * ranges // count, scores) - within
    freedom = count - ranges, len(codes) - count
    ratio = between / freedom[0] / max(within / freedom[1], np.finfo(float).eps)
    # Trees need no help with the last of a steep trend, which ranges leave unexplained.
    if ratio <= 1 or (ordered and between < 0.02 * (scores**2).sum()):
        return 1
    return float(f_distribution.sf(ratio, *freedom))


def _unexplained(codes: Integers, scores: Floats) -> float:
    """The sum of squares of the `scores` around their mean at each code."""
    sizes = np.maximum(np.bincount(codes), 1)
    explained = sum((np.bincount(codes, score) ** 2 / sizes).sum() for score in scores.T)
    return float((scores**2).sum() - explained)


def _shrunk_means(
    codes: Integers, scores: Floats, weights: Floats, folds: Integers
) -> tuple[Floats, Floats]:
    """Each level's mean, and each row's from the other `folds`.

    They are drawn towards the overall mean by as many rows as the ratio of the variance within
    levels to that between them (empirical Bayes).
    """
    rows, count = len(codes), int(codes.max()) + 1
    within = _unexplained(codes, scores) / (rows - count)
    prior = np.clip(within / max((scores**2).sum() / rows - within, 1e-9), 0.5, 100)
    cells, terms = codes * _FOLDS + folds, [weights, *(weights * scores.T)]
    sums = np.stack([np.bincount(cells, term, count * _FOLDS) for term in terms], axis=-1)
    sums = sums.reshape(count, _FOLDS, -1)
    total = sums.sum(axis=1)
    others = total[codes] - sums[codes, folds]
    return total[:, 1:] / (total[:, :1] + prior), others[:, 1:] / (others[:, :1] + prior)


def _scores(known: Target) -> Floats:
    """The labels as a few centred numbers for each row: their leading principal components."""
    if (scale := known.scale()) is None:
        labels = -known.weighted(None).blind_gradient()
    else:
        labels = scale.standardise(known.values).clip(-_MOST_SPREADS, _MOST_SPREADS)
    labels = labels - known.mean(labels)
    variances, axes = np.linalg.eigh(labels.T @ labels)
    return np.asarray(labels @ axes[:, variances >= 1e-9 * variances[-1]][:, -_MOST_SCORES:])
