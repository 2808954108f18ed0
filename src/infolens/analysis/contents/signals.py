"""Modelling signals: each channel is a column, and the last column is the whole signal."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from infolens.analysis.checks.copies import copies_audit, where_listed
from infolens.analysis.contents.details import ContentDetails
from infolens.analysis.contents.modelling import ContentModelling
from infolens.analysis.contents.ranking import Ranking
from infolens.analysis.contents.sample import Copies
from infolens.analysis.modelling import Details, EvaluatedModel, Run
from infolens.analysis.split.candidates import Candidates
from infolens.analysis.tables.details import TableDetails
from infolens.analysis.tables.modelling import TableModelling
from infolens.core.findings import Audit, DataWarning, Issue
from infolens.core.notes import Note, counted
from infolens.data.dataset import Dataset
from infolens.evaluation.engine import HeldOut
from infolens.kinds.contents import Cell, ContentKind
from infolens.kinds.signal.kind import Signal
from infolens.kinds.signal.sets import channels_of, row_schema
from infolens.models.pipelines.table import TablePipeline
from infolens.models.table_model import TableModel

_SIGNALS_LEARNT_FROM = 300


class SignalModelling(ContentModelling):
    """All the channels get one representation, and copies are those of whole signals."""

    def __init__(self, data: Dataset, run: Run, **options: Any) -> None:
        seed, kind, kinds = run.random_state, Signal(channels=channels_of(data)), {}
        rows = np.random.default_rng(seed).permutation(data.rows)[:_SIGNALS_LEARNT_FROM]
        for column, cells in data.contents.items():
            assert not callable(cells)
            kinds[column] = kind.fitted_to([cells[row] for row in rows], seed)
        super().__init__(data, run, kinds, lone=True, **options)

    def split_candidates(self, roles: Collection[str]) -> Candidates | None:
        return TableModelling.split_candidates(self, roles)

    def details(self, best: HeldOut | None) -> tuple[Details, Sequence[Note]]:
        details, notes = super().details(best)
        if len(self._kinds) == 1:
            return details, notes
        channels, _ = TableModelling.details(self, best)
        assert isinstance(details, ContentDetails)
        assert isinstance(channels, TableDetails)
        return replace(details, channels=channels), notes

    @property
    def _is_one_embedding(self) -> bool:
        return False

    def _choose_representations(self) -> list[Ranking]:
        judged, channels = self._rows.judged, list(self._kinds)[: channels_of(self._read)]
        joined = list(map(_side_by_side, judged.features[channels].to_numpy()))
        features = judged.features.assign(**{channels[0]: joined})
        ranking = self._ranked(replace(judged, features=features), channels[0])
        ranking = replace(ranking, column=Signal.name)
        for column in channels:
            self._use(column, {name: n // len(channels) for name, n in ranking.best.widths.items()})
        return [ranking]

    def _model(self, seen: str, *others: Any, **named: Any) -> EvaluatedModel:
        used = self._rankings[0].best.name
        seen = f"{used} of {seen.replace('column', 'channel')}" if len(self._kinds) > 1 else used
        return super()._model(seen, *others, **named)

    def _changes(self) -> Iterator[Note]:
        first, (whole, _) = next(iter(self._kinds.values())), self._whole
        if changes := first.changes(self._descriptions(whole)):
            yield Note("resampled", self._read.name, "; ".join(changes))

    def _audit_copies(self, column: str, kind: ContentKind, copies: Copies) -> Audit:
        """Windows of one recording are no copies to remove, and may differ in their labels."""
        data, exact = self._read, copies.exact
        found = copies_audit(exact, exact, data.examples, kind.noun, data.labels, data.groups)
        firsts = np.unique(copies.near, return_index=True)[1][copies.near]
        rows = np.flatnonzero((firsts != np.arange(len(data))) & ~pd.Index(exact).duplicated())
        pairs = zip(data.examples[rows].tolist(), data.examples[firsts[rows]].tolist(), strict=True)
        detail = "an overlapping window of the same recording"
        issues = [Issue(own, "near-duplicates", first, detail) for own, first in pairs]
        if not len(rows) or (
            data.groups is not None and (data.groups[rows] == data.groups[firsts[rows]]).all()
        ):
            return found + Audit(issues=issues)
        runs = len(np.unique(firsts[rows]))
        message = (
            f"{len(rows) + runs:,} of {counted(len(data), kind.noun)} are overlapping windows, in "
            f"{counted(runs, 'run')}, such as rows {issues[0].other} and {issues[0].example}. The "
            "figures here keep each run on one side of every split."
        )
        remedy = f"Split your own data by recording, not by window. {where_listed()}"
        return found + Audit([DataWarning("near-duplicates", message, (), remedy, False)], issues)

    def _pipeline(self, model: TableModel) -> TablePipeline:
        return replace(super()._pipeline(model), schema=row_schema(self._read))


def _side_by_side(cells: Sequence[Cell]) -> Cell:
    vectors = {name: np.hstack([cell.vectors[name] for cell in cells]) for name in cells[0].vectors}
    return replace(cells[0], vectors=vectors)
