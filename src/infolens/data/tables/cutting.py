"""Delimited text cut into cells. Arrow does all the cutting."""

import re
from collections.abc import Sequence
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from infolens.data.tables.layout import EMPTY_ROW

_CACHE_BYTES = 1 << 20
LINE_END = r"\r\n?|\n"
_OPEN_CELL = r'"(?:[^"]++|"")*+'  # A quoted cell, up to its closing quote.


def cut(
    text: str,
    delimiter: str,
    types: Sequence[pa.DataType],
    bare_na: bool = False,
    in_blocks: bool = False,
) -> tuple[pa.Table, list[csv.InvalidRow]]:
    """The rows that have one cell for each of `types`, and apart from them the ragged rows.

    With `bare_na`, an NA that has no quotes is null, and so is an empty cell. Cutting
    `in_blocks` that fit the processor's cache is faster, but fails if a row is longer than a block.
    """
    schema = pa.schema((str(position), kind) for position, kind in enumerate(types))
    ragged = []

    def set_aside(row: csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    data, has_quotes = text.encode() or b"\n", '"' in text
    # With quotes, Arrow would go through the text twice to find where its blocks end.
    least = max(_CACHE_BYTES, 2000 * len(types)) if in_blocks and not has_quotes else len(data)
    block = len(data) // max(len(data) // least, 1) + 1  # Blocks of equal size leave no scrap.
    table = csv.read_csv(
        pa.BufferReader(data),
        csv.ReadOptions(column_names=schema.names, block_size=block, use_threads=False),
        csv.ParseOptions(
            delimiter=delimiter,
            quote_char='"' if has_quotes else False,
            newlines_in_values=has_quotes,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(
            column_types=schema,
            null_values=["", "NA"] if bare_na else [""],
            strings_can_be_null=bare_na,
            quoted_strings_can_be_null=not bare_na,
            check_utf8=False,
        ),
    )
    return table, ragged


def cut_rows(text: str, delimiter: str, count: int) -> list[list[str]]:
    """The cells of the first `count` rows, which may differ in length."""
    lone_cells, longer_rows = cut(without_indents(text, delimiter), delimiter, [pa.string()])
    rows = [[cell] for cell in lone_cells[0][:count].to_pylist()]
    longer_rows = [row for row in longer_rows if row.number <= count]
    # Arrow has a cost for every column, so it is given the longer rows with one cell on each line.
    cell_end = delimiter + "\n"
    lines = "".join(row.text + delimiter for row in longer_rows).replace(delimiter, cell_end)
    column = cut(lines, delimiter, [pa.string()] * 2)[0][0]
    cells = iter(pc.replace_substring(column, cell_end, delimiter).to_numpy())
    for row in longer_rows:
        rows.insert(row.number - 1, list(islice(cells, row.actual_columns)))
    return rows[:count]


def without_indents(text: str, delimiter: str) -> str:
    """`text` less the spaces that start its cells, where Arrow would misread them.

    It would miss the quote in `1, "Doe, Jane"`, and take several spaces for several delimiters.
    """
    if delimiter != " " and ('"' not in text or ' "' not in text):
        return text
    return re.sub(rf'{_cell_start(delimiter)}(?=[ "]) *({_OPEN_CELL}"?)?', r"\1", text)


def with_empty_rows_marked(text: str, delimiter: str) -> str:
    """`text` with a mark in each row of empty cells, which Arrow cuts like an empty line."""
    mark, end = re.escape(delimiter), r"(?![^\r\n])"
    empty_row = rf'(?<![^\r\n])(?=[{mark}"])(?:"")?(?=(?:{mark}(?:"")?)*+{end})'
    if not re.search(empty_row, text):
        return text
    quoted = rf'{_cell_start(delimiter)}{_OPEN_CELL}"'
    return re.sub(rf"{empty_row}|({quoted})", lambda found: found[1] or EMPTY_ROW, text)


def find_open_quote(text: str, delimiter: str) -> int | None:
    """The position of the first quote that opens a cell and is not closed.

    Arrow would let such a cell swallow every row up to the next quote. So a cell of several lines
    counts as closed only if it ends at its closing quote.
    """
    if '"' not in text:
        return None
    start = _cell_start(delimiter)
    harmless = (
        rf'{start}"[^"\r\n]*+(?:""[^"\r\n]*+)*+"',  # A quoted cell on one line.
        rf'{start}{_OPEN_CELL}"(?= *(?:[{re.escape(delimiter)}\r\n]|\Z))',  # One on several lines.
        rf'(?!{start})"',  # A quote inside a cell, as in 5".
    )
    checked = re.match(f'[^"]*+(?:(?:{"|".join(harmless)})[^"]*+)*+', text)
    assert checked
    return checked.end() if checked.end() < len(text) else None


def has_bare_na(text: str, delimiter: str) -> bool:
    """Whether `text` has a cell that is NA without quotes."""
    inside_cell = rf"[^{re.escape(delimiter)}\r\n]"
    return re.search(rf"NA(?<!{inside_cell}NA)(?!{inside_cell})", text) is not None


def ends_inside_cell(text: str, quote: int) -> bool:
    """Whether the cell that opens at position `quote` runs on to the end of `text`."""
    return re.compile(_OPEN_CELL).fullmatch(text, quote) is not None


def _cell_start(delimiter: str) -> str:
    return rf"(?<![^{re.escape(delimiter)}\r\n])"
