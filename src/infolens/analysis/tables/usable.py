"""Usable information of a table's columns, by cross-validation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from infolens.analysis.tables.effort import Effort
from infolens.analysis.tables.labelled import Labelled
from infolens.analysis.tables.look import tuned
from infolens.columns.typed import Columns
from infolens.core.arrays import Floats, Integers
from infolens.core.progress import Progress, silent, tracked
from infolens.core.threads import in_threads
from infolens.core.units import nats_per
from infolens.data.sampling import standing_for_all
from infolens.data.splits import Fold, fold_rows
from infolens.evaluation.engine import HeldOut, cross_validate
from infolens.evaluation.intervals import Estimate
from infolens.evaluation.metrics import Metric
from infolens.models.base import Training
from infolens.models.levels import encoding_groups
from infolens.models.tabular import Blend
from infolens.selection.usable.folds import EncodedFold, encode_fold
from infolens.selection.usable.method import MOST_OUTPUTS
from infolens.targets.base import Target

_LOOK_FOLDS = 4
_MANY_COLUMNS = 100


@dataclass(frozen=True)
class Usable:
    """The held-out information of so many `columns`, in bits, and their metrics."""

    columns: int
    information: Estimate
    metrics: Mapping[str, Metric]

    @classmethod
    def of(cls, columns: int, held_out: HeldOut) -> "Usable":
        return cls(columns, held_out.information / nats_per("bits"), held_out.metrics)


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
    """The blend of models on a table's `data`, ready to be judged on any of its columns.

    Models learn from the `known` target, whose weights undo any extra rows of a rare class.
    """

    data: Labelled
    known: Target
    folds: Sequence[TableFold]
    random_state: int
    effort: Effort
    blend: Blend

    def tuned_for(self, positions: Integers | None = None) -> "TableModels":
        """The same with a blend that suits the columns at `positions`, or else all."""
        data, effort = self.data, self.effort
        columns = self._columns(positions)
        embedded = bool(columns.embedded.any())
        blend = Blend.suiting(
            data.target, columns, quick=effort.quick, embedded=embedded, budget=effort.budget
        )
        blend = replace(blend, groups=self._groups)
        if not effort.quick and columns.usable.any():  # A lone text or embedding gains nothing.
            fold, thrifty = self._look_fold(), effort.budget == 1
            blend = tuned(blend, columns, self.known, fold, self.random_state, thrifty=thrifty)
        return replace(self, blend=blend)

    def suited_to(self, positions: Integers) -> "TableModels":
        """What suits all the columns of a wide or mixed table may not suit a few, or plain ones."""
        columns = self.data.columns
        modelled = columns.modelled.sum()
        is_few = modelled > _MANY_COLUMNS and len(positions) <= modelled / 4
        is_plain = self._embedded and not columns.embedded[positions].any()
        return self.tuned_for(positions) if len(positions) and (is_few or is_plain) else self

    def predict(self, positions: Integers | None, fold: Fold, quick: bool = False) -> Floats:
        """One fold's predictions from the columns at `positions`, or else from all."""
        blend, training = self.blend, Training(self.random_state)
        if quick:
            blend = Blend(quick=True, embedded=self._embedded, groups=self._groups)
        return blend.predict(self._columns(positions), self.known, fold, training)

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

    def judge_selected(self, progress: Progress) -> HeldOut:
        """The same from each fold's essential columns."""
        return self.judge(lambda fold: fold.selected, progress, "Fitting the essential columns")

    def judge_relevant(self, progress: Progress) -> HeldOut:
        """The same from each fold's relevant columns."""
        return self.judge(lambda fold: fold.not_noise, progress, "Fitting the relevant columns")

    @property
    def selects_all(self) -> bool:
        """Whether the essential columns are all the columns, in every fold."""
        modelled = self.data.columns.modelled
        return all(modelled[fold.selected].sum() == modelled.sum() for fold in self.folds)

    @property
    def is_mostly_noise(self) -> bool:
        """Noise then drowns the models of all columns, while redundant ones may help a little."""
        relevant = np.mean([len(fold.relevant) for fold in self.folds])
        return bool(len(self.folds[0].selected) < relevant < self.data.columns.modelled.sum() / 4)

    @property
    def has_many_outputs(self) -> bool:
        """One fold then tells the gain curve's shape, at a fifth of the cost."""
        return len(self.data) * self.data.target.outputs > MOST_OUTPUTS

    def judge_first(self, counts: Sequence[int], progress: Progress) -> list[HeldOut]:
        """What the selection's quick models get from the first so many of each fold's own units."""
        if not counts:
            return []
        data, seed = self.data, self.random_state

        def encoded(fold: TableFold) -> EncodedFold:
            units, rows = fold.units[: max(counts)], Fold(fold.train, fold.held_out)
            columns = data.columns.take(np.concatenate(units))
            unit_of = np.repeat(np.arange(len(units)), list(map(len, units)))
            return encode_fold(columns, unit_of, self.known, rows, self._groups)

        folds = list(in_threads(encoded, self.folds[-1:] if self.has_many_outputs else self.folds))

        def judged(count: int) -> HeldOut:
            first = np.arange(count)
            return self._cross_validate(lambda fold: fold.predict(first, {}, seed)[0][:, 0], folds)

        stage = "Tracing the gain curve"
        return list(tracked(in_threads(judged, counts), stage, progress, len(counts)))

    @property
    def _embedded(self) -> bool:
        return bool(self.data.columns.embedded.any())

    @property
    def _groups(self) -> Integers | None:
        return encoding_groups(self.data.groups, self.data.time)

    def _columns(self, positions: Integers | None) -> Columns:
        columns = self.data.columns
        return columns if positions is None else columns.take(np.sort(positions))

    def _look_fold(self) -> Fold:
        """A split of one fold's training rows. A given validation part is never looked at."""
        data, rows = self.data, max((fold.train for fold in self.folds), key=len)
        groups, time = (None if x is None else x[rows] for x in (data.groups, data.time))
        if len(rows) < _LOOK_FOLDS or any(x is not None and np.ptp(x) == 0 for x in (groups, time)):
            return Fold(rows, rows[:0])
        seed, target = self.random_state, data.target.take(rows)
        inner = fold_rows(target, _LOOK_FOLDS, groups=groups, time=time, random_state=seed)[-1]
        return Fold(rows[inner.train], rows[inner.held_out])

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


def table_models(
    data: Labelled, trained_on: Integers, random_state: int, effort: Effort
) -> TableModels:
    """Models with folds that hold out every row, before any tuning or selection.

    They learn only from the rows in `trained_on`, since fitting costs more than predicting.
    """
    folds = []
    for fold in [given] if (given := data.given_fold) else data.folds(effort.folds, random_state):
        train = np.intersect1d(fold.train, trained_on)
        train = train if len(train) else fold.train[: len(trained_on)]
        folds.append(TableFold(train, fold.held_out, [], train[:0]))
    known = standing_for_all(data.target, trained_on)
    return TableModels(data, known, folds, random_state, effort, Blend(quick=True))
