"""Every check of a table, on a sample that keeps them cheap."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from infolens.analysis.checks.tables.cues import AuditedTable
from infolens.analysis.checks.tables.leaks import leaks_of
from infolens.analysis.checks.tables.order import identifier_leaks, order_notes
from infolens.analysis.checks.tables.runs import runs_question
from infolens.analysis.checks.tables.timing import censoring, known_later
from infolens.analysis.tables.labelled import Labelled
from infolens.core.arrays import Integers
from infolens.core.findings import Audit, DataWarning
from infolens.core.notes import Note
from infolens.evaluation.engine import HeldOut
from infolens.selection.problem import SelectionProblem
from infolens.selection.suspects import find_leaks

_AUDITED_ROWS = 5000
_MOST_TARGETS = 10


def audit_table(
    data: Labelled,
    leading: Integers,
    determining: Sequence[int],
    best: HeldOut,
    random_state: int,
    gains: Mapping[int, float] | None = None,
) -> tuple[Audit, list[Note]]:
    """Look for leaks, and for what only the user can know.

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
        message = f"looked for leaks in a stratified sample of {len(sample):,} rows"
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
    for position in np.flatnonzero(data.columns.featured).tolist():
        cells, kind = data.features.iloc[:, position], data.columns.kind(position)
        found += kind.check(cells, data.target, data.groups, random_state)
    return found, [*notes, *by_order]
