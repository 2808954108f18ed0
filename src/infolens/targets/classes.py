"""Classification: each row has exactly one of several classes."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import entr, log_softmax

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.state import stored
from infolens.targets import metrics
from infolens.targets.adjustments import Affine, convex_inverse_temperature, log_probabilities
from infolens.targets.base import Estimator, Target, TargetModel, with_half_a_row
from infolens.targets.metrics import Measurement
from infolens.targets.mistakes import Answered, Mistakes

_UNBALANCED_PAIR = 0.4  # the rarer class's share, below which accuracy flatters a blind guess
_MOST_CONFUSION_CLASSES = 1000
_LARGE_CLASS = 50
_SHORTEST_SCALE = 4


@stored("classes-model")
@dataclass(frozen=True, eq=False)
class ClassesModel(TargetModel):
    """One classifier. It could only learn a `stray` class's row by heart, so that is held down."""

    stray: Booleans

    def predict(self, inputs: Any) -> Floats:
        logits = super().predict(inputs)
        if not self.stray.any():
            return logits
        logits[:, self.stray] = np.minimum(logits[:, self.stray], self.baseline[self.stray])
        return np.asarray(log_softmax(logits, axis=1))

    def join(self, predictions: list[Floats]) -> Floats:
        return predictions[0]


@stored("classes")
@dataclass(frozen=True)
class Classes(Target):
    """`values` are int64 positions in `levels`. Predictions are logits, one for each class.

    `given` holds the levels in the user's own type, where that is a number or a boolean. Of two
    classes, `positive` is the one that the user's metric is about, whichever rows are taken.
    """

    levels: tuple[str, ...] = field(kw_only=True)
    given: Array | None = field(default=None, kw_only=True, compare=False)
    positive: int | None = field(default=None, kw_only=True)

    task = "classification"
    loss = "cross_entropy"
    discrete = True

    @property
    def outputs(self) -> int:
        return len(self.levels)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.levels

    def aiming_at(self, metric: str) -> Target:
        positive = self._rarer if self.outputs == 2 else None
        return Target.aiming_at(replace(self, positive=positive), metric)

    def without_empty_classes(self) -> Self:
        present, codes = np.unique(self.values, return_inverse=True)
        levels = tuple(self.levels[code] for code in present)
        given = None if self.given is None else self.given[present]
        return replace(self, values=codes, levels=levels, given=given)

    def counts(self) -> dict[str, int]:
        return dict(zip(self.levels, self._sizes().tolist(), strict=True))

    def class_sizes(self) -> list[float]:
        return list(map(float, self._sizes(self.weights)))

    def subsets(self) -> dict[str, Integers]:
        rows = np.split(np.argsort(self.values, kind="stable"), np.cumsum(self._sizes())[:-1])
        return dict(zip(self.levels, rows, strict=True))

    def spelt(self, row: int) -> str:
        return self.levels[int(self.values[row])]

    def strata(self) -> Integers:
        return self.values

    def as_column(self) -> Target:
        return self

    def separately(self) -> list[Target]:
        return [self]

    def entropy(self) -> float:
        sizes = self._sizes(self.weights)
        return float(entr(sizes / sizes.sum()).sum())

    def blind_guess(self) -> Floats:
        """The log frequencies. Half a row is added to each class, so that none is ruled out."""
        sizes = with_half_a_row(self._sizes(self.weights), self._sizes())
        return np.asarray(np.log(sizes / sizes.sum()))

    def fit(self, estimator: Estimator) -> ClassesModel:
        """The classes that these rows lack keep the blind guess."""
        seen = self._sizes() > 0
        codes = (np.cumsum(seen) - 1)[self.values]
        models = (estimator.classify(codes),) if seen.sum() > 1 else ()
        return ClassesModel(self.blind_guess(), seen, models, self._stray_classes())

    def calibration(self, predictions: Floats, guess: Floats) -> Affine:
        some, logits = self.thinned(predictions) if guess.ndim == 1 else (self, predictions)
        evidence = np.ascontiguousarray((logits - guess).T, np.float64)
        own, blind = some._own(evidence.T), np.atleast_2d(guess).T

        def slopes(factor: float) -> tuple[float, float]:
            """The log loss has the mean of the evidence in its slope, and then its variance."""
            odds = factor * evidence + blind
            odds = np.exp(np.subtract(odds, odds.max(axis=0), out=odds), out=odds)
            total = odds.sum(axis=0)
            first, second = (np.multiply(odds, evidence, out=odds).sum(0) / total for _ in range(2))
            return some.mean(first - own), some.mean(second - first**2)

        return Affine(guess, np.full(self.outputs, convex_inverse_temperature(slopes)))

    def decision(self, predictions: Floats, guess: Floats) -> Affine:
        """Balanced accuracy weighs each class by its rarity. F1 takes what does best here."""
        calibration = self.calibration(predictions, guess)
        if self.metric == "balanced_accuracy":
            return replace(calibration, shifts=-guess)
        logits = calibration.apply(predictions)
        if self.outputs == 2:
            rarer = self._rarer
            odds = logits[:, rarer] - logits[:, 1 - rarer]
            threshold = metrics.best_f1_threshold(odds, self.values == rarer, self.weights)
            return replace(calibration, shifts=-threshold * np.eye(2)[rarer])
        tried = -np.linspace(0, 1, 11)[:, np.newaxis] * guess
        best = max(tried, key=lambda shifts: self._f1((logits + shifts).argmax(axis=1)).value)
        return replace(calibration, shifts=best)

    def calibrated(self, predictions: Floats, guess: Floats) -> Floats:
        """The result holds log probabilities."""
        return log_probabilities(super().calibrated(predictions, guess))

    def code_lengths(self, predictions: Floats) -> Floats:
        return -self._own(log_probabilities(predictions))

    def loss_and_gradient(self, predictions: Floats) -> tuple[float, Floats]:
        logs = log_probabilities(predictions)
        loss, gradient = float(-self.mean(self._own(logs))), np.exp(logs, out=logs)
        gradient[np.arange(len(self)), self.values] -= 1
        return loss, self.weighed(gradient)

    def error(self, predictions: Floats) -> float:
        return float(self.mean(predictions.argmax(axis=-1) != self.values))

    def errors(self, answers: Floats) -> Floats:
        return np.asarray(answers.argmax(axis=-1) != self.values, np.float64)

    def positive_class(self) -> tuple[int, str] | None:
        return (self._rarer, self.levels[self._rarer]) if self.outputs == 2 else None

    def usual_metrics(self, answers: Floats, scores: Floats) -> dict[str, Measurement]:
        """AUC leads for an unbalanced pair of classes, whose rarer one is the positive class."""
        predicted, logs = answers.argmax(axis=1), log_probabilities(scores)
        found = {
            "accuracy": metrics.accuracy(predicted, self.values, self.weights),
            "balanced_accuracy": metrics.balanced_accuracy(predicted, self.values, self.weights),
        }
        last = {
            "f1": self._f1(predicted),
            "log_loss": metrics.log_loss(-self._own(logs), self.entropy(), self.weights),
        }
        sizes = self._sizes(self.weights)
        if len(present := np.flatnonzero(sizes)) < 2:
            return found | last
        if len(sizes) > 2:
            by_class = np.ascontiguousarray(logs.T)
            each = (metrics.auc(by_class[at], self.values == at, self.weights) for at in present)
            return found | {"auc": metrics.averaged(each)} | last
        rarer = self._rarer
        ranking = logs[:, rarer] - logs[:, 1 - rarer], self.values == rarer, self.weights
        ranked = {
            "auc": metrics.auc(*ranking),
            "average_precision": metrics.average_precision(*ranking),
        }
        unbalanced = sizes[rarer] < _UNBALANCED_PAIR * len(self)
        return (ranked | found if unbalanced else found | ranked) | last

    def confusion(self, predictions: Floats) -> Integers | None:
        if self.outputs > _MOST_CONFUSION_CLASSES:
            return None
        cells = self.values * self.outputs + predictions.argmax(axis=1)
        return np.bincount(cells, minlength=self.outputs**2).reshape(self.outputs, -1)

    def answers(self, calibrated: Floats) -> dict[str, Array]:
        levels = np.array(self.levels, dtype=object)
        return {"label": levels[self.values], "predicted": levels[calibrated.argmax(axis=1)]}

    def decided(self, predictions: Floats) -> Array:
        return np.asarray(self.classes_as_given()[predictions.argmax(axis=1)])

    def probabilities(self, predictions: Floats) -> Floats:
        return np.asarray(np.exp(log_probabilities(predictions)))

    def classes_as_given(self) -> Array:
        return np.array(self.levels) if self.given is None else self.given

    def mistakes(self, calibrated: Floats, guess: Floats) -> Mistakes:
        found = Answered(
            self.values, calibrated, guess, self.weighed(np.ones(len(self)))
        ).mistakes()
        # A class with a single row may be a slip of the pen, and is no reason to doubt another.
        likeliest = calibrated.argmax(axis=1)
        stray = self._stray_classes()[self.values] & (likeliest != self.values)
        return found._replace(suspect=(found.suspect | stray) & (self._sizes()[likeliest] > 1))

    def hardness(self, calibrated: Floats, pointwise: Floats) -> Floats:
        """A rating is as hard as it is far from the expected one.

        A model learns that the ends of a scale get swapped, and then no swap surprises it.
        """
        probabilities = self.probabilities(calibrated)
        if not self._are_ratings(probabilities):
            return super().hardness(calibrated, pointwise)
        return np.asarray(np.abs(self.values - probabilities @ np.arange(self.outputs)))

    def difficulty(self, calibrated: Floats, guess: Floats) -> pd.DataFrame:
        rows = pd.DataFrame(self.answers(calibrated))
        rows["information"] = self.pointwise_information(calibrated, guess)
        rows["right"] = rows["label"] == rows["predicted"]
        return rows.groupby("label", as_index=False).agg(
            examples=("right", "size"),
            information=("information", "mean"),
            accuracy=("right", "mean"),
        )

    def typical(self) -> tuple[str, float]:
        sizes = self._sizes()
        return self.levels[sizes.argmax()], float(sizes.max() / len(self))

    @property
    def _rarer(self) -> int:
        """Of two classes, the one to be found."""
        sizes = self._sizes(self.weights)
        return int(sizes[1] <= sizes[0]) if self.positive is None else self.positive

    def _are_ratings(self, probabilities: Floats) -> bool:
        """Whether the classes are numbers, each of which is most often taken for a neighbour."""
        if self.given is None or self.outputs < _SHORTEST_SCALE:
            return False
        taken_for = pd.DataFrame(probabilities).groupby(self.values).mean()
        codes = taken_for.index.to_numpy()
        others = np.where(codes[:, np.newaxis] == np.arange(self.outputs), -1, taken_for)
        return bool((np.abs(others.argmax(axis=1) - codes) == 1).all())

    def _f1(self, predicted: Integers) -> Measurement:
        """That of the rarer of two classes, or else the mean over the classes."""
        if self.outputs == 2:
            return metrics.f1(predicted == self._rarer, self.values == self._rarer, self.weights)
        return metrics.macro_f1(predicted, self.values, self.weights)

    def _sizes(self, weights: Floats | None = None) -> Array:
        return np.bincount(self.values, weights, minlength=len(self.levels))

    def _stray_classes(self) -> Booleans:
        """Which classes have a single row, where that is exceptional and the others are large."""
        sizes = self._sizes()
        single, others = sizes == 1, sizes[sizes > 1]
        exceptional = len(others) > 1 and 0 < single.sum() * _LARGE_CLASS <= len(self)
        return np.asarray(single & (exceptional and np.median(others) >= _LARGE_CLASS))

    def _own(self, by_class: Floats) -> Floats:
        """Each row's entry for its own class."""
        return np.asarray(by_class[np.arange(len(self)), self.values])
