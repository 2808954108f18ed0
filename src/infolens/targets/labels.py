"""Multi-label classification: each row answers yes or no to several labels.

Each label is coded on its own, so the entropy is the sum of the labels' entropies.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import entr, expit

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.state import stored
from infolens.targets import metrics
from infolens.targets.adjustments import Affine, best_inverse_temperature
from infolens.targets.base import Estimator, Target, TargetModel, with_half_a_row
from infolens.targets.classes import Classes
from infolens.targets.metrics import Measurement
from infolens.targets.mistakes import Answered, Mistakes

_ROWS_FOR_A_COMBINATION = 10
# A factor of 0 would erase just those rankings that happen to be worse than chance on the held-out
# rows, and so lift the mean AUC. This one keeps the order of the rows, and costs no information.
_LEAST_FACTOR = 1e-9


@stored("labels-model")
@dataclass(frozen=True, eq=False)
class LabelsModel(TargetModel):
    """A classifier of no and yes for each label."""

    def join(self, predictions: list[Floats]) -> Floats:
        return np.column_stack([logs[:, 1] - logs[:, 0] for logs in predictions])


@stored("labels")
@dataclass(frozen=True)
class Labels(Target):
    """`values` are 0.0 or 1.0, of shape (rows, labels). Predictions are the log odds of a yes."""

    task = "multilabel"
    loss = "binary_cross_entropy_with_logits"
    discrete = True

    def counts(self) -> dict[str, int]:
        return dict(zip(self.names, map(int, self.values.sum(axis=0)), strict=True))

    def subsets(self) -> dict[str, Integers]:
        return dict(zip(self.names, map(np.flatnonzero, self.values.T), strict=True))

    def spelt(self, row: int) -> str:
        return str(self._spelt(self.values[[row]] > 0)[0])

    def strata(self) -> Integers:
        """The rarest of each row's labels, with one more code for the rows that have none."""
        return np.unique(self._rarest(), return_inverse=True)[1]

    def as_column(self) -> Target:
        """Each combination of labels is a class. Rare ones are pooled by their rarest label."""
        combinations = pd.Series(self._spelt(self.values > 0))
        rare = combinations.groupby(combinations).transform("size") < _ROWS_FOR_A_COMBINATION
        pooled = np.array([*(f"{name}, in a rare combination" for name in self.names), "none"])
        codes, levels = pd.factorize(combinations.mask(rare, pooled[self._rarest()]), sort=True)
        name = f"the combination of {', '.join(self.names)}"
        return Classes((name,), codes.astype(np.int64), levels=tuple(levels), weights=self.weights)

    def separately(self) -> list[Target]:
        answers = zip(self.names, self.values.T.astype(np.int64), strict=True)
        return [Classes((name,), codes, levels=("no", "yes")) for name, codes in answers]

    def entropy(self) -> float:
        shares = self.mean(self.values)
        return float((entr(shares) + entr(1 - shares)).sum())

    def blind_guess(self) -> Floats:
        """Half a row is added to each answer, so that none is ruled out."""
        yes, no = (
            with_half_a_row(self.weighed(answers).sum(axis=0), answers.sum(axis=0))
            for answers in (self.values, 1 - self.values)
        )
        return np.asarray(np.log(yes / no))

    def fit(self, estimator: Estimator) -> LabelsModel:
        """A label that these rows all answer alike keeps the blind guess."""
        varied = np.ptp(self.values, axis=0) > 0
        models = tuple(map(estimator.classify, self.values.T[varied].astype(np.int64)))
        return LabelsModel(self.blind_guess(), varied, models)

    def calibration(self, predictions: Floats, guess: Floats) -> Affine:
        """Each label has its own factor, so one that cannot be learnt spoils no other."""
        evidence = np.asarray(predictions, dtype=np.float64) - guess
        factors = list(map(self._best_factor, evidence.T, guess.T, self.values.T))
        return Affine(guess, np.maximum(factors, _LEAST_FACTOR))

    def decision(self, predictions: Floats, guess: Floats) -> Affine:
        """Each label has its own threshold."""
        calibration = self.calibration(predictions, guess)
        if self.metric == "balanced_accuracy":
            return replace(calibration, shifts=-guess)
        pairs = zip(calibration.apply(predictions).T, self.values.T > 0, strict=True)
        thresholds = [metrics.best_f1_threshold(*pair, self.weights) for pair in pairs]
        return replace(calibration, shifts=-np.array(thresholds))

    def code_lengths(self, predictions: Floats) -> Floats:
        return np.asarray(_binary_code(predictions, self.values).sum(axis=1))

    def loss_and_gradient(self, predictions: Floats) -> tuple[float, Floats]:
        gradient = self.weighed(expit(predictions) - self.values)
        return float(self.mean(self.code_lengths(predictions))), gradient

    def error(self, predictions: Floats) -> float:
        return float(self.weighed((predictions > 0) != self.values).mean())

    def errors(self, answers: Floats) -> Floats:
        return np.asarray(((answers > 0) != self.values).mean(axis=1))

    def usual_metrics(self, answers: Floats, scores: Floats) -> dict[str, Measurement]:
        """Each is the mean over the labels. One that all rows answer alike has no ranking."""
        answered = list(zip((answers.T > 0) * 1, self.values.T.astype(np.int64), strict=True))
        found = {
            measure.__name__: metrics.averaged(measure(*each, self.weights) for each in answered)
            for measure in (metrics.accuracy, metrics.balanced_accuracy)
        }
        varied = np.flatnonzero(np.ptp(self.values, axis=0))
        rankings = [(scores[:, label], self.values[:, label] > 0) for label in varied]
        ranked = {
            measure.__name__: metrics.averaged(measure(*each, self.weights) for each in rankings)
            for measure in (metrics.auc, metrics.average_precision)
            if rankings
        }
        f1 = (metrics.f1(said > 0, true > 0, self.weights) for said, true in answered)
        lengths, blind = self.code_lengths(scores) / self.outputs, self.entropy() / self.outputs
        log_loss = metrics.log_loss(lengths, blind, self.weights)
        return ranked | found | {"f1": metrics.averaged(f1), "log_loss": log_loss}

    def answers(self, calibrated: Floats) -> dict[str, Array]:
        return {"label": self._spelt(self.values > 0), "predicted": self._spelt(calibrated > 0)}

    def decided(self, predictions: Floats) -> Array:
        return (predictions > 0).astype(np.int64)

    def probabilities(self, predictions: Floats) -> Floats:
        return np.asarray(expit(predictions))

    def mistakes(self, calibrated: Floats, guess: Floats) -> Mistakes:
        """Each label of each row is a choice between no and yes."""
        odds = calibrated, np.broadcast_to(guess, calibrated.shape)
        logits, blind = (np.outer(each.ravel(), [0, 1]) for each in odds)
        weights = self.weighed(np.ones_like(self.values)).ravel()
        found = Answered(self.values.ravel().astype(np.int64), logits, blind, weights).mistakes()
        suspect = np.asarray(found.suspect.reshape(calibrated.shape).any(axis=1))
        if found.chances is None:
            return Mistakes(suspect)
        return Mistakes(suspect, 1 - (1 - found.chances.reshape(calibrated.shape)).prod(axis=1))

    def difficulty(self, calibrated: Floats, guess: Floats) -> pd.DataFrame:
        saved = _binary_code(guess, self.values) - _binary_code(calibrated, self.values)
        return pd.DataFrame(
            {
                "label": self.names,
                "examples": list(self.counts().values()),
                "information": saved.mean(axis=0) - 1 / len(self),
                "accuracy": ((calibrated > 0) == self.values).mean(axis=0),
            }
        )

    def typical(self) -> tuple[str, float]:
        combinations, sizes = np.unique(self.values > 0, axis=0, return_counts=True)
        return self._spelt(combinations[[sizes.argmax()]])[0], float(sizes.max() / len(self))

    def _best_factor(self, evidence: Floats, guess: Floats, answers: Floats) -> float:
        return best_inverse_temperature(
            lambda b: self.mean(_binary_code(guess + b * evidence, answers))
        )

    def _rarest(self) -> Integers:
        """The position of each row's rarest label, or the number of labels where it has none."""
        sizes = np.where(self.values > 0, self.values.sum(axis=0), np.inf)
        return np.where(self.values.any(axis=1), sizes.argmin(axis=1), len(self.names))

    def _spelt(self, chosen: Booleans) -> Array:
        names = np.array(self.names, dtype=object)
        return np.array([", ".join(names[row]) or "none" for row in chosen], dtype=object)


def _binary_code(logits: Floats, answers: Floats) -> Floats:
    """−log of the probability that the log odds give to each answer."""
    return np.asarray(np.logaddexp(0, (1 - 2 * answers) * logits))
