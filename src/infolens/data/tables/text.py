"""CSV and TSV files: the rows below the header, read in batches, less remarks and footnotes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import InvalidRow

from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.tables import cutting
from infolens.data.tables.cells import Cells, FileOptions
from infolens.data.tables.dialect import Dialect, find_dialect
from infolens.data.tables.layout import EMPTY_ROW, HEAD_ROWS, Tidier, blank_rows, filled, listed
from infolens.data.tables.types import early_types

_HEAD_CHARACTERS = 1 << 18
_SMALLEST_BATCH = 1 << 22
_LARGEST_BATCH = 1 << 28
_LONGEST_CELL = 1 << 26


def read_delimited(text: IO[str], name: str, options: FileOptions) -> Iterator[Cells]:
    """The cells of a delimited file: in batches if they are `streamed`, and otherwise all at once.

    Unless they are wanted as text, a long file is cut straight into the types that its first rows
    suggest. `ArrowInvalid` is raised if a cell further down does not fit its type.
    """
    head = text.readlines(_HEAD_CHARACTERS)
    while len(head) < 8 and (line := text.readline()):
        head.append(line)
    if head:
        head[0] = head[0].removeprefix("\ufeff")
    dialect = find_dialect(head, name, options)
    if any("\0" in line for line in head[: max(dialect.heading_lines, 1)]):
        raise UnicodeError("NUL is valid UTF-8, but no part of a header")

    body = _Body(text, name, dialect, options)
    size = _batch_characters(head)
    first_rows = "".join(head[dialect.heading_lines :])
    batch = first_rows + text.read(size) + text.readline()
    is_long = size < min(len(batch), _LARGEST_BATCH)  # It has thousands of rows.
    if is_long and not options.as_text:
        body.types = early_types(body.cut(first_rows)[0])
        body.in_blocks = True
        size //= 2  # The later batches then fit in the memory that the first one leaves free.
    body.read(batch)
    while batch := text.read(size) + text.readline():
        # Only the last rows can be footnotes, so a whole batch of rows is always held back.
        if options.streamed and len(body.batches) > 1 and body.ends_in_data():
            yield body.hand_over(is_last=False)
        body.read(batch)
    yield body.hand_over(is_last=True)


def _with_empty_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    has_null_text = column.null_count and column.type != pa.float64()
    return column.fill_null("") if has_null_text else column


def _line_breaks(column: pa.ChunkedArray) -> int:
    contents = (chunk.buffers()[2].to_pybytes() for chunk in column.chunks)
    if not any(b"\n" in content or b"\r" in content for content in contents):  # Far quicker.
        return 0
    return int(pc.sum(pc.count_substring_regex(column, cutting.LINE_END)).as_py() or 0)


def _batch_characters(head: list[str]) -> int:
    """Each batch has a fixed cost for every column, so wide tables get large ones."""
    return min(max(_SMALLEST_BATCH, 4000 * max(map(len, head))), _LARGEST_BATCH)


class _Body:
    """Collects the rows below the header. A ragged row, of another width, leaves a blank one."""

    def __init__(self, text: IO[str], name: str, dialect: Dialect, options: FileOptions) -> None:
        self.keeps_empty_rows = options.like is not None
        self.tidier = Tidier(name, options.like, options.streamed)
        self.lines_above = dialect.heading_lines  # Of the rows in `batches`.
        self.has_quotes = False
        self.text, self.name, self.dialect, self.delimiter = text, name, dialect, dialect.delimiter
        names = dialect.heading.names
        self.types = [pa.string()] * len(names)
        self.named = max(position for position, cell in enumerate(names) if cell) + 1
        self.batches: list[pa.Table] = []
        self.has_bare_na = self.in_blocks = False
        self.remarks: list[str] = []
        self.ragged: dict[int, str] = {}  # By position among the rows.

    def cut(self, lines: str) -> tuple[pa.Table, list[InvalidRow]]:
        # In a lone column, a missing cell would be taken for an empty line.
        if self.dialect.quotes_text and len(self.types) > 1 and not self.has_bare_na:
            self.has_bare_na = cutting.has_bare_na(lines, self.delimiter)
        return cutting.cut(lines, self.delimiter, self.types, self.has_bare_na, self.in_blocks)

    def read(self, batch: str) -> None:
        batch = self._whole_rows(batch)
        self.has_quotes |= '"' in batch
        if self.keeps_empty_rows:
            batch = cutting.with_empty_rows_marked(batch, self.delimiter)
        table, ragged = self.cut(batch)
        if ragged:
            start = sum(map(len, self.batches))
            lines = "".join(self._mend(row, start + row.number - 1) + "\n" for row in ragged)
            mended, _ = self.cut(lines)
            places = [row.number - 1 - earlier for earlier, row in enumerate(ragged)]
            order = np.insert(np.arange(len(table)), places, len(table) + np.arange(len(mended)))
            table = pa.concat_tables([table, mended]).take(order)
        self.batches.append(table)
        if len(self.ragged) > HEAD_ROWS:
            raise self._refusal(min(self.ragged))

    def ends_in_data(self) -> bool:
        """Whether the latest batch starts with data, so that no footer can lie above it."""
        rows = self.batches[-1][:HEAD_ROWS]
        holds_data = ~blank_rows(rows) & ~np.asarray(pc.equal(rows[0], EMPTY_ROW).fill_null(False))
        if self.ragged and holds_data.any():
            self._judge_ragged(pa.concat_tables(self.batches))
        return bool(holds_data.any()) and not self.ragged

    def hand_over(self, is_last: bool) -> Cells:
        """The rows that were read so far, but for the latest batch unless it `is_last`."""
        count = len(self.batches) - (not is_last)
        table, heading = pa.concat_tables(self.batches[:count]), self.dialect.heading
        notes = heading.notes
        if self.has_bare_na:
            message = "read NA without quotes as missing, as R writes it"
            notes += (Note("missing-marks", self.name, message),)
            table = pa.table(list(map(_with_empty_text, table.columns)), table.column_names)
        if is_last:
            notes += self._judge_ragged(table)
        else:
            self.lines_above = self._line_of(len(table)) - 1
        del self.batches[:count]
        layout = replace(heading.layout, delimiter=self.delimiter, bare_na=self.has_bare_na)
        return self.tidier.tidy(replace(heading, notes=notes, layout=layout), table, is_last)

    def _judge_ragged(self, table: pa.Table) -> tuple[Note, ...]:
        """Refuse the ragged rows, unless they are footnotes below the last full row."""
        end = np.flatnonzero(~blank_rows(table)).max(initial=-1) + 1 if self.ragged else 0
        for earlier, (position, line) in enumerate(self.ragged.items()):
            cells = cutting.cut_rows(line, self.delimiter, 1)[0]
            below_gap = position > end + earlier
            is_prose = len(filled(cells)) <= 1 or (below_gap and " " in cells[0].strip())
            if position < end or not is_prose:
                raise self._refusal(position)
        if not (skipped := [*self.remarks, *self.ragged.values()]):
            return ()
        message = f"skipped {counted(len(skipped), 'line')} of remarks: {listed(skipped)}"
        return (Note("skipped-rows", self.name, message),)

    def _whole_rows(self, batch: str) -> str:
        """`batch`, and more of the file if it ends inside a quoted cell."""
        batch = cutting.without_indents(batch, self.delimiter)
        quote = 0
        while (found := cutting.find_open_quote(batch[quote:], self.delimiter)) is not None:
            quote += found
            if not cutting.ends_inside_cell(batch, quote) or not (more := self._rest_of_cell()):
                raise self._unclosed(batch, quote)
            batch = batch[:quote] + cutting.without_indents(batch[quote:] + more, self.delimiter)
        return batch

    def _rest_of_cell(self) -> str:
        """The next lines, up to one that closes a quote. There are none if it is not closed."""
        lines, size = [], 0
        while size < _LONGEST_CELL and (line := self.text.readline()):
            lines.append(line)
            if '"' in line.replace('""', ""):
                return "".join(lines)
            size += len(line)
        return ""

    def _unclosed(self, batch: str, quote: int) -> InputError:
        above = len(re.findall(cutting.LINE_END, batch[:quote]))
        line = re.split(cutting.LINE_END, batch, maxsplit=above + 1)[above]
        return InputError(
            f"{self.name}, line {self._line_of(sum(map(len, self.batches))) + above:,}: a quote is "
            f'opened and not closed in {listed([line])}. Close it; inside quotes, write " as "".'
        )

    def _mend(self, row: InvalidRow, position: int) -> str:
        """A line of the right width, which is blank unless only trailing delimiters were amiss."""
        bare: str = row.text.rstrip(self.delimiter + " \t")
        missing = len(self.types) - row.actual_columns + row.text.count(self.delimiter, len(bare))
        if not bare or (row.actual_columns >= self.named and missing >= 0):
            return bare + self.delimiter * int(missing)
        if bare.startswith(("#", "!series_matrix")):
            self.remarks.append(bare)
        else:
            self.ragged[position] = row.text
        return ""

    def _line_of(self, position: int) -> int:
        """The line on which the row at `position` starts. Cells may hold line breaks."""
        may_break = position and self.has_quotes
        above = pa.concat_tables(self.batches)[:position].columns if may_break else []
        breaks = sum(_line_breaks(column) for column in above if column.type != pa.float64())
        return self.lines_above + position + 1 + breaks

    def _refusal(self, position: int) -> InputError:
        line = self.ragged[position]
        cells = counted(len(cutting.cut_rows(line, self.delimiter, 1)[0]), "cell")
        return InputError(
            f"{self.name}, line {self._line_of(position):,}: {listed([line.strip()])} has {cells} "
            f"and the header has {len(self.types):,}. Mend that line, or name the delimiter with "
            f"{option('delimiter')} if it is not {self.delimiter!r}."
        )
