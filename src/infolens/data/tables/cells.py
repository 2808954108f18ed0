"""What the reader of every format takes and gives."""

from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

from infolens.core.notes import Note
from infolens.data.limits import check_memory
from infolens.data.tables.schema import Layout, Schema


@dataclass(frozen=True)
class FileOptions:
    """The options of `read_table`. With `as_text`, no cell is parsed as it is cut."""

    encoding: str = "utf-8"
    delimiter: str | None = None
    sheet: str | None = None
    no_header: bool = False
    transpose: bool = False
    as_text: bool = False
    like: Schema | None = None


@dataclass(frozen=True)
class Cells:
    """A table as its file holds it. Unless it is `typed`, its text has yet to be read.

    `row_names` are the first cells of the header and of the rows that were skipped below it.
    `sparse` holds further columns, which are nearly all zeros.
    """

    columns: pa.Table
    notes: tuple[Note, ...] = ()
    layout: Layout = field(default_factory=Layout)
    typed: bool = False
    row_names: tuple[str, ...] = ()
    sparse: pd.DataFrame | None = None


def check_table_size(needed: float, name: str) -> None:
    """Refuse a table whose reading needs more bytes than can be had."""
    check_memory(int(needed), f"Reading {name}", "Save a sample of its rows, or fewer columns.")
