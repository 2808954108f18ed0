"""Columns that are read as the user says, and not as their cells suggest."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.data.tables import numbers
from infolens.data.tables.conforming import UnlikeError, as_text, conform
from infolens.data.tables.dates import read_dates
from infolens.data.tables.durations import HOURS_FIRST
from infolens.data.tables.layout import SPACES
from infolens.data.tables.reading import Table
from infolens.data.tables.schema import ColumnFormat, ColumnType, Schema
from infolens.data.tables.timestamps import UNIX

WHOLE_INPUT = ""
"""Stands in place of a column's name for all the columns that are not named."""

# The dtypes that serve as they are. Plain numbers are durations in a unit of their own.
_DTYPES = {"number": "biuf", "date": "M", "duration": "miuf", "text": ""}
_OF_A_GUESS = (
    *("numbers-as-dates", "numbers-as-text", "dates-as-text", "codes-as-text", "short-years"),
    *("durations", "limits", "stray-cells", "dropped-unit", "decimal-mark"),
)
_YEAR, _MONTH = r"(?:1[6-9]|2[01])\d\d", "(?:0[1-9]|1[0-2])"
_NUMERIC_DATES = {
    _YEAR: "%Y",
    _YEAR + _MONTH: "%Y%m",
    rf"{_YEAR}{_MONTH}[0-3]\d": "%Y%m%d",
    r"\d{9,}(?:\.\d+)?": UNIX,
}


def retyped(table: Table, types: Mapping[str, ColumnType]) -> Table:
    """The table with some columns of other `types`. Its schema then reads new rows alike."""
    wrong = {name: to for name, to in types.items() if not _has_type(table, name, to)}
    if not wrong:
        return table
    frame, spelled = table.frame.copy(deep=False), dict(table.spelled)
    notes = [n for n in table.notes if n.subject not in wrong or n.kind not in _OF_A_GUESS]
    for name, cells in _cells_as_given(table, list(wrong)).items():
        frame[name], spelled[name] = _read(table, name, cells, wrong[name], notes)
    originals = {name: cells for name, cells in table.originals.items() if name not in wrong}
    return replace(table, frame=frame, notes=tuple(notes), spelled=spelled, originals=originals)


def _has_type(table: Table, name: str, wanted: ColumnType) -> bool:
    column = table.frame[name]
    if wanted == "text":
        return column.dtype.kind == "O" and table.schema.columns[name].type == "text"
    return column.dtype.kind in _DTYPES[wanted]


def _cells_as_given(table: Table, names: list[str]) -> dict[str, Any]:
    """A text file is read again, since 1.10 and 1.1 are one number and two labels."""
    if table.reread is not None and not (cells := table.reread()).typed:
        return {name: cells.columns[name].cast(pa.string()) for name in names}
    return {name: as_text(table.originals.get(name, table.frame[name])) for name in names}


def _read(
    table: Table, name: str, cells: pa.ChunkedArray, wanted: ColumnType, notes: list[Note]
) -> tuple[pd.Series, ColumnFormat]:
    form = _format(table, name, cells, wanted)
    like = Schema((name,), {name: form})
    refusal = f"{table.name}: {option('kinds', f'{name}={wanted}')} does not fit that column"
    try:
        frame, remarks = conform({name: cells}, like, table.name, None, None, table.positions)
    except UnlikeError as error:
        raise InputError(f"{refusal}: {error.cause}.") from error
    if wanted != "text" and not frame[name].count():
        raise InputError(f"{refusal}: no cell is a {wanted}.")
    notes += remarks
    return frame[name], form


def _format(table: Table, name: str, cells: pa.ChunkedArray, wanted: ColumnType) -> ColumnFormat:
    known = numbers.without(pc.utf8_trim(cells.unique(), SPACES), numbers.MISSING_AMONG_NUMBERS)
    if wanted == "number":
        units = numbers.read_both_ways(known)[2].filter(numbers.have_number_form(known))
        usual = units.to_pandas().mode()
        return ColumnFormat(wanted, table.decimal, usual[0] if len(usual) else "", "float64")
    if wanted == "date" and known.null_count < len(known):
        return ColumnFormat(wanted, _date_format(name, known))
    return ColumnFormat(wanted, HOURS_FIRST if wanted == "duration" else "")


def _date_format(name: str, known: pa.Array) -> str:
    digits = known.drop_null().to_pandas()
    for pattern, form in _NUMERIC_DATES.items():
        if digits.str.fullmatch(pattern).mean() > 0.5:
            return form
    found = read_dates(name, known, [])
    return found[1] if found else ""
