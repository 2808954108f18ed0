"""One selection from start to finish: what is kept, what is set aside, and where to stop."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.core.progress import tracked
from infolens.selection.copies import find_copies
from infolens.selection.methods.forward import Steps
from infolens.selection.methods.table import Method
from infolens.selection.problem import SelectionProblem
from infolens.selection.screening import opening_pair
from infolens.selection.suspects import leak_notes

_STEP_VALUES = 2 * 10**10  # values read by the steps of an automatic count
_CELL_VALUES = 40  # what the chance level of one cell of counts costs, in values read
_FEWEST_STEPS = 100
_NAMED_ORIGINALS = 10


@dataclass(frozen=True, eq=False)
class Selection:
    """Column `positions` in the order chosen, and their `gains` in the method's own unit.

    `alerts` are those of the `notes` that the user should hear of without asking.
    """

    positions: Integers
    gains: Floats
    notes: tuple[Note, ...]
    alerts: tuple[Note, ...]


def choose(
    problem: SelectionProblem,
    method: Method,
    count: int | None,
    kept: Sequence[int],
    most: int | None = None,
) -> Selection:
    """Select `count` columns, led by the `kept` ones.

    With no count, select those that beat the probes, or the `most` strongest of them.
    """
    columns, alerts = problem.columns, problem.repeat_notes
    candidates: Integers = np.flatnonzero(columns.usable)
    start = [position for position in kept if columns.usable[position]]
    if count is None:
        candidates, steps = _automatic(problem, method, candidates, start, most)
        if steps == 0 and not kept:
            alerts.append(problem.notes[-1])
    else:
        steps = min(count - len(kept) + len(start), len(candidates))
        if method.stepwise and steps >= 2 and not start:
            start = _opening(problem, candidates)
    gains = dict.fromkeys(kept, 0.0)
    copies: dict[int, int] = {}
    if steps > 0:
        ordered = method.steps(problem, candidates, start)
        if count is not None and count < len(columns):
            ordered = _without_copies(problem, ordered, kept, copies)
        gains.update(tracked(islice(ordered, steps), "Choosing columns", problem.progress, steps))
        problem.notes.extend(copy_notes(problem, copies))
    if count is not None and len(gains) < count:
        spare = [int(p) for p in np.flatnonzero(~columns.usable) if p not in gains]
        gains.update(dict.fromkeys(spare[: count - len(gains)], 0.0))
        alerts.append(shortage(problem, count, len(gains)))
    alerts += leak_notes(problem)
    notes = dict.fromkeys([*problem.target.notes, *columns.notes, *problem.notes, *alerts])
    positions = np.array(list(gains), np.int64)
    return Selection(positions, np.array(list(gains.values())), tuple(notes), tuple(alerts))


def without_silenced(
    problem: SelectionProblem, selection: Selection, factors: Floats, kept: Sequence[int]
) -> Selection:
    """The selection less the columns that the bottleneck shut out, bar the `kept` ones."""
    stays = (factors[selection.positions] > 0) | np.isin(selection.positions, kept)
    silenced = np.isin(np.arange(len(factors)), selection.positions[~stays])
    notes = problem.columns.notes_on(
        silenced, "silenced", "left out: not worth its bits at this beta"
    )
    return Selection(
        selection.positions[stays],
        selection.gains[stays],
        selection.notes + notes,
        selection.alerts,
    )


def _without_copies(
    problem: SelectionProblem, steps: Steps, kept: Sequence[int], copies: dict[int, int]
) -> Steps:
    """The first of several columns with the same information stands for them all.

    The `kept` columns stay as they are. Each column that is passed over is added to `copies`.
    """
    chosen: dict[int, int] = {}
    for position, gain in steps:
        original = problem.original(position)
        if position in kept or original not in chosen:
            chosen[original] = position if position in kept else original
            yield chosen[original], gain
        if chosen[original] != position:
            copies[position] = chosen[original]


def _automatic(
    problem: SelectionProblem,
    method: Method,
    candidates: Integers,
    start: list[int],
    most: int | None,
) -> tuple[Integers, int]:
    """The kept columns and the relevant ones that are no copies, and how many of them to take."""
    found = method.relevant(problem, candidates) if len(candidates) else candidates
    relevant = len(found)
    if most is not None and relevant > most:
        found = np.sort(found[np.argsort(-problem.relevance[found], kind="stable")[:most]])
    pool = list(dict.fromkeys([*start, *found.tolist()]))
    copies = {c: o for c, o in find_copies(problem.columns, pool).items() if c not in start}
    problem.notes.extend(copy_notes(problem, copies))
    pool = sorted(set(pool) - set(copies))
    steps = len(pool)
    if method.stepwise and pool:
        steps = min(steps, len(start) + _affordable_steps(problem, pool))
    if len(found) < relevant:
        reason = f"{relevant:,} columns beat random probes; the {most:,} strongest were tried"
    elif steps < len(pool):
        advice = f"Set {option('n_features')} for more"
        reason = f"stopped at {steps:,} of {len(pool):,} relevant columns. {advice}"
    elif not pool:
        reason = "nothing selected: no column does better than random probes"
    elif rest := len(candidates) - len(pool) - len(copies):
        reason = f"stopped at {steps:,}: {counted(rest, 'column')} did no better than random probes"
    else:
        reason = f"stopped at {steps:,}: no column is left"
    problem.notes.append(Note("automatic-count", "automatic count", reason))
    return np.array(pool, np.int64), steps


def copy_notes(problem: SelectionProblem, copies: dict[int, int]) -> list[Note]:
    """A note on the copies of each of the first few originals, and one on all other copies."""
    named = list(dict.fromkeys(copies.values()))[:_NAMED_ORIGINALS]
    groups: dict[str, list[int]] = {}
    for copy, original in copies.items():
        source = problem.columns.name(original) if original in named else "other columns"
        groups.setdefault(source, []).append(copy)
    why = "left out: the same information as"
    return [
        Note("copied-column", _subject(problem, group), f"{why} {source}")
        for source, group in groups.items()
    ]


def _affordable_steps(problem: SelectionProblem, pool: list[int]) -> int:
    """Each step counts every column of the `pool` against a chosen one and the target."""
    counter = problem.counter
    cells = counter.store.levels[pool].mean() ** 2 * (int(counter.target.max()) + 1)
    step = len(pool) * (counter.rows + _CELL_VALUES * cells)
    return max(int(_STEP_VALUES / step), _FEWEST_STEPS)


def _opening(problem: SelectionProblem, candidates: Integers) -> list[int]:
    if pair := opening_pair(problem, candidates):
        message = "chosen first: no column tells anything alone, but these do together"
        problem.notes.append(Note("opening-pair", _subject(problem, pair), message))
    return pair


def shortage(problem: SelectionProblem, count: int, found: int) -> Note:
    """Why fewer than `count` useful columns were selected."""
    total, asked = len(problem.columns), f"{counted(count, 'column')} asked for"
    if count > total:
        message = f"{asked}, but the table has {total:,}: all are selected"
    elif found < count:
        message = f"{asked}, but only {found:,} are not copies of others"
    else:
        message = f"{asked}: constants or identifiers make up the number"
    return Note("too-few-columns", "selection", message)


def _subject(problem: SelectionProblem, positions: Sequence[int]) -> str:
    return problem.columns.subject(np.isin(np.arange(len(problem.columns)), positions))
