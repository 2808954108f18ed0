"""Usable information of a table's columns, by cross-validation. Everything here is in nats.

Each fold orders the columns anew on its training rows, so no choice of columns has seen the rows
that judge it. The folds share only the number of columns that are essential.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from infolens.analysis.tables.labelled import Labelled
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.progress import Progress, silent, tracked
from infolens.datasets.splits import Fold
from infolens.scoring.engine import FOLDS, HeldOut, cross_validate
from infolens.scoring.families.base import Training
from infolens.scoring.families.tabular import Blend
from infolens.scoring.threads import in_threads
from infolens.selection.problem import SelectionProblem
from infolens.selection.screening import FALSE_ALARM
from infolens.selection.usable.folds import EncodedFold, encode_fold
from infolens.selection.usable.method import Ordering, order_by_usable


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


@dataclass(frozen=True, eq=False)
class TableModels:
    """The blend of models on a table's `data`, ready to be judged on any of its columns."""

    data: Labelled
    folds: Sequence[TableFold]
    random_state: int
    n_jobs: int | None = None

    def predict(self, positions: Integers | None, fold: Fold, quick: bool = False) -> Floats:
        """One fold's predictions from the columns at `positions`, or else from all."""
        columns = self.data.columns
        columns = columns if positions is None else columns.take(np.sort(positions))
        training = Training(self.random_state)
        return Blend(quick=quick).predict(columns, self.data.target, fold, training)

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

    def judge_all_and_selected(self, progress: Progress) -> tuple[HeldOut, HeldOut]:
        """The held-out predictions from all the columns, and from the essential ones."""
        everything = self.judge(lambda _: None, progress, "Fitting all columns")
        modelled = self.data.columns.modelled
        if all(modelled[fold.selected].sum() == modelled.sum() for fold in self.folds):
            return everything, everything
        stage = "Fitting the essential columns"
        return everything, self.judge(lambda fold: fold.selected, progress, stage)

    def judge_relevant(self, progress: Progress) -> list[HeldOut]:
        """The predictions from the relevant columns, if most are noise. Otherwise none.

        Noise then drowns the models of all columns, while redundant ones may still help a little.
        """
        relevant = np.mean([len(fold.relevant) for fold in self.folds])
        if not len(self.folds[0].selected) < relevant < self.data.columns.modelled.sum() / 4:
            return []
        stage = "Fitting the relevant columns"
        return [self.judge(lambda fold: np.union1d(fold.relevant, fold.selected), progress, stage)]

    def judge_first(self, counts: Sequence[int], progress: Progress) -> list[HeldOut]:
        """What the quick models of the selection get from each fold's first so many units."""
        data, seed = self.data, self.random_state

        def encoded(fold: TableFold) -> EncodedFold:
            unit_of = np.repeat(np.arange(len(fold.units)), list(map(len, fold.units)))
            rows = Fold(fold.train, fold.held_out)
            return encode_fold(data.columns.take(fold.selected), unit_of, data.target, rows)

        folds = list(in_threads(encoded, self.folds, self.n_jobs)) if counts else []

        def judged(count: int) -> HeldOut:
            units = np.arange(count)
            return self._cross_validate(lambda fold: fold.predict(units, {}, seed)[0][:, 0], folds)

        return list(map(judged, tracked(counts, "Tracing the gain curve", progress)))

    def _cross_validate(
        self,
        learner: Callable[[Any], Floats],
        folds: Sequence[Any],
        progress: Progress = silent,
        stage: str = "",
    ) -> HeldOut:
        data, forward = self.data, self.data.time is not None
        return cross_validate(
            learner,
            folds,
            data.target,
            data.groups,
            progress,
            stage,
            forward=forward,
            n_jobs=self.n_jobs,
        )


def most_informative(*judged: HeldOut) -> HeldOut:
    """Each is a lower bound on the table's information, so the highest is the best of them."""
    return max(judged, key=lambda held_out: held_out.information.value)


def selection_problem(
    data: Labelled, random_state: int, progress: Progress = silent, n_jobs: int | None = None
) -> SelectionProblem:
    """The problem that `FeatureSelector` makes of the same rows."""
    problem = SelectionProblem(data.columns, data.target, None, random_state, n_jobs, progress)
    return replace(problem, groups=data.groups, time=data.time).without_repeats()


def _needs_pair_search(problem: SelectionProblem, ordering: Ordering) -> bool:
    """Whether an essential column shows nothing alone. If not, folds need not look for one."""
    essential, usable = ordering.first(ordering.count), problem.columns.usable
    evidence = problem.for_counting.counter.evidence(essential[usable[essential]])
    return bool((evidence.p_values > FALSE_ALARM / 3 / max(usable.sum(), 1)).any())


def _if_varied(values: Array | None) -> Array | None:
    return None if values is None or values.min() == values.max() else values


def table_models(
    data: Labelled,
    trained_on: Integers,
    whole: SelectionProblem,
    ordering: Ordering,
) -> TableModels:
    """Make folds that hold out every row, and select columns in each one's training part.

    Each takes as many as the `ordering` of the `whole` problem keeps.
    Models learn only from the rows in `trained_on`, since fitting costs more than predicting.
    """

    count, all_pairs = ordering.count, _needs_pair_search(whole, ordering)
    random_state, progress, n_jobs = whole.random_state, whole.progress, whole.n_jobs

    without_frame = replace(data, features=data.features.iloc[:, :0])  # It is slow to copy.

    def with_selection(fold: Fold) -> TableFold:
        train = np.intersect1d(fold.train, trained_on)
        train = train if len(train) else fold.train[: len(trained_on)]
        if not count:
            return TableFold(train, fold.held_out, [], train[:0])
        part = without_frame.take(train)
        # These rows may all be of one period or one group. They are then divided at random.
        part = replace(part, time=_if_varied(part.time), groups=_if_varied(part.groups))
        problem = selection_problem(part, random_state)
        own = order_by_usable(problem, data.together, quick=True, all_pairs=all_pairs)
        return TableFold(train, fold.held_out, own.units[:count], np.flatnonzero(own.relevant))

    splits = data.folds(FOLDS, random_state)
    folds = in_threads(with_selection, splits, n_jobs)
    stage = "Selecting columns in each fold"
    return TableModels(
        data, list(tracked(folds, stage, progress, len(splits))), random_state, n_jobs
    )
