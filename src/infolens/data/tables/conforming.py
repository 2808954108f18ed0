"""New rows read by the `Schema` of an earlier table.

A cell that leaves no doubt is read as it stands, whatever the earlier table looked like. The
schema settles the rest, so that a row is read alike alone and among others.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infolens.core.arrays import Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.data.tables import numbers
from infolens.data.tables.columns import doubtful_decimal, normal_form
from infolens.data.tables.dates import read_dates_like, turned_format
from infolens.data.tables.durations import read_durations_like
from infolens.data.tables.layout import SPACES, cell_text, listed
from infolens.data.tables.schema import ColumnFormat, Schema
from infolens.data.tables.timestamps import UNIX

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KINDS = {"number": "iuf", "boolean": "b", "date": "M", "duration": "m"}
_FEW_STRAYS = 2


class UnlikeError(InputError):
    """Most of a column does not fit its type. The `cause` names the first such cell."""

    cause = ""


def match_columns(like: Schema, header: list[str], name: str, by_position: bool) -> dict[str, int]:
    """The position in `header` of each column to read."""
    found = _by_position(like, len(header), name) if by_position else like.find(header)
    found = {column: found[column] for column in like.columns if column in found}
    missing = [column for column in like.required if column not in found]
    if missing or not found:
        raise InputError(
            f"{name} lacks {listed(missing or list(like.columns), 100)}, which the training data "
            f"had. Its columns are {listed(header, 10)}."
        )
    return found


def _by_position(like: Schema, width: int, name: str) -> dict[str, int]:
    """Columns without names are all those of the earlier table, or all but its labels."""
    required = set(like.required or like.names)
    labels = {column for column, form in like.columns.items() if form.type != "id"} - required
    unlabelled = [c for c in like.names if c not in labels]
    for names in (like.names, unlabelled, [c for c in like.names if c in required]):
        if len(names) == width:
            return {column: position for position, column in enumerate(names)}
    raise InputError(
        f"{name} has {counted(width, 'column')} without names, and the training data had "
        f"{len(like.names):,}. Give the same columns in the same order; labels may be left out."
    )


def conform(
    columns: dict[str, Any],
    like: Schema,
    name: str,
    decimal: str | None,
    delimiter: str | None,
    positions: Integers | None = None,
) -> tuple[pd.DataFrame, list[Note]]:
    """A frame of `columns`, which are a file's text in Arrow arrays or typed pandas Series."""
    reader = Conformer(like, name, decimal, delimiter, positions)
    return reader.conform(columns), reader.all_notes()


def _needs_parsing(values: Any, form: ColumnFormat) -> bool:
    kinds = _KINDS.get(form.type, "")
    return bool(kinds) and not (isinstance(values, pd.Series) and values.dtype.kind in kinds)


def as_text(values: Any) -> pa.ChunkedArray:
    """A typed column as a text file would hold it."""
    if not isinstance(values, pd.Series):
        return values
    text, codes = _distinct(values)
    return pa.chunked_array([text.cast(pa.string()).take(codes)])


def _distinct(values: Any, missing: str = "") -> tuple[pa.Array, Integers]:
    """The distinct cells as text, and the position of each row's among them."""
    if not isinstance(values, pd.Series):
        encoded = values.cast(pa.large_string()).dictionary_encode().combine_chunks()
        return encoded.dictionary, np.asarray(encoded.indices)
    codes, distinct = pd.factorize(values)
    text = pa.array([*map(cell_text, distinct.tolist()), missing], pa.large_string())
    return text, np.where(codes < 0, len(distinct), codes)


def _as_ids(values: Any) -> pd.Series:
    """Text cell for cell, so that 007, 1e5 and NA still name the rows that they named."""
    if isinstance(values, pd.Series):
        is_exact = values.dtype.kind in "iu" or isinstance(values.dtype, pd.StringDtype)
        values = pa.array(values) if is_exact else as_text(values)
    text = values.cast(pa.large_string())
    return pc.if_else(pc.equal(text, ""), None, text).to_pandas().astype("string")


