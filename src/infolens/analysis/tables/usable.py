"""Usable information of a table's columns, by cross-validation. Everything here is in nats.

Selection runs anew on each fold's training rows, so it never sees the rows that judge it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from infolens.analysis.tables.labelled import Labelled
from infolens.core.arrays import Floats, Integers
from infolens.core.progress import Progress, silent, tracked
from infolens.datasets.splits import Fold
from infolens.scoring.engine import FOLDS, HeldOut, cross_validate
from infolens.scoring.families.base import Training
from infolens.scoring.families.tabular import Blend
from infolens.selection.choosing import Selection, choose
from infolens.selection.methods.table import METHODS
from infolens.selection.problem import SelectionProblem

MOST_MODEL_COLUMNS = 500


class TableFold(NamedTuple):
    """A fold's rows, and the columns that its training rows alone put forward.

    `selected` is in the order chosen. `everything` is every usable column or, in a wide table,
    the selected and the most informative ones.
    """

    train: Integers
    held_out: Integers
    selected: Integers
    everything: Integers


@dataclass(frozen=True, eq=False)
class TableModels:
    """The blend of models on a table's `data`, ready to be judged on any of its columns."""

    data: Labelled
    folds: Sequence[TableFold]
    random_state: int

    def predict(self, positions: Integers, fold: Fold, quick: bool = False) -> Floats:
        """One fold's predictions from the columns at `positions`."""
        columns, training = self.data.columns.take(np.sort(positions)), Training(self.random_state)
        return Blend(quick=quick).predict(columns, self.data.target, fold, training)

    def judge(
        self,
        columns_of: Callable[[TableFold], Integers],
        progress: Progress = silent,
        stage: str = "",
        quick: bool = False,
    ) -> HeldOut:
        """Cross-validate, with the columns that `columns_of` picks in each fold."""

        def learner(fold: TableFold) -> Floats:
            return self.predict(columns_of(fold), Fold(fold.train, fold.held_out), quick)

        data, forward = self.data, self.data.time is not None
        return cross_validate(
            learner, self.folds, data.target, data.groups, progress, stage, forward=forward
        )

    def judge_all_and_selected(self, progress: Progress) -> tuple[HeldOut, HeldOut]:
        """The held-out predictions from all the columns, and from the selected ones."""
        everything = self.judge(lambda fold: fold.everything, progress, "Fitting all columns")
        if all(len(fold.selected) == len(fold.everything) for fold in self.folds):
            return everything, everything
        stage = "Fitting the selected columns"
        return everything, self.judge(lambda fold: fold.selected, progress, stage)


def most_informative(*judged: HeldOut) -> HeldOut:
    """Each is a lower bound on the table's information, so the highest is the best of them."""
    return max(judged, key=lambda held_out: held_out.information.value)


def select_relevant(problem: SelectionProblem) -> Selection:
    """JMI's automatic selection, among no more relevant columns than the models take."""
    return choose(problem, METHODS["jmi"], None, (), most=MOST_MODEL_COLUMNS)


def table_models(
    data: Labelled,
    trained_on: Integers,
    random_state: int,
    progress: Progress,
    n_jobs: int | None = None,
) -> TableModels:
    """Make folds that hold out every row, and select columns in each one's training part.

    Models learn only from the rows in `trained_on`, since fitting costs more than predicting.
    """
    splits = data.folds(FOLDS, random_state)
    usable, as_column, folds = np.flatnonzero(data.columns.usable), data.target.as_column(), []
    for others, held_out in tracked(splits, "Selecting columns in each fold", progress):
        train = np.intersect1d(others, trained_on)
        train = train if len(train) else others[: len(trained_on)]
        columns, target = data.columns.take_rows(train), as_column.take(train)
        problem = SelectionProblem(
            columns, target.without_empty_classes(), None, random_state, n_jobs
        ).without_repeats()
        selected = select_relevant(problem).positions
        rest = np.setdiff1d(usable, selected)
        strongest = rest[np.argsort(-problem.relevance[rest], kind="stable")]
        everything = np.sort(np.concatenate([selected, strongest])[:MOST_MODEL_COLUMNS])
        folds.append(TableFold(train, held_out, selected, everything))
    return TableModels(data, folds, random_state)
