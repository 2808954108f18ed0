"""Parquet: one file, or the parts of one table as Spark and Dask write them."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.data.tables.cells import Cells, check_table_size
from infolens.data.tables.layout import listed, unique_names

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(file: IO[bytes], name: str) -> Cells:
    """The columns of a Parquet file. An index that pandas stored counts if it has a name."""
    check_table_size(_memory_needed(file), name)
    return _read(file)


def read_parts(parts: Sequence[str], open_part: Callable[[str], IO[bytes]], name: str) -> Cells:
    """The rows of all `parts`, and a column for each key of their paths, such as year=2024/."""
    needed = 0
    for part in parts:
        with open_part(part) as file:
            needed += _memory_needed(file)
        check_table_size(needed, name)
    tables = []
    for part in parts:
        with open_part(part) as file:
            cells = _read(file)
        tables.append(_with_keys(cells.columns, part))
        if odd := sorted(set(tables[0].column_names) ^ set(tables[-1].column_names)):
            raise InputError(
                f"{name} holds different tables: only one of {parts[0]} and {part} has "
                f"{listed(odd)}. Give one file, or a folder of parts with the same columns."
            )
    try:
        table = pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowTypeError as error:
        raise InputError(f"The parts of {name} differ in their types: {error}.") from error
    for position in range(cells.columns.num_columns, table.num_columns):
        table = table.set_column(position, table.field(position).name, _typed_key(table[position]))
    message = f"joined the rows of {len(parts):,} files: {listed(parts)}"
    notes = [Note("joined-files", name, message)] if len(parts) > 1 else []
    return Cells(table, (*notes, *cells.notes), typed=True)


def _memory_needed(file: IO[bytes]) -> int:
    metadata = pq.read_metadata(file)
    stored = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    return int(2 * max(stored, 4 * metadata.num_rows * metadata.num_columns))


def _read(file: IO[bytes]) -> Cells:
    # In nanoseconds, the default for Spark's INT96, dates after 2262 would wrap around.
    parquet = pq.ParquetFile(file, coerce_int96_timestamp_unit="us")
    table = parquet.read(use_threads=False).replace_schema_metadata()
    given = table.column_names
    kept = [i for i, column in enumerate(given) if not _UNNAMED_INDEX.fullmatch(column)]
    names, notes = unique_names([given[i].strip() for i in kept])
    return Cells(table.select(kept).rename_columns(names), tuple(notes), typed=True)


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
