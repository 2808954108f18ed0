"""A selection by "usable", with a given count or the automatic one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from infolens.core.arrays import Integers
from infolens.core.notes import Note, counted
from infolens.models.threads import fitting_in_threads
from infolens.selection.choosing import Selection, shortage
from infolens.selection.copies import canonical_order
from infolens.selection.problem import SelectionProblem
from infolens.selection.suspects import leak_notes
from infolens.selection.together import units_of, with_companions
from infolens.selection.usable.method import order_by_usable
from infolens.selection.usable.stability import confirmed, orderings_in_folds


def choose_usable(
    problem: SelectionProblem, count: int | None, kept: Sequence[int], sets: Sequence[Integers]
) -> Selection:
    """Select `count` units, led by the `kept` columns. By default, the fewest that lose nothing."""
    order = canonical_order(problem.columns)
    places = np.argsort(order)
    problem = replace(problem, columns=problem.columns.take(order))
    moved = [np.sort(places[members]) for members in sets]
    selection = _choose(problem, count, places[list(kept)].tolist(), moved)
    return replace(selection, positions=order[selection.positions])


def _choose(
    problem: SelectionProblem, count: int | None, kept: Sequence[int], sets: Sequence[Integers]
) -> Selection:
    columns, alerts = problem.columns, problem.repeat_notes
    with fitting_in_threads(problem.n_jobs):
        ordering = order_by_usable(problem, sets, kept)
        if count is None and ordering.gains.any():
            in_folds = orderings_in_folds(problem, ordering.relevant, sets, kept)
            ordering = confirmed(problem, ordering, in_folds, sets, kept)
    leaders = [int(unit[0]) for unit in ordering.units[: count or ordering.count]]
    gains = dict.fromkeys(kept, 0.0) | dict(zip(leaders, ordering.gains.tolist(), strict=False))
    if count is None:
        note = Note(
            "automatic-count", "automatic count", _reason(len(leaders), len(ordering.units))
        )
        (problem.notes if gains else alerts).append(note)
    elif len(units_of(list(gains), sets)) < count:
        gains |= {int(at): 0.0 for at in np.flatnonzero(~columns.modelled) if at not in gains}
        alerts.append(shortage(problem, count, count))
    alerts += leak_notes(problem.for_counting)
    notes = dict.fromkeys([*problem.target.notes, *columns.notes, *problem.notes, *alerts])
    positions, values = np.array(list(gains), np.int64), np.array(list(gains.values()))
    return with_companions(Selection(positions, values, tuple(notes), tuple(alerts)), sets, count)


def _reason(count: int, units: int) -> str:
    if not count:
        return "nothing selected: no few columns give held-out models clear information"
    if count == units:
        return f"stopped at {count:,}: no column is left"
    return f"stopped at {count:,}: {counted(units - count, 'more column')} would add nothing clear"
