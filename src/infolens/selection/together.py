"""Sets of columns that are kept or dropped as one, such as the indicators of one category.

Such a set, or a column that is in none, is a *unit*.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from infolens.core.arrays import Integers
from infolens.core.errors import InputError
from infolens.core.options import option
from infolens.selection.choosing import Selection


def given_sets(together: Iterable[Any] | None) -> list[Any]:
    """The sets in `together`, which is a list of lists of columns, or a single list of columns."""
    if together is None:
        return []
    entries = [together] if isinstance(together, str) else list(together)
    is_single = entries and all(isinstance(entry, str | Integral) for entry in entries)
    return [entries] if is_single else entries


def read_sets(together: Iterable[Any] | None, position: Callable[[Any], int]) -> list[Integers]:
    """The `position`s in each of the `given_sets`, ascending. Sets that share a column merge."""
    sets: list[set[int]] = []
    for entry in given_sets(together):
        members = (
            {position(entry)} if isinstance(entry, str | Integral) else set(map(position, entry))
        )
        if len(members) < 2:
            raise InputError(f"A set in {option('together')} needs two columns or more: {entry!r}.")
        joined = members.union(*(other for other in sets if other & members))
        sets = [*(other for other in sets if not other & members), joined]
    return [np.array(sorted(members)) for members in sets]


def units_of(positions: Integers | Sequence[int], sets: Sequence[Integers]) -> list[Integers]:
    """The units that hold the `positions`, in their order, each led by its first of them."""
    places = np.asarray(positions, np.int64)
    if not sets:
        return list(places[:, np.newaxis])
    set_of = {int(member): members for members in sets for member in members}
    units, seen = [], set[int]()
    for position in places.tolist():
        if position not in set_of:
            units.append(np.array([position]))
        elif position not in seen:
            members = set_of[position]
            seen.update(members.tolist())
            units.append(np.array([position, *members[members != position]]))
    return units


def with_companions(selection: Selection, sets: Sequence[Integers], count: int | None) -> Selection:
    """The first `count` units of a selection. A unit's first column keeps its gain."""
    gain_of = dict(zip(selection.positions.tolist(), selection.gains.tolist(), strict=True))
    units = units_of(selection.positions, sets)[:count]
    gains = [gain for unit in units for gain in (gain_of[unit[0]], *[0.0] * (len(unit) - 1))]
    positions = np.concatenate([selection.positions[:0], *units])
    return replace(selection, positions=positions, gains=np.array(gains))
