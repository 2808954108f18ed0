"""Which rows and columns of a grid of text hold data, whether in a CSV file or a workbook."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infolens.core.arrays import Booleans
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.tables.cells import Cells
from infolens.data.tables.numbers import MISSING_AMONG_NUMBERS
from infolens.data.tables.schema import Layout, Schema

Row = Sequence[str]

HEAD_ROWS = 100
EMPTY_ROW = "\0"  # Marks a row of empty cells that is to be kept. It is trimmed like a space.
# Every kind of space, and those of no width, which web pages and fixed-width exports leave.
SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\0\u200b\u2060\ufeff"
NUMBER = re.compile(r"\s*[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?\s*")
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


class NoRowsError(InputError):
    """A table has nothing below its header."""


@dataclass(frozen=True)
class Heading:
    """The column names, and the position in the head of the first row below them.

    `row_names` are the first cells of the header and of the rows of units below it.
    """

    names: list[str]
    end: int
    notes: tuple[Note, ...]
    row_names: tuple[str, ...] = ()
    layout: Layout = field(default_factory=Layout)

    def is_name(self, cell: str) -> bool:
        """Whether the file itself gave this one of the `names`."""
        return bool(cell and self.row_names)


def listed(values: Sequence[str], most: int = 3) -> str:
    """The first few `values`, quoted and cut short, for a message."""
    shown = [repr(value if len(value) <= 50 else value[:49] + "…") for value in values[:most]]
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(shown) + rest


def filled(row: Row) -> list[str]:
    """The cells of a row that hold more than spaces."""
    return list(filter(str.strip, row))


def cell_text(value: object) -> str:
    """A cell as a CSV file would hold it, so that all kinds of table are typed alike."""
    if not isinstance(value, float):
        return str(value)
    text = repr(float(value)).removesuffix(".0")
    # A stored number is never in doubt, but 1.234 as text would be.
    return text + "0" if text[-4:-3] == "." and text[-3:].isdigit() else text


def tidy_cells(heading: Heading, body: pa.Table, name: str, like: Schema | None = None) -> Cells:
    """Name the columns of `body`, and drop the rows and columns that hold no data.

    A table that is read `like` another keeps every row that may be an example.
    """
    return Tidier(name, like).tidy(heading, body, is_last=True)


@dataclass
class Tidier:
    """`tidy_cells` for a body that comes in batches. The last one gets the notes."""

    name: str
    like: Schema | None
    streamed: bool = False
    used: list[int] | None = None
    names_are_data: bool = False
    repeats: int = 0
    rows: int = 0

    def tidy(self, heading: Heading, body: pa.Table, is_last: bool) -> Cells:
        like, is_first = self.like, self.used is None
        if self.used is None:
            self.used = self._used_columns(heading, body)
        given = heading.names
        if len(self.used) < len(given):
            given, body = [given[i] for i in self.used], body.select(self.used)
        if is_first and not like and heading.row_names:
            self.names_are_data = _looks_like_data(given, body)

        keep, notes = ~blank_rows(body), list(heading.notes)
        if like and (heading.layout.delimiter is None or len(given) == 1):
            # Here a row of missing values cannot be told from an empty line.
            keep[: np.flatnonzero(keep).max(initial=0) if is_last else None] = True
        elif like and is_last and len(given) > 2 and (left := _leftover_rows(body, keep)).sum() > 1:
            keep &= ~left
            notes.append(self._skipped(f"{counted(left.sum(), 'row')} of empty cells at the end"))
        if len(given) > 1 and not all(map(NUMBER.fullmatch, given)) and not self.names_are_data:
            repeats = _rows_equal_to(given, body)
            keep &= ~repeats
            self.repeats += int(repeats.sum())
        names, renamings = unique_names(given)
        if is_last:
            notes += [*self._header_notes(given), *self._drop_footers(given, body, keep)]
            notes += [] if like else renamings
        self.rows += int(keep.sum())
        if is_last and not self.rows:
            raise NoRowsError(
                f"{self.name} has a header and no rows. Check that the file is complete."
            )
        unnamed = [new for new, old in zip(names, given, strict=True) if not heading.is_name(old)]
        return Cells(
            (body if keep.all() else body.filter(keep)).rename_columns(names),
            tuple(notes) if is_last else (),
            heading.layout,
            row_names=heading.row_names,
            unnamed=tuple(unnamed) if self.streamed else (),
        )

    def _used_columns(self, heading: Heading, body: pa.Table) -> list[int]:
        given, like = heading.names, self.like
        by_position = like and not heading.row_names and len(given) <= len(like.names)
        if by_position or (self.streamed and not like):
            return list(range(len(given)))
        return [i for i, cell in enumerate(given) if heading.is_name(cell) or not is_empty(body[i])]

    def _header_notes(self, given: Row) -> list[Note]:
        if self.names_are_data:
            message = (
                f"took {listed(given)} as the column names; if they are data, and the file has no "
                f"header, use {option('no_header', True)}"
            )
            return [Note("header", self.name, message)]
        repeats = self._skipped(f"{counted(self.repeats, 'repeat')} of the header")
        return [repeats] if self.repeats else []

    def _drop_footers(self, given: Row, body: pa.Table, keep: Booleans) -> list[Note]:
        texts, notes = _text_columns(self.like, given) if self.like else set(), []
        for row in np.flatnonzero(keep)[:0:-1][:HEAD_ROWS]:
            if not (footer := _footer(body, int(row), texts)):
                break
            keep[row] = False
            notes.append(self._skipped(f"a row below the table: {listed([footer])}"))
        return notes

    def _skipped(self, what: str) -> Note:
        return Note("skipped-rows", self.name, f"skipped {what}")


def is_empty(column: pa.ChunkedArray) -> bool:
    """Whether a column holds nothing but spaces."""
    return bool(_equal_to("", column).all())


def _leftover_rows(body: pa.Table, keep: Booleans) -> Booleans:
    """The rows of bare delimiters that spreadsheets leave below a table."""
    is_bare = _rows_equal_to([EMPTY_ROW, *[""] * (body.num_columns - 1)], body)
    last = np.flatnonzero(keep & ~is_bare).max(initial=-1)
    return np.asarray(is_bare & (np.arange(len(body)) > last) & (last >= 0))


def _text_columns(like: Schema, header: Row) -> set[int]:
    wanted = {name for name, form in like.columns.items() if form.type == "text"}
    return {position for name, position in like.find(header).items() if name in wanted}


def _looks_like_data(names: Row, body: pa.Table) -> bool:
    """Whether the `names` would fit in their columns as one more row.

    Numbers that rise from each column to the next, such as years or wavelengths, are names.
    """
    numbers, recurring = [], []
    repeats = _rows_equal_to(names, body[:HEAD_ROWS]).sum()  # Of the whole header.
    for position, name in enumerate(names[:HEAD_ROWS]):
        cells = [str(cell).strip() for cell in body[position][:HEAD_ROWS].to_pylist()]
        if NUMBER.fullmatch(name):
            numbers.append(name)
        elif 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells) > len(cells):
            if name not in MISSING_AMONG_NUMBERS:
                return False
        else:
            recurring.append(cells.count(name) > repeats)
    keys = [(len(name.replace(",", ".").partition(".")[0]), name) for name in numbers]
    is_disordered = keys != sorted(set(keys)) or (len(numbers) == 1 and "." in numbers[0])
    return is_disordered or 2 * sum(recurring) > len(recurring)


def unique_names(given: Row) -> tuple[list[str], list[Note]]:
    """Names for every column, where the header leaves some out or gives some twice."""
    taken, seen = set(given), set()
    names, notes = [], []
    for number, cell in enumerate(given, start=1):
        name = cell
        if not cell or cell in seen:
            name = f"{cell} (column {number})" if cell else f"column {number}"
            while name in taken:
                name += "'"
            reason = f"an earlier column is also called {cell!r}" if cell else "it has no name"
            notes.append(Note("renamed-column", name, f"named by its position, since {reason}"))
        seen.add(cell)
        taken.add(name)
        names.append(name)
    return names, notes


def blank_rows(body: pa.Table) -> Booleans:
    """Which rows hold nothing but spaces."""
    return _rows_equal_to([""] * body.num_columns, body)


def _equal_to(cell: str, column: pa.ChunkedArray) -> Booleans:
    if column.type == pa.float64():
        return np.asarray(pc.and_(column.is_null(), not cell))
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(column), cell))


def _rows_equal_to(cells: Row, body: pa.Table) -> Booleans:
    """Each column narrows the candidates, so that most tables are settled by the first."""
    equal = np.ones(len(body), bool)
    for position, cell in enumerate(cells):
        if not equal.any():
            break
        equal[equal] = _equal_to(cell, body[position].filter(equal))
    return equal


def _footer(body: pa.Table, row: int, texts: set[int]) -> str | None:
    """The first words of a row, if it is the only row of totals or a lone sentence.

    In the columns that are known to hold `texts`, such words may be an example's, unless they
    lead a row of nothing but numbers.
    """
    values = [body[i][row].as_py() for i in range(min(body.num_columns, HEAD_ROWS))]
    cells = ["" if value is None else str(value).strip() for value in values]
    if not (words := filled(cells)):
        return None
    is_sum = len(words) > 1 and all(map(NUMBER.fullmatch, words[1:])) and len(texts) > 1
    if cells.index(words[0]) in texts and not is_sum:
        return None
    is_sentence = len(words) == 1 and len(cells) > 2 and " " in cells[0]
    if not is_sentence and not _TOTAL.fullmatch(words[0]):
        return None
    return words[0] if _equal_to(words[0], body[cells.index(words[0])]).argmax() == row else None
