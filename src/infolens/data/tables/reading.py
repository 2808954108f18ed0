"""Tables from disk: text, Parquet and workbooks, compressed or not, and folders of them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pyarrow.types import is_decimal, is_integer

from infolens.core.arrays import Floats, Integers
from infolens.core.errors import InputError
from infolens.core.files import PathOrText
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.core.progress import Progress, silent
from infolens.data.tables.cells import Cells, FileOptions
from infolens.data.tables.columns import REWRITINGS, ColumnReader
from infolens.data.tables.conforming import Conformer, conform, match_columns
from infolens.data.tables.describing import describe_columns
from infolens.data.tables.files import read_cells, stream_cells
from infolens.data.tables.frames import frame_from_any, is_numbered
from infolens.data.tables.inferring import infer_from_text, infer_timestamps
from infolens.data.tables.layout import listed
from infolens.data.tables.numbers import evident_decimal
from infolens.data.tables.pixels import pixel_notes
from infolens.data.tables.schema import ColumnFormat, Layout, Schema, folded
from infolens.data.tables.types import type_columns

_MOST_NOTES = 20
_QUICK_CELLS = 10**6  # Fewer are typed too fast to show progress.


@dataclass(frozen=True, eq=False)
class Scan:
    """Which rows stand for a long table.

    Attributes
    ----------
    positions : ndarray of shape (n,)
        In the whole table.
    weights : ndarray of shape (n,) or None
        How many rows each stands for, unless the classes are in proportion.
    labelled : int
        How many rows of the whole table have a target, and how many are `unlabelled`.
    scale : float
        How many labelled rows there are for each in the sample.
    thinned_entity : str or None
        The column that names entities, if the sample could not keep those whole.
    """

    positions: Integers
    weights: Floats | None
    labelled: int
    unlabelled: int
    scale: float
    thinned_entity: str | None


@dataclass(frozen=True)
class Table:
    """A table with typed columns.

    Attributes
    ----------
    name : str
        What messages and reports call it.
    frame : DataFrame
        Its column names are unique strings.
    notes : tuple of Note
        What reading skipped or assumed.
    reread : callable or None
        Gives the cells as the file holds them, so that they can be copied unchanged.
    row_names : tuple of str
        The first cells of the header and of the rows that were skipped below it.
    layout, spelled, decimal
        What the file showed and `frame` does not. `schema` sums them up.
    rewritten : set of str
        The columns whose text says more than their values, such as <0.5 or 1h 30m.
    originals : dict of Series
        The columns that had another type before they were seen to hold dates or the like.
    rows_above : int
        How many rows of the file come before those of a batch.
    file : TableFile or None
        What the table was read from.
    scan : Scan or None
        Which rows `frame` has, unless it has all.
    """

    name: str
    frame: pd.DataFrame
    notes: tuple[Note, ...] = ()
    reread: Callable[[], Cells] | None = field(default=None, repr=False, compare=False)
    row_names: tuple[str, ...] = ()
    layout: Layout = field(default_factory=Layout, repr=False)
    spelled: Mapping[str, ColumnFormat] = field(default_factory=dict, repr=False)
    decimal: str = field(default="", repr=False)
    rewritten: frozenset[str] = field(default=frozenset(), repr=False)
    originals: Mapping[str, pd.Series] = field(default_factory=dict, repr=False)
    rows_above: int = 0
    file: "TableFile | None" = field(default=None, repr=False, compare=False)
    scan: Scan | None = field(default=None, repr=False)

    @property
    def positions(self) -> Integers:
        """Of the rows of `frame`, in the whole table."""
        if self.scan is not None:
            return self.scan.positions
        return self.rows_above + np.arange(len(self.frame))

    @cached_property
    def schema(self) -> Schema:
        """How each column was read, for reading new rows `like` these."""
        columns = describe_columns(self.frame, self.spelled, self.decimal)
        return Schema(tuple(columns), columns, layout=self.layout)

    def undated(self, names: Iterable[str]) -> "Table":
        """The table with those columns as they were given, if they were only inferred to be dates.

        A target or the name of a file may look like a Unix time.
        """
        dates = [n for n in names if n in self.originals and self.frame[n].dtype.kind == "M"]
        if not dates:
            return self
        frame = self.frame.copy()
        for name in dates:
            frame[name] = self.originals[name]
        notes = tuple(note for note in self.notes if note.subject not in dates)
        return replace(self, frame=frame, notes=notes)

    def layout_advice(self, wanted: str | Sequence[str] | None) -> str:
        """What to add to an error about the `wanted` columns, if the layout may be its cause."""
        asked = wanted if isinstance(wanted, list | tuple) else [wanted or ""]
        names = {folded(str(name)) for name in asked} - set(map(folded, self.frame.columns))
        # Only a file can be read again in another way.
        first_cells = map(str, [*self.row_names, *self.frame.iloc[:, 0]] if self.reread else [])
        if rows := [cell for cell in first_cells if folded(cell) in names]:
            return (
                f" {rows[0]!r} is the name of a row. If each column of the file is an example, "
                f"use {option('transpose', True)}."
            )
        if self.frame.columns[0].startswith("!Sample_"):
            return f" A GEO series matrix has a gene in each row: use {option('transpose', True)}."
        if any(note.kind == "header" for note in self.notes):
            return f" If the file has no header, use {option('no_header', True)}."
        return ""


def read_table(
    source: PathOrText | bytes,
    *,
    name: str | None = None,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    no_header: bool = False,
    transpose: bool = False,
    like: Schema | None = None,
    progress: Progress = silent,
) -> Table:
    """Read a table, whose format is told by its content.

    Parameters
    ----------
    source : path or bytes
    name : str, optional
        What messages call the table: the file's name by default.
    encoding, delimiter : str
        Of a text file. The delimiter is found where it is a comma, semicolon, tab or bar.
    decimal : {".", ","}, optional
        Settles cells such as 1,234, where no other number in the file does.
    sheet : str, optional
        Settles which table to read, where a workbook, a zip or a folder has several.
    no_header : bool
        The first row is data. Columns are named by position: "column 1", "column 2"...
    transpose : bool
        Each row of the file is a variable, named in its first cell, and each column an example.
    like : Schema, optional
        Of an earlier table. Only its columns are read, by name, as the types that they had there.
        Every row is kept, and a cell that does not fit its type is missing, with a note.
    """
    options = FileOptions(encoding, delimiter, sheet, no_header, transpose, like=like)
    file = TableFile.of(source, options, name, decimal)
    if like and like.layout.transpose and not transpose:
        with suppress(InputError):  # The new file may have an example in each row after all.
            return replace(file, options=replace(options, transpose=True)).read(progress)
    return file.read(progress)


def read_batches(
    source: PathOrText,
    like: Schema,
    *,
    decimal: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Iterator[Table]:
    """The rows of `read_table` in batches, so that a CSV or Parquet table of any length fits.

    Only the last batch has notes, which cover all of them.
    """
    if like.layout.transpose or options.get("transpose"):
        yield read_table(source, like=like, decimal=decimal, progress=progress, **options)
        return
    file = TableFile.of(source, FileOptions(**options, like=like), decimal=decimal)
    name, batches = file.name, file.batches(progress)
    cells = next(batches)
    reader = Conformer(like, name, decimal, cells.layout.delimiter)
    notes: dict[Note, None] = {}
    for following in chain(batches, [None]):
        notes |= dict.fromkeys(cells.notes)
        rows_above, frame = reader.rows_above, reader.conform(known_columns(cells, like, name))
        table = Table(name, frame, layout=cells.layout, rows_above=rows_above)
        if following is None:
            yield replace(table, notes=_first_notes([*notes, *reader.all_notes()], name))
        else:
            yield table
            cells = following


@dataclass(frozen=True)
class TableFile:
    """A file or folder, and how to read it. It can be read more than once."""

    source: Path | bytes
    options: FileOptions
    name: str
    decimal: str | None

    @classmethod
    def of(
        cls,
        source: PathOrText | bytes,
        options: FileOptions,
        name: str | None = None,
        decimal: str | None = None,
    ) -> Self:
        """A pipe is emptied now."""
        if decimal not in (None, ".", ","):
            raise InputError(f"{option('decimal')} takes a point or a comma, not {decimal!r}.")
        if isinstance(source, bytes):
            return cls(source, options, name or "table", decimal)
        path, name = Path(source).expanduser(), name or Path(source).absolute().name
        return cls(path.read_bytes() if path.is_fifo() else path, options, name, decimal)

    def read(self, progress: Progress = silent) -> Table:
        options = self.options
        as_text = options.transpose or self.decimal == "," or options.like is not None
        cells = read_cells(self.source, self.name, replace(options, as_text=as_text), progress)
        return self.typed(cells, progress)

    def batches(self, progress: Progress) -> Iterator[Cells]:
        return stream_cells(self.source, self.name, self.options, progress)

    def typed(self, cells: Cells, progress: Progress, positions: Integers | None = None) -> Table:
        """The table of the file's `cells`, or of those in the rows at some `positions`."""
        name, like = self.name, self.options.like
        if like:
            columns = known_columns(cells, like, name)
            frame, notes = conform(columns, like, name, self.decimal, cells.layout.delimiter)
            table = Table(name, frame, tuple(notes))
        elif cells.typed:
            table = table_from_frame(_typed_columns(cells), name, positions=positions)
        else:
            evident = evident_decimal(cells.columns)
            reader = ColumnReader(name, self.decimal, evident, cells.layout.delimiter, positions)
            table = _typed(cells, reader, progress)
        return replace(
            table,
            notes=_first_notes([*cells.notes, *table.notes], name),
            reread=partial(read_cells, self.source, name, replace(self.options, as_text=True)),
            row_names=cells.row_names,
            layout=cells.layout,
            file=self,
        )


