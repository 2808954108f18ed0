"""What the reader of every format takes and gives."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd
import pyarrow as pa

from infolens.core.notes import Note
from infolens.data.limits import check_memory
from infolens.data.tables.schema import Layout, Schema

BATCH_BYTES = 1 << 24


@dataclass(frozen=True)
class FileOptions:
    """The options of `read_table`. With `as_text`, no cell is parsed as it is cut.

    If they are `streamed`, CSV and Parquet files give their rows in batches, and may have any size.
    """

    encoding: str = "utf-8"
    delimiter: str | None = None
    sheet: str | None = None
    no_header: bool = False
    transpose: bool = False
    as_text: bool = False
    like: Schema | None = None
    streamed: bool = False


@dataclass(frozen=True)
class Cells:
    """A table as its file holds it. Unless it is `typed`, its text has yet to be read.

    `row_names` are the first cells of the header and of the rows that were skipped below it.
    `sparse` holds further columns, which are nearly all zeros. A batch keeps its `unnamed`
    columns even if they are empty, since a later batch may fill them.
    """

    columns: pa.Table
    notes: tuple[Note, ...] = ()
    layout: Layout = field(default_factory=Layout)
    typed: bool = False
    row_names: tuple[str, ...] = ()
    sparse: pd.DataFrame | None = None
    unnamed: tuple[str, ...] = ()


def joined(batches: Sequence[Cells]) -> Cells:
    """The rows of all `batches`, which have the same columns."""
    if len(batches) == 1:
        return batches[0]
    return replace(
        batches[0],
        columns=pa.concat_tables(cells.columns for cells in batches),
        notes=tuple(dict.fromkeys(note for cells in batches for note in cells.notes)),
        layout=replace(batches[0].layout, bare_na=any(cells.layout.bare_na for cells in batches)),
    )


def enlarged(batches: Iterable[Cells]) -> Iterator[Cells]:
    """The same rows in batches of `BATCH_BYTES` or more, since each batch has a fixed cost."""
    pending, size = list[Cells](), 0
    for cells in batches:
        if size >= BATCH_BYTES and len(cells.columns):
            yield joined(pending)
            pending, size = [], 0
        pending.append(cells)
        size += cells.columns.nbytes if len(cells.columns) else 0
    yield joined(pending)


def check_table_size(needed: float, name: str) -> None:
    """Refuse a table whose reading needs more bytes than can be had."""
    check_memory(int(needed), f"Reading {name}", "Save a sample of its rows, or fewer columns.")
