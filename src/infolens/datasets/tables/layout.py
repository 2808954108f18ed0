"""Where the header and the rows lie in a grid of text, whether from a CSV file or a workbook."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infolens.core.arrays import Booleans
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.datasets.limits import check_memory
from infolens.datasets.tables.numbers import MISSING_AMONG_NUMBERS

Row = Sequence[str]

HEAD_ROWS = 100
_NUMBER = re.compile(r"\s*[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?\s*")
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


@dataclass(frozen=True)
class Cells:
    """A table as its file holds it. Unless it is `typed`, its text has yet to be read."""

    columns: pa.Table
    notes: tuple[Note, ...] = ()
    delimiter: str | None = None
    typed: bool = False


@dataclass(frozen=True)
class Heading:
    """The column names, and the position in the head of the first row below them."""

    names: list[str]
    end: int
    notes: tuple[Note, ...]


def listed(values: Sequence[str], most: int = 3) -> str:
    """The first few `values`, quoted and cut short, for a message."""
    shown = [repr(value if len(value) <= 50 else value[:49] + "…") for value in values[:most]]
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(shown) + rest


def check_table_size(needed: float, name: str) -> None:
    """Refuse a table whose reading needs more bytes than can be had."""
    check_memory(int(needed), f"Reading {name}", "Save a sample of its rows, or fewer columns.")


def filled(row: Row) -> list[str]:
    """The cells of a row that hold more than spaces."""
    return list(filter(str.strip, row))


def find_heading(head: Sequence[Row], name: str) -> Heading:
    """The header among a table's first rows: below any titles, above any row of units."""
    counts = [len(filled(row)) for row in head]
    used = [position for position, count in enumerate(counts) if count]
    if not used:
        raise InputError(f"{name} is empty. A table needs a header and rows.")
    widths = Counter(len(head[position]) for position in reversed(used))
    width = widths.most_common(1)[0][0]
    fullest = max(counts[position] for position in used if len(head[position]) == width)
    padded = [*head, []]
    first = next(
        (i for i in used if not _is_title(head[i], padded[i + 1], width, fullest)), used[0]
    )
    last = first
    below = [head[i] for i in used if i > first + 1 and len(head[i]) == width]
    if _is_subheading(padded[first + 1], below):
        last = first + 1
    is_fuller = len(set(filled(head[last]))) > len(set(filled(head[first])))
    chosen = last if is_fuller or head[first][0].startswith("# ") else first

    notes = []
    if skipped := [
        " ".join(map(str.strip, filled(head[i]))) for i in used if i <= last and i != chosen
    ]:
        rows = counted(len(skipped), "row")
        notes.append(
            Note("skipped-rows", name, f"skipped {rows} of titles or units: {listed(skipped)}")
        )
    names = [cell.strip() for cell in head[chosen]]
    if _looks_like_data(names):
        advice = "if they are data, add a header above them"
        notes.append(Note("header", name, f"took {listed(names)} as the column names; {advice}"))
    return Heading(names, last + 1, tuple(notes))


def _is_title(row: Row, following: Row, width: int, fullest: int) -> bool:
    count = len(filled(row))
    if len(row) == width and count == width - 1 and not row[0].strip():
        return False  # A header that leaves the row labels unnamed.
    if count < fullest and (count == 1 or row[0].rstrip().endswith(":")):
        return True
    leads_data = len(filled(following)) > fullest / 2 and any(map(_NUMBER.fullmatch, following))
    return (len(row) < width or count <= fullest / 2) and not leads_data


def _is_subheading(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` has no number, and has words above numbers: several, or nothing else."""
    if len(below) < 2 or len(row) != len(below[0]) or any(map(_NUMBER.fullmatch, row)):
        return False
    words = [
        _is_numeric([other[position] for other in below[:10]])
        for position, cell in enumerate(row[:HEAD_ROWS])
        if cell.strip() not in MISSING_AMONG_NUMBERS
    ]
    return sum(words) > 1 or words == [True]


def _is_numeric(cells: Row) -> bool:
    values = [cell for cell in cells if cell.strip() not in MISSING_AMONG_NUMBERS]
    return len(values) > 1 and all(map(_NUMBER.fullmatch, values))


def _looks_like_data(names: Row) -> bool:
    """Whether most names are numbers, and not rising ones such as years or wavelengths."""
    numbers = [name for name in names if _NUMBER.fullmatch(name)]
    keys = [(len(name.replace(",", ".").partition(".")[0]), name) for name in numbers]
    return 2 * len(numbers) > len(names) and keys != sorted(set(keys))


def tidy_cells(heading: Heading, body: pa.Table, name: str, delimiter: str | None = None) -> Cells:
    """Name the columns of `body`, and drop the rows and columns that hold no data."""
    given, notes = heading.names, list(heading.notes)
    used = [i for i, cell in enumerate(given) if cell or not _equal_to("", body[i]).all()]
    if len(used) < len(given):
        given, body = [given[i] for i in used], body.select(used)

    keep = ~blank_rows(body)
    has_words = len(given) > 1 and not all(map(_NUMBER.fullmatch, given))
    if has_words and (repeats := _rows_equal_to(given, body)).any():
        keep &= ~repeats
        message = f"skipped {counted(repeats.sum(), 'repeat')} of the header"
        notes.append(Note("skipped-rows", name, message))
    for row in np.flatnonzero(keep)[:0:-1][:HEAD_ROWS]:
        if not (footer := _footer(body, int(row))):
            break
        keep[row] = False
        notes.append(
            Note("skipped-rows", name, f"skipped a row below the table: {listed([footer])}")
        )
    if not keep.any():
        raise InputError(f"{name} has a header and no rows. Check that the file is complete.")

    names, renamings = unique_names(given)
    body = body if keep.all() else body.filter(keep)
    return Cells(body.rename_columns(names), (*notes, *renamings), delimiter)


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
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(column.cast(pa.string())), cell))


def _rows_equal_to(cells: Row, body: pa.Table) -> Booleans:
    """Each column narrows the candidates, so that most tables are settled by the first."""
    equal = np.ones(len(body), bool)
    for position, cell in enumerate(cells):
        if not equal.any():
            break
        equal[equal] = _equal_to(cell, body[position].filter(equal))
    return equal


def _footer(body: pa.Table, row: int) -> str | None:
    """The first words of a row, if it is the only row of totals or a lone sentence."""
    values = [body[i][row].as_py() for i in range(min(body.num_columns, HEAD_ROWS))]
    cells = ["" if value is None else str(value).strip() for value in values]
    if not (words := filled(cells)):
        return None
    is_sentence = len(words) == 1 and len(cells) > 2 and " " in cells[0]
    if not is_sentence and not _TOTAL.fullmatch(words[0]):
        return None
    return words[0] if _equal_to(words[0], body[cells.index(words[0])]).argmax() == row else None