@dataclass
class Conformer:
    """`conform` for a table that comes in batches.

    `shown` has the decimal mark that the new table shows in place of each earlier one. The columns
    in `turned` have the day where the earlier table had the month. The rows of a sample have
    `positions` in their file.
    """

    like: Schema
    name: str
    decimal: str | None
    delimiter: str | None
    positions: Integers | None = None
    rows_above: int = 0
    shown: dict[str, str | None] = field(default_factory=dict)
    turned: set[str] = field(default_factory=set)
    notes: list[Note] = field(default_factory=list)
    filled: Counter[str] = field(default_factory=Counter)
    strays: Counter[str] = field(default_factory=Counter)
    first_strays: dict[str, str] = field(default_factory=dict)

    def conform(self, columns: dict[str, Any]) -> pd.DataFrame:
        """The next batch."""
        forms = self.like.columns
        cells = {
            column: as_text(values) if _needs_parsing(values, forms[column]) else values
            for column, values in columns.items()
            if forms[column].type != "ignored"
        }
        if not self.rows_above:
            self._find_decimals(cells)
        read = {column: self._read(column, cells[column], forms[column]) for column in cells}
        frame = pd.DataFrame(read, copy=False)
        self.rows_above += len(frame)
        return frame

    def all_notes(self) -> list[Note]:
        """The notes on all batches. A column is refused if most of its cells did not fit."""
        notes = list(self.notes)
        for column, cause in self.first_strays.items():
            if (count := self.strays[column]) > max(_FEW_STRAYS, self.filled[column] / 2):
                error = UnlikeError(
                    f"{self.name}: most of column {column!r} is unlike the training data: {cause}. "
                    "Write it as it was there."
                )
                error.cause = cause
                raise error
            message = f"read {counted(count, 'cell')} as missing: {cause}"
            notes.append(Note("stray-cells", column, message))
        return notes

    def _find_decimals(self, cells: dict[str, Any]) -> None:
        forms = self.like.columns
        marks = {forms[column].pattern: list[Any]() for column in cells}
        for column, values in cells.items():
            if forms[column].type == "number" and isinstance(values, pa.ChunkedArray):
                marks[forms[column].pattern].append(values)
        for mark, texts in marks.items():
            table = pa.table(texts, list(map(str, range(len(texts)))))
            self.shown[mark] = self.decimal or (numbers.evident_decimal(table) if texts else None)

    def _read(self, column: str, cells: Any, form: ColumnFormat) -> Any:
        if form.type == "id":
            return _as_ids(cells)
        if form.type == "text":
            # An NA or a None that was a value in a text file is missing once pandas has read it.
            text, codes = _distinct(cells, form.usual_mark if self.like.layout.delimiter else "")
            return _labels(pc.utf8_trim(text, SPACES), form).take(codes).to_pandas()
        if isinstance(cells, pd.Series):
            self.filled[column] += cells.count()
            return _finished(cells, form)
        if form.type == "number" and self._decimal(form, "1.234") == ".":
            plain = numbers.read_plain(cells, ".")
            if plain is not None and not (np.abs(plain) >= numbers.EXACT_INTEGERS).any():
                self.filled[column] += len(plain)
                return _finished(pd.Series(plain), form)
        text, codes = _distinct(cells)
        text = pc.utf8_trim(text, SPACES)
        known = numbers.with_ascii_digits(numbers.without(text, numbers.MISSING_AMONG_NUMBERS))
        if form.pattern == UNIX:
            known = numbers.without(known, ("0", "-1"))  # They stand for "never".
        values = self._values(column, known, form)
        is_stray = np.asarray(known.is_valid()) & values.isna().to_numpy()
        self.filled[column] += int(np.asarray(known.is_valid())[codes].sum())
        if is_stray.any():
            self._count_strays(column, known.take(codes), is_stray[codes], form)
        return _finished(values.take(codes).reset_index(drop=True), form)

    def _values(self, column: str, known: pa.Array, form: ColumnFormat) -> pd.Series:
        if form.type == "number":
            return self._numbers(column, known, form)
        if form.type == "boolean":
            return known.to_pandas().str.lower().map(_TRUTH).astype("boolean")
        if form.type == "date":
            return self._dates(column, known, form)
        return read_durations_like(known, form.pattern)

    def _dates(self, column: str, known: pa.Array, form: ColumnFormat) -> pd.Series:
        if column in self.turned:
            form = replace(form, pattern=turned_format(form.pattern))
        dates = read_dates_like(self.name, column, known, form, turnings := list[Note]())
        if turnings and self.rows_above:
            raise InputError(
                f"{self.name}: below row {self.rows_above:,}, column {column!r} has its days and "
                "months in another order than was assumed above. Write the dates as 2024-01-31."
            )
        if turnings:
            self.turned.add(column)
            self.notes += turnings
        return dates

    def _numbers(self, column: str, known: pa.Array, form: ColumnFormat) -> pd.Series:
        point, comma, units = numbers.read_both_ways(numbers.without_limits(known))
        values = np.where(np.isnan(point), comma, point)
        if (in_doubt := ~np.isnan(comma) & (values != comma)).any():
            has_point = np.asarray(pc.match_substring(known, ".").fill_null(False))
            for rows in (in_doubt & has_point, in_doubt & ~has_point):
                if rows.any():
                    example = known[rows.argmax()].as_py()
                    if not (decimal := self._decimal(form, example)):
                        raise doubtful_decimal(self.name, column, example)
                    values[rows] = (point if decimal == "." else comma)[rows]
        # A currency may be left out of a table, but 15% or 15 g is another quantity than 15.
        fits = "^$" if form.unit else r"^\p{Sc}?$"
        has_unit = pc.or_(pc.match_substring_regex(units, fits), pc.equal(units, form.unit))
        values[~np.asarray(has_unit)] = np.nan
        if form.dtype == "int64" and (np.abs(values) >= numbers.EXACT_INTEGERS).any():
            with suppress(ValueError, TypeError, OverflowError):
                return pd.Series(pd.array([cell and int(cell) for cell in known.to_pylist()]))
        return pd.Series(values)

    def _decimal(self, form: ColumnFormat, example: str) -> str | None:
        """The decimal mark of a cell such as 1,234, if anything tells it."""
        if shown := self.shown[form.pattern]:
            return shown
        is_other_dialect = self.delimiter != self.like.layout.delimiter
        if "." in example and self.delimiter != ";":
            if not form.pattern or (is_other_dialect and self.delimiter == ","):
                return "."
        elif "," in example and self.delimiter == ";" and is_other_dialect and form.pattern == ".":
            return None  # Semicolons come with decimal commas, which the earlier file did not have.
        return form.pattern or None

    def _count_strays(
        self, column: str, cells: pa.Array, is_stray: Any, form: ColumnFormat
    ) -> None:
        self.strays[column] += int(is_stray.sum())
        row = int(is_stray.argmax())
        expected = f"a {form.type}" + (f" in {form.unit}" if form.unit else "")
        position = self.rows_above + row if self.positions is None else self.positions[row]
        held = f"row {position + 1:,} holds {listed([cells[row].as_py()])}"
        self.first_strays.setdefault(column, f"{held}, which is not {expected}")


