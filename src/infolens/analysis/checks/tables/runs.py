"""Runs of similar rows, which hint at a time or a group that no column names."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from infolens.analysis.checks.tables.cues import AuditedTable
from infolens.core.findings import Question
from infolens.core.options import option
from infolens.data.splits import Fold
from infolens.evaluation.significance import LEAST_EFFECT, clearly_better

_FEWEST_ROWS = 200
_RUNS = 40


def runs_question(table: AuditedTable) -> Iterator[Question]:
    """A question if later rows are clearly harder to predict from earlier ones than from a mix.

    Both models learn from equally many rows. Neighbours may be alike, so a run is one draw.
    """
    data, rng = table.data, np.random.default_rng(table.random_state)
    if len(data) < _FEWEST_ROWS or data.time is not None:
        return
    place = np.argsort(np.argsort(data.rows)) / len(data)
    groups = np.arange(len(data)) if data.groups is None else data.groups
    tested = (place >= 0.5) & (rng.random(groups.max() + 1) < 0.5)[groups]
    free = ~np.isin(groups, groups[tested])
    earlier, recent = (np.flatnonzero(free & side) for side in (place < 0.5, place >= 0.5))
    held_out = np.flatnonzero(tested)
    if min(map(len, (earlier, recent, held_out))) < _FEWEST_ROWS / 8:
        return
    if not all(np.ptp(data.target.strata()[rows]) for rows in (earlier, held_out)):
        return  # The rows are sorted by their target.
    mixed = rng.permutation(np.concatenate([rng.permutation(earlier)[len(recent) :], recent]))
    runs = (place[held_out] * _RUNS).astype(np.int64)
    judged = (table.judge_columns(Fold(t[: len(earlier)], held_out)) for t in (mixed, earlier))
    # Calibration on the later rows would mend a part of the change, which no user can do.
    random, forward = (replace(h, predictions=h.uncalibrated, groups=runs) for h in judged)
    # A model always loses something in a range of the columns that it has not seen.
    if clearly_better(random, forward, least=2 * LEAST_EFFECT):
        message = (
            "Later rows are clearly harder to predict from earlier ones than from their "
            "neighbours. Are the rows in order of time, or do they come in batches? If the model "
            f"will meet new ones, name a column of them with {option('time')} or {option('group')}."
        )
        yield Question("groups", message, decisive=True)
