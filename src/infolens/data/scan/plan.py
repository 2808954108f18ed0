"""What a scan is to keep, as far as the user's options and the first rows tell."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infolens.core.errors import InputError
from infolens.data.dataset import Roles
from infolens.data.roles import find_roles, usual_target
from infolens.data.scan.hashing import hashed, is_text
from infolens.data.tables.dates import looks_like_date
from infolens.data.tables.numbers import read_plain

_SAMPLE_ROWS = 200_000
_FEWEST_ROWS = 20_000  # Of the sample of a wide table.
_WHOLE_CELLS = 20_000_000
_WHOLE_BYTES = 10**9
_MOST_CANDIDATES = 3
_MOST_COLUMNS = 100
_GLANCE = 40_000
_MOST_RECURRING = 0.6

Grouped = Literal["entities", "groups", ""]


@dataclass(frozen=True)
class Request:
    """How to sample a table, if it turns out to be long.

    Attributes
    ----------
    least_rows : int
        The sample is no smaller, and a table of so many rows is read whole.
    name_signs : callable
        How strongly a column's name suggests entities.
    grouped_by : callable
        What a column names, given some whole levels of it as a frame, and the target's columns.
    """

    roles: Roles
    task: str | None
    least_rows: int
    seed: int
    name_signs: Callable[[str], int]
    grouped_by: Callable[[pd.DataFrame, str, Sequence[str]], Grouped]

    def size(self, width: int) -> int:
        """How many labelled rows the sample of a table has."""
        usual = min(max(_WHOLE_CELLS // max(width, 1), _FEWEST_ROWS), _SAMPLE_ROWS)
        return max(usual, self.least_rows)

    def is_long(self, rows: int, width: int, size: int) -> bool:
        """Whether a table that takes up `size` bytes is to be sampled."""
        has_many_cells = rows > _SAMPLE_ROWS and rows * width > _WHOLE_CELLS
        return rows > self.size(width) and (has_many_cells or size > _WHOLE_BYTES)


@dataclass(frozen=True)
class Plan:
    """A sample of `size` rows for the `targets`, and another for each of the `entities` columns.

    Those are the user's groups if they `are_given`, and otherwise columns that may name some.
    One more keeps the copies of a row together, by a `varied` measurement that they share.
    """

    size: int
    targets: tuple[str, ...]
    entities: tuple[str, ...]
    are_given: bool
    varied: str | None
    seed: int

    @property
    def keys(self) -> tuple[str, ...]:
        """The columns by whose values rows are drawn together."""
        return self.entities if self.varied is None else (*self.entities, self.varied)


def make_plan(first_rows: pa.Table, name: str, request: Request) -> Plan:
    """A wrong name of a column is refused here, before the scan."""
    try:
        header = pd.DataFrame(columns=first_rows.column_names)
        roles = find_roles(header, request.roles, lambda _: usual_target(header))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    size = request.size(first_rows.num_columns)
    if roles.group is not None:
        return Plan(size, roles.target, (roles.group,), True, None, request.seed)
    others = header.columns.drop([*roles.target, roles.time, roles.weight], errors="ignore")
    names = sorted(others, key=request.name_signs, reverse=True)[:_MOST_COLUMNS]
    every = np.arange(0, len(first_rows), len(first_rows) // _GLANCE + 1)
    spread = first_rows.select(names).take(every)
    codes = {name: cells for name in names if (cells := _as_codes(spread[name])) is not None}
    entities = [] if "group" in roles.declined else _likely_entities(codes, request.name_signs)
    measured = [name for name in names if name not in codes and name not in roles.drop]
    varied = _most_varied(spread.select(measured))
    return Plan(size, roles.target, tuple(entities), False, varied, request.seed)


def _likely_entities(codes: Mapping[str, Any], name_signs: Callable[[str], int]) -> list[str]:
    """The columns of codes that have so many levels that single rows would seldom repeat one.

    In a panel that is sorted by time, the first rows may not repeat any either.
    """
    found = {}
    for name, cells in codes.items():
        earlier, later = np.array_split(hashed(cells), 2)
        if pd.Series(later).isin(earlier).sum() <= _MOST_RECURRING * len(later):
            found[name] = name_signs(name), is_text(cells.type)
    return sorted(found, key=found.__getitem__, reverse=True)[:_MOST_CANDIDATES]


def _most_varied(table: pa.Table) -> str | None:
    levels = {name: len(pd.unique(hashed(table[name]))) for name in table.column_names}
    varied = [name for name in levels if levels[name] > len(table) / 4]
    return max(varied, key=levels.__getitem__, default=None)


def _as_codes(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array | None:
    """The filled cells as whole numbers or as text, unless they are measurements or dates."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    column = column.drop_null()
    if is_text(column.type):
        column = column.cast(pa.large_string())
        column = column.filter(pc.not_equal(column, ""))
        if len(column) and looks_like_date(column[0].as_py()):
            return None
        readings = (read_plain(column, mark) for mark in ".,")
        if (values := next((each for each in readings if each is not None), None)) is None:
            return column
    elif pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        values = np.asarray(column)
    else:
        return None
    return None if (values > np.floor(values)).any() else pa.array(values)
