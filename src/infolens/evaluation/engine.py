"""The one out-of-fold loop, and the evaluation of held-out predictions. All is in nats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, TypeVar

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.progress import Progress, silent, tracked
from infolens.core.threads import in_threads
from infolens.core.units import Unit, nats_per
from infolens.data.splits import Fold, fold_rows
from infolens.evaluation.calibration import Calibration, blend_weights
from infolens.evaluation.intervals import Estimate, Noise, sampling_noise
from infolens.evaluation.metrics import Metric, with_interval
from infolens.targets.base import Target
from infolens.targets.metrics import Measurement, best_f1_threshold
from infolens.targets.mistakes import Mistakes

FOLDS = 5

_ALIKE_FOR_ANY_BASELINE = ("auc", "average_precision", "balanced_accuracy", "f1")

Learner = Callable[[Fold], Floats]
"""Learns from a fold's training rows, and predicts its held-out rows.

The result has the shape (rows, outputs). A blend of several models adds an axis for its members.
"""


class _HoldsOut(Protocol):
    @property
    def train(self) -> Integers: ...

    @property
    def held_out(self) -> Integers: ...


_AnyFold = TypeVar("_AnyFold", bound=_HoldsOut)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What models that never saw some `rows` say about them.

    Attributes
    ----------
    rows : ndarray of shape (n,)
    target, groups
        The labels and the groups of those rows.
    guess : ndarray of shape (outputs,)
        The blind guess that the predictions are held against.
    predictions : ndarray of shape (n, outputs)
        Calibrated logits, or numbers in the target's units.
    uncalibrated : ndarray of shape (n, outputs)
        The same, before calibration.
    outputs : ndarray of shape (n, outputs) or (n, outputs, members)
        The same, as the models gave them: a blend's members are still apart.
    folds : ndarray of shape (n,)
        The fold, from 1, that held each row out.
    forward : bool
        Whether the rows lie in the models' future.
    past : ndarray of shape (n, outputs), or None
        On forward folds, the baseline that knows only each row's past. It replaces the `guess`.
    """

    rows: Integers
    target: Target
    groups: Array | None
    guess: Floats
    predictions: Floats
    uncalibrated: Floats
    outputs: Floats
    folds: Integers
    forward: bool = False
    past: Floats | None = None

    @property
    def baseline(self) -> Floats:
        return self.guess if self.past is None else self.past

    @cached_property
    def answers(self) -> Floats:
        """The predictions that metrics judge, after a decision that was fitted to other rows."""
        target, raw = self.target, self.uncalibrated
        if not target.decides or len(target) < FOLDS:
            return self._scores
        floor = target.floor()
        answers = np.array(self._scores if floor is None else np.maximum(raw, floor), np.float64)
        for others, rows in self._decision_folds():
            answers[rows] = target.take(others).decision(raw[others], self.guess).apply(raw[rows])
        return answers

    @property
    def _scores(self) -> Floats:
        """On forward folds, calibration would tell a model of a changed future."""
        return self.uncalibrated if self.forward else self.predictions

    def _decision_folds(self) -> list[Fold]:
        """Forward in time only earlier periods may decide, and only for a metric of the user's."""
        if not self.forward:
            return fold_rows(self.target, FOLDS)
        periods = np.unique(self.folds)[1:] if self.target.metric else self.folds[:0]
        return [Fold(*map(np.flatnonzero, (self.folds < at, self.folds == at))) for at in periods]

    @cached_property
    def measurements(self) -> dict[str, Measurement]:
        """The metrics by name, led by the user's or by the one that suits the task best."""
        found = self.target.metrics(self.answers, self._scores)
        if self.past is not None:
            for name, blind in self.target.metrics(self.past).items():
                if name not in _ALIKE_FOR_ANY_BASELINE:
                    found[name] = found[name]._replace(blind=blind.value)
        return found

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """The same with their intervals."""
        measured = self.measurements.items()
        # Two rows of different folds each teach the model that predicts the other. Without a
        # signal their scores are as good as one, which doubles the variance.
        mutual = self.folds.max() > 1 and not self.forward and self.information.low == 0
        return {name: with_interval(name, each, self.groups, 1 + mutual) for name, each in measured}

    def measure(self, rows: Integers) -> dict[str, Measurement]:
        """The `measurements` of those at some positions."""
        return self.target.take(rows).metrics(self.answers[rows], self._scores[rows])

    def metrics_on(self, rows: Integers) -> dict[str, Metric]:
        """The same with their intervals."""
        groups = None if self.groups is None else self.groups[rows]
        return {
            name: with_interval(name, each, groups) for name, each in self.measure(rows).items()
        }

    @cached_property
    def threshold(self) -> float | None:
        """Where the answers miss most of the rarer of two classes, a probability that finds it."""
        target = self.target
        if (pair := target.positive_class()) is None or target.decides or not self.information.low:
            return None
        positive, scores = (
            target.values == pair[0],
            target.probabilities(self.predictions)[:, pair[0]],
        )
        if 2 * (self.answers[positive].argmax(axis=1) == pair[0]).sum() >= positive.sum():
            return None
        return float(best_f1_threshold(scores, positive, target.weights))

    @property
    def decisions(self) -> Floats:
        """The `answers` at that threshold, for the confusion matrix."""
        if self.threshold is None or (pair := self.target.positive_class()) is None:
            return self.answers
        flagged = self.target.probabilities(self.predictions)[:, pair[0]] > self.threshold
        return np.eye(2)[np.where(flagged, pair[0], 1 - pair[0])]

    @cached_property
    def pointwise(self) -> Floats:
        """The nats that the predictions save on each row."""
        return self.target.pointwise_information(self.predictions, self.baseline)

    @cached_property
    def information(self) -> Estimate:
        """Usable information in nats a row, with its 95% interval."""
        mean, noise = self.mean(self.pointwise)
        return Estimate.around(mean, noise, len(self.rows), self.target.ceiling())

    @property
    def error(self) -> float:
        """The share of wrong answers, or the mean absolute error."""
        return self.target.error(self.answers)

    @cached_property
    def mistakes(self) -> Mistakes:
        """The labels that are probably wrong."""
        return self.target.mistakes(self.predictions, self.guess)

    def calibration(self) -> Calibration:
        """What these predictions teach the model that is refitted on all the rows."""
        return Calibration.fit(self.outputs, self.guess, self.target)

    def shared_rows(self, other: "HeldOut") -> tuple[Integers, Integers]:
        """The positions, here and in `other`, of the rows that both hold out."""
        return np.intersect1d(self.rows, other.rows, assume_unique=True, return_indices=True)[1:]

    def lead(self, other: "HeldOut") -> Estimate:
        """The nats by which this beats `other` on the rows that both have. It may be negative."""
        if not len(self.shared_rows(other)[0]):
            return Estimate(0, -np.inf, np.inf)
        mean, noise = self.paired_lead(other)
        margin = noise.margin()
        return Estimate(mean, mean - margin, mean + margin)

    def paired_lead(self, other: "HeldOut") -> tuple[float, Noise]:
        """The mean lead on the shared rows, and its noise by the coarser of the two's groups."""
        here, there = self.shared_rows(other)
        sides = (self.groups, here), (other.groups, there)
        groupings = [groups[rows] for groups, rows in sides if groups is not None]
        groups = min(groupings, key=lambda each: len(pd.unique(each)), default=None)
        gains = self.pointwise[here] - other.pointwise[there]
        return _weighted_mean(gains, self.target.take(here), groups)

    def mean(self, by_row: Floats) -> tuple[float, Noise]:
        """The weighted mean of a number for each of the rows, and the noise in it."""
        return _weighted_mean(by_row, self.target, self.groups)

    def examples(self, unit: Unit) -> pd.DataFrame:
        """Each row's label, prediction, information, fold and probabilities, hardest first."""
        shown = self.predictions if self.target.discrete else self.answers
        table = pd.DataFrame({"row": self.rows, **self.target.answers(shown)})
        table["information"] = self.pointwise / nats_per(unit)
        table["suspect"] = self.mistakes.suspect
        table["fold"] = self.folds
        if self.target.discrete:
            names = [f"p_{name}" for name in self.target.counts()]
            probabilities = pd.DataFrame(self.target.probabilities(self.predictions), columns=names)
            table = table.join(probabilities)
        hardness = self.target.hardness(self.predictions, self.pointwise)
        return table.iloc[np.argsort(-hardness, kind="stable")].reset_index(drop=True)

    def difficulty(self, unit: Unit) -> pd.DataFrame | None:
        """Each class's examples, information and accuracy, hardest first. Numbers have none."""
        if (table := self.target.difficulty(self.predictions, self.guess)) is None:
            return None
        table["information"] /= nats_per(unit)
        if (counts := self.target.confusion(self.decisions)) is not None:
            recalls = pd.Series(
                counts.diagonal() / counts.sum(axis=1).clip(1), [*self.target.counts()]
            )
            table["accuracy"] = recalls[table["label"]].to_numpy()
        return table.sort_values("information", kind="stable", ignore_index=True)