def known_columns(cells: Cells, like: Schema, name: str) -> dict[str, Any]:
    """The columns to read `like` an earlier table, by their names there."""
    if cells.typed:
        frame = frame_from_any(_typed_columns(cells), name, trims=False)[0]
        header = frame.columns.tolist()
        names = {c: header[at] for c, at in match_columns(like, header, name, False).items()}
        # pandas would round long IDs to floats, where they are decimals or some are missing.
        whole = {f.name for f in cells.columns.schema if is_integer(f.type) or is_decimal(f.type)}
        exact = {c for c, own in names.items() if like.columns[c].type == "id" and own in whole}
        return {c: cells.columns[own] if c in exact else frame[own] for c, own in names.items()}
    places = match_columns(like, cells.columns.column_names, name, cells.layout.no_header)
    return {column: cells.columns[at] for column, at in places.items()}


def _typed_columns(cells: Cells) -> Any:
    if cells.sparse is None:
        return cells.columns
    return pd.concat([cells.columns.to_pandas(), cells.sparse], axis=1)


def _typed(cells: Cells, reader: ColumnReader, progress: Progress) -> Table:
    quick = len(cells.columns) * cells.columns.num_columns < _QUICK_CELLS
    frame = type_columns(cells.columns, reader, silent if quick else progress)
    table = _with_inferred(frame, infer_timestamps(frame, reader), reader)
    rewritten = frozenset(note.subject for note in reader.notes if note.kind in REWRITINGS)
    return replace(table, decimal=reader.plain_mark or "", rewritten=rewritten)


