"""The families that need no PyTorch: a linear model, boosted trees, and a blend for tables."""

from dataclasses import dataclass

import numpy as np

from infolens.columns.encoder import fit_encoder, ranked
from infolens.columns.typed import Columns
from infolens.core.arrays import Floats
from infolens.datasets.splits import Fold
from infolens.scoring.families.base import Family, Input, Training
from infolens.scoring.families.estimators import Boosting, Forest, Linear
from infolens.targets.base import Predictor, Target

_PENALTIES = tuple(np.logspace(3, -2, 6).tolist())
_MOST_DEVIATIONS = 5
_RANK_OF_A_GAP = -0.2
_FEWEST_BOOSTED_ROWS = 300
_MOST_BOOSTED_OUTPUTS = 10


class LinearFamily(Family):
    """Ridge or logistic regression, with its penalty chosen within the training rows."""

    def fit_predict(self, inputs: Floats, target: Target, fold: Fold, training: Training) -> Floats:
        model = Linear(inputs[fold.train], inputs[fold.held_out], training.seed, _PENALTIES)
        return target.take(fold.train).predict_with(model)


class TreeFamily(Family):
    """Gradient-boosted trees."""

    def fit_predict(self, inputs: Floats, target: Target, fold: Fold, training: Training) -> Floats:
        model = Boosting(inputs[fold.train], inputs[fold.held_out], training.seed, trees=600)
        return target.take(fold.train).predict_with(model)


@dataclass(frozen=True, kw_only=True)
class Blend(Family):
    """A linear model, a forest and boosted trees, whose predictions the engine blends.

    Their settings are fixed, and never tuned. Boosting is left out where it has too few rows to
    learn from, where many classes would make it slow, and when `quick`.
    """

    takes: Input = "columns"
    quick: bool = False

    def fit_predict(
        self, inputs: Columns, target: Target, fold: Fold, training: Training
    ) -> Floats:
        known = target.take(fold.train)
        suits = len(target) >= _FEWEST_BOOSTED_ROWS and target.outputs <= _MOST_BOOSTED_OUTPUTS
        count = 3 if suits and not self.quick else 2
        if not inputs.usable.any():
            return np.tile(known.blind_guess()[:, np.newaxis], (len(fold.held_out), 1, count))
        members = _members(inputs.take(np.flatnonzero(inputs.usable)), fold, training.seed)
        return np.stack([known.predict_with(member) for member in members[:count]], axis=-1)


def _members(columns: Columns, fold: Fold, seed: int) -> list[Predictor]:
    """The three models, each with the encoding that suits it."""
    encoder = fit_encoder(columns.take_rows(fold.train))
    rows, train = columns.take_rows(np.concatenate(fold[:2])), np.arange(len(fold.train))

    def parted(matrix: Floats) -> tuple[Floats, Floats, int]:
        return matrix[: len(train)], matrix[len(train) :], seed

    scores = encoder.standardised(rows).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
    # The linear model is held back harder the more inputs it has.
    linear = Linear(*parted(scores), [max(scores.shape[1] / 10, 1)], iterations=50)

    coded, categorical = encoder.coded(rows)
    # Random cuts are spread evenly over the rows when they are made in ranks.
    ranks = np.nan_to_num(ranked(coded, train), nan=_RANK_OF_A_GAP)
    indicators = scores[:, scores.shape[1] - len(encoder.indicated) :]
    forest = Forest(*parted(np.hstack([ranks, indicators])), len(columns))

    coded[:, np.isnan(coded[train]).all(axis=0)] = 0  # Boosting refuses a column of gaps alone.
    return [linear, forest, Boosting(*parted(coded), trees=160, categorical=categorical)]
