"""The families that need no PyTorch: a linear model, boosted trees, and a blend for tables."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from infolens.columns.encoder import Ranks
from infolens.columns.parts import Splitter
from infolens.columns.typed import Columns
from infolens.core.arrays import Floats
from infolens.core.state import stored
from infolens.data.splits import Fold
from infolens.models.base import Family, Input, Pipeline, Training, View
from infolens.models.boosting import Boosting
from infolens.models.embeddings import kernel_member
from infolens.models.estimators import Linear
from infolens.models.forest import Forest
from infolens.models.inputs import Coded, ForestInputs, GaplessRanks, LinearInputs, TrainingTable
from infolens.models.rotation import Rotation
from infolens.targets.base import Fitted, Target

_PENALTIES = tuple(np.logspace(3, -2, 6).tolist())
_FEWEST_BOOSTED_ROWS = 300
_MOST_BOOSTED_OUTPUTS = 10
_MOST_FOREST_ROWS = 5000
_QUICK_TREES = 24
_MANY_INPUTS = 50
_WORD_FREEDOM = 10  # the inverse of the penalty on a text, as a vector of unit length
_CHUNK_CELLS = 2**23


class LinearFamily(Family):
    """Ridge or logistic regression, with its penalty chosen within the training rows."""

    def fit(self, inputs: Floats, target: Target, training: Training) -> Fitted:
        return target.fit(Linear(inputs, training.seed, _PENALTIES))


class TreeFamily(Family):
    """Gradient-boosted trees."""

    def fit(self, inputs: Floats, target: Target, training: Training) -> Fitted:
        return target.fit(Boosting(inputs, training.seed, 100, bins=_bins(inputs)))


@stored("blend")
@dataclass(frozen=True, eq=False)
class FittedBlend:
    """`members` that each take the parts of a table, which are so many columns in `width`."""

    splitter: Splitter
    members: tuple[Fitted, ...]
    width: int

    def predict(self, inputs: Columns) -> Floats:
        """The result has the shape (rows, outputs, members)."""
        chunks = np.array_split(np.arange(inputs.rows), 1 + inputs.rows // self.chunk_rows)
        parts = (self.splitter.transform(inputs.take_rows(rows)) for rows in chunks)
        return np.concatenate(
            [np.stack([member.predict(each) for member in self.members], -1) for each in parts]
        )

    @property
    def chunk_rows(self) -> int:
        """How many rows are encoded at once. A category becomes many inputs."""
        return max(_CHUNK_CELLS // max(self.width, 256), 16)


@stored("baseline-blend")
@dataclass(frozen=True, eq=False)
class BaselineBlend:
    """With no column to learn from, all the `members` give the `baseline`."""

    baseline: Floats
    members: int

    def predict(self, inputs: Columns) -> Floats:
        return np.tile(self.baseline[:, np.newaxis], (inputs.rows, 1, self.members))


@dataclass(frozen=True, kw_only=True)
class Blend(Family):
    """A linear model, boosted trees and a forest, whose predictions the engine blends.

    Their settings are fixed. A `quick` blend is the linear model and `quick_trees`. Weights that
    were learnt on folds serve a fit on all the rows, so `suiting` settles the `members` once. If
    any column of the whole table is `embedded`, kernel ridge regression is one more member.
    """

    takes: Input = "columns"
    quick: bool = False
    embedded: bool = False
    members: tuple[str, ...] = ()

    @classmethod
    def suiting(cls, target: Target, *, quick: bool = False, embedded: bool = False) -> Self:
        """The blend for all the labels of a table.

        Boosting is left out where it has too few rows to learn from, or many classes would make it
        slow. The forest is left out of long tables, where it costs most and adds least.
        """
        kernel = ["kernel"] * embedded
        if quick:
            return cls(quick=True, members=("linear", "quick trees", *kernel))
        boosted = len(target) >= _FEWEST_BOOSTED_ROWS and target.outputs <= _MOST_BOOSTED_OUTPUTS
        forested = not boosted or len(target) <= _MOST_FOREST_ROWS
        return cls(members=("linear", *["boosting"] * boosted, *["forest"] * forested, *kernel))

    def predict(self, view: View, target: Target, fold: Fold, training: Training) -> Floats:
        return Family.predict(self._settled(target), view, target, fold, training)

    def fit(self, inputs: Columns, target: Target, training: Training) -> Fitted:
        names = self._settled(target).members
        if not inputs.modelled.any():
            return BaselineBlend(target.blind_guess(), len(names))
        table = TrainingTable.of(inputs, target)
        members = tuple(_MEMBERS[name](table, training.seed) for name in names)
        return FittedBlend(table.splitter, members, len(table.parts.columns))

    def _settled(self, target: Target) -> Self:
        if self.members:
            return self
        return self.suiting(target, quick=self.quick, embedded=self.embedded)


def quick_trees(inputs: Coded, known: Target, seed: int) -> tuple[Fitted, Floats]:
    """A few trees that take a matrix like that of `inputs`, and what each input's splits gained."""
    matrix, weights = inputs.matrix, known.weights
    if known.outputs <= _MOST_BOOSTED_OUTPUTS:
        settings: dict[str, Any] = {"bins": 63, "largest_step": 0.25, "share_tried": 0.6}
        trees = Boosting(
            matrix, seed, _QUICK_TREES, inputs.categorical, **settings, weights=weights
        )
        return known.fit(trees), trees.split_gains
    ranks = GaplessRanks(Ranks.fit(matrix))
    forest = Forest(ranks.transform(matrix), seed, len(set(inputs.owners)), 10, weights=weights)
    return Pipeline(ranks, known.fit(forest)), forest.split_gains


def _linear(table: TrainingTable, seed: int) -> Fitted:
    """The model is held back harder the more inputs it has, but its words are not."""
    rotation = Rotation.fit(table) if table.is_very_wide else None
    scores = rotation.scores if rotation else table.blocks[0].transform(table.parts)
    penalty, known = max(scores.shape[1] / 10, 1), table.known
    inputs = LinearInputs(table.blocks, table.rarity, (_WORD_FREEDOM * penalty) ** 0.5)
    train = inputs.with_words(scores, table.parts)
    model = known.fit(Linear(train, seed, [penalty], 50, weights=known.weights))
    if rotation:
        model = replace(model, models=rotation.undone(model.models))
    return Pipeline(inputs, model)


def _boosting(table: TrainingTable, seed: int) -> Fitted:
    coded, known = table.coded, table.known
    trees = Boosting(
        coded.matrix, seed, 80, coded.categorical, _bins(coded.matrix), weights=known.weights
    )
    return Pipeline(table.tree_inputs, known.fit(trees))


def _forest(table: TrainingTable, seed: int) -> Fitted:
    coded, known = table.coded, table.known
    inputs = ForestInputs(table.tree_inputs, GaplessRanks(Ranks.fit(coded.matrix)))
    train = inputs.transform(table.parts)
    return Pipeline(
        inputs, known.fit(Forest(train, seed, len(set(coded.owners)), weights=known.weights))
    )


def _quick(table: TrainingTable, seed: int) -> Fitted:
    return Pipeline(table.tree_inputs, quick_trees(table.coded, table.known, seed)[0])


_MEMBERS = {
    "linear": _linear,
    "boosting": _boosting,
    "forest": _forest,
    "quick trees": _quick,
    "kernel": kernel_member,
}


def _bins(inputs: Floats) -> int:
    return 255 if inputs.shape[1] < _MANY_INPUTS else 31
