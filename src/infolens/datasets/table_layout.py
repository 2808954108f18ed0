"""Where the header and the rows lie in a grid of text, whether from a CSV file or a workbook."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infolens.core.arrays import Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted

HEAD_ROWS = 100
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


@dataclass(frozen=True)
class Cells:
    """A table before its columns have types: `text` holds one string column for each name."""

    text: pa.Table
    notes: tuple[Note, ...]
    delimiter: str | None = None


def count_filled(row: Sequence[str]) -> int:
    """How many cells of a row hold more than spaces."""
    return sum(1 for cell in row if cell.strip())


def find_header(head: Sequence[Sequence[str]], name: str) -> int:
    """The position of the header among a table's first rows, below any title."""
    filled = [count_filled(row) for row in head]
    if not any(filled):
        raise InputError(f"{name} is empty. A table needs a header and rows.")
    width = Counter(len(row) for row in head if count_filled(row)).most_common(1)[0][0]
    fullest = min(max(filled), width)
    for position, row in enumerate(head):
        if (
            not filled[position]
            or len(row) < width - 1
            or row[0].startswith("# ") > (len(row) == width and filled[position] == width)
        ):
            continue
        # A header may leave the row labels unnamed; a title fills the first cell and few others.
        unnamed_index = not row[0].strip() and filled[position] == width - 1
        set_apart = position + 1 < len(head) and not filled[position + 1]
        needed = fullest / 2 if set_apart else min(fullest - 1, max(fullest / 3, 1))
        if filled[position] > needed or unnamed_index:
            return position
    return next(position for position, count in enumerate(filled) if count)


def title_notes(above: Sequence[Sequence[str]], name: str) -> list[Note]:
    """The note that tells of skipped titles, if there were any."""
    titles = [" ".join(row).strip() for row in above if count_filled(row)]
    if not titles:
        return []
    return [Note(name, f"skipped {counted(len(titles), 'row')} above the header: {listed(titles)}")]


def tidy_cells(
    header: Sequence[str], body: pa.Table, name: str, notes: list[Note], delimiter: str | None
) -> Cells:
    """Name the columns of `body`, and drop the rows and columns that hold no data."""
    header = [cell.strip() for cell in header]
    used = [i for i, cell in enumerate(header) if cell or not _is_blank(body[i]).all()]
    if len(used) < len(header):
        header, body = [header[i] for i in used], body.select(used)

    keep = np.ones(len(body), bool)
    keep[_rows_equal_to([""] * len(header), body)] = False
    if len(header) > 1 and len(repeats := _rows_equal_to(header, body)) and _has_words(header):
        keep[repeats] = False
        notes.append(Note(name, f"skipped {counted(len(repeats), 'repeat')} of the header"))
    if keep.any() and (label := _total_label(body, last := int(np.flatnonzero(keep)[-1]))):
        keep[last] = False
        notes.append(Note(name, f"skipped the last row, which is labelled {label!r}"))
    if not keep.any():
        raise InputError(f"{name} has a header and no rows. Check that the file is complete.")

    names, renamings = unique_names(header)
    body = body if keep.all() else body.filter(keep)
    return Cells(body.rename_columns(names), (*notes, *renamings), delimiter)


def unique_names(header: Sequence[str]) -> tuple[list[str], list[Note]]:
    """Names for every column, where the header leaves some out or gives some twice."""
    taken, seen = set(header), set()
    names, notes = [], []
    for number, given in enumerate(header, start=1):
        name = given
        if not given or given in seen:
            name = f"{given} (column {number})" if given else f"column {number}"
            while name in taken:
                name += "'"
            reason = f"an earlier column is also called {given!r}" if given else "it has no name"
            notes.append(Note(name, f"named by its position, since {reason}"))
        seen.add(given)
        taken.add(name)
        names.append(name)
    return names, notes


def _has_words(header: Sequence[str]) -> bool:
    """A header of numbers alone, such as 0, 1, 2, may equal a true row."""
    return any(character.isalpha() for cell in header for character in cell)


def _is_blank(column: pa.ChunkedArray) -> np.ndarray:
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(column), ""))


def _rows_equal_to(cells: Sequence[str], body: pa.Table) -> Integers:
    """Each column narrows the candidates, so that most tables are settled by the first."""
    rows = np.arange(len(body))
    for position, cell in enumerate(cells):
        if not len(rows):
            break
        column = pc.utf8_trim_whitespace(body[position].take(rows))
        rows = rows[np.asarray(pc.equal(column, cell))]
    return rows


def _total_label(body: pa.Table, last: int) -> str | None:
    """The word in the first column that marks the last row, and no other, as a row of sums."""
    label: str = body[0][last].as_py()
    if _TOTAL.fullmatch(label.strip()) and pc.index(body[0], label).as_py() == last:
        return label.strip()
    return None


def listed(values: Sequence[str], most: int = 3) -> str:
    """The first few `values`, quoted and cut short, for a message."""
    shown = [repr(value if len(value) <= 50 else value[:49] + "…") for value in values[:most]]
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(shown) + rest
