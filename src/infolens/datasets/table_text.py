"""Delimited text, as CSV and TSV files hold it, cut into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from typing import IO

import pyarrow as pa
import pyarrow.csv

from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.datasets.table_layout import (
    HEAD_ROWS,
    Cells,
    count_filled,
    find_header,
    listed,
    tidy_cells,
    title_notes,
)

_DELIMITERS = ("\t", ";", "|", ",")
_HEAD_CHARACTERS = 1 << 20
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')


def read_delimited(
    open_bytes: Callable[[], IO[bytes]], name: str, encoding: str, delimiter: str | None
) -> Cells:
    """The cells of a delimited file. A row with too few or too many cells is refused."""
    try:
        with io.TextIOWrapper(open_bytes(), encoding, newline="") as text:
            lines = _first_lines(text)
        if any("\0" in line for line in lines):
            raise UnicodeError
        delimiter = _checked(delimiter) if delimiter else _find_delimiter(lines, name)
        head, line_ends = _split(lines, delimiter)
        position = find_header(head, name)
        header = _widened(head[position], head[position + 1 :])
        notes = title_notes(head[:position], name)
        with open_bytes() as stream:
            block = min(max(1000 * max(map(len, lines)), 4 * _HEAD_CHARACTERS), 1 << 28)
            rows = _Rows(name, delimiter, len(header))
            body = rows.read(stream, encoding, line_ends[position], block)
    except UnicodeError as error:
        raise InputError(
            f"{name} is not {encoding} text. Name its encoding with --encoding, "
            "such as --encoding cp1252 or --encoding utf-16."
        ) from error
    except LookupError as error:
        raise InputError(
            f"Unknown --encoding {encoding!r}. Try utf-8, cp1252 or utf-16."
        ) from error
    return tidy_cells(header, body, name, notes + rows.notes(), delimiter)


def _first_lines(text: IO[str]) -> list[str]:
    lines: list[str] = []
    size = 0
    for line in text:
        lines.append(line if lines else line.removeprefix("\ufeff"))
        size += len(line)
        if len(lines) >= 10 * HEAD_ROWS or (size > _HEAD_CHARACTERS and len(lines) >= 8):
            break
    return lines


def _split(lines: list[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the number of the line on which each ends."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")
    rows, ends = [], []
    try:
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
            if len(rows) == HEAD_ROWS:
                break
    except csv.Error:  # A cell longer than the csv module allows: the rows above it must do.
        pass
    return rows, ends


def _checked(delimiter: str) -> str:
    delimiter = {"tab": "\t", "\\t": "\t"}.get(delimiter, delimiter)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise InputError(
            f"--delimiter takes one character, such as ';', or tab: not {delimiter!r}."
        )
    return delimiter


def _find_delimiter(lines: list[str], name: str) -> str:
    """The character that cuts the most rows into the same number of cells."""
    if lines and (hint := _EXCEL_HINT.fullmatch(lines[0])):
        return _checked(hint[1])
    agreeing = {}
    for delimiter in _DELIMITERS:
        if any(delimiter in line for line in lines):
            widths = Counter(len(row) for row in _split(lines, delimiter)[0] if count_filled(row))
            width, count = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
            if width > 1:
                agreeing[delimiter] = count
    return max(agreeing, key=agreeing.__getitem__, default=",")


def _widened(header: list[str], rows: list[list[str]]) -> list[str]:
    """The header, made as wide as the rows where they all differ from it by one cell."""
    rows = [row for row in rows if count_filled(row)]
    widths = {len(row) for row in rows}
    if widths == {len(header) - 1} and not header[-1].strip():
        return header[:-1]
    if widths == {len(header) + 1}:
        if not any(row[-1].strip() for row in rows):
            return [*header, ""]
    return header


class _Rows:
    """Reads the rows below the header, and judges those of another width."""

    def __init__(self, name: str, delimiter: str, width: int) -> None:
        self.name, self.delimiter, self.width = name, delimiter, width
        self.remarks: list[str] = []
        self.ragged: str | None = None

    def read(self, stream: IO[bytes], encoding: str, skip: int, block: int) -> pa.Table:
        names = [str(position) for position in range(self.width)]
        try:
            return pyarrow.csv.read_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    column_names=names,
                    skip_rows=skip,
                    encoding=encoding,
                    block_size=block,
                    use_threads=False,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter,
                    newlines_in_values=True,
                    invalid_row_handler=self._judge,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid as error:
            if "UTF8" in str(error):
                raise UnicodeError from error
            raise InputError(self.ragged or f"Cannot read {self.name}: {error}.") from error

    def notes(self) -> list[Note]:
        if not self.remarks:
            return []
        lines = counted(len(self.remarks), "line")
        return [Note(self.name, f"skipped {lines} of remarks: {listed(self.remarks)}")]

    def _judge(self, row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.replace(self.delimiter, "").strip():
            return "skip"
        if row.text.startswith("#"):
            self.remarks.append(row.text)
            return "skip"
        self.ragged = (
            f"{self.name}: row {row.number:,} has {counted(row.actual_columns, 'cell')} and the "
            f"header has {self.width:,}: {listed([row.text])}. Mend that row, or name the "
            f"delimiter with --delimiter if it is not {self.delimiter!r}."
        )
        return "error"
