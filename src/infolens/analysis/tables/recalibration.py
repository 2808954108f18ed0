"""Held-out predictions for calibrating a model that learns from far more rows than the folds did.

How much a blend should trust each member, and itself, depends on its rows. Regularisation makes
models of a small sample underconfident, most of all about a rare class, and the factor that mends
that would make the refitted model overconfident.
"""

import math
from dataclasses import replace

import numpy as np

from infolens.analysis.tables.labelled import Labelled
from infolens.analysis.tables.sample import with_repeats_grouped
from infolens.analysis.tables.usable import TableModels, table_models
from infolens.core.arrays import Integers
from infolens.core.progress import Progress
from infolens.evaluation.engine import HeldOut
from infolens.models.levels import encoding_groups

_MOST_GROWTH = 2  # Of the rows, up to which the calibration of the folds carries over.
_FOLDS = 3
_ROWS_OF_A_CLASS = 200  # Once so many are held out, no further fold is worth its time.


def at_refit_size(
    models: TableModels, seen: int, rows: Labelled, positions: Integers, progress: Progress
) -> HeldOut | None:
    """The blend of `models`, which have `seen` so many rows, on folds of the refit's `rows`."""
    if len(rows) <= _MOST_GROWTH * seen:
        return None
    rows, effort = with_repeats_grouped(rows, []), models.effort._replace(folds=_FOLDS)
    larger = table_models(rows, np.arange(len(rows)), models.random_state, effort)
    rarest = np.unique(rows.target.strata(), return_counts=True)[1].min()
    needed = math.ceil(_FOLDS * _ROWS_OF_A_CLASS / rarest)
    blend = replace(models.blend, groups=encoding_groups(rows.groups, rows.time))
    larger = replace(larger, folds=larger.folds[-needed:], blend=blend)
    return larger.judge(lambda _: positions, progress, "Calibrating the model")
