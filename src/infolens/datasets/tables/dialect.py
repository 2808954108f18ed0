"""The delimiter and the header of a delimited file, judged from its first lines.

`csv.Sniffer` gives up on files with a title, a footnote, empty rows or trailing separators, so the
delimiter is found here.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from infolens.core.errors import InputError
from infolens.datasets.tables.layout import HEAD_ROWS, Header, Row, filled, find_header

# Commas come last, since they also stand inside the numbers and text of the other dialects.
_DELIMITERS = ("\t", ";", "|", ",")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')


@dataclass(frozen=True)
class Dialect:
    """How a file's lines are cut, and how many of them come before its first row."""

    delimiter: str
    header: Header
    header_lines: int


def find_dialect(lines: list[str], name: str, delimiter: str | None) -> Dialect:
    """The dialect of the file that starts with `lines`."""
    delimiter = _checked(delimiter) if delimiter else _find_delimiter(lines)
    head, line_ends = _head(lines, delimiter)
    header = find_header(head, name)
    rows = [row for row in head[header.end :] if len(filled(row)) > 1]
    if delimiter != "," and _has_row_labels(header.names, rows):
        header = replace(header, names=["", *header.names])
    return Dialect(delimiter, header, line_ends[header.end - 1])


def split_lines(lines: Iterable[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    """Rows of cells. A quote may follow a space, as in `1, "Doe, Jane"`."""
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _head(lines: list[str], delimiter: str) -> tuple[list[Row], list[int]]:
    """The first rows, and the number of the line on which each ends."""
    rows: list[Row] = []
    ends = []
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        rows.append(row)
        ends.append(reader.line_num)
        if len(rows) == HEAD_ROWS:
            break
    return rows, ends


def _checked(delimiter: str) -> str:
    delimiter = {"tab": "\t", "\\t": "\t"}.get(delimiter, delimiter)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise InputError(
            f"--delimiter takes one character, such as ';', or tab: not {delimiter!r}."
        )
    return delimiter


def _find_delimiter(lines: list[str]) -> str:
    """The character that cuts the most rows on end into the same number of cells.

    Decimal commas cut the rows evenly too, and so may a title, but not the header between them.
    """
    if lines and (hint := _EXCEL_HINT.fullmatch(lines[0])):
        return _checked(hint[1])
    agreeing = {}
    for delimiter in _DELIMITERS:
        if any(delimiter in line for line in lines):
            widths = (len(row) for row in _head(lines, delimiter)[0] if any(row))
            runs = ((len(list(run)), width) for width, run in groupby(widths))
            count, width = max(runs, default=(0, 1))
            if width > 1:
                agreeing[delimiter] = count
    return max(agreeing, key=agreeing.__getitem__, default=",")


def _has_row_labels(names: Row, rows: list[Row]) -> bool:
    """Whether every row starts with a label that the header leaves out, as R's write.table does.

    Among commas, one cell too many may as well be a decimal comma, so callers do not ask.
    """
    return (
        {len(row) for row in rows} == {len(names) + 1}
        and any(row[-1].strip() for row in rows)
        and len({row[0] for row in rows}) == len(rows)
    )
