"""Usable information of a table's columns, by cross-validation. Everything here is in nats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from infolens.analysis.tables.labelled import Labelled
from infolens.core.arrays import Floats, Integers
from infolens.core.progress import Progress, silent, tracked
from infolens.core.threads import in_threads
from infolens.data.splits import Fold
from infolens.evaluation.engine import FOLDS, HeldOut, cross_validate
from infolens.models.base import Training
from infolens.models.tabular import Blend
from infolens.selection.usable.folds import EncodedFold, encode_fold


class TableFold(NamedTuple):
    """A fold's rows, and the essential `units` by its training rows alone, best first.

    `relevant` holds the positions of the columns that beat random probes on those rows.
    """

    train: Integers
    held_out: Integers
    units: list[Integers]
    relevant: Integers

    @property
    def selected(self) -> Integers:
        """The positions of the units' columns."""
        return np.concatenate([self.train[:0], *self.units])

    @property
    def not_noise(self) -> Integers:
        return np.union1d(self.relevant, self.selected)


@dataclass(frozen=True, eq=False)
class TableModels:
    """The blend of models on a table's `data`, ready to be judged on any of its columns."""

    data: Labelled
    folds: Sequence[TableFold]
    random_state: int

    def predict(self, positions: Integers | None, fold: Fold, quick: bool = False) -> Floats:
        """One fold's predictions from the columns at `positions`, or else from all."""
        columns = self.data.columns
        blend = Blend(quick=quick, embedded=bool(columns.embedded.any()))
        columns = columns if positions is None else columns.take(np.sort(positions))
        training = Training(self.random_state)
        return blend.predict(columns, self.data.target, fold, training)

    def judge(
        self,
        columns_of: Callable[[TableFold], Integers | None],
        progress: Progress = silent,
        stage: str = "",
        quick: bool = False,
    ) -> HeldOut:
        """Cross-validate, with the columns that `columns_of` picks in each fold."""

        def learner(fold: TableFold) -> Floats:
            return self.predict(columns_of(fold), Fold(fold.train, fold.held_out), quick)

        return self._cross_validate(learner, self.folds, progress, stage)

    def judge_all(self, progress: Progress) -> HeldOut:
        """The held-out predictions from all the columns."""
        return self.judge(lambda _: None, progress, "Fitting all columns")

    def judge_selected(self, progress: Progress) -> HeldOut | None:
        """The same from the essential columns, unless those are all the columns in every fold."""
        modelled = self.data.columns.modelled
        if all(modelled[fold.selected].sum() == modelled.sum() for fold in self.folds):
            return None
        return self.judge(lambda fold: fold.selected, progress, "Fitting the essential columns")

    def judge_relevant(self, progress: Progress) -> HeldOut | None:
        """The predictions from the relevant columns, if most columns are noise.

        Noise then drowns the models of all columns, while redundant ones may still help a little.
        """
        relevant = np.mean([len(fold.relevant) for fold in self.folds])
        if not len(self.folds[0].selected) < relevant < self.data.columns.modelled.sum() / 4:
            return None
        stage = "Fitting the relevant columns"
        return self.judge(lambda fold: fold.not_noise, progress, stage)

    def judge_first(self, counts: Sequence[int], progress: Progress) -> list[HeldOut]:
        """What the quick models of the selection get from each fold's first so many units."""
        data, seed = self.data, self.random_state

        def encoded(fold: TableFold) -> EncodedFold:
            unit_of = np.repeat(np.arange(len(fold.units)), list(map(len, fold.units)))
            rows = Fold(fold.train, fold.held_out)
            return encode_fold(data.columns.take(fold.selected), unit_of, data.target, rows)

        folds = list(in_threads(encoded, self.folds)) if counts else []

        def judged(count: int) -> HeldOut:
            units = np.arange(count)
            return self._cross_validate(lambda fold: fold.predict(units, {}, seed)[0][:, 0], folds)

        stage = "Tracing the gain curve"
        return list(tracked(in_threads(judged, counts), stage, progress, len(counts)))

    def _cross_validate(
        self,
        learner: Callable[[Any], Floats],
        folds: Sequence[Any],
        progress: Progress = silent,
        stage: str = "",
    ) -> HeldOut:
        data, forward = self.data, self.data.time is not None
        return cross_validate(
            learner, folds, data.target, data.groups, progress, stage, forward=forward
        )


def table_models(data: Labelled, trained_on: Integers, random_state: int) -> TableModels:
    """Models with folds that hold out every row, and that have not yet selected any column.

    They learn only from the rows in `trained_on`, since fitting costs more than predicting.
    """
    folds = []
    for fold in data.folds(FOLDS, random_state):
        train = np.intersect1d(fold.train, trained_on)
        train = train if len(train) else fold.train[: len(trained_on)]
        folds.append(TableFold(train, fold.held_out, [], train[:0]))
    return TableModels(data, folds, random_state)
