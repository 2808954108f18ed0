"""Parquet: one file, or the parts of one table as Spark and Dask write them."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from infolens.core.progress import Progress
from infolens.data.tables import cells
from infolens.data.tables.cells import Cells, check_table_size
from infolens.data.tables.layout import unique_names
from infolens.data.tables.parts import in_one_table, shared_schema

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
PARQUET_START = b"PAR1\x15"
_SET_ASIDE = b"ARROW:unused"  # As long as the key that it replaces.
_READ_BYTES = 1 << 20
_FEWEST_ROWS = 1000  # Of a batch, which has a cost for every column.


def read_parquet(file: IO[bytes], name: str, streamed: bool, progress: Progress) -> Iterator[Cells]:
    """The columns of a Parquet file. An index that pandas stored counts if it has a name."""
    metadata, done = _open(file).metadata, 0
    if not streamed:
        check_table_size(_memory_needed(metadata), name)
    for batch in _read(file, streamed):
        yield batch
        if len(batch.columns) < metadata.num_rows:
            progress(
                f"Reading {name}", done := done + len(batch.columns), metadata.num_rows, "rows"
            )


def read_parts(
    parts: Sequence[str],
    open_part: Callable[[str], IO[bytes]],
    name: str,
    streamed: bool,
    progress: Progress,
) -> Iterator[Cells]:
    """The table that Parquet files hold together, part by part."""
    needed, schemas, done = 0, [], count(1)
    for part in parts:
        with open_part(part) as file:
            parquet = _open(file)
            needed += _memory_needed(parquet.metadata)
            schemas.append(_named(parquet.schema_arrow.empty_table(), parquet).columns.schema)
        if not streamed:
            check_table_size(needed, name)

    def read(part: str) -> Iterator[Cells]:
        with open_part(part) as file:
            yield from _read(file, streamed)
        if needed > cells.BATCH_BYTES:
            progress(f"Reading {name}", next(done), len(parts), "files")

    return in_one_table(parts, read, name, shared_schema(schemas, name))


def _memory_needed(metadata: pq.FileMetaData) -> int:
    stored = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    return int(2 * max(stored, 4 * metadata.num_rows * metadata.num_columns))


def _open(file: IO[bytes]) -> pq.ParquetFile:
    # In nanoseconds, the default for Spark's INT96, dates after 2262 would wrap around.
    # Without a buffer of its own, Arrow would hold a whole row group, however large.
    options = {"coerce_int96_timestamp_unit": "us", "pre_buffer": False, "buffer_size": _READ_BYTES}
    try:
        return pq.ParquetFile(file, **options)
    except pa.ArrowNotImplementedError:
        return pq.ParquetFile(file, metadata=_without_arrow_types(file), **options)


def _without_arrow_types(file: IO[bytes]) -> pq.FileMetaData:
    """The metadata with only Parquet's own types, since Arrow rejects Polars' Int128 among its."""
    file.seek(-8, io.SEEK_END)
    file.seek(-8 - int.from_bytes(file.read(4), "little"), io.SEEK_END)
    return pq.read_metadata(io.BytesIO(file.read().replace(b"ARROW:schema", _SET_ASIDE)))


def _with_wide_integers(table: pa.Table, parquet: pq.ParquetFile) -> pa.Table:
    """Polars writes an Int128 as 16 plain bytes, which are those of a whole decimal in Arrow."""
    if _SET_ASIDE in (parquet.metadata.metadata or {}):
        for position, field in enumerate(table.schema):
            if field.type == pa.binary(16):
                numbers = table[position].combine_chunks().view(pa.decimal128(38))
                table = table.set_column(position, field.name, numbers)
    return table


def _read(file: IO[bytes], streamed: bool) -> Iterator[Cells]:
    parquet = _open(file)
    if not streamed or not (rows := parquet.metadata.num_rows):
        yield _named(parquet.read(use_threads=False), parquet)
        return
    size = max(cells.BATCH_BYTES * rows // _memory_needed(parquet.metadata), _FEWEST_ROWS)
    for batch in parquet.iter_batches(size, use_threads=False):
        yield _named(pa.table(batch), parquet)


def _named(table: pa.Table, parquet: pq.ParquetFile) -> Cells:
    table = _with_wide_integers(table, parquet).replace_schema_metadata()
    given = table.column_names
    kept = [i for i, column in enumerate(given) if not _UNNAMED_INDEX.fullmatch(column)]
    names, notes = unique_names([given[i].strip() for i in kept])
    return Cells(table.select(kept).rename_columns(names), tuple(notes), typed=True)
