"""The model of a table that the user keeps: refitted on all the rows, and calibrated for them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from infolens.analysis.modelling import Run
from infolens.analysis.tables.effort import Effort
from infolens.analysis.tables.labelled import Labelled
from infolens.analysis.tables.sample import refit_rows, with_repeats_grouped
from infolens.analysis.tables.usable import table_models
from infolens.core.arrays import Integers
from infolens.core.notes import warn_of
from infolens.core.progress import Progress
from infolens.evaluation.engine import HeldOut
from infolens.models.base import Family
from infolens.models.levels import encoding_groups
from infolens.models.pipelines.base import FullPipeline
from infolens.models.table_model import TableModel, fit_table_model
from infolens.models.tabular import Blend
from infolens.models.threads import fitting_in_threads

_MOST_GROWTH = 2  # Of the rows, up to which the calibration of the folds carries over.
_FOLDS = 3
_ROWS_OF_A_CLASS = 200  # Once so many are held out, no further fold is worth its time.


@dataclass(frozen=True, eq=False)
class Refit:
    """Of one model, on the columns of `data` at some `positions`."""

    data: Labelled
    positions: Integers
    run: Run
    effort: Effort
    n_jobs: int | None
    as_pipeline: Callable[[TableModel], FullPipeline]

    def fit(self, family: Family, progress: Progress) -> FullPipeline:
        rows, positions = self._rows, np.sort(self.positions)
        if isinstance(family, Blend):
            groups = encoding_groups(rows.groups, rows.time)
            family = replace(family, budget=self.effort.kept_budget, groups=groups)
        stage = "Fitting the model on all the rows"
        progress(stage, 0, 1)
        for position in positions[rows.columns.embedded[positions]].tolist():
            rows.columns.features(position, progress)
        with fitting_in_threads(self.n_jobs):
            columns = rows.columns.take(positions)
            model = fit_table_model(columns, rows.target, family, self.run.random_state)
        progress(stage, 1, 1)
        return self.as_pipeline(model)

    def held_out(self, blend: Blend, seen: int, progress: Progress) -> HeldOut | None:
        """The `blend` on folds of the refit's rows, if those are far more than it has `seen`.

        How much a blend should trust each member, and itself, depends on its rows. Regularisation
        makes models of a small sample underconfident, most of all about a rare class, and the
        factor that mends that would make the refitted model overconfident.
        """
        if len(self._rows) <= _MOST_GROWTH * seen:
            return None
        with fitting_in_threads(self.n_jobs):
            rows, effort = with_repeats_grouped(self._rows, []), self.effort._replace(folds=_FOLDS)
            larger = table_models(rows, np.arange(len(rows)), self.run.random_state, effort)
            rarest = np.unique(rows.target.strata(), return_counts=True)[1].min()
            needed = math.ceil(_FOLDS * _ROWS_OF_A_CLASS / rarest)
            blend = replace(blend, groups=encoding_groups(rows.groups, rows.time))
            larger = replace(larger, folds=larger.folds[-needed:], blend=blend)
            return larger.judge(lambda _: self.positions, progress, "Calibrating the model")

    @cached_property
    def _rows(self) -> Labelled:
        run = self.run
        rows, notes = refit_rows(self.data, self.positions, run.max_samples, run.random_state)
        warn_of(notes)
        return rows
