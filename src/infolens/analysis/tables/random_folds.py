"""What the rows behind a table's headline score on folds that heed neither groups nor time."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from infolens.analysis.tables.candidates import recognising
from infolens.analysis.tables.usable import TableModels, table_models
from infolens.core.arrays import Integers
from infolens.data.splits import Fold
from infolens.evaluation.engine import HeldOut, Learner, cross_validate
from infolens.evaluation.metrics import scores_better
from infolens.models.tabular import Blend

_STEADY_ROWS = 1000


@dataclass(frozen=True, eq=False)
class RandomFolds:
    """The `models` again, on the rows `trained_on`. They also get any ID that they did not see."""

    models: TableModels
    trained_on: Integers
    has_unseen_id: bool

    def against(self, headline: HeldOut, blend: Blend, positions: Integers | None) -> HeldOut:
        """All the columns, on as many folds as give a steady figure.

        A lower figure than the `headline`'s may be owed to other columns or other rows. Its own
        `blend` and `positions` then run on every fold, so that only the split differs.
        """
        found = self._evaluated(self.models.blend, None, headline.rows, _STEADY_ROWS)
        if scores_better(found.metrics, headline.metrics):
            return found
        return self._evaluated(blend, positions, headline.rows, len(headline.rows))

    def _evaluated(
        self, blend: Blend, positions: Integers | None, rows: Integers, enough: int
    ) -> HeldOut:
        data, seed, effort = self.models.data, self.models.random_state, self.models.effort
        copies = None if data.repeats is None else data.repeats.originals
        unsplit = replace(data, groups=copies, time=None, parts=None)
        models = table_models(unsplit, self.trained_on, seed, effort)
        models = replace(models, blend=replace(blend, groups=copies))
        learner: Learner = partial(models.predict, positions)
        if self.has_unseen_id and data.groups is not None:
            learner = recognising(learner, data.target, data.groups)
        folds = [Fold(fold.train, np.intersect1d(fold.held_out, rows)) for fold in models.folds]
        folds = [fold for fold in folds if len(fold.held_out)]
        count = 1 + enough * len(folds) // len(rows)
        return cross_validate(learner, folds[:count], data.target, copies)
