"""Modelling a table: a blend on all its columns, and on the few that are essential."""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from infolens.analysis.checks.tables.audit import audit_table
from infolens.analysis.modelling import (
    CopyOfOld,
    Details,
    Evaluated,
    EvaluatedModel,
    Membership,
    Modelling,
    Run,
    Sample,
)
from infolens.analysis.split.candidates import Candidates
from infolens.analysis.split.search import ChosenSplit
from infolens.analysis.tables.additions import Addition, additions
from infolens.analysis.tables.candidates import table_candidates
from infolens.analysis.tables.details import TableDetails
from infolens.analysis.tables.effort import effort_named
from infolens.analysis.tables.essential import gain_curve, judge_columns
from infolens.analysis.tables.labelled import label_table
from infolens.analysis.tables.members import member_results
from infolens.analysis.tables.new_rows import (
    copied_rows,
    modelled_names,
    rows_side_by_side,
    synthetic_rows,
)
from infolens.analysis.tables.ordering import select_essential, selection_problem
from infolens.analysis.tables.random_folds import RandomFolds
from infolens.analysis.tables.ranking import rank_alone
from infolens.analysis.tables.refit import Refit
from infolens.analysis.tables.relations import find_pairs, map_redundancy, project_held_out
from infolens.analysis.tables.sample import ModelRows, check_classes, model_rows
from infolens.analysis.tables.selection import SelectedColumn
from infolens.analysis.tables.splitting import TableSplit
from infolens.analysis.tables.tree import grow_tree
from infolens.analysis.tables.usable import TableFold, TableModels, Usable, table_models
from infolens.analysis.text.copies import with_near_copies
from infolens.analysis.text.encoders import TextEncoders
from infolens.analysis.text.tuning import fine_tuned
from infolens.columns.typed import Columns
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.findings import Audit
from infolens.core.notes import Note, joined
from infolens.core.threads import Task, from_any_thread
from infolens.core.units import nats_per
from infolens.data.dataset import Dataset
from infolens.data.new_examples import NewExamples
from infolens.data.splits import Fold
from infolens.evaluation.engine import HeldOut
from infolens.kinds.contents import Preview
from infolens.models.pipelines.table import TablePipeline
from infolens.models.table_model import TableModel
from infolens.models.tabular import Blend
from infolens.models.threads import fitting_in_threads
from infolens.selection.problem import SelectionProblem
from infolens.selection.suspects import find_leaks
from infolens.selection.usable.method import Ordering
from infolens.targets.base import Target

_BIT = nats_per("bits")
_PREVIEWED_COLUMNS = 3


