"""A verdict on every column: essential, redundant, noise or set aside, and why."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from infolens.analysis.tables.usable import Usable
from infolens.core.arrays import Array, Booleans, Integers
from infolens.selection.problem import SelectionProblem
from infolens.selection.screening import FALSE_ALARM
from infolens.selection.usable.method import Ordering

Ground = Literal[
    "adds",
    "needs-partner",
    "in-a-set",
    "repeats",
    "adds-little",
    "helps-full-models",
    "noise",
    "constant",
    "identifier",
    "declared-identifier",
    "leaks",
    "beside-a-leak",
]

_VERDICTS = {
    "adds": "essential",
    "needs-partner": "essential",
    "in-a-set": "essential",
    "repeats": "redundant",
    "adds-little": "redundant",
    "helps-full-models": "undecided",
    "noise": "noise",
    "constant": "set-aside",
    "identifier": "set-aside",
    "declared-identifier": "set-aside",
    "leaks": "leak",
    "beside-a-leak": "undecided",
}
_MOST_SOURCES = 3
_MOST_CANDIDATES = 30
_FIRST_SHARE, _FURTHER_SHARE = 0.02, 0.1  # of a column's entropy
_EXPLAINED = 0.8
_SLIGHT_ALONE = 0.1  # of what the column tells beside its partner
_ROWS_A_CELL = 5


@dataclass(frozen=True)
class ColumnVerdict:
    """Why a column is or is not in the essential set.

    Attributes
    ----------
    ground : str
        An essential column "adds" to the others, "needs-partner" to tell anything, or is
        "in-a-set" with one that adds. A redundant one "repeats" essential columns, or "adds-little"
        to them though it is unlike any. A text or file that the selection left out, but without
        which the full models lose, "helps-full-models". The rest are "noise", "constant" or
        "identifier".
    because : tuple of str
        The partner, the rest of the set, or the essential columns that make it redundant.
    kind : str
        The name of the kind that the column was read as.
    parts : dict
        For an essential date or text, each part's share of what trees gain from the column.
    words : tuple of str
        For an essential text, the words that go most clearly with the target.
    alone : Usable or None
        For a text or the like beside other columns, what quick models get from it alone.
    """

    name: str
    ground: Ground
    because: tuple[str, ...] = ()
    kind: str = ""
    parts: dict[str, float] = field(default_factory=dict)
    words: tuple[str, ...] = ()
    alone: Usable | None = None

    @property
    def verdict(self) -> str:
        return _VERDICTS[self.ground]

    def heeding(self, helpful: Collection[str]) -> "ColumnVerdict":
        """The verdict once the full models have clearly lost without each `helpful` column."""
        if self.name in helpful and self.verdict != "essential":
            return replace(self, ground="helps-full-models", because=())
        return self

    def given(self, leaks: Collection[str]) -> "ColumnVerdict":
        """What is left of the verdict if some columns leak: what adds to them proves nothing."""
        if self.name in leaks:
            return ColumnVerdict(self.name, "leaks", kind=self.kind)
        if leaks and self.verdict in ("essential", "redundant", "undecided"):
            return ColumnVerdict(self.name, "beside-a-leak", kind=self.kind)
        return self


def column_verdicts(
    problem: SelectionProblem, ordering: Ordering, relevant: Booleans, significant: Booleans
) -> list[ColumnVerdict]:
    """One for each column, in the table's order. `problem` is one for counting.

    `relevant` columns are known to tell something. Some of the `significant` ones are false
    discoveries, so these count as noise unless they also repeat an essential column.
    """
    columns, essential = problem.columns, ordering.first(ordering.count)
    countable = essential[columns.usable[essential]][:_MOST_CANDIDATES]
    grounds: dict[int, tuple[Ground, list[int]]] = {}
    for unit in ordering.units[: ordering.count]:
        for position in unit.tolist():
            if len(unit) > 1:
                grounds[position] = "in-a-set", unit[unit != position].tolist()
            elif partners := _partners(problem, position, countable):
                grounds[position] = "needs-partner", partners
            else:
                grounds[position] = "adds", []
    for position in np.setdiff1d(np.flatnonzero(relevant | significant), essential).tolist():
        if sources := _sources(problem, position, countable):
            grounds[position] = "repeats", sources
        elif relevant[position] and len(essential):
            grounds[position] = "adds-little", essential.tolist()
    masks = [columns.modelled, columns.declared_identifier, columns.constant]
    defaults = np.select(masks, ["noise", "declared-identifier", "constant"], "identifier")
    verdicts = [
        ColumnVerdict(name, ground, kind=columns.kind(at).name)
        for at, (name, ground) in enumerate(zip(columns.names, defaults.tolist(), strict=True))
    ]
    for position, (ground, others) in grounds.items():
        because = tuple(map(columns.name, others))
        verdicts[position] = replace(verdicts[position], ground=ground, because=because)
    return verdicts


def _partners(problem: SelectionProblem, position: int, essential: Integers) -> list[int]:
    """The essential columns without which the one at `position` tells next to nothing."""
    columns, counter, own = problem.columns, problem.counter, np.array([position])
    others = essential[essential != position]
    if columns.featured[position] or not len(others):
        return []
    alone = counter.information(own, corrected=True)[0]
    beside = [counter.information(own, given=problem.codes(o), corrected=True)[0] for o in others]
    partner = int(others[np.argmax(beside)])
    if counter.passes(own, partner, FALSE_ALARM / len(others))[0]:
        return [partner] if alone < _SLIGHT_ALONE * max(beside) else []
    # It shows nothing even in a pair, so it acts with two or more others that show nothing either.
    silent = essential[counter.evidence(essential).p_values > FALSE_ALARM]
    return silent[silent != position].tolist() if position in silent and len(silent) > 2 else []


def _sources(problem: SelectionProblem, position: int, essential: Integers) -> list[int]:
    """The few essential columns that tell most about the one at `position`, each given the last."""
    if not problem.columns.usable[position]:
        return []
    counter, own = problem.counter, problem.codes(position)
    entropy = counter.entropies(np.array([position]))[0]
    sources, given, explained = list[int](), None, 0.0
    while len(sources) < min(_MOST_SOURCES, len(essential)) and explained < _EXPLAINED * entropy:
        shared = counter.information(essential, about=own, given=given, corrected=True)
        least = (_FURTHER_SHARE if sources else _FIRST_SHARE) * entropy
        if shared.max() < max(least, 10 / counter.rows):
            break
        sources.append(int(essential[shared.argmax()]))
        explained += shared.max()
        given = _joint(given, problem.codes(sources[-1]))
        if (int(given.max()) + 1) * _ROWS_A_CELL > counter.rows:
            break
    return sources


def _joint(first: Array | None, second: Array) -> Array:
    if first is None:
        return second
    return np.asarray(pd.factorize(first.astype(np.int64) * (int(second.max()) + 1) + second)[0])
