"""The analysis of a table: how much it says about a target, and which columns say it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from infolens.analysis.audit.tables.audit import audit_table
from infolens.analysis.diagnosis import Diagnosis, diagnose
from infolens.analysis.tables.findings import Bounds, CurvePoint, TableFindings, Usable
from infolens.analysis.tables.labelled import label_table
from infolens.analysis.tables.relations import (
    copy_notes,
    find_pairs,
    map_redundancy,
    project_held_out,
)
from infolens.analysis.tables.sample import check_classes, model_rows, sample_message
from infolens.analysis.tables.selection import SelectedColumn
from infolens.analysis.tables.tree import grow_tree
from infolens.analysis.tables.usable import (
    TableModels,
    most_informative,
    select_relevant,
    table_models,
)
from infolens.core.notes import Note
from infolens.core.progress import Progress, silent, tracked
from infolens.core.units import nats_per
from infolens.datasets.tables.reading import Table
from infolens.measures.bounds import error_bounds
from infolens.measures.ranking import rank_columns
from infolens.scoring.curves import information_curve
from infolens.scoring.engine import HeldOut
from infolens.scoring.problems import Problem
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
    time: str | None = None,
    drop: str | Sequence[str] = (),
    max_samples: int | None = None,
    every_row: bool = False,
    n_jobs: int | None = None,
    random_state: int = 0,
    progress: Progress = silent,
) -> TableFindings:
    """Measure what a table's columns tell about one of them, in bits.

    Parameters
    ----------
    table : Table
    target : str or list of str, optional
        By default the one column called target, label, class or y.
    task : {"classification", "regression", "multilabel"}, optional
    group : str, optional
        A column whose equal values keep rows in one fold. It is not used to predict.
    time : str, optional
        A column of dates or numbers, in which the folds run forward.
    drop : list of str
        Columns that are not used to predict.
    max_samples : int, optional
        The most rows that models see. By default they learn from up to 20,000.
    every_row : bool
        Without `max_samples`, judge every row even of a table with more than 100,000.
    n_jobs : int, optional
        Threads for ranking and selection.
    random_state : int
    progress : Progress
    """
    data = label_table(table, target, task, group, time=time, drop=drop)
    notes = [*data.notes, *check_classes(data.target)]
    sample, trained_on, told = model_rows(data, table.name, max_samples, every_row, random_state)
    notes += told

    ranked = data.sample(max(_RANKING_ROWS, len(trained_on)), random_state)
    if len(ranked) < len(data):
        notes.append(Note("sampled", "ranking", sample_message(len(ranked), len(data))))
    ranking = rank_columns(
        ranked.columns,
        ranked.target.as_column().without_empty_classes(),
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    as_column = data.target.as_column()
    problem = SelectionProblem(data.columns, as_column, None, random_state, n_jobs, progress)
    problem = problem.without_repeats()
    selection = select_relevant(problem)
    order = ranking.table.index.to_numpy()
    others = order[data.columns.usable[order] & ~np.isin(order, selection.positions)]
    leading = np.concatenate([selection.positions, others])
    notes += [*ranking.notes, *selection.notes, *copy_notes(problem, leading, selection.positions)]

    models = table_models(sample, trained_on, random_state, progress, n_jobs)
    everything, selected = models.judge_all_and_selected(progress)
    best = most_informative(everything, selected)
    folds, count = models.folds, len(selection.positions)
    curve = [*_gain_curve(models, count, progress), CurvePoint(count, selected.information / _BIT)]

    audit, told = audit_table(sample, leading, find_leaks(problem), best, random_state)
    notes += told

    return TableFindings(
        name=table.name,
        target=data.target,
        blind_error=best.target.error(best.guess),
        all_columns=_usable(everything),
        selected_columns=_usable(selected),
        fold_counts=tuple(len(fold.selected) for fold in folds),
        bounds=_bounds(best),
        features=ranking.table,
        selected=tuple(
            SelectedColumn(data.columns.name(position), float(gain) / _BIT)
            for position, gain in zip(selection.positions, selection.gains, strict=True)
        ),
        agreement=tuple(sum(p in fold.selected for fold in folds) for p in selection.positions),
        curve=tuple(curve) if count else (),
        audit=audit,
        redundancy=map_redundancy(problem, leading),
        interactions=find_pairs(problem, leading),
        tree=grow_tree(sample.take(trained_on), selection.positions),
        view=project_held_out(sample, folds[0], random_state),
        held_out=best,
        held_out_rows=sample.rows[best.rows],
        diagnosis=_diagnosis(models, best, progress),
        notes=tuple(dict.fromkeys(notes)),
    )


def _usable(held_out: HeldOut) -> Usable:
    return Usable(held_out.information / _BIT, held_out.error)


def _bounds(held_out: HeldOut) -> Bounds | None:
    """Fano's and Hellman and Raviv's bounds hold where each row has one of several outcomes."""
    if not (counts := held_out.target.class_sizes()):
        return None
    information = held_out.information / _BIT
    return Bounds(
        best_at_most=error_bounds(information.low, counts).upper,
        at_this_information=error_bounds(information.value, counts).lower,
    )


def _gain_curve(models: TableModels, count: int, progress: Progress) -> list[CurvePoint]:
    """Held-out information of the first 1, 2, 3, 4, 6, ... of the `count` selected columns."""
    held_out = np.cumsum([len(fold.held_out) for fold in models.folds])
    needed = int(np.searchsorted(held_out, _CURVE_ROWS)) + 1
    fewer = replace(models, folds=models.folds[:needed])
    quick = len(models.data) <= _CURVE_BOOSTING_ROWS

    def point(size: int) -> CurvePoint:
        judged = fewer.judge(lambda fold: fold.selected[:size], quick=quick)
        return CurvePoint(size, judged.information / _BIT)

    sizes = [size for size in _CURVE_SIZES if size < count]
    return list(map(point, tracked(sizes, "Tracing the gain curve", progress)))


def _diagnosis(models: TableModels, best: HeldOut, progress: Progress) -> Diagnosis:
    """The examples come from the `best` predictions, and the learning curve from one fold."""
    data, first = models.data, max(models.folds, key=lambda fold: len(fold.train))
    positions = first.selected if len(first.selected) else first.everything
    curve, _ = information_curve(
        lambda fold: models.predict(positions, fold, quick=True),
        Problem(data.features, data.target, data.groups, first.train, first.held_out),
        models.random_state,
        progress,
    )
    model, whole = "a linear model and a forest", len(best.rows) == len(data)
    return diagnose(model, curve, best, (data.rows + 1).tolist(), data.rows, every_row=whole)
