"""The essential columns, as all the rows select them and as each fold's training rows do.

Each fold orders the columns anew, so no choice of columns has seen the rows that judge it. The
folds share only the number of columns that are essential.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from infolens.analysis.tables.labelled import Labelled
from infolens.analysis.tables.usable import TableFold, TableModels
from infolens.core.arrays import Booleans
from infolens.core.progress import Progress, silent, tracked
from infolens.core.threads import in_threads
from infolens.selection.problem import SelectionProblem
from infolens.selection.usable.method import Ordering, find_relevant, order_by_usable
from infolens.selection.usable.stability import confirmed, needs_pair_search, order_in_fold


def selection_problem(
    data: Labelled, random_state: int, progress: Progress = silent, n_jobs: int | None = None
) -> SelectionProblem:
    """The problem that `FeatureSelector` makes of the same rows."""
    problem = SelectionProblem(data.columns, data.target, None, random_state, n_jobs, progress)
    return replace(problem, groups=data.groups, time=data.time).without_repeats(data.repeats)


def select_essential(
    whole: SelectionProblem, models: TableModels, among: Booleans | None = None
) -> tuple[Ordering, TableModels]:
    """The ordering of the `whole` problem, and the `models` with as many columns in each fold.

    With `among`, the other columns are left out.
    """
    relevant, sets, quick = find_relevant(whole), models.data.together, models.effort.quick
    started = order_in_folds(models, needs_pair_search(whole, relevant), among)
    ordering = order_by_usable(whole, sets, quick=quick, relevant=relevant, among=among)
    if not ordering.count:
        return ordering, models
    stage = "Selecting columns in each fold"
    in_folds = list(tracked(started, stage, whole.progress, len(models.folds)))
    ordering = confirmed(whole, ordering, in_folds, sets, quick=quick)
    folds = [
        fold._replace(units=own.units[: ordering.count], relevant=np.flatnonzero(own.relevant))
        for fold, own in zip(models.folds, in_folds, strict=True)
    ]
    return ordering, replace(models, folds=folds)


def order_in_folds(
    models: TableModels, all_pairs: bool, among: Booleans | None = None
) -> Iterator[Ordering]:
    """Start to order the columns on each fold's training rows. `all_pairs` is as in `screen`."""
    data = replace(models.data, features=models.data.features.iloc[:, :0])  # It is slow to copy.

    def ordered(fold: TableFold) -> Ordering:
        part = selection_problem(data.take(fold.train), models.random_state)
        return order_in_fold(part, data.together, all_pairs=all_pairs, among=among)

    return in_threads(ordered, models.folds)
