"""The metrics that users are judged by, each with every row's influence on it.

A row's *influence* is how far the metric moves when the row weighs more, scaled so that the metric
varies from sample to sample as the mean influence does. An interval therefore needs no bootstrap,
and holds for groups of rows too. Each metric takes the rows' `weights`, which average 1, or None.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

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


def accuracy(predicted: Integers, codes: Integers, weights: Floats | None = None) -> Measurement:
    """The share of right answers. A blind guess names the commonest class."""
    blind = np.bincount(codes, weights).max() / len(codes)
    return Measurement(*_mean(predicted == codes, weights), float(blind), len(codes))


def balanced_accuracy(
    predicted: Integers, codes: Integers, weights: Floats | None = None
) -> Measurement:
    """The mean, over the classes, of the share of each that is recognised."""
    right, (_, own, rows) = predicted == codes, np.unique(codes, False, True, True)
    sizes = np.bincount(own, weights)
    recalls = np.bincount(own, _weighed(right, weights)) / sizes
    influence = _weighed(right - recalls[own], weights) * len(codes) / (len(sizes) * sizes[own])
    trials = len(sizes) * int(rows.min())
    return Measurement(float(recalls.mean()), influence, 1 / len(sizes), trials)


def auc(scores: Floats, positive: Booleans, weights: Floats | None = None) -> Measurement:
    """The chance that a positive row outscores a negative one, with DeLong's influences."""
    level = np.unique(scores, return_inverse=True)[1]
    hits, misses = (np.bincount(level, _weighed(side, weights)) for side in (positive, ~positive))
    # The share of each side that scores below a level, with ties counted as halves.
    hits_below, misses_below = ((np.cumsum(x) - x / 2) / x.sum() for x in (hits, misses))
    wins = np.where(positive, misses_below[level], 1 - hits_below[level])
    value = float(misses_below @ hits / hits.sum())
    influence = (wins - value) * len(scores) / np.where(positive, hits.sum(), misses.sum())
    trials = int(min(positive.sum(), (~positive).sum()))
    return Measurement(value, _weighed(influence, weights), 0.5, trials)


def average_precision(
    scores: Floats, positive: Booleans, weights: Floats | None = None
) -> Measurement:
    """The mean, over the positive rows, of the share of positives among rows that score as high."""
    level = np.unique(-scores, return_inverse=True)[1]
    hits, above = np.bincount(level, _weighed(positive, weights)), np.bincount(level, weights)
    above, share = np.cumsum(above), float(hits.sum() / len(scores))
    precision = np.cumsum(hits) / above
    value = float(precision @ hits / hits.sum())
    # A row counts in the precision at its own level and at every lower one.
    reach, expected = (np.cumsum((hits * x / above)[::-1])[::-1][level] for x in (1, precision))
    influence = (positive * (precision[level] - value + reach) - expected) / share
    return Measurement(value, _weighed(influence, weights), share, int(positive.sum()))


def f1(said: Booleans, positive: Booleans, weights: Floats | None = None) -> Measurement:
    """The harmonic mean of precision and recall. The best blind guess always says yes."""
    hits, claims = 2.0 * (said & positive), 1.0 * said + positive
    size, share = _mean(claims, weights)[0] or 1, _mean(positive, weights)[0]
    value = _mean(hits, weights)[0] / size
    influence = _weighed(hits - value * claims, weights) / size
    return Measurement(value, influence, 2 * share / (1 + share), max(int(positive.sum()), 1))


def macro_f1(predicted: Integers, codes: Integers, weights: Floats | None = None) -> Measurement:
    """The mean F1 of the classes that occur. A blind guess names each as often as it does."""
    right, classes = predicted == codes, max(predicted.max(), codes.max()) + 1
    true, said = (np.bincount(each, weights, classes) for each in (codes, predicted))
    sizes, present = np.where(true > 0, true + said, np.inf), int((true > 0).sum())
    each = 2 * np.bincount(codes, _weighed(right, weights), classes) / sizes
    moves = (2 * right - each[codes]) / sizes[codes] - (each / sizes)[predicted]
    influence = _weighed(moves, weights) * len(codes) / present
    return Measurement(float(each.sum() / present), influence, 1 / present, len(codes))


