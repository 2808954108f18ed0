"""What every kind of target knows about itself.

A *code length* is the number of nats that it takes to send a label to someone who holds a
prediction of it: the negative log of the label's predicted probability, or density. The *blind
guess* is the prediction that ignores the input. *Usable information* is the code length that a
model's held-out predictions save against the blind guess (V-information, Xu et al. 2020).
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.core.state import stored
from infolens.targets.adjustments import Adjustment
from infolens.targets.metrics import Measurement
from infolens.targets.mistakes import Mistakes

_PLENTY_OF_OUTPUTS, _PLENTY_OF_ROWS = 200_000, 200


class Fitted(Protocol):
    """A model that has learnt. It is a `stored` dataclass, and no row affects another's result."""

    def predict(self, inputs: Any) -> Floats: ...


class Estimator(Protocol):
    """A way to learn, which holds the inputs of the training rows.

    It solves the two elementary tasks, from which each kind of target builds its model.
    """

    def classify(self, codes: Integers) -> Fitted:
        """Learn classes numbered without gaps. The model gives log probabilities."""

    def regress(self, values: Floats) -> Fitted:
        """Learn numbers of about unit size. The model gives one for each row."""


@dataclass(frozen=True, eq=False)
class TargetModel(ABC):
    """The `models` from an estimator, put together to predict a target.

    They give the outputs that were `learnt`. The others keep the `baseline`.
    """

    baseline: Floats
    learnt: Booleans
    models: tuple[Any, ...]

    def predict(self, inputs: Any) -> Floats:
        """The result has the shape (rows, outputs)."""
        outputs = np.tile(self.baseline, (inputs.shape[0], 1))
        if self.models:
            outputs[:, self.learnt] = self.join([model.predict(inputs) for model in self.models])
        return outputs

    @abstractmethod
    def join(self, predictions: list[Floats]) -> Floats:
        """The learnt outputs, from what each of the models predicts."""


@stored("target-scale")
@dataclass(frozen=True)
class TargetScale:
    """Numeric targets are learnt as (y − centre) / spread, so guessing the centre costs 1."""

    centre: Floats
    spread: Floats

    def standardise(self, values: Floats) -> Floats:
        return (values - self.centre) / self.spread

    def restore(self, outputs: Array) -> Floats:
        """A model's outputs in the targets' own units."""
        return np.asarray(outputs * self.spread + self.centre)


