"""The analysis of a table: how much it says about a target, and which columns say it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from infolens.analysis.checks.tables.audit import audit_table
from infolens.analysis.diagnosis import Diagnosis, diagnose
from infolens.analysis.tables.essential import curve_point, gain_curve, judge_columns
from infolens.analysis.tables.findings import Bounds, TableFindings, Usable
from infolens.analysis.tables.labelled import Labelled, label_table
from infolens.analysis.tables.ordering import select_essential, selection_problem
from infolens.analysis.tables.relations import (
    find_pairs,
    map_redundancy,
    project_held_out,
)
from infolens.analysis.tables.sample import ModelRows, check_classes, model_rows, sample_message
from infolens.analysis.tables.selection import SelectedColumn
from infolens.analysis.tables.tree import grow_tree
from infolens.analysis.tables.usable import TableModels, most_informative, table_models
from infolens.core.notes import Note
from infolens.core.progress import Progress, silent
from infolens.core.threads import Task, from_any_thread
from infolens.core.units import nats_per
from infolens.data.dataset import Roles
from infolens.data.roles import table_dataset
from infolens.data.splits import Fold
from infolens.data.tables.reading import Table
from infolens.data.weights import weighted_sample
from infolens.evaluation.curves import information_curve
from infolens.evaluation.engine import HeldOut
from infolens.information.measures.bounds import error_bounds
from infolens.information.measures.ranking import rank_columns
from infolens.models.threads import fitting_in_threads
from infolens.selection.problem import SelectionProblem
from infolens.selection.suspects import find_leaks

_BIT = nats_per("bits")
_RANKING_ROWS = 100_000


def analyze_table(
    table: Table,
    target: str | Sequence[str] | None = None,
    *,
    task: str | None = None,
    group: str | None = None,
    time: str | None = None,
    drop: str | Sequence[str] = (),
    weight: str | None = None,
    together: Sequence[Any] = (),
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
    weight : str, optional
        A column that says how much each row counts. It is not used to predict.
    together : list of lists of str
        Sets of columns that are kept or dropped as one.
    max_samples : int, optional
        The most rows that models see. By default they learn from up to 20,000.
    every_row : bool
        Without `max_samples`, judge every row even of a table with more than 100,000.
    n_jobs : int, optional
        Threads. The findings do not depend on their number.
    random_state : int
    progress : Progress
    """
    roles = Roles.asked(target, drop, group=group, time=time, weight=weight)
    data = label_table(table_dataset(table, roles, task), together)
    notes = [*data.notes, *check_classes(data.target)]
    rows = model_rows(data, table.name, max_samples, every_row, random_state)
    with fitting_in_threads(n_jobs):
        whole = selection_problem(data, random_state, from_any_thread(progress), n_jobs)
        return _findings(table.name, data, rows, whole, [*notes, *rows.notes])


def _findings(
    name: str, data: Labelled, rows: ModelRows, whole: SelectionProblem, notes: list[Note]
) -> TableFindings:
    """Each task starts as soon as its inputs are known, beside the steps that others wait for."""
    sample, random_state, progress = rows.judged, whole.random_state, whole.progress
    ranked = Task(_ranking, data, len(rows.trained_on), random_state, progress)
    models = table_models(sample, rows.trained_on, random_state)
    on_all = Task(models.judge_all, progress)
    ordering, models = select_essential(whole, models)
    problem, folds = whole.for_counting, models.folds
    view = Task(project_held_out, sample, folds[0], random_state)
    first_points = Task(gain_curve, models, ordering, progress)
    ranking, ranking_notes = ranked.result()
    notes = [*notes, *ranking_notes, *whole.notes]

    essential = ordering.first(ordering.count)
    leading = pd.unique(np.concatenate([essential, ranking.index]))
    leading = leading[data.columns.usable[leading]]
    tree = Task(grow_tree, sample.take(rows.trained_on), essential[data.columns.usable[essential]])

    selected = models.judge_selected(progress) or on_all.result()
    everything = on_all.result()
    best = most_informative(everything, selected, models.judge_relevant(progress))
    audited = Task(audit_table, sample, leading, find_leaks(problem), best, random_state)
    diagnosis = _diagnosis(models, best, best is not everything, progress)
    verdicts = judge_columns(problem, ordering, models, ranking)
    redundancy, interactions = map_redundancy(problem, leading), find_pairs(problem, leading)
    audit, audit_notes = audited.result()

    return TableFindings(
        name=name,
        target=data.target,
        blind_error=best.target.error(best.guess),
        all_columns=_usable(everything),
        selected_columns=_usable(selected),
        relevant_columns=None if best in (everything, selected) else _usable(best),
        loss=everything.lead(selected) / _BIT,
        folds=len(folds),
        bounds=_bounds(best),
        features=ranking,
        verdicts=verdicts,
        selected=tuple(
            SelectedColumn(data.columns.name(position), float(gain) / _BIT * (position == unit[0]))
            for unit, gain in zip(ordering.units[: ordering.count], ordering.gains, strict=False)
            for position in unit.tolist()
        ),
        agreement=tuple(sum(p in fold.selected for fold in folds) for p in essential),
        curve=(*first_points.result(), curve_point(essential, selected)) if ordering.count else (),
        audit=audit,
        redundancy=redundancy,
        interactions=interactions,
        tree=tree.result(),
        view=view.result(),
        held_out=best,
        held_out_rows=sample.rows[best.rows],
        diagnosis=diagnosis,
        notes=tuple(dict.fromkeys([*notes, *audit_notes])),
    )


def _ranking(
    data: Labelled, least_rows: int, random_state: int, progress: Progress
) -> tuple[pd.DataFrame, list[Note]]:
    """What each column tells alone, best first."""
    drawn = (
        data
        if data.target.weights is None
        else data.take(weighted_sample(data.target, random_state))
    )
    ranked = drawn.sample(max(_RANKING_ROWS, least_rows), random_state)
    target = ranked.target.weighted(None).as_column().without_empty_classes()
    ranking = rank_columns(ranked.columns, target, random_state=random_state, progress=progress)
    table, notes = ranking.table, list(ranking.notes)
    for position in np.flatnonzero(data.columns.featured & data.columns.identifier).tolist():
        table.loc[position, "type"] = data.columns.kind(position).name
    if len(ranked) < len(drawn):
        notes.append(Note("sampled", "ranking", sample_message(len(ranked), len(drawn))))
    return table, notes


def _usable(held_out: HeldOut) -> Usable:
    return Usable(held_out.information / _BIT, held_out.error, held_out.metrics)


def _bounds(held_out: HeldOut) -> Bounds | None:
    """Fano's and Hellman and Raviv's bounds hold where each row has one of several outcomes."""
    if not (counts := held_out.target.class_sizes()):
        return None
    information = held_out.information / _BIT
    return Bounds(
        best_at_most=error_bounds(information.low, counts).upper,
        at_this_information=error_bounds(information.value, counts).lower,
    )


def _diagnosis(
    models: TableModels, best: HeldOut, on_essential: bool, progress: Progress
) -> Diagnosis:
    """The examples come from the `best` predictions, and the learning curve from one fold."""
    data, first = models.data, max(models.folds, key=lambda fold: len(fold.train))
    positions = first.selected if on_essential else None
    curve, _ = information_curve(
        lambda fold: models.predict(positions, fold, quick=True),
        Fold(first.train, first.held_out),
        data.target,
        data.groups,
        models.random_state,
        progress,
    )
    model, whole = "quicker models than the headline's, on one fold", len(best.rows) == len(data)
    return diagnose(model, curve, best, (data.rows + 1).tolist(), data.rows, every_row=whole)
