"""The metrics to expect on examples without labels, if only the inputs have shifted.

The held-out examples are reweighted to resemble the new ones, and their errors stand in for those
on the new. For classes, the model's confidence is calibrated anew on the reweighted examples, and
gives the metrics, as in PAPE (arXiv:2401.08348), with a correction by what it misses on those.
"""

import math
from dataclasses import replace

import numpy as np

from infolens.analysis.new_data.scoring import Predicted
from infolens.core.arrays import Floats, Integers
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.metrics import Metric, direction, with_interval
from infolens.targets.base import Target
from infolens.targets.new_labels import drawn_labels, with_positive_of

_FEWEST_EFFECTIVE = 20
_SHARE_CORRECTED = 0.5  # What confidence misses on the old examples is partly their own noise.
_DRAWN_ROWS, _DRAWN_CELLS = 100_000, 1_000_000


def estimate_metrics(
    old: HeldOut, rows: Integers, log_ratios: Floats, new: Predicted, random_state: int
) -> dict[str, Metric] | None:
    """The metrics of the `new` predictions, or None if too few old examples resemble the new.

    `rows` are positions in `old`, and `log_ratios` their log density ratios of new to old.
    """
    if len(rows) < _FEWEST_EFFECTIVE:
        return None
    labels, ratios = with_positive_of(old.target).take(rows), np.exp(log_ratios - log_ratios.max())
    # Truncated importance sampling (Ionides 2008) keeps any one example from deciding.
    weights = labels.weighed(np.minimum(ratios, ratios.mean() * math.sqrt(len(rows))))
    effective = weights.sum() ** 2 / (weights @ weights)
    if effective < _FEWEST_EFFECTIVE:
        return None
    labels, known = labels.weighted(weights), Predicted(old.answers, old.predictions).take(rows)
    measured, changes = labels.metrics(*known), dict[str, float]()
    if labels.discrete:
        anew, rng = labels.calibration(known.scores, old.guess), np.random.default_rng(random_state)
        on_new, on_old = (
            _expected(labels, each, anew.apply(each.scores), by_row, rng)
            for each, by_row in ((new, None), (known, weights))
        )
        for name in measured.keys() & on_new.keys() & on_old.keys():
            missed = measured[name].value - on_old[name]
            changes[name] = on_new[name] + _SHARE_CORRECTED * missed - measured[name].value
    groups = None if old.groups is None else old.groups[rows]
    # The new examples are a sample too, and add their noise to that of the old.
    widening = math.sqrt(1 + effective / len(new.scores))
    estimates = {
        name: _moved(name, with_interval(name, each, groups), changes.get(name, 0), widening)
        for name, each in measured.items()
    }
    if labels.discrete:
        return estimates
    before = old.target.take(rows).metrics(*known)
    return {name: _reaching_on(name, each, before[name].value) for name, each in estimates.items()}


def _expected(
    known: Target, said: Predicted, truth: Floats, weights: Floats | None, rng: np.random.Generator
) -> dict[str, float]:
    """The metrics of what a model `said`, were the labels drawn with the logits of `truth`."""
    count = min(_DRAWN_ROWS, _DRAWN_CELLS // known.outputs)
    rows = rng.choice(len(truth), count, p=None if weights is None else weights / weights.sum())
    measured = drawn_labels(known, truth[rows], rng).metrics(*said.take(rows))
    return {name: each.value for name, each in measured.items()}


def _moved(name: str, metric: Metric, change: float, widening: float) -> Metric:
    """The metric changed by so much, with a wider interval, and kept within its range."""
    limits = _limits(name, metric)
    offsets = widening * (np.array([metric.value, *metric.interval]) - metric.value)
    value, low, high = (np.clip(metric.value + change, *limits) + offsets).clip(*limits)
    return replace(metric, value=float(value), interval=(float(low), float(high)))


def _reaching_on(name: str, metric: Metric, unweighted: float) -> Metric:
    """The interval, stretched as far again as the weights have moved the metric.

    The weights are cautious, and no old example stands for new ones beyond their range. Numbers
    have no confidence that would make up for that.
    """
    move = metric.value - unweighted
    ends = np.add(metric.interval, [min(move, 0), max(move, 0)]).clip(*_limits(name, metric))
    return replace(metric, interval=(float(ends[0]), float(ends[1])))


def _limits(name: str, metric: Metric) -> tuple[float, float]:
    least = -math.inf if metric.interval[0] < 0 or name == "r2" else 0
    return least, 1 if direction(name) > 0 else math.inf