class TableModelling(Modelling):
    """The columns of `data`, of whatever kinds. The findings do not depend on `n_jobs`.

    The columns of each set in `together` are kept or dropped as one. `backbones` read the columns
    of text, on the `device`. The `test` set serves only to leave out rows that were made from it.
    """

    noun = "row"
    repeats_headline = True
    _groups_are_copies = False

    def __init__(
        self,
        data: Dataset,
        run: Run,
        together: Sequence[Any] = (),
        n_jobs: int | None = None,
        effort: str = "normal",
        backbones: Any = None,
        device: str | None = None,
        test: NewExamples | None = None,
    ) -> None:
        self._effort = effort_named(effort)
        self.run, self._n_jobs, self._split = run, n_jobs, TableSplit(data)
        self._encoders = TextEncoders(backbones, device, run.progress)
        table = self._encoders.given_to(label_table(data, together), data.kinds)
        self._data = self._split.real_rows(with_near_copies(table), run.random_state, test)
        self._schema = None if data.table is None else data.table.schema
        self._labels, self._names = data.roles.target, pd.Series(data.examples, data.rows)
        self._time = data.roles.time
        self.notes = [*self._data.notes, *check_classes(self._data.target)]
        self._rows = self._model_rows()
        self._recipes: dict[HeldOut, tuple[Blend, Integers]] = {}

    def needed_columns(self) -> list[str]:
        needed, names = modelled_names(self._data), self._split.data.inputs.columns
        return list(names[names.isin(needed)])

    def threads(self) -> AbstractContextManager[None]:
        return fitting_in_threads(self._n_jobs)

    def split_candidates(self, roles: Collection[str]) -> Candidates | None:
        dropped, thinned = self._split.dropped_columns, self._split.thinned_entities
        return table_candidates(self._data, dropped, roles, self.run.random_state, thinned)

    def use_split(self, split: ChosenSplit) -> None:
        self._has_unseen_id = (
            split.grouping is not None and split.grouping.name in self._data.columns.names
        )
        if (narrowed := self._split.following(self._data, split)) is not self._data:
            self._data = narrowed
            self._rows = self._model_rows()
        self._time = split.column if split.kind == "forward" else None
        self.notes += [*self._split.notes, *self._rows.notes]
        if self._data.groups is not None:
            of_copies = self._groups_are_copies and split.grouping is None
            message = "kept whole in every fold, and counted as one by intervals and p-values"
            self.notes.append(Note("groups", "groups" + " of copies" * of_copies, message))

    def evaluate(self) -> list[EvaluatedModel]:
        """Each set of columns bounds the table's information from below, so the best is used."""
        seed, progress = self.run.random_state, from_any_thread(self.run.progress)
        judged = self._rows.judged
        for position in np.flatnonzero(judged.columns.embedded).tolist():
            judged.columns.features(position, progress)  # They are kept for every later model.
        selected_on = judged if judged.columns.embedded.any() else self._data
        self._problem: SelectionProblem = selection_problem(
            selected_on, seed, progress, self._n_jobs
        )
        self._ranking = Task(
            rank_alone,
            self._data,
            len(self._rows.trained_on),
            self._split.data.inputs.columns,
            seed,
            progress,
        )
        unselected = table_models(self._rows.judged, self._rows.trained_on, seed, self._effort)
        tuning = Task(unselected.tuned_for)
        on_all = Task(lambda: tuning.result().judge_all(progress))
        others = self._select(unselected, tuning)
        self._on_all: HeldOut = on_all.result()
        wanted = not self._effort.quick
        self._additions = tuple(additions(self._models, self._on_all, progress) if wanted else ())
        reads_embeddings = judged.columns.embedded[self._essential].any()
        if reads_embeddings and not self._is_worth_its_cost(self._on_essential or self._on_all):
            # The selection's quick models kept a text or a file that the full ones gain nothing by.
            others = self._select(unselected, tuning, among=~judged.columns.embedded)
        others += map(self._model_without, self._additions)
        if self._effort.fine_tunes:
            others += fine_tuned(self._models, self._refit, self.run.progress)
        everything, seen = np.flatnonzero(self._data.columns.modelled), "all the columns"
        whole = self._model(seen, self._models, self._on_all, everything, lambda _: None)
        return [model for model in (whole, *others) if self._is_worth_its_cost(model.held_out)]

    def on_random_folds(self, model: EvaluatedModel) -> HeldOut:
        blend, positions = self._recipes.get(model.held_out, (self._models.blend, None))
        folds = RandomFolds(self._models, self._rows.trained_on, self._has_unseen_id)
        return folds.against(model.held_out, blend, positions)

    def membership(self) -> Membership:
        return self._split.membership()

    @property
    def target(self) -> Target:
        return self._data.target

    @property
    def sample(self) -> Sample:
        rows = self._rows.judged
        table = self._split.data.table
        positions = rows.rows if table is None else table.positions[rows.rows]
        return Sample(self._names[rows.rows].to_numpy(), positions, rows.target, rows.groups)

    @property
    def folds(self) -> list[Fold]:
        return [Fold(fold.train, fold.held_out) for fold in self._models.folds]

    @property
    def curve_folds(self) -> list[Fold]:
        return self.folds[:1] if self._effort.quick else self.folds

    @property
    def examples_left_out(self) -> int:
        return len(self._split.data) - len(self._data)

    @property
    def examples_seen(self) -> int:
        return len(self._rows.trained_on)

    def leading_columns(self) -> list[str]:
        return list(map(self._data.columns.name, self._leading()))

    def audit(self, best: HeldOut | None) -> tuple[Audit, Sequence[Note]]:
        assert best is not None
        determining = find_leaks(self._problem.for_counting)
        rows, seed = self._rows.judged, self.run.random_state
        units = zip(
            self._ordering.units[: self._ordering.count], self._ordering.gains, strict=False
        )
        gains = {at: gain / len(unit) for unit, gain in units for at in unit.tolist()}
        found, notes = audit_table(rows, self._leading(), determining, best, seed, gains)
        return found + self._split.audit, notes

    def examples(self, model: EvaluatedModel) -> Evaluated:
        return super().examples(model)._replace(previews=self._previews)

    def details(self, best: HeldOut | None) -> tuple[Details, Sequence[Note]]:
        columns, sample, folds = self._data.columns, self._rows.judged, self._models.folds
        ordering, essential, counting = self._ordering, self._essential, self._problem.for_counting
        quick = self._effort.quick
        view = None if quick else Task(project_held_out, sample, folds[0], self.run.random_state)
        first_points = Task(gain_curve, self._models, ordering, self._problem.progress)
        countable = essential[columns.usable[essential]]
        tree = Task(grow_tree, sample.take(self._rows.trained_on), countable)
        (ranking, ranking_notes), leading = self._ranking.result(), self._leading()
        from_essential = self._on_essential or self._on_all
        on_essential = Usable.of(len(essential), from_essential)
        units = zip(ordering.units[: ordering.count], ordering.gains / _BIT, strict=False)
        details = TableDetails(
            all_columns=Usable.of(len(columns), self._on_all),
            essential=on_essential,
            loss=self._on_all.lead(from_essential) / _BIT,
            folds=len(folds),
            features=ranking,
            verdicts=judge_columns(counting, ordering, self._models, ranking, self._additions),
            selected=tuple(
                SelectedColumn(columns.name(position), float(gain) * (position == unit[0]))
                for unit, gain in units
                for position in unit.tolist()
            ),
            agreement=tuple(sum(p in fold.selected for fold in folds) for p in essential),
            redundancy=map_redundancy(counting, leading),
            interactions=find_pairs(counting, leading),
            curve=(*first_points.result(), on_essential) if ordering.count else (),
            tree=tree.result(),
            view=None if view is None else view.result(),
            members=member_results(self._recipes[best][0], best)
            if best and best in self._recipes
            else (),
            quick=quick,
            additions=self._additions,
            caveats=self._encoders.caveats(columns),
            group_columns=self._split.group_columns,
        )
        ranking_notes = [*self._encoders.notes(sample.columns), *ranking_notes]
        if self._models.has_many_outputs and len(details.curve) > 1:
            message = "with so many classes, all but its last point were scored on one fold"
            ranking_notes.append(Note("sampled", "gain curve", message))
        return details, [*self.notes, *self._effort.notes, *ranking_notes, *self._problem.notes]

    def copies_in(self, test: NewExamples) -> list[CopyOfOld]:
        return copied_rows(self._data, self._names, test)

    def synthetic_in(self, test: NewExamples) -> Integers:
        if not any(warning.kind == "synthetic-rows" for warning in self._split.audit.warnings):
            return super().synthetic_in(test)
        return synthetic_rows(self._data, test, self.run.random_state)[1]

    def side_by_side(self, rows: Integers, new: Dataset) -> Columns | Floats:
        return rows_side_by_side(self._rows.judged.take(rows), new, self._time)

    def previews_of(self, new: Dataset) -> Sequence[Preview | str]:
        columns = self._data.columns
        texts = np.flatnonzero(columns.featured & columns.identifier)[:_PREVIEWED_COLUMNS].tolist()
        cells = (new.inputs[columns.name(at)].map(columns.kind(at).preview) for at in texts)
        return list(map("; ".join, zip(*cells, strict=True)))

    def _select(
        self, unselected: TableModels, tuning: Task[TableModels], among: Booleans | None = None
    ) -> list[EvaluatedModel]:
        """Find the essential columns, and evaluate them and any other set that may beat all."""
        selection: tuple[Ordering, TableModels] = select_essential(self._problem, unselected, among)
        self._ordering, selected = selection
        self._models: TableModels = replace(selected, blend=tuning.result().blend)
        self._on_essential: HeldOut | None = None  # They are then all the columns.
        found, progress = [], self._problem.progress
        if not self._models.selects_all:
            models = self._models.suited_to(self._essential)
            self._on_essential = held_out = models.judge_selected(progress)
            if len(self._essential):
                seen, chosen = "the essential columns", attrgetter("selected")
                found.append(self._model(seen, models, held_out, self._essential, chosen))
        if self._models.is_mostly_noise and self._ordering.relevant.any():
            relevant = np.union1d(np.flatnonzero(self._ordering.relevant), self._essential)
            models, seen = self._models.suited_to(relevant), "every column that is not noise"
            held_out = models.judge_relevant(progress)
            found.append(self._model(seen, models, held_out, relevant, attrgetter("not_noise")))
        return found

    def _model_rows(self) -> ModelRows:
        run, name = self.run, self._split.data.name
        return model_rows(
            self._data, name, run.max_samples, run.every_example, run.random_state, self._effort
        )

    @property
    def _essential(self) -> Integers:
        return self._ordering.first(self._ordering.count)

    def _leading(self) -> Integers:
        """The usable columns: the essential ones, and then the rest by what they tell alone."""
        order = pd.unique(np.concatenate([self._essential, self._ranking.result()[0].index]))
        return np.asarray(order[self._data.columns.usable[order]])

    def _model(
        self,
        seen: str,
        models: TableModels,
        held_out: HeldOut,
        positions: Integers,
        chosen_in: Callable[[TableFold], Integers | None],
    ) -> EvaluatedModel:
        """On any part of a fold's training rows, the learner takes the columns that it chose."""
        chosen = {fold.held_out[0]: chosen_in(fold) for fold in self._models.folds}
        self._recipes[held_out] = models.blend, positions
        refit = self._refit(positions)
        return EvaluatedModel(
            name=f"a blend of models on {seen}",
            held_out=held_out,
            refit=partial(refit.fit, models.blend),
            at_refit_size=partial(refit.held_out, models.blend, self.examples_seen),
            learner=lambda fold: self._models.predict(chosen[fold.held_out[0]], fold, quick=True),
            learner_name="quicker models than the headline's",
        )

    def _model_without(self, added: Addition) -> EvaluatedModel:
        """So no text or photograph makes the headline worse than it is without."""
        seen = f"all the columns but {joined(added.columns)}"
        return self._model(seen, added.models, added.without, added.rest, lambda _: added.rest)

    def _is_worth_its_cost(self, held_out: HeldOut) -> bool:
        """A model that reads texts or files competes only if it outdoes the one that does not."""
        embedded = self._data.columns.embedded
        plain = [added for added in self._additions if not embedded[added.rest].any()]
        is_plain = not embedded[self._columns_read(held_out)].any()
        return is_plain or all(added.is_outdone_by(held_out) for added in plain)

    def _columns_read(self, held_out: HeldOut) -> Booleans:
        """Those that the model behind these predictions may read, once it is refitted."""
        everything = np.arange(len(self._data.columns))
        _, positions = self._recipes.get(held_out, (None, everything))
        return np.isin(everything, positions)

    def _refit(self, positions: Integers) -> Refit:
        return Refit(self._data, positions, self.run, self._effort, self._n_jobs, self._pipeline)

    def _pipeline(self, model: TableModel) -> TablePipeline:
        ids = self._split.id_columns(self._data)
        return TablePipeline.of(model, self._schema, self._labels, ids)

    def _previews(self, rows: Integers) -> Sequence[Preview | str]:
        """What the first essential columns hold in each of the `rows`."""
        sample, shown = self._rows.judged, self._essential[:_PREVIEWED_COLUMNS].tolist()
        columns = sample.columns
        return tuple(
            "; ".join(
                f"{columns.name(at)}: {columns.kind(at).preview(sample.features.iat[row, at])}"
                for at in shown
            )
            for row in rows.tolist()
        )
