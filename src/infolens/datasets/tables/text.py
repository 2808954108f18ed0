"""Delimited text, as CSV and TSV files hold it, cut into cells.

Arrow cuts regular batches of lines, several times as fast as `csv`. It cannot take quotes after a
space, pad a row or say where a stray quote opened, so `csv` cuts the other batches.
"""

import csv
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.datasets.tables.dialect import Dialect, find_dialect, split_lines
from infolens.datasets.tables.layout import Cells, filled, listed, tidy_cells

_HEAD_CHARACTERS = 1 << 18
_BATCH_CHARACTERS = 1 << 22
_LARGEST_BATCH = 1 << 28
_WIDE = 2000  # Arrow reserves a whole batch of memory for each column, which is slow beyond this.


def read_delimited(
    text: IO[str], name: str, delimiter: str | None, on_batch: Callable[[int], None]
) -> Cells:
    """The cells of a delimited file. `on_batch` hears how many bytes they take so far."""
    csv.field_size_limit(2**31 - 1)
    head = text.readlines(_HEAD_CHARACTERS)
    while len(head) < 8 and (line := text.readline()):
        head.append(line)
    if head:
        head[0] = head[0].removeprefix("\ufeff")

    dialect = find_dialect(head, name, delimiter)
    if any("\0" in column for column in dialect.header.names):
        raise UnicodeError("NUL is valid UTF-8, but no part of a name")
    body = _Body(text, name, dialect)
    # Each batch has a fixed cost for every column, so wide tables get large ones.
    size = min(max(_BATCH_CHARACTERS, 4000 * max(map(len, head))), _LARGEST_BATCH)
    batches, held = [body.schema.empty_table()] if len(head) == dialect.header_lines else [], 0
    lines = head[dialect.header_lines :] + text.readlines(size)
    while lines:
        batches.append(body.read(lines))
        held += sum(map(len, lines)) + 4 * len(lines) * len(body.schema)
        on_batch(held)
        lines = text.readlines(size)
    header = replace(dialect.header, notes=dialect.header.notes + body.notes())
    return tidy_cells(header, pa.concat_tables(batches), name, dialect.delimiter)


class _Body:
    """Cuts the lines below the header, batch by batch, and refuses rows of another width."""

    def __init__(self, text: IO[str], name: str, dialect: Dialect) -> None:
        self.text, self.name, self.delimiter = text, name, dialect.delimiter
        self.names = dialect.header.names
        self.schema = pa.schema((str(i), pa.string()) for i in range(len(self.names)))
        self.lines_read = dialect.header_lines
        self.remarks: list[str] = []
        self.cut_row: InputError | None = None

    def read(self, lines: list[str]) -> pa.Table:
        if (batch := self._read_regular(lines)) is not None:
            if self.cut_row:
                raise self.cut_row
            self.lines_read += len(lines)
            return batch
        return _table_of(self._rows(lines), self.schema)

    def notes(self) -> tuple[Note, ...]:
        if not self.remarks:
            return ()
        lines = counted(len(self.remarks), "line")
        return (
            Note("skipped-rows", self.name, f"skipped {lines} of remarks: {listed(self.remarks)}"),
        )

    def _read_regular(self, lines: list[str]) -> pa.Table | None:
        """Arrow's much faster reading, if each line is one full row."""
        if len(self.names) > _WIDE:
            return None
        data = "".join(lines).encode()
        spaced_quote = b'"' in data and f'{self.delimiter} "'.encode() in data
        if self.delimiter == " " or lines[-1].count('"') % 2 or spaced_quote:
            return None
        try:
            batch = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(
                    column_names=self.schema.names, block_size=len(data) + 1, use_threads=False
                ),
                pyarrow.csv.ParseOptions(delimiter=self.delimiter),
                pyarrow.csv.ConvertOptions(column_types=self.schema, check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        return batch if len(batch) == len(lines) else None

    def _rows(self, lines: list[str]) -> Iterator[list[str]]:
        """The rows that start in `lines`. The last may run on into the rest of the file."""
        width, last_line = len(self.names), self.lines_read + len(lines)
        named = max(i for i, cell in enumerate(self.names) if cell) + 1
        source: list[str] = []
        below_gap = False
        for row in split_lines(_recorded(chain(lines, self.text), source), self.delimiter):
            if len(source) > 1:
                self._check_quotes(source)
            if not (count := len(filled(row))):
                below_gap = True
            elif len(row) >= named and not filled(row[width:]):
                if self.cut_row:
                    raise self.cut_row
                below_gap = False
                yield row[:width] + [""] * (width - len(row))
            elif row[0].startswith("#"):
                self.remarks.append(source[0].strip())
            elif count == 1 or (below_gap and " " in row[0].strip()):
                # A footnote, unless a full row follows.
                self.remarks.append(source[0].strip())
                self.cut_row = self.cut_row or self._ragged(row, source[0])
            else:
                raise self.cut_row or self._ragged(row, source[0])
            self.lines_read += len(source)
            source.clear()
            if self.lines_read >= last_line:
                return

    def _check_quotes(self, source: list[str]) -> None:
        """A stray quote would silently swallow every row up to the next one."""
        try:
            list(split_lines(source, self.delimiter, strict=True))
        except csv.Error as error:
            raise InputError(
                f"{self.name}, line {self.lines_read + 1:,}: a quote is opened and not closed in "
                f'{listed([source[0].strip()])}. Close it; inside quotes, write " as "".'
            ) from error

    def _ragged(self, row: list[str], line: str) -> InputError:
        return InputError(
            f"{self.name}, line {self.lines_read + 1:,}: {listed([line.strip()])} has "
            f"{counted(len(row), 'cell')} and the header has {len(self.names):,}. Mend that line, "
            f"or name the delimiter with --delimiter if it is not {self.delimiter!r}."
        )


def _table_of(rows: Iterator[list[str]], schema: pa.Schema) -> pa.Table:
    """Transpose `rows` as one array, and so hold few of their cells as Python strings at a time."""
    cells, width = chain.from_iterable(rows), len(schema)
    parts = [pa.array(part, pa.string()) for part in iter(lambda: list(islice(cells, 1 << 16)), [])]
    flat = pa.chunked_array(parts, pa.string()).combine_chunks()
    height = len(flat) // width
    flat = flat.take(np.arange(len(flat), dtype=np.int32).reshape(height, width).T.ravel())
    return pa.Table.from_arrays(
        [flat.slice(i * height, height) for i in range(width)], schema=schema
    )


def _recorded(lines: Iterator[str], record: list[str]) -> Iterator[str]:
    for line in lines:
        record.append(line)
        yield line
