"""The analysis of a table: how much it says about a target, and which columns say it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from infolens.analysis.tables.diagnosis import diagnose_table
from infolens.analysis.tables.findings import Bounds, CurvePoint, TableFindings, Usable, better
from infolens.analysis.tables.labelled import Labelled, label_table
from infolens.analysis.tables.models import QUICK, thorough
from infolens.analysis.tables.relations import (
    copy_notes,
    find_pairs,
    map_redundancy,
    project_held_out,
)
from infolens.analysis.tables.sample import model_sample, sample_message
from infolens.analysis.tables.selection import Step
from infolens.analysis.tables.tree import grow_tree
from infolens.analysis.tables.usable import (
    Fold,
    cross_validate,
    error_of,
    make_folds,
    select_relevant,
)
from infolens.core.notes import Note
from infolens.core.progress import Progress, silent, tracked
from infolens.core.units import nats_per
from infolens.datasets.tables.reading import Table
from infolens.measures.bounds import error_bounds
from infolens.measures.ranking import rank_columns
from infolens.scoring.codes import blind_guess, target_entropy
from infolens.selection.problem import SelectionProblem
from infolens.selection.suspects import find_leaks

_BIT = nats_per("bits")
_RANKING_ROWS = 100_000
_CURVE_ROWS = 2000  # held out, which a long table reaches in one fold
_CURVE_BOOSTING_ROWS = 5000  # In shorter tables boosting adds much time and little information.
_CURVE_SIZES = (1, 2, 3, 4, 6, 10, 20, 50)


def analyze_table(
    table: Table,
    target: str | Sequence[str] | None = None,
    *,
    task: str | None = None,
    group: str | None = None,
    max_samples: int | None = None,
    n_jobs: int | None = None,
    random_state: int = 0,
    progress: Progress = silent,
) -> TableFindings:
    """Measure what a table's columns tell about one of them, in bits.

    Parameters
    ----------
    table : Table
    target : str, optional
        By default the one column called target, label, class or y.
    task : {"classification", "regression"}, optional
    group : str, optional
        A column whose equal values keep rows in one fold. It is not used to predict.
    max_samples : int, optional
        The most rows that models see: by default 20,000, and down to 2,000 in wide tables.
    n_jobs : int, optional
        Threads for ranking and selection.
    random_state : int
    progress : Progress
    """
    data = label_table(table, target, task, group)
    notes = list(data.notes)
    sample = model_sample(data, table.name, max_samples, random_state, notes)

    ranked = data.sample(max(_RANKING_ROWS, len(sample)), random_state)
    if len(ranked) < len(data):
        notes.append(Note("sampled", "ranking", sample_message(ranked, data)))
    ranking = rank_columns(
        ranked.columns,
        ranked.target.without_empty_classes(),
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    problem = SelectionProblem(data.columns, data.target, None, random_state, n_jobs, progress)
    selection = select_relevant(problem)
    order = ranking.table.index.to_numpy()
    others = order[data.columns.usable[order] & ~np.isin(order, selection.positions)]
    leading = np.concatenate([selection.positions, others])
    notes += [*ranking.notes, *selection.notes, *copy_notes(problem, leading, selection.positions)]

    folds = make_folds(sample, random_state, progress, n_jobs)
    judge = partial(cross_validate, sample, folds, thorough(sample.target), random_state, progress)
    held_out = on_selected = judge([fold.everything for fold in folds], "Fitting all columns")
    if any(len(fold.selected) < len(fold.everything) for fold in folds):
        on_selected = judge([fold.selected for fold in folds], "Fitting the selected columns")
    everything, selected = (Usable(h.information / _BIT, h.error) for h in (held_out, on_selected))
    best = max(held_out, on_selected, key=lambda judged: judged.information.value)
    count = len(selection.positions)
    curve = _gain_curve(sample, folds, count, random_state, progress)

    return TableFindings(
        name=table.name,
        target=data.target.names[0],
        samples=len(data),
        classes=data.target.classes,
        target_entropy=target_entropy(data.target) / _BIT,
        blind_error=error_of(blind_guess(sample.target), sample.target),
        all_columns=everything,
        selected_columns=selected,
        fold_counts=tuple(len(fold.selected) for fold in folds),
        bounds=_bounds(sample, better(everything, selected)),
        features=ranking.table,
        selected=tuple(
            Step(data.columns.name(position), float(gain) / _BIT)
            for position, gain in zip(selection.positions, selection.gains, strict=True)
        ),
        agreement=tuple(sum(p in fold.selected for fold in folds) for p in selection.positions),
        curve=(*curve, CurvePoint(count, selected.information)) if count else (),
        leaks=tuple(map(data.columns.name, find_leaks(problem))),
        redundancy=map_redundancy(problem, leading),
        interactions=find_pairs(problem, leading),
        tree=grow_tree(sample, selection.positions),
        view=project_held_out(sample, folds[0], random_state),
        held_out_rows=held_out.rows,
        diagnosis=diagnose_table(sample, folds[0], best, random_state, progress),
        notes=tuple(dict.fromkeys(notes)),
    )


def _bounds(sample: Labelled, usable: Usable) -> Bounds | None:
    if sample.target.classes is None:
        return None
    counts, information = np.bincount(sample.target.values), usable.information
    return Bounds(
        best_at_most=error_bounds(information.low, counts).upper,
        at_this_information=error_bounds(information.value, counts).lower,
    )


def _gain_curve(
    sample: Labelled,
    folds: list[Fold],
    count: int,
    random_state: int,
    progress: Progress,
) -> list[CurvePoint]:
    """Held-out information of the first 1, 2, 3, 4, 6, ... of the `count` selected columns."""
    sizes = [size for size in _CURVE_SIZES if size < count]
    needed = np.searchsorted(np.cumsum([len(fold.test) for fold in folds]), _CURVE_ROWS) + 1
    folds = folds[:needed]
    learners = thorough(sample.target) if len(sample) > _CURVE_BOOSTING_ROWS else QUICK
    judge = partial(cross_validate, sample, folds, learners, random_state, silent)
    return [
        CurvePoint(size, judge([fold.selected[:size] for fold in folds], "").information / _BIT)
        for size in tracked(sizes, "Tracing the gain curve", progress)
    ]