def cross_validate(
    learner: Callable[[_AnyFold], Floats],
    folds: Sequence[_AnyFold],
    target: Target,
    groups: Array | None = None,
    progress: Progress = silent,
    stage: str = "Evaluating every example",
    *,
    forward: bool = False,
) -> HeldOut:
    """Predict each fold's held-out rows, and judge them all together, in ascending order.

    `forward` says that the folds run forward in time. Where threads are shared, folds run at once.
    """
    rows, predictions = out_of_fold(learner, folds, progress, stage)
    # Against the blind guess of these very rows, what is saved is H(y) less the code length.
    guess = target.take(rows).blind_guess()
    numbers = np.zeros(len(target), np.int64)
    for number, fold in enumerate(folds, start=1):
        numbers[fold.held_out] = number
    held_out = judge(predictions, rows, guess, target, groups)
    held_out = replace(held_out, folds=numbers[rows])
    if not forward:
        return held_out
    past = np.stack([target.take(fold.train).blind_guess() for fold in folds])[held_out.folds - 1]
    calibrated = held_out.target.calibrated(held_out.uncalibrated, past)
    return replace(held_out, predictions=calibrated, forward=True, past=past)


def out_of_fold(
    learner: Callable[[_AnyFold], Floats],
    folds: Sequence[_AnyFold],
    progress: Progress = silent,
    stage: str = "",
) -> tuple[Integers, Floats]:
    """The rows that the folds hold out, in ascending order, and the predictions of them."""
    predicted = tracked(in_threads(learner, folds), stage, progress, len(folds))
    predictions = np.concatenate(list(predicted))
    rows = np.concatenate([fold.held_out for fold in folds])
    order = np.argsort(rows)
    return rows[order], predictions[order]


