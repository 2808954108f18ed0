"""The families that need no PyTorch: a linear model, boosted trees, and a blend for tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from infolens.columns.encoder import fit_encoder
from infolens.columns.typed import Columns
from infolens.core.arrays import Floats, Integers
from infolens.core.state import stored
from infolens.core.threads import in_threads
from infolens.data.splits import Fold
from infolens.models.base import Family, Input, Training, View
from infolens.models.boosting import Boosting, bins_for
from infolens.models.estimators import Linear
from infolens.models.inputs import TrainingTable
from infolens.models.levels import TargetEncoder
from infolens.models.members import MEMBERS, MOST_BOOSTED_OUTPUTS
from infolens.targets.base import Fitted, Target

_PENALTIES = tuple(np.logspace(3, -2, 6).tolist())
_FEWEST_GREEDY_ROWS = 300
_SMALL_CLASS = 50
_MOST_NETWORK_COLUMNS = 200
_MOST_NETWORK_INPUTS = 500  # A category becomes many.
_MOST_NETWORK_OUTPUTS = 50
_MOST_NETWORKS = 3
_CHUNK_CELLS = 2**23


class LinearFamily(Family):
    """Ridge or logistic regression, with its penalty chosen within the training rows."""

    def fit(self, inputs: Floats, target: Target, training: Training) -> Fitted:
        return target.fit(Linear(inputs, training.seed, _PENALTIES))


class TreeFamily(Family):
    """Gradient-boosted trees."""

    def fit(self, inputs: Floats, target: Target, training: Training) -> Fitted:
        return target.fit(Boosting(inputs, training.seed, 100, bins=bins_for(inputs)))


@stored("blend")
@dataclass(frozen=True, eq=False)
class FittedBlend:
    """`members` that each take the parts of a table, which are so many columns in `width`."""

    splitter: TargetEncoder
    members: tuple[Fitted, ...]
    width: int

    def predict(self, inputs: Columns) -> Floats:
        """The result has the shape (rows, outputs, members)."""

        def predicted(rows: Integers) -> Floats:
            parts = self.splitter.transform(inputs.take_rows(rows))
            return np.stack([member.predict(parts) for member in self.members], -1)

        chunks = np.array_split(np.arange(inputs.rows), 1 + inputs.rows // self.chunk_rows)
        return np.concatenate(list(in_threads(predicted, chunks)))

    @property
    def chunk_rows(self) -> int:
        """How many rows a thread encodes at once. A category becomes many inputs."""
        return max(_CHUNK_CELLS // max(self.width, 2048), 16)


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
    """Several `members`, whose predictions the engine blends.

    Weights that were learnt on folds serve a fit on all the rows, so the members are settled once,
    by `suiting`.

    Attributes
    ----------
    quick : bool
        Whether the members, if they are not yet settled, are the linear model and a few trees.
    embedded : bool
        Whether any column of the whole table is, which adds kernel ridge regression.
    rungs : dict
        For the members that were tuned, a place on their ladder of hyperparameters.
    budget : int
        How many times the usual time a fit may take.
    groups : ndarray or None
        Those of the rows that are given to `fit`, or of the view that is given to `predict`.
    """

    takes: Input = "columns"
    quick: bool = False
    embedded: bool = False
    members: tuple[str, ...] = ()
    rungs: Mapping[str, int] = field(default_factory=dict, compare=False)
    budget: int = 1
    groups: Integers | None = field(default=None, compare=False, repr=False)

    @classmethod
    def suiting(
        cls,
        target: Target,
        columns: Columns | None = None,
        *,
        quick: bool = False,
        embedded: bool = False,
        budget: int = 1,
    ) -> Self:
        """The blend for all the labels of a table. It has a network only if `columns` are few.

        Many outputs would make boosting slow, so a forest stands in. It also helps with small
        classes, each of which boosting would learn on its own. Greedy splits need some rows.
        """
        kernel = ("kernel",) * embedded
        if quick:
            return cls(quick=True, members=("linear", "quick trees", *kernel))
        boosted = target.outputs <= MOST_BOOSTED_OUTPUTS
        small_classes = len(target.class_sizes()) > max(len(target) / _SMALL_CLASS, 2)
        suits = {
            "linear": True,
            "boosting": boosted and len(target) >= _FEWEST_GREEDY_ROWS,
            "randomised boosting": boosted,
            "forest": not boosted or small_classes or budget > 1,
            "network": columns is not None and _network_suits(target, columns),
        }
        return cls(members=tuple(name for name in suits if suits[name]) + kernel, budget=budget)

    def predict(self, view: View, target: Target, fold: Fold, training: Training) -> Floats:
        groups = None if self.groups is None else self.groups[fold.train]
        blend = replace(self._settled(target), groups=groups)
        return Family.predict(blend, view, target, fold, training)

    def fit(self, inputs: Columns, target: Target, training: Training) -> Fitted:
        names = self._settled(target).members
        if not inputs.modelled.any():
            return BaselineBlend(target.blind_guess(), len(names))
        table = TrainingTable.of(inputs, target, self.groups)
        members = tuple(self._member(name, table, training.seed) for name in names)
        return FittedBlend(table.splitter, members, len(table.parts.columns))

    def _member(self, name: str, table: TrainingTable, seed: int) -> Fitted:
        member = MEMBERS[name]
        rung = member.ladder[self.rungs.get(name, member.start)]
        return member.fit(table, seed, rung, self.budget)

    def _settled(self, target: Target) -> Self:
        if self.members:
            return self
        return replace(
            self, members=self.suiting(target, quick=self.quick, embedded=self.embedded).members
        )


def _network_suits(target: Target, columns: Columns) -> bool:
    """Each label column takes a network of its own, and a network reads no words."""
    usable = np.flatnonzero(columns.usable)
    return (
        0 < len(usable) <= columns.modelled.sum() <= _MOST_NETWORK_COLUMNS
        and target.outputs <= _MOST_NETWORK_OUTPUTS
        and len(target.names) <= _MOST_NETWORKS
        and len(fit_encoder(columns.take(usable)).owners) <= _MOST_NETWORK_INPUTS
    )
