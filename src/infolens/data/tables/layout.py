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
    given, notes = heading.names, list(heading.notes)
    used = [
        i
        for i, cell in enumerate(given)
        if (cell and heading.row_names) or not _equal_to("", body[i]).all()
    ]
    if like and not heading.row_names and len(given) <= len(like.names):
        used = list(range(len(given)))  # They are known by their positions.
    if len(used) < len(given):
        given, body = [given[i] for i in used], body.select(used)

    keep = ~blank_rows(body)
    if like and (heading.layout.delimiter is None or len(given) == 1):
        # Here a row of missing values cannot be told from an empty line.
        keep[: np.flatnonzero(keep).max(initial=0)] = True
    elif like and len(given) > 2 and (leftovers := _leftover_rows(body, keep)).sum() > 1:
        keep &= ~leftovers
        message = f"skipped {counted(leftovers.sum(), 'row')} of empty cells at the end"
        notes.append(Note("skipped-rows", name, message))
    is_data = not like and bool(heading.row_names) and _looks_like_data(given, body)
    if is_data:
        advice = f"if they are data, and the file has no header, use {option('no_header', True)}"
        notes.append(Note("header", name, f"took {listed(given)} as the column names; {advice}"))
    has_words = len(given) > 1 and not all(map(NUMBER.fullmatch, given))
    if has_words and not is_data and (repeats := _rows_equal_to(given, body)).any():
        keep &= ~repeats
        message = f"skipped {counted(repeats.sum(), 'repeat')} of the header"
        notes.append(Note("skipped-rows", name, message))
    texts = _text_columns(like, given) if like else set()
    for row in np.flatnonzero(keep)[:0:-1][:HEAD_ROWS]:
        if not (footer := _footer(body, int(row), texts)):
            break
        keep[row] = False
        notes.append(
            Note("skipped-rows", name, f"skipped a row below the table: {listed([footer])}")
        )
    if not keep.any():
        raise InputError(f"{name} has a header and no rows. Check that the file is complete.")

    names, renamings = unique_names(given)
    body = body if keep.all() else body.filter(keep)
    notes += [] if like else renamings
    return Cells(
        body.rename_columns(names), tuple(notes), heading.layout, row_names=heading.row_names
    )


def _leftover_rows(body: pa.Table, keep: Booleans) -> Booleans:
    """The rows of bare delimiters that spreadsheets leave below a table."""
    is_empty = _rows_equal_to([EMPTY_ROW, *[""] * (body.num_columns - 1)], body)
    last = np.flatnonzero(keep & ~is_empty).max(initial=-1)
    return np.asarray(is_empty & (np.arange(len(body)) > last) & (last >= 0))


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
