"""The metrics of a finished model on labelled test examples, and whether they fall short."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.evaluation.metrics import Metric, direction, with_interval
from infolens.evaluation.significance import LEAST_EFFECT
from infolens.targets import metrics
from infolens.targets.base import Target
from infolens.targets.metrics import Measurement
from infolens.targets.new_labels import are_learnable, learnable_labels

_STRICTNESS = 2.326 / 1.96  # From a 95% interval's margin to that of a one-sided test at 1%.


class Predicted(NamedTuple):
    """A model's `answers`, with the thresholds of the user's metric, and calibrated `scores`."""

    answers: Floats
    scores: Floats

    def take(self, rows: Integers | Booleans) -> "Predicted":
        return Predicted(self.answers[rows], self.scores[rows])


def scores_on(
    labels: Target, predictions: Predicted, groups: Array | None, known: Target
) -> dict[str, Metric]:
    """The metrics of `predictions`, each with a baseline that knows only the training labels.

    A class that is not `known` is an error in the accuracies. The other metrics leave it out.
    """
    learnable = are_learnable(known, labels)

    def measured(some: Predicted) -> dict[str, tuple[Measurement, Array | None]]:
        own_groups = None if groups is None else groups[learnable]
        found = learnable_labels(known, labels).metrics(*some.take(learnable))
        by_name = {name: (each, own_groups) for name, each in found.items()}
        for measure in () if learnable.all() else (metrics.accuracy, metrics.balanced_accuracy):
            each = measure(some.answers.argmax(axis=1), labels.values, labels.weights)
            by_name[measure.__name__] = each, groups
        return by_name

    def constant(guess: Floats) -> Predicted:
        return Predicted(*np.tile(guess, (2, len(labels), 1)))

    if known.discrete:
        blind = measured(constant(known.blind_guess()))
    else:
        blind = measured(constant(known.mean(known.values)))
        blind["mae"] = measured(constant(metrics.median(known.values, known.weights)))["mae"]
    return {
        name: with_interval(
            name, each if name == "f1" else each._replace(blind=blind[name][0].value), draws
        )
        for name, (each, draws) in measured(predictions).items()
    }


def in_order_of(headline: Mapping[str, Metric], found: Mapping[str, Metric]) -> dict[str, Metric]:
    """The metrics that were `found`, led by the headline's own."""
    return {name: found[name] for name in [*headline, *found] if name in found}


def falls_short(name: str, headline: Metric, other: Metric) -> bool:
    """Whether the `other` figure is worse beyond both intervals' noise, and by enough to matter.

    That is a tenth of the headline's lead over the baseline, or of what it lacks to be perfect.
    """
    up = direction(name) > 0
    loss = direction(name) * (headline.value - other.value)
    noise = math.hypot(
        headline.value - headline.interval[0 if up else 1],
        other.value - other.interval[1 if up else 0],
    )
    lead, lacking = abs(headline.value - headline.blind), abs(int(up) - headline.value)
    return loss > max(_STRICTNESS * noise, LEAST_EFFECT * min(lead, lacking))
