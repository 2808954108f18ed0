"""One table in many files, as Spark, Hive and Dask write it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

import pyarrow as pa

from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.data.tables.cells import Cells
from infolens.data.tables.layout import listed

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def join_parts(parts: Mapping[str, Cells], name: str) -> Cells:
    """The rows of all `parts`, and a column for each key of their paths, such as year=2024/."""
    paths = list(parts)
    first = parts[paths[0]]
    tables = [_with_keys(cells.columns, path) for path, cells in parts.items()]
    for path, table in zip(paths, tables, strict=True):
        if odd := sorted(set(tables[0].column_names) ^ set(table.column_names)):
            raise InputError(
                f"{name} holds different tables: only one of {paths[0]} and {path} has "
                f"{listed(odd)}. Give one file, or a folder of parts with the same columns."
            )
    try:
        table = pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowTypeError as error:
        raise InputError(f"The parts of {name} differ in their types: {error}.") from error
    for position in range(first.columns.num_columns, table.num_columns):
        keys = _typed_key(table[position]) if first.typed else table[position].fill_null("")
        table = table.set_column(position, table.field(position).name, keys)
    message = f"joined the rows of {len(parts):,} files: {listed(paths)}"
    notes = [Note("joined-files", name, message)] if len(parts) > 1 else []
    notes += dict.fromkeys(note for cells in parts.values() for note in cells.notes)
    return replace(first, columns=table, notes=tuple(notes))


def _with_keys(table: pa.Table, part: str) -> pa.Table:
    for key, value in re.findall(r"([^/=]+)=([^/]*)/", part):
        if unquote(key) not in table.column_names:
            cell = pa.scalar(None if value == _NO_PARTITION else unquote(value), pa.string())
            table = table.append_column(unquote(key), pa.repeat(cell, len(table)))
    return table


def _typed_key(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A partition's keys as numbers, truth values or dates, if they would be written back alike."""
    for kind in (pa.int64(), pa.float64(), pa.bool_(), pa.date32()):
        with suppress(pa.ArrowInvalid):
            keys = column.unique().drop_null()
            written = [key.lower().removesuffix(".0") for key in keys.to_pylist()]
            if keys.cast(kind).cast(pa.string()).to_pylist() == written:
                return column.cast(kind)
    return column
