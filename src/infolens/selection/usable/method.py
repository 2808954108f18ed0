"""The method from start to finish: which columns are tried, on which rows, and how many stay."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.stats import false_discovery_control

from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.notes import Note, counted
from infolens.data.splits import Fold, fold_rows
from infolens.models.levels import columns_with_telling_levels
from infolens.selection.choosing import copy_notes
from infolens.selection.copies import find_copies
from infolens.selection.methods.forward import cmim
from infolens.selection.problem import SelectionProblem
from infolens.selection.screening import FALSE_ALARM, screen
from infolens.selection.together import units_of
from infolens.selection.usable.elimination import eliminate
from infolens.selection.usable.trials import prepare_trials

DISCOVERY_RATE = 0.05
MOST_OUTPUTS = 10**6
"""Rows times classes. Beyond this, quick models are evaluated on only some of the rows."""

_FOLDS = 3
_MOST_UNITS = 100
_MOST_ROWS = 10_000
_THOROUGH, _QUICK = 0.2, 0.4  # the share of the units that leave in a round
_FEWEST_ROWS = 6


@dataclass(frozen=True, eq=False)
class Ordering:
    """Every unit that models can use, best first. A unit is one column, or several kept as one.

    Attributes
    ----------
    units : list of ndarray
        The positions of each unit's columns.
    gains : ndarray of shape (units,)
        The held-out nats that each adds to those before it. Units that were not tried have 0.
    count : int
        How many of the first units lose nothing clear.
    relevant : ndarray of bool, of shape (columns,)
        The columns that beat random probes, alone or beside another.
    """

    units: list[Integers]
    gains: Floats
    count: int
    relevant: Booleans

    def first(self, count: int) -> Integers:
        """The positions of the columns of the first `count` units."""
        return np.concatenate([np.zeros(0, np.int64), *self.units[:count]])


def order_by_usable(
    problem: SelectionProblem,
    sets: Sequence[Integers] = (),
    kept: Sequence[int] = (),
    *,
    quick: bool = False,
    relevant: Booleans | None = None,
    among: Booleans | None = None,
) -> Ordering:
    """Order the columns, or their `sets`, by what each adds to the others. The `kept` ones lead.

    A `quick` ordering holds out one part of the rows and not each in turn, and takes larger steps.
    `relevant` is the result of `find_relevant`, if the caller has it already. With `among`, the
    other columns are left out.
    """
    modelled = problem.columns.modelled
    leading = units_of([position for position in kept if modelled[position]], sets)
    fixed = len(leading)
    relevant = find_relevant(problem) if relevant is None else relevant
    tried, others = _shortlist(problem, leading, sets, relevant, among)
    if not tried or not _can_hold_out(problem):
        return Ordering([*tried, *others], np.zeros(len(tried) + len(others)), fixed, relevant)
    sample = problem.sampled(_MOST_ROWS, "usable selection")
    seed, groups, time = sample.random_state, sample.groups, sample.time
    folds = fold_rows(sample.target, _FOLDS, groups=groups, time=time, random_state=seed)
    step = math.ceil(len(sample.target) * sample.target.outputs / MOST_OUTPUTS)
    if quick or step > 1:
        folds = [Fold(folds[-1].train, folds[-1].held_out[::step])]
    if step > 1:
        message = f"with so many classes, models were scored on {len(folds[0].held_out):,} rows"
        problem.notes.append(Note("sampled", "usable selection", message))
    trials = prepare_trials(sample, tried, folds)
    marked = np.array([relevant[unit].any() for unit in tried])
    found = eliminate(trials, marked, fixed, _QUICK if quick else _THOROUGH)
    count = max(found.enough(marked), fixed)
    essential = found.order[:count] if quick else found.measurable(trials, count, fixed)
    places = np.argsort(~np.isin(found.order, essential), kind="stable")
    units = [*(tried[at] for at in found.order[places]), *others]
    gains = np.pad(np.diff(found.information)[places], (0, len(others)))
    return Ordering(units, gains, len(essential), relevant)


def _can_hold_out(problem: SelectionProblem) -> bool:
    """Folds need a few rows, and two groups and two times if there are any."""
    single = [x for x in (problem.groups, problem.time) if x is not None and x.min() == x.max()]
    if single or problem.columns.rows < _FEWEST_ROWS:
        message = "too few rows, groups or times to hold any out, so no model ordered the columns"
        problem.notes.append(Note("too-few-rows", "usable selection", message))
        return False
    return True


def find_relevant(problem: SelectionProblem, *, all_pairs: bool = True) -> Booleans:
    """Which columns beat random probes when they are counted. `all_pairs` is as in `screen`."""
    problem = problem.for_counting
    usable = np.flatnonzero(problem.columns.usable)
    relevant = relevant_alone(problem)
    if len(usable):
        relevant[screen(problem, usable, all_pairs=all_pairs)] = True
    return relevant


def relevant_alone(problem: SelectionProblem) -> Booleans:
    """Those of them that need no other column to show it. `problem` is one for counting."""
    relevant = problem.columns.usable
    p_values = problem.evidence.p_values[relevant]
    # Where many columns matter a little, few pass a bar that allows no false alarm at all.
    if len(p_values) > _MOST_UNITS:
        relevant[relevant] = false_discovery_control(p_values) <= DISCOVERY_RATE
    else:
        relevant[relevant] = p_values * len(p_values) < FALSE_ALARM / 3
    # Counting pools rare levels, and takes codes that are written in digits for quantities.
    relevant[columns_with_telling_levels(problem.columns, problem.target)] = True
    return relevant


def _shortlist(
    problem: SelectionProblem,
    kept: Sequence[Integers],
    sets: Sequence[Integers],
    relevant: Booleans,
    among: Booleans | None,
) -> tuple[list[Integers], list[Integers]]:
    """The units that models try, led by the `kept` ones, and the others by what they tell alone."""
    columns, relevance = problem.columns, problem.for_counting.relevance
    featured, free = columns.featured, columns.modelled
    if among is not None:
        free &= among
    for unit in kept:
        free[unit] = False
    positions = np.flatnonzero(free)
    tried, others = units_of(positions, sets), []
    if len(tried) > _MOST_UNITS:
        # Counting sees neither the parts of a date nor the words of a text, so those always go on.
        strength = relevance + relevant * (1 + relevance.max())
        if relevant.sum() > _MOST_UNITS:
            # The strongest may all repeat one another, so CMIM picks half of those that go on.
            unlike = islice(
                cmim(problem.for_counting, np.flatnonzero(relevant), ()), _MOST_UNITS // 2
            )
            strength[[position for position, _ in unlike]] += 1 + relevance.max()
        strength[featured] = np.inf
        for members in sets:
            strength[members] = strength[members].max()
        ranked = units_of(positions[np.argsort(-strength[positions], kind="stable")], sets)
        count = int((strength[[unit[0] for unit in ranked[:_MOST_UNITS]]] > relevance.max()).sum())
        tried, others = ranked[:count], ranked[count:]
        message = (
            f"models tried {counted(count, 'column')} of the {len(ranked):,}: the best of those "
            "that beat random probes, alone or beside another"
        )
        problem.notes.append(Note("screened", "usable selection", message))
    lone = [int(unit[0]) for unit in (*kept, *tried) if len(unit) == 1]
    copies = find_copies(columns, [position for position in lone if not featured[position]])
    problem.notes.extend(copy_notes(problem, copies))
    repeated = [unit for unit in tried if int(unit[0]) in copies]
    tried = [unit for unit in tried if int(unit[0]) not in copies]
    return [*kept, *tried], [*others, *repeated]
