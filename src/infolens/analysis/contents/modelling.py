"""Modelling columns of files or arrays: they are read once, and then modelled as any column."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import scale

from infolens.analysis.checks.copies import copies_audit
from infolens.analysis.checks.shortcuts import shortcut_warnings
from infolens.analysis.contents.backbones import ContentBackbones
from infolens.analysis.contents.details import ContentDetails
from infolens.analysis.contents.ranking import Ranking, head_on, rank_representations
from infolens.analysis.contents.sample import Copies, find_copies, read_sample
from infolens.analysis.modelling import CopyOfOld, Details, EvaluatedModel, Run
from infolens.analysis.new_data.copies import copies_of_old
from infolens.analysis.split.candidates import Candidates
from infolens.analysis.split.files import FileCandidates
from infolens.analysis.tables.details import TableDetails
from infolens.analysis.tables.labelled import Labelled
from infolens.analysis.tables.modelling import TableModelling
from infolens.analysis.tables.usable import table_models
from infolens.columns.typed import Columns
from infolens.core.arrays import Floats, Integers
from infolens.core.findings import Audit
from infolens.core.notes import Note
from infolens.core.threads import from_any_thread
from infolens.data.dataset import Dataset
from infolens.data.new_examples import NewExamples
from infolens.data.splits import Fold, group_codes
from infolens.evaluation.engine import HeldOut
from infolens.kinds.base import Kind
from infolens.kinds.contents import ContentKind, Preview, kind_of_cells
from infolens.kinds.image.duplicates import groups_with_copies
from infolens.kinds.reading import Opened, open_cells, read_contents
from infolens.models.levels import encoding_groups
from infolens.models.tabular import Blend


class ContentModelling(TableModelling):
    """`data` whose `contents` are of these `kinds`. The `options` are those of a table.

    An example is `lone` if it is one file or array. Any other columns are then parts of the last.
    """

    def __init__(
        self, data: Dataset, run: Run, kinds: Mapping[str, Kind], lone: bool = False, **options: Any
    ) -> None:
        self._is_lone = lone or data.inputs.shape[1] == 1
        wanted, device = options.pop("backbones", None), options.get("device")
        self._backbones = ContentBackbones(wanted, device, self._is_lone, run.progress)
        kinds = {column: self._backbones.given_to(kind) for column, kind in kinds.items()}
        for_text = self._backbones.for_text()
        if self._is_lone:
            self.noun = getattr(next(iter(kinds.values())), "noun", "file")
        self._read = data = read_sample(data, kinds, run, self.noun, self._is_lone)
        found = {column: kind_of_cells(data.inputs[column]) for column in kinds}
        self._kinds = {column: kind for column, kind in found.items() if kind is not None}
        self._read_as = {**kinds, **self._kinds}
        checked = list(self._kinds)[-1:] if self._is_lone else self._kinds
        self._copies = {c: find_copies(data.inputs[c], not self._is_lone) for c in checked}
        codes = (copies.near for copies in self._copies.values())
        groups = reduce(groups_with_copies, codes, data.groups)
        self._groups_are_copies = data.groups is None
        super().__init__(replace(data, groups=groups), run, backbones=for_text, **options)

    def split_candidates(self, roles: Collection[str]) -> Candidates | None:
        found, data = super().split_candidates(roles), self._read
        if found is None or data.table is not None:
            return found
        offered = FileCandidates(data, pd.Index(data.rows).get_indexer(self._data.rows), roles)
        groupings = offered.groupings
        names = [kind.tells_source for kind in self._kinds.values() if kind.tells_source]
        if groupings and names:
            # A strong backbone hardly needs to know the speaker. The user's own model may well.
            head = head_on(self._data, 0, names)
            groupings = [replace(g, learner=head) if g.entities else g for g in groupings]
        return replace(found, groupings=groupings, timelines=offered.timelines)

    def evaluate(self) -> list[EvaluatedModel]:
        self._rankings = self._choose_representations()
        return [self._kernel_model()] if self._is_one_embedding else super().evaluate()

    def leading_columns(self) -> list[str]:
        return [] if self._is_one_embedding else super().leading_columns()

    def other_runs(self) -> Sequence[HeldOut]:
        rivals = (each.held_out for ranking in self._rankings for each in ranking.rivals)
        return [*super().other_runs(), *rivals]

    def audit(self, best: HeldOut | None) -> tuple[Audit, Sequence[Note]]:
        # A list of files has no column to leak, and no order to drift in.
        found, notes = (Audit(), ()) if self._is_lone and self._kinds else super().audit(best)
        return sum((self._audit_column(column, best) for column in self._copies), found), notes

    def details(self, best: HeldOut | None) -> tuple[Details, Sequence[Note]]:
        notes = [*self._changes(), *self._backbones.notes()]
        if self._is_lone and self._rankings:
            (_, kind), [ranking] = self._whole, self._rankings
            ranking = replace(ranking, best_is_headline=self._is_one_embedding)
            return ContentDetails(kind, ranking), [*self.notes, *notes]
        details, others = super().details(best)
        assert isinstance(details, TableDetails)
        lacking = filter(None, (kind.lacking() for kind in self._kinds.values()))
        caveats = tuple(dict.fromkeys([*details.caveats, *lacking]))
        return replace(details, rankings=tuple(self._rankings), caveats=caveats), [*others, *notes]

    def copies_in(self, test: NewExamples) -> list[CopyOfOld]:
        new = self._with_cells(test.data)
        if not self._is_lone or not self._kinds:
            return super().copies_in(replace(test, data=new))
        (column, _), old = self._whole, self._read
        cells = pd.concat([old.inputs[column], new.inputs[column].iloc[test.labelled]])
        copies = find_copies(cells, not self._is_lone)
        return copies_of_old(copies.near, copies.exact, old, test)

    def side_by_side(self, rows: Integers, new: Dataset) -> Columns | Floats:
        new = self._with_cells(new)
        if not self._is_lone or not self._kinds:
            return super().side_by_side(rows, new)
        cells = pd.concat([self._rows.judged.features.iloc[rows], new.inputs])
        found = (kind.extract(cells[column]) for column, kind in self._kinds.items())
        vectors = np.hstack([part for features in found for part in features.parts.values()])
        return np.asarray(scale(np.nan_to_num(vectors).astype(np.float64)))

    def previews_of(self, new: Dataset) -> Sequence[Preview | str]:
        if not self._kinds:
            return super().previews_of(self._with_cells(new))
        column, kind = self._whole
        return [_exhibit(kind, x) or "" for x in open_cells(kind, new.contents[column], new.rows)]

    @property
    def _is_one_embedding(self) -> bool:
        """There is then no column to select, and a blend's other members only repeat its kernel."""
        return self._is_lone and bool(self._kinds)

    def _kernel_model(self) -> EvaluatedModel:
        rows, best = self._rows.judged, self._rankings[0].best
        kernel = Blend(members=("kernel",), groups=encoding_groups(rows.groups, rows.time))
        models = table_models(rows, self._rows.trained_on, self.run.random_state, self._effort)
        self._models = replace(models, blend=kernel)
        return EvaluatedModel(
            name=f"kernel ridge regression on {best.name}",
            held_out=self._models.judge_all(from_any_thread(self.run.progress)),
            refit=partial(self._refit(np.arange(1)).fit, kernel),
            learner=head_on(rows, 0, list(best.widths)),
        )

    @property
    def _whole(self) -> tuple[str, ContentKind]:
        """The column that shows an example, and its kind."""
        column = next(iter(self._copies))
        return column, self._kinds[column]

    def _changes(self) -> Iterator[Note]:
        for column, kind in self._kinds.items():
            if changes := kind.changes(self._descriptions(column)):
                yield Note("resampled", column, "; ".join(changes))

    def _descriptions(self, column: str) -> list[Any]:
        return [cell.description for cell in self._read.inputs[column].dropna()]

    def _with_cells(self, new: Dataset) -> Dataset:
        frame, _ = read_contents(new, self._read_as, self.run.progress, described=True)
        return replace(new, inputs=frame)

    def _choose_representations(self) -> list[Ranking]:
        """From here on, each column's kind gives models its best representation."""
        rankings = [self._ranked(self._rows.judged, column) for column in self._kinds]
        for ranking in rankings:
            self._use(ranking.column, ranking.best.widths)
        return rankings

    def _ranked(self, judged: Labelled, column: str) -> Ranking:
        position, trained_on = judged.columns.position(column), self._rows.trained_on
        models = table_models(judged, trained_on, self.run.random_state, self._effort)
        folds = [Fold(fold.train, fold.held_out) for fold in models.folds]
        return rank_representations(judged, position, folds, self.run.progress)

    def _use(self, column: str, widths: dict[str, int]) -> None:
        judged, kind = self._rows.judged, self._kinds[column]
        position = judged.columns.position(column)
        needed = tuple(backbone for backbone in kind.backbones if backbone.name in widths)
        kind = replace(kind, widths=widths, backbones=needed)
        self._data = replace(self._data, columns=self._data.columns.with_kind(position, kind))
        judged = replace(judged, columns=judged.columns.with_kind(position, kind))
        self._rows = self._rows._replace(judged=judged)

    def _audit_column(self, column: str, best: HeldOut | None) -> Audit:
        data, kind, copies = self._read, self._kinds[column], self._copies[column]
        rows = np.flatnonzero(data.inputs[column].notna())
        groups = group_codes(groups_with_copies(data.groups, copies.near), len(data))
        shortcuts = shortcut_warnings(
            kind.cues,
            self._descriptions(column),
            kind.noun,
            data.labels.take(rows),
            None if groups is None else groups[rows],
            self.run.random_state,
        )
        if not self._is_lone:
            # A headline that does not read the column cannot have taken its shortcut.
            read = best is None or self._columns_read(best)[self._data.columns.position(column)]
            unread = "" if read else " The headline's model does not read this column."
            shortcuts = [
                replace(w, message=f"In {column}: {w.message}{unread}", undermines=bool(read))
                for w in shortcuts
            ]
        return Audit(shortcuts) + self._audit_copies(column, kind, copies)

    def _audit_copies(self, column: str, kind: ContentKind, copies: Copies) -> Audit:
        data = self._read
        # Beside other columns, one file may rightly have several labels.
        target, noun = (data.labels, kind.noun) if self._is_lone else (None, f"{column} file")
        return copies_audit(copies.near, copies.exact, data.examples, noun, target, data.groups)

    def _previews(self, rows: Integers) -> Sequence[Preview | str]:
        if not self._is_lone or not self._kinds:
            return super()._previews(rows)
        column, kind = self._whole
        opened = open_cells(kind, self._read.contents[column], self._rows.judged.rows[rows])
        return [_exhibit(kind, cell) or "" for cell in opened]


def _exhibit(kind: ContentKind, cell: Opened | Exception) -> Preview | None:
    return kind.exhibit(cell.value) if isinstance(cell, Opened) else None
