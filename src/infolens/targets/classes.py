"""Classification: each row has exactly one of several classes."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import log_softmax
from scipy.stats import entropy

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.targets.base import SUSPECT_ODDS, Predictor, Target, best_inverse_temperature


@dataclass(frozen=True)
class Classes(Target):
    """`values` are int64 positions in `levels`. Predictions are logits, one for each class."""

    levels: tuple[str, ...] = field(kw_only=True)

    task = "classification"
    loss = "cross_entropy"
    discrete = True

    @property
    def outputs(self) -> int:
        return len(self.levels)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.levels

    def without_empty_classes(self) -> Self:
        present, codes = np.unique(self.values, return_inverse=True)
        return replace(self, values=codes, levels=tuple(self.levels[code] for code in present))

    def counts(self) -> dict[str, int]:
        return dict(zip(self.levels, self._sizes().tolist(), strict=True))

    def class_sizes(self) -> list[int]:
        return list(self.counts().values())

    def strata(self) -> Integers:
        return self.values

    def as_column(self) -> Target:
        return self

    def entropy(self) -> float:
        return float(entropy(self._sizes()))

    def blind_guess(self) -> Floats:
        """The log frequencies. Half a row is added to each class, so that none is ruled out."""
        sizes = self._sizes() + 0.5
        return np.asarray(np.log(sizes / sizes.sum()))

    def predict_with(self, predictor: Predictor) -> Floats:
        """The classes that these rows lack keep the blind guess."""
        logits = np.tile(self.blind_guess(), (predictor.queries, 1))
        seen, codes = np.unique(self.values, return_inverse=True)
        if len(seen) > 1:
            logits[:, seen] = predictor.classify(codes)
        return logits

    def calibrated(self, predictions: Floats, guess: Floats) -> Floats:
        """The result holds log probabilities."""
        evidence = np.asarray(predictions, dtype=np.float64) - guess
        factor = best_inverse_temperature(lambda b: self.code_lengths(guess + b * evidence).mean())
        return np.asarray(log_softmax(guess + factor * evidence, axis=1))

    def code_lengths(self, predictions: Floats) -> Floats:
        return -self._own(log_softmax(predictions, axis=1))

    def loss_and_gradient(self, predictions: Floats) -> tuple[float, Floats]:
        logs = log_softmax(predictions, axis=1)
        gradient = np.exp(logs)
        gradient[np.arange(len(self)), self.values] -= 1
        return float(-self._own(logs).mean()), gradient

    def error(self, predictions: Floats) -> float:
        return float((predictions.argmax(axis=-1) != self.values).mean())

    def answers(self, calibrated: Floats) -> dict[str, Array]:
        levels = np.array(self.levels, dtype=object)
        return {"label": levels[self.values], "predicted": levels[calibrated.argmax(axis=1)]}

    def suspects(self, calibrated: Floats, guess: Floats) -> Booleans:
        own, likeliest = self._own(calibrated), calibrated.max(axis=1)
        confident = (likeliest > np.log(0.5)) & (likeliest - own > np.log(SUSPECT_ODDS))
        # The label must also be less likely than it is blind, or every rare class would qualify.
        return np.asarray(confident & (own < guess[self.values]))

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

    def _sizes(self) -> Integers:
        return np.bincount(self.values, minlength=len(self.levels))

    def _own(self, by_class: Floats) -> Floats:
        """Each row's entry for its own class."""
        return np.asarray(by_class[np.arange(len(self)), self.values])
