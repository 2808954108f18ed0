"""What the headline's held-out predictions say about the decisions that follow an analysis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infolens.analysis.decisions.baseline import BaselineComparison, compare_with_baseline
from infolens.analysis.decisions.forecast import Forecast, check_goal, forecast
from infolens.analysis.decisions.levels import Breakdown, break_down
from infolens.analysis.decisions.segments import Segment, weak_segments
from infolens.analysis.decisions.thresholds import OperatingPoints, operating_points
from infolens.analysis.diagnosis import Diagnosis
from infolens.analysis.headline import Headline
from infolens.analysis.modelling import Modelling
from infolens.core.notes import Note
from infolens.data.dataset import Dataset
from infolens.targets.existing import read_existing

_MOST_COLUMNS = 500


@dataclass(frozen=True)
class Decisions:
    """Each part is there only if it was asked for, or has something to say."""

    baseline: BaselineComparison | None = None
    segments: Sequence[Segment] = ()
    breakdowns: Sequence[Breakdown] = ()
    operating_points: OperatingPoints | None = None
    forecast: Forecast | None = None


def check_requests(data: Dataset, goal: float | None) -> None:
    """Refuse, before any model is trained, a baseline or a goal that cannot be used."""
    target = data.labels
    if data.watched is not None and data.roles.baseline is not None:
        cells = data.watched[data.roles.baseline]
        read_existing(cells.dropna(), target.take(cells.notna().to_numpy()))
    if goal is not None:
        check_goal(
            goal, next(iter(target.metrics(np.tile(target.blind_guess(), (len(target), 1)))))
        )


def find_decisions(
    data: Dataset, modelling: Modelling, headline: Headline | None, diagnosis: Diagnosis | None
) -> tuple[Decisions, list[Note]]:
    """Weak segments, thresholds and a forecast need a model that has learnt something."""
    if headline is None:
        return Decisions(), []
    held_out, seed, roles = headline.held_out, modelling.run.random_state, data.roles
    positions = pd.Series(np.arange(len(data)), data.examples)
    rows = positions[~positions.index.duplicated()][
        modelling.sample.names[held_out.rows]
    ].to_numpy()
    columns = _describing(data, modelling.leading_columns()).iloc[rows].reset_index(drop=True)
    watched = (pd.DataFrame() if data.watched is None else data.watched.iloc[rows]).reset_index(
        drop=True
    )
    baseline, notes = None, list[Note]()
    if roles.baseline is not None:
        baseline, notes = compare_with_baseline(watched[roles.baseline], headline, columns, seed)
    breakdowns = [break_down(watched[name], held_out, columns, seed) for name in roles.by]
    has_learnt, goal, ahead = headline.information.low > 0, modelling.run.goal, None
    if has_learnt and diagnosis is not None:
        usable = (len(data) - modelling.examples_left_out) * (data.scan.scale if data.scan else 1)
        sizes = modelling.examples_seen, round(usable)
        ahead = forecast(diagnosis.curve, headline.metrics, *sizes, goal)
    if goal is not None and ahead is None:
        why = "there is no learning curve" if has_learnt else "no model has learnt anything yet"
        notes.append(Note("goal", "goal", f"the examples that it needs are unknown, since {why}"))
    if not has_learnt:
        return Decisions(baseline, breakdowns=breakdowns), notes
    segments = weak_segments(held_out, columns, seed)
    return Decisions(baseline, segments, breakdowns, operating_points(held_out), ahead), notes


def _describing(data: Dataset, leading: Sequence[str]) -> pd.DataFrame:
    """The `leading` ones of a table's columns, and those of a label file."""
    own = data.inputs[[name for name in leading[:_MOST_COLUMNS] if name not in data.contents]]
    frames = (
        [own]
        if data.others is None
        else [own, data.others.drop(columns=own.columns, errors="ignore")]
    )
    joined = pd.concat([frame.reset_index(drop=True) for frame in frames], axis=1)
    return joined.apply(lambda x: x.sparse.to_dense() if hasattr(x, "sparse") else x)
