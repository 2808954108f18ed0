"""The families that need no PyTorch: a linear model, boosted trees, and a blend for tables."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from infolens.columns.encoder import ranked
from infolens.columns.typed import Columns
from infolens.core.arrays import Floats
from infolens.data.splits import Fold
from infolens.models.base import Family, Input, Training
from infolens.models.boosting import Boosting
from infolens.models.estimators import Forest, Linear
from infolens.models.inputs import FoldTable, TreeInputs
from infolens.targets.base import Predictor, Target

_PENALTIES = tuple(np.logspace(3, -2, 6).tolist())
_RANK_OF_A_GAP = -0.2
_FEWEST_BOOSTED_ROWS = 300
_MOST_BOOSTED_OUTPUTS = 10
_MOST_FOREST_ROWS = 5000
_QUICK_TREES = 24
_MANY_INPUTS = 50
_WORD_FREEDOM = 10  # the inverse of the penalty on a text, as a vector of unit length


class LinearFamily(Family):
    """Ridge or logistic regression, with its penalty chosen within the training rows."""

    def fit_predict(self, inputs: Floats, target: Target, fold: Fold, training: Training) -> Floats:
        model = Linear(inputs[fold.train], inputs[fold.held_out], training.seed, _PENALTIES)
        return target.take(fold.train).predict_with(model)


class TreeFamily(Family):
    """Gradient-boosted trees."""

    def fit_predict(self, inputs: Floats, target: Target, fold: Fold, training: Training) -> Floats:
        bins = 255 if inputs.shape[1] < _MANY_INPUTS else 31
        model = Boosting(inputs[fold.train], inputs[fold.held_out], training.seed, 100, bins=bins)
        return target.take(fold.train).predict_with(model)


@dataclass(frozen=True, kw_only=True)
class Blend(Family):
    """A linear model, boosted trees and a forest, whose predictions the engine blends.

    Their settings are fixed. Boosting is left out where it has too few rows to learn from, or many
    classes would make it slow. The forest is left out of long tables, where it costs most and adds
    least. A `quick` blend is the linear model and `quick_trees`.
    """

    takes: Input = "columns"
    quick: bool = False

    def fit_predict(
        self, inputs: Columns, target: Target, fold: Fold, training: Training
    ) -> Floats:
        known, seed = target.take(fold.train), training.seed
        boosted = len(target) >= _FEWEST_BOOSTED_ROWS and target.outputs <= _MOST_BOOSTED_OUTPUTS
        forested = not boosted or len(target) <= _MOST_FOREST_ROWS
        if not inputs.modelled.any():
            members = 2 if self.quick else 1 + boosted + forested
            return np.tile(known.blind_guess()[:, np.newaxis], (len(fold.held_out), 1, members))
        table = FoldTable(inputs.take_rows(np.concatenate(fold[:2])), known)
        models: list[Predictor] = [_linear(table, seed)]
        if self.quick:
            models.append(quick_trees(table.coded, known, seed))
        if boosted and not self.quick:
            models.append(_boosting(table.coded, known, seed))
        if forested and not self.quick:
            models.append(_forest(table, seed))
        return np.stack([known.predict_with(model) for model in models], axis=-1)


def quick_trees(inputs: TreeInputs, known: Target, seed: int) -> Boosting | Forest:
    """A few trees that learn the `known` labels of the first rows, and predict all the others."""
    rows, weights = len(known), known.weights
    if known.outputs <= _MOST_BOOSTED_OUTPUTS:
        train, held_out = np.split(inputs.matrix, [rows])
        settings: dict[str, Any] = {"bins": 63, "largest_step": 0.25, "share_tried": 0.6}
        return Boosting(
            train, held_out, seed, _QUICK_TREES, inputs.categorical, **settings, weights=weights
        )
    train, held_out = np.split(_ranks(inputs, rows), [rows])
    return Forest(train, held_out, seed, len(set(inputs.owners)), 10, weights=weights)


def _linear(table: FoldTable, seed: int) -> Linear:
    """The model is held back harder the more inputs it has, but its words are not.

    A wide table has only as many inputs as training rows, once they are rotated.
    """
    scores, rows = table.scores, len(table.known)
    penalty = max(scores.shape[1] / 10, 1)
    if len(table.parts.vocabulary):
        scores = sparse.hstack([scores, table.words * (_WORD_FREEDOM * penalty) ** 0.5], "csr")
    return Linear(scores[:rows], scores[rows:], seed, [penalty], 50, weights=table.known.weights)


def _boosting(inputs: TreeInputs, known: Target, seed: int) -> Boosting:
    train, held_out = np.split(inputs.matrix, [len(known)])
    bins = 255 if train.shape[1] < _MANY_INPUTS else 31
    return Boosting(train, held_out, seed, 80, inputs.categorical, bins, weights=known.weights)


def _forest(table: FoldTable, seed: int) -> Forest:
    rows = len(table.known)
    train, held_out = np.split(np.hstack([_ranks(table.coded, rows), table.indicators]), [rows])
    return Forest(train, held_out, seed, len(set(table.coded.owners)), weights=table.known.weights)


def _ranks(inputs: TreeInputs, training_rows: int) -> Floats:
    """A forest's random cuts are spread evenly over the rows when they are made in ranks."""
    return np.nan_to_num(ranked(inputs.matrix, np.arange(training_rows)), nan=_RANK_OF_A_GAP)