def judge(
    predictions: Floats, rows: Integers, guess: Floats, target: Target, groups: Array | None = None
) -> HeldOut:
    """Calibrate a learner's `predictions` for `rows`. `target` and `groups` cover all the rows."""
    labels, outputs = target.take(rows), predictions
    if outputs.ndim == 3:
        predictions = guess + _blended(outputs - guess[:, np.newaxis], guess, labels)
    groups = None if groups is None else groups[rows]
    calibrated = labels.calibrated(predictions, guess)
    return HeldOut(
        rows, labels, groups, guess, calibrated, predictions, outputs, np.ones_like(rows)
    )


def _weighted_mean(by_row: Floats, target: Target, groups: Array | None) -> tuple[float, Noise]:
    mean = float(target.mean(by_row))
    return mean, sampling_noise(target.weighed(by_row - mean), groups)


def _blended(evidence: Floats, guess: Floats, target: Target) -> Floats:
    """The members' departures from the guess, averaged with weights fitted to other rows."""
    if len(target) < FOLDS:
        return np.asarray(evidence.mean(axis=-1))
    # Two members have only one weight between them, and half of the rows settle it.
    parts = fold_rows(target, FOLDS if evidence.shape[-1] > 2 else 2)
    shares = np.array(
        [blend_weights(evidence[rows], guess, target.take(rows)) for rows, _ in parts]
    )
    # One calibration serves all the parts, so they need one scale. A member that stays near the
    # guess gets a share at random, which would shrink the others in some parts alone.
    scales = shares @ np.abs(evidence).mean(axis=(0, 1))
    if scales.all():
        shares *= scales.mean() / scales[:, np.newaxis]
    blend = np.empty(evidence.shape[:2])
    for (_, held_out), weights in zip(parts, shares, strict=True):
        blend[held_out] = evidence[held_out] @ weights
    return blend
