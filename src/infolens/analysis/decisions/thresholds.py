"""For two classes: what each threshold on the rarer one's probability finds, and calibration."""

from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Booleans, Floats, Integers
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.metrics import Metric, with_interval
from infolens.targets import metrics

_SHARES_FLAGGED = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
_FEWEST_FLAGGED = 10
_BINS, _ROWS_FOR_A_BIN = 10, 30


@dataclass(frozen=True)
class OperatingPoint:
    """What follows from flagging the examples whose probability is at least the `threshold`."""

    threshold: float
    flagged: float
    precision: float
    recall: float
    lift: float


@dataclass(frozen=True)
class CalibrationBin:
    """The mean `predicted` probability of some `examples`, and the `observed` share."""

    predicted: float
    observed: float
    examples: int


@dataclass(frozen=True)
class OperatingPoints:
    """The `points` and the `calibration` for finding the `positive` class."""

    positive: str
    points: tuple[OperatingPoint, ...]
    calibration: tuple[CalibrationBin, ...]


def operating_points(held_out: HeldOut) -> OperatingPoints | None:
    """There are none for other targets than two classes."""
    target = held_out.target
    if (pair := target.positive_class()) is None:
        return None
    code, name = pair
    scores, positive = target.probabilities(held_out.predictions)[:, code], target.values == code
    if not positive.any():
        return None
    weights = target.weighed(np.ones(len(scores)))
    shares = [share for share in _SHARES_FLAGGED if share * len(scores) >= _FEWEST_FLAGGED]
    cuts = np.quantile(scores, 1 - np.array(shares), weights=weights, method="inverted_cdf")
    points = (_point(cut, scores, positive, weights) for cut in dict.fromkeys(cuts.tolist()))
    count = min(max(len(scores) // _ROWS_FOR_A_BIN, 1), _BINS)
    bins = (
        CalibrationBin(
            predicted=float(np.average(scores[rows], weights=weights[rows])),
            observed=float(np.average(positive[rows], weights=weights[rows])),
            examples=len(rows),
        )
        for rows in np.array_split(np.argsort(scores, kind="stable"), count)
    )
    return OperatingPoints(name, tuple(points), tuple(bins))


def error_rates(held_out: HeldOut, rows: Integers) -> dict[str, Metric]:
    """The false positive and false negative rates on some rows, as in the confusion matrix."""
    if (pair := held_out.target.positive_class()) is None:
        return {}
    positive, decided = held_out.target.values == pair[0], held_out.decisions.argmax(axis=1)
    rates = {}
    for name, side in (("false_positive_rate", ~positive), ("false_negative_rate", positive)):
        if len(part := rows[side[rows]]):
            labels = held_out.target.take(part)
            wrong = metrics.accuracy(1 - decided[part], labels.values, labels.weights)
            groups = None if held_out.groups is None else held_out.groups[part]
            rates[name] = with_interval(name, wrong._replace(blind=np.nan), groups)
    return rates


def _point(threshold: float, scores: Floats, positive: Booleans, weights: Floats) -> OperatingPoint:
    flagged = scores >= threshold
    found, total = weights[flagged & positive].sum(), weights.sum()
    precision, recall = found / weights[flagged].sum(), found / weights[positive].sum()
    share = weights[flagged].sum() / total
    return OperatingPoint(threshold, share, precision, recall, recall / share)