def _with_inferred(frame: pd.DataFrame, inferred: dict[str, Any], reader: ColumnReader) -> Table:
    """The table of `frame` with the `inferred` columns in place of its own."""
    originals = {column: frame[column] for column in inferred}
    for column, values in inferred.items():
        frame[column] = values
    notes = (*pixel_notes(frame, reader.name), *reader.all_notes())
    return Table(reader.name, frame, notes, spelled=reader.spelled, originals=originals)


def table_from_frame(
    frame: Any,
    name: str = "table",
    *,
    like: Schema | None = None,
    positions: Integers | None = None,
) -> Table:
    """A frame of pandas, Polars, Arrow or Dask as a `Table`. The frame itself is left as it is.

    `like` is as in `read_table`. Columns that are only numbered, as an array's are, are matched to
    it by position. A sample has the `positions` of its rows in the whole table.
    """
    by_position = like is not None and is_numbered(frame, like)
    frame, notes = frame_from_any(frame, name, trims=like is None)  # Conforming trims text too.
    if like is None:
        reader = ColumnReader(name, None, None, None, positions)
        inferred = infer_timestamps(frame, reader) | infer_from_text(frame, reader)
        table = _with_inferred(frame, inferred, reader)
        return replace(table, notes=_first_notes([*notes, *table.notes], name))
    header = frame.columns.tolist()
    places = match_columns(like, header, name, by_position)
    columns = {column: frame[header[at]] for column, at in places.items()}
    frame, notes = conform(columns, like, name, None, None)
    return Table(name, frame, _first_notes(notes, name))


def find_column(frame: pd.DataFrame, name: Hashable) -> str:
    """The column called `name`, in any letter case if that leaves no doubt. 4 finds "column 4"."""
    name = str(name)
    if name in frame.columns:
        return name
    if f"column {name}" in frame.columns:
        return f"column {name}"
    names = [str(column) for column in frame.columns]
    spellings: dict[str, list[str]] = {}
    for column in names:
        spellings.setdefault(folded(column), []).append(column)
    same = spellings.get(folded(name), [])
    if len(same) == 1:
        return same[0]
    if same:
        raise InputError(f"{name!r} could be any of {listed(same)}. Give the exact name.")
    if nearest := get_close_matches(folded(name), spellings):
        hint = f"Did you mean {' or '.join(repr(spellings[key][0]) for key in nearest)}?"
    elif len(names) == 1:
        hint = f"The only column is {listed(names)}. If that is several, use {option('delimiter')}."
    else:
        hint = f"The columns are {listed(names, 12)}."
    raise InputError(f"There is no column {name!r}. {hint}")


def _first_notes(notes: list[Note], name: str) -> tuple[Note, ...]:
    if len(notes) <= _MOST_NOTES:
        return tuple(notes)
    rest = [note.subject for note in notes[_MOST_NOTES:]]
    message = f"{counted(len(rest), 'more note')} from reading, on {listed(rest)}"
    return (*notes[:_MOST_NOTES], Note("more-notes", name, message))