@dataclass(frozen=True)
class Target(ABC):
    """Labels, checked and encoded. Predictions of them have the shape (rows, `outputs`).

    Attributes
    ----------
    names : tuple of str
        The label columns.
    values : ndarray
        One entry, or one row of entries, for each example.
    notes : tuple of Note
        Which task was inferred, where the labels could be read either way.
    weights : ndarray of shape (n,), or None
        How much each row counts. They are above zero, and average 1.
    metric : str or None
        The metric that the user asked for. It leads, and models and decisions aim at it.
    task : str
        The name by which users know this kind of target.
    loss : str
        The function of ``torch.nn.functional`` that networks minimise.
    discrete : bool
        Whether the values are counted, as a discrete column's are, or measured.
    """

    names: tuple[str, ...]
    values: Array
    notes: tuple[Note, ...] = ()
    weights: Floats | None = field(default=None, kw_only=True)
    metric: str | None = field(default=None, kw_only=True)

    task: ClassVar[str]
    loss: ClassVar[str]
    discrete: ClassVar[bool]
    fitted_to_calibrate: ClassVar[int] = 1  # numbers, for each label column

    def __len__(self) -> int:
        return len(self.values)

    @property
    def outputs(self) -> int:
        """How many numbers a model gives for each row."""
        return len(self.names)

    @property
    def classes(self) -> tuple[str, ...] | None:
        """The names of the classes, where each row has exactly one."""
        return None

    def take(self, rows: Integers | Booleans | slice) -> Self:
        """The same target on some rows. Class codes keep their meaning."""
        taken = replace(self, values=self.values[rows])
        return taken if self.weights is None else taken.weighted(self.weights[rows])

    def thinned(self, predictions: Floats) -> tuple[Self, Floats]:
        """Enough of the rows, and of their `predictions`, to fit a few weights or factors to."""
        if (count := max(_PLENTY_OF_OUTPUTS // self.outputs, _PLENTY_OF_ROWS)) >= len(self):
            return self, predictions
        rows = np.sort(np.random.default_rng(0).choice(len(self), count, replace=False))
        return self.take(rows), predictions[rows]

    def weighted(self, weights: Floats | None) -> Self:
        """The same target, with rows that count in proportion to their positive `weights`."""
        if weights is None or (weights == weights[:1]).all():
            return replace(self, weights=None)
        return replace(self, weights=weights / weights.mean())

    def aiming_at(self, metric: str) -> "Target":
        """The same labels, for a user who is judged by `metric`."""
        blind = np.tile(self.blind_guess(), (len(self), 1))
        if metric not in (suitable := self.usual_metrics(blind, blind)):
            raise InputError(
                f"{option('metric', metric)} does not suit {', '.join(map(repr, self.names))} "
                f"({self.task}). Choose one of {', '.join(suitable)}, or another {option('task')}."
            )
        return replace(self, metric=metric)

    def plain(self) -> "Target":
        """The same labels with the code of their task, whatever their distribution."""
        return self

    def weighed(self, by_row: Array) -> Array:
        """Each row's entries times its weight, so that their plain mean is the weighted mean."""
        return by_row if self.weights is None else np.asarray((by_row.T * self.weights).T)

    def mean(self, by_row: Array) -> Any:
        """The weighted mean over the rows."""
        return self.weighed(by_row).sum(axis=0) / len(by_row)  # It is quicker than `mean`.

    def blind_gradient(self) -> Floats:
        """The gradient of each row's loss at the blind guess, in units of the steepest."""
        _, gradient = self.loss_and_gradient(np.tile(self.blind_guess(), (len(self), 1)))
        return np.asarray(gradient / (np.abs(gradient).max() or 1))

    def without_empty_classes(self) -> Self:
        """The same target, with any codes renumbered over the classes that have rows."""
        return self

    def counts(self) -> dict[str, int]:
        """How many rows have each class or label. Numbers have none to count."""
        return {}

    def class_sizes(self) -> list[float]:
        """The weight of each class's rows, where each row has exactly one. Otherwise none."""
        return []

    def floor(self) -> Floats | None:
        """What no answer may lie below, for each output."""
        return None

    def scale(self) -> TargetScale | None:
        """How the values are standardised for a network, if they need it."""
        return None

    @abstractmethod
    def subsets(self) -> dict[str, Integers]:
        """The rows of each class or label, or of each fifth of a number's values, by name."""

    @abstractmethod
    def spelt(self, row: int) -> str:
        """One row's label, for a sentence."""

    @abstractmethod
    def strata(self) -> Integers:
        """A code for each row. Samples and folds keep each code's share of the rows."""

    @abstractmethod
    def as_column(self) -> "Target":
        """The target as one column of classes or numbers, for methods that compare columns."""

    @abstractmethod
    def separately(self) -> list["Target"]:
        """One target of a single column for each of the label columns."""

    @abstractmethod
    def entropy(self) -> float:
        """The nats that a row's label takes to send with the best blind guess."""

    def ceiling(self) -> float:
        """The most nats that any input can tell."""
        return self.entropy()

    def share(self, information: float) -> float:
        """So many nats as a part of all that there is to learn, from 0 to 1."""
        return information / (self.entropy() or 1)

    @abstractmethod
    def blind_guess(self) -> Floats:
        """The prediction that ignores the input, of shape (outputs,)."""

    @abstractmethod
    def fit(self, estimator: Estimator) -> TargetModel:
        """Teach `estimator` these labels, which are those of its training rows."""

    @abstractmethod
    def calibration(self, predictions: Floats, guess: Floats) -> Adjustment:
        """How far to trust the `predictions` against the `guess`, so as to code these labels best.

        A model that has learnt nothing is ignored, and so scores 0, however confident it is.
        """

    def calibrated(self, predictions: Floats, guess: Floats) -> Floats:
        """The predictions after their `calibration` on these labels."""
        return self.calibration(predictions, guess).apply(predictions)

    @property
    def decides(self) -> bool:
        """Whether the best answers need a `decision`, or follow from the calibration alone."""
        return not self.discrete or self.metric in ("balanced_accuracy", "f1")

    @abstractmethod
    def decision(self, predictions: Floats, guess: Floats) -> Adjustment:
        """What turns uncalibrated `predictions` into the answers that suit the `metric`.

        Numbers become means or medians. Logits are shifted, which moves the thresholds.
        """

    @abstractmethod
    def code_lengths(self, predictions: Floats) -> Floats:
        """The nats that each row's label takes to send with the help of `predictions`."""

    def pointwise_information(self, calibrated: Floats, guess: Floats) -> Floats:
        """The nats that `calibrated` predictions save on each row, against the blind `guess`."""
        blind = np.broadcast_to(guess, calibrated.shape)
        saved = self.code_lengths(blind) - self.code_lengths(calibrated)
        # Calibration is fitted to these very rows. Akaike's correction takes that advantage back.
        advantage = self.fitted_to_calibrate * len(self.names) / len(self)
        if self.weights is not None and (spread := self.weighed(saved**2)).any():
            # Takeuchi's form of it: the rows that settle the calibration count by their weight,
            # which is tiny for an oversampled class.
            advantage *= float(np.average(self.weights, weights=spread))
        return saved - advantage

    @abstractmethod
    def loss_and_gradient(self, predictions: Floats) -> tuple[float, Floats]:
        """The mean loss, and the gradient of each row's weighted loss by its prediction."""

    def blending_loss(self, predictions: Floats) -> tuple[float, Floats]:
        """The same for the loss by which the members of a blend get their weights."""
        return self.loss_and_gradient(predictions)

    def blind_loss(self, other: Self) -> float:
        """The `loss` on `other` rows of a network that has learnt only the blind guess of these."""
        guesses = np.tile(self.blind_guess(), (len(other), 1))
        return other.loss_and_gradient(guesses)[0] / len(self.names)

    @abstractmethod
    def error(self, predictions: Floats) -> float:
        """The share of wrong answers, or the mean absolute error."""

    @abstractmethod
    def errors(self, answers: Floats) -> Floats:
        """For each row, the share of its answers that are wrong, or its mean absolute error."""

    def positive_class(self) -> tuple[int, str] | None:
        """Of two classes, the code and the name of the one to be found."""
        return None

    def metrics(self, answers: Floats, scores: Floats | None = None) -> dict[str, Measurement]:
        """The metrics by name, led by the user's `metric` or the one that suits these labels best.

        Where a `decision` has moved logits to give the `answers`, `scores` are the unmoved ones.
        """
        found = self.usual_metrics(answers, answers if scores is None else scores)
        return {name: found[name] for name in found if name == self.metric} | found

    @abstractmethod
    def usual_metrics(self, answers: Floats, scores: Floats) -> dict[str, Measurement]:
        """The `metrics`, in their order where the user has asked for none."""

    def confusion(self, predictions: Floats) -> Integers | None:
        """For classes, how often each (the row) was taken for each (the column)."""
        return None

    @abstractmethod
    def answers(self, calibrated: Floats) -> dict[str, Array]:
        """Columns that show each row's label, and what was predicted, in the user's own terms."""

    @abstractmethod
    def decided(self, predictions: Floats) -> Array:
        """Each row's likeliest class, its numbers, or 0 and 1 for each label."""

    def probabilities(self, predictions: Floats) -> Floats:
        """The probability of each class, or of a yes to each label."""
        raise InputError("This model predicts numbers, which have no probabilities. Call predict.")

    def classes_as_given(self) -> Array | None:
        """The `classes` in the user's own type."""
        return None

    @abstractmethod
    def mistakes(self, calibrated: Floats, guess: Floats) -> Mistakes:
        """Which rows are likely to have a wrong label."""

    def hardness(self, calibrated: Floats, pointwise: Floats) -> Floats:
        """What ranks the rows for a user to check: by default, the information that is lost."""
        return -pointwise

    def difficulty(self, calibrated: Floats, guess: Floats) -> pd.DataFrame | None:
        """For each class or label: its `examples`, `information` in nats, and `accuracy`."""
        return None

    @abstractmethod
    def typical(self) -> tuple[str | float, float | None]:
        """The commonest answer with its share of the rows, or the median with None."""


def with_half_a_row(weights: Floats, rows: Array) -> Floats:
    """The total `weights` of so many `rows` of each class, and of half a row more.

    All the rows of an oversampled class may weigh less than a common one, so its half is light too.
    """
    return np.asarray(weights + np.where(rows > 0, np.minimum(weights / rows.clip(1), 1), 1) / 2)
