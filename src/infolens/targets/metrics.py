"""The metrics that users are judged by, each with every row's influence on it.

A row's *influence* is how far the metric moves when the row weighs more, scaled so that the metric
varies from sample to sample as the mean influence does. An interval therefore needs no bootstrap,
and holds for groups of rows too.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from infolens.core.arrays import Booleans, Floats, Integers


class Measurement(NamedTuple):
    """A metric's `value`, each row's `influence` on it, and the value that a `blind` guess gets.

    A share between 0 and 1 gives the number of `trials` behind it, since no row has any influence
    on a perfect score, which is still uncertain.
    """

    value: float
    influence: Floats
    blind: float
    trials: int | None = None


def averaged(measurements: Iterable[Measurement]) -> Measurement:
    """The mean of one metric over classes, labels or targets, each of which counts equally."""
    values, influences, blinds, trials = zip(*measurements, strict=True)
    total = None if None in trials else sum(trials)
    return Measurement(
        float(np.mean(values)), np.mean(influences, axis=0), float(np.mean(blinds)), total
    )


def accuracy(predicted: Integers, codes: Integers) -> Measurement:
    """The share of right answers. A blind guess names the commonest class."""
    right = (predicted == codes).astype(float)
    blind = np.bincount(codes).max() / len(codes)
    return Measurement(float(right.mean()), right, float(blind), len(codes))


def balanced_accuracy(predicted: Integers, codes: Integers) -> Measurement:
    """The mean, over the classes, of the share of each that is recognised."""
    right, (_, own, sizes) = predicted == codes, np.unique(codes, False, True, True)
    recalls = np.bincount(own, right) / sizes
    influence = (right - recalls[own]) * len(codes) / (len(sizes) * sizes[own])
    trials = len(sizes) * int(sizes.min())
    return Measurement(float(recalls.mean()), influence, 1 / len(sizes), trials)


def auc(scores: Floats, positive: Booleans) -> Measurement:
    """The chance that a positive row outscores a negative one, with DeLong's influences."""
    positives, negatives = int(positive.sum()), int((~positive).sum())
    ranks, wins = rankdata(scores), np.empty(len(scores))
    wins[positive] = (ranks[positive] - rankdata(scores[positive])) / negatives
    wins[~positive] = 1 - (ranks[~positive] - rankdata(scores[~positive])) / positives
    value = float(wins[positive].mean())
    influence = (wins - value) * len(scores) / np.where(positive, positives, negatives)
    return Measurement(value, influence, 0.5, min(positives, negatives))


def average_precision(scores: Floats, positive: Booleans) -> Measurement:
    """The mean, over the positive rows, of the share of positives among rows that score as high."""
    _, level, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    hits, above = np.bincount(level, positive), np.cumsum(sizes)
    precision = np.cumsum(hits) / above
    value = float(precision @ hits / hits.sum())
    # A row counts in the precision at its own level and at every lower one.
    reach, expected = (np.cumsum((hits * x / above)[::-1])[::-1][level] for x in (1, precision))
    influence = (positive * (precision[level] - value + reach) - expected) / positive.mean()
    return Measurement(value, influence, float(positive.mean()), int(hits.sum()))


def mae(predicted: Floats, values: Floats) -> Measurement:
    """The mean absolute error. A blind guess is the median."""
    errors = np.abs(values - predicted)
    return Measurement(
        float(errors.mean()), errors, float(np.abs(values - np.median(values)).mean())
    )


def rmse(predicted: Floats, values: Floats) -> Measurement:
    """The root of the mean squared error. A blind guess is the mean."""
    squares, blind, unit = _squared_errors(predicted, values)
    root = float(np.sqrt(squares.mean()))
    influence = unit * squares / (2 * root or 1)
    return Measurement(unit * root, influence, unit * float(np.sqrt(blind.mean())))


def r2(predicted: Floats, values: Floats) -> Measurement:
    """The share of the variance that is explained."""
    squares, blind, _ = _squared_errors(predicted, values)
    variance = blind.mean() or 1
    left = float(squares.mean() / variance)
    return Measurement(1 - left, (left * blind - squares) / variance, 0.0)


def _squared_errors(predicted: Floats, values: Floats) -> tuple[Floats, Floats, float]:
    """Those of the predictions and of the mean, in a unit in which they cannot overflow."""
    unit = float(np.ptp(values)) or 1.0
    return ((values - predicted) / unit) ** 2, ((values - values.mean()) / unit) ** 2, unit