def best_f1_threshold(scores: Floats, positive: Booleans, weights: Floats | None = None) -> float:
    """The score above which to say yes. It lies midway between two rows' scores."""
    levels, level = np.unique(-scores, return_inverse=True)
    hits, said = (np.cumsum(np.bincount(level, w)) for w in (_weighed(positive, weights), weights))
    if not hits[-1]:
        return float(scores.max() + 1)
    last = int((hits / (said + hits[-1])).argmax())
    return float(-np.append(levels, levels[-1] + 1)[last : last + 2].mean())


def log_loss(code_lengths: Floats, blind: float, weights: Floats | None = None) -> Measurement:
    """The mean of the labels' negative log probabilities, in nats."""
    return Measurement(*_mean(code_lengths, weights), blind)


def unit_deviances(means: Floats, amounts: Floats) -> Floats:
    """Each amount's Tweedie deviance of power 1.5, between Poisson's and the gamma deviance."""
    roots = np.sqrt(means)
    return np.asarray(4 * (np.sqrt(amounts) - roots) ** 2 / roots)


def deviance(means: Floats, amounts: Floats, weights: Floats | None = None) -> Measurement:
    """The mean of the `unit_deviances`. A blind guess is the mean."""
    mean = np.asarray(_mean(amounts, weights)[0] or np.finfo(float).tiny)
    blind, _ = _mean(unit_deviances(mean, amounts), weights)
    return Measurement(*_mean(unit_deviances(means, amounts), weights), blind)


def mae(predicted: Floats, values: Floats, weights: Floats | None = None) -> Measurement:
    """The mean absolute error. A blind guess is the median."""
    blind, _ = _mean(np.abs(values - median(values, weights)), weights)
    return Measurement(*_mean(np.abs(values - predicted), weights), blind)


def rmse(predicted: Floats, values: Floats, weights: Floats | None = None) -> Measurement:
    """The root of the mean squared error. A blind guess is the mean."""
    squares, blind, unit = _squared_errors(predicted, values, weights)
    mean_square, influence = _mean(squares, weights)
    root, blind_root = mean_square**0.5, _mean(blind, weights)[0] ** 0.5
    return Measurement(unit * root, unit * influence / (2 * root or 1), unit * blind_root)


def r2(predicted: Floats, values: Floats, weights: Floats | None = None) -> Measurement:
    """The share of the variance that is explained."""
    squares, blind, _ = _squared_errors(predicted, values, weights)
    variance = _mean(blind, weights)[0] or 1
    left = _mean(squares, weights)[0] / variance
    return Measurement(1 - left, _weighed(left * blind - squares, weights) / variance, 0.0)


def median(values: Floats, weights: Floats | None) -> Floats:
    """The median over the rows: half of the weight lies on either side of it."""
    if weights is None:
        return np.asarray(np.median(values, axis=0))
    return np.asarray(np.quantile(values, 0.5, axis=0, weights=weights, method="inverted_cdf"))


def _weighed(values: Floats | Booleans, weights: Floats | None) -> Floats:
    return np.asarray(values * (1.0 if weights is None else weights))


def _mean(values: Floats | Booleans, weights: Floats | None) -> tuple[float, Floats]:
    """The weighted mean, and each row's influence on it."""
    mean = float(_weighed(values, weights).mean())
    return mean, _weighed(values - mean, weights)


def _squared_errors(
    predicted: Floats, values: Floats, weights: Floats | None
) -> tuple[Floats, Floats, float]:
    """Those of the predictions and of the mean, in a unit in which they cannot overflow."""
    unit, mean = float(np.ptp(values)) or 1.0, _mean(values, weights)[0]
    return ((values - predicted) / unit) ** 2, ((values - mean) / unit) ** 2, unit
