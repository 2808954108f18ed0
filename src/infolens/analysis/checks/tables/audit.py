"""Every check of a table, on a sample that keeps them cheap."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from infolens.analysis.checks.tables.cues import AuditedTable
from infolens.analysis.checks.tables.drift import audit_drift, date_columns
from infolens.analysis.checks.tables.leaks import leaks_of
from infolens.analysis.checks.tables.order import identifier_leaks, order_notes
from infolens.analysis.checks.tables.runs import runs_question
from infolens.analysis.checks.tables.timing import censoring, known_later
from infolens.analysis.tables.labelled import Labelled
from infolens.core.arrays import Integers
from infolens.core.findings import Audit, DataWarning, Issue
from infolens.core.notes import Note, counted
from infolens.evaluation.engine import HeldOut
from infolens.selection.problem import SelectionProblem
from infolens.selection.suspects import find_leaks

_AUDITED_ROWS = 5000
_MOST_TARGETS = 10
_MANY_REPEATS = 0.05


def audit_table(
    data: Labelled,
    leading: Integers,
    determining: Sequence[int],
    best: HeldOut,
    random_state: int,
    gains: Mapping[int, float] | None = None,
) -> tuple[Audit, list[Note]]:
    """Look for leaks, drift and repeated rows.

    Parameters
    ----------
    data : Labelled
    leading : ndarray
        The positions of the usable columns, the most relevant first.
    determining : list of int
        Those of them that all but determine the target alone. Of several targets, each is searched
        anew.
    best : HeldOut
        The predictions behind the headline.
    gains : dict
        The nats that each essential column adds, by its position.
    """
    sample, notes = data.sample(_AUDITED_ROWS, random_state), []
    if len(sample) < len(data):
        message = f"looked for leaks and drift in a stratified sample of {len(sample):,} rows"
        notes.append(Note("sampled", "audit", message))
    whole = AuditedTable(sample, leading, random_state)
    targets = [each for each in sample.target.separately() if np.ptp(each.values)]
    if len(targets) > _MOST_TARGETS:
        message = f"looked for leaks of the first {_MOST_TARGETS} of the {len(targets):,} targets"
        notes.append(Note("sampled", "audit", message))

    leaks, by_order = list[DataWarning](), list[Note]()
    for target in targets[:_MOST_TARGETS]:
        if len(sample.target.names) > 1:
            problem = SelectionProblem(sample.columns, target, None, random_state)
            determining = find_leaks(replace(problem, groups=sample.groups))
        table = replace(whole, data=replace(sample, target=target))
        leaks += [*leaks_of(table, determining), *identifier_leaks(table)]
        by_order += order_notes(table)
    found = Audit(leaks, questions=[*known_later(whole, gains or {}, best), *censoring(whole)])
    # The other checks would only measure a leak again, or a table's being sorted by its target.
    if not found.undermining and not by_order:
        found += Audit(questions=list(runs_question(whole)))
    if not found.undermining and data.time is None and date_columns(whole):
        found += audit_drift(whole)
    for position in np.flatnonzero(data.columns.featured).tolist():
        cells, kind = data.features.iloc[:, position], data.columns.kind(position)
        found += kind.check(cells, data.target, data.groups, random_state)
    return found + _audit_repeats(data), [*notes, *by_order]


def _audit_repeats(data: Labelled) -> Audit:
    """Each repeat is an issue. Many of them are worth a warning too."""
    if (repeats := data.repeats) is None:
        return Audit()
    copies = np.setdiff1d(np.arange(len(data)), repeats.kept)
    originals = repeats.kept[repeats.originals[copies]]
    issues = [
        Issue(row + 1, "repeated-rows", other + 1, "the same values and the same target")
        for row, other in zip(
            data.rows[copies].tolist(), data.rows[originals].tolist(), strict=True
        )
    ]
    if len(copies) < _MANY_REPEATS * len(data):
        return Audit(issues=issues)
    message = (
        f"{len(copies):,} of the {counted(len(data), 'row')} repeat another row. The figures here "
        "keep the copies of a row together, but a random split would put them on both sides."
    )
    remedy = "Remove the repeats before you split the data, or keep them on one side."
    return Audit([DataWarning("repeated-rows", message, (), remedy, undermines=False)], issues)