def _labels(text: pa.Array, form: ColumnFormat) -> pa.Array:
    """A mark such as NA is missing, unless it was a value in the earlier table."""
    marks = tuple(mark for mark in numbers.MISSING_AMONG_NUMBERS if mark not in form.spellings)
    text = numbers.without(text, marks)
    if form.digits:  # A spreadsheet or pandas may have dropped the zeros.
        text = pc.if_else(pc.ascii_is_decimal(text), pc.utf8_lpad(text, form.digits, "0"), text)
    spelled = {normal_form(value): value for value in form.spellings}
    if not spelled and pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        return text
    spelled_cells = [
        cell if cell in form.spellings else cell and spelled.get(normal_form(cell), cell)
        for cell in text.to_pylist()
    ]
    return pa.array(spelled_cells, text.type)


def _finished(values: pd.Series, form: ColumnFormat) -> pd.Series:
    """`values` in the earlier column's time zone or dtype, as far as they fit that."""
    if isinstance(values.dtype, pd.SparseDtype):
        return values
    if form.type == "date":
        if values.dt.tz is not None:
            return values.dt.tz_convert(form.unit or None)
        if form.unit:
            is_summer = np.ones(len(values), bool)
            return values.dt.tz_localize(form.unit, is_summer, nonexistent="shift_forward")
    if form.type == "boolean" and not values.hasnans:
        return values.astype(bool)
    if form.type != "number" or (values.dtype.kind in "iu" and form.dtype == "int64"):
        return values
    floats = values.to_numpy(np.float64, na_value=np.nan)
    fits = form.dtype != "int64" or numbers.fit_integers(floats).all()
    return pd.Series(floats.astype(form.dtype, copy=False) if fits else floats)
