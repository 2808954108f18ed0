"""Parquet: one file, or the parts of one table as Spark and Dask write them."""

import re
from collections.abc import Callable, Sequence
from typing import IO

import pyarrow.parquet as pq

from infolens.data.tables.cells import Cells, check_table_size
from infolens.data.tables.layout import unique_names
from infolens.data.tables.parts import join_parts

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
PARQUET_START = b"PAR1\x15"


def read_parquet(file: IO[bytes], name: str) -> Cells:
    """The columns of a Parquet file. An index that pandas stored counts if it has a name."""
    check_table_size(_memory_needed(file), name)
    return _read(file)


def read_parts(parts: Sequence[str], open_part: Callable[[str], IO[bytes]], name: str) -> Cells:
    """The table that Parquet files hold together."""
    needed = 0
    for part in parts:
        with open_part(part) as file:
            needed += _memory_needed(file)
        check_table_size(needed, name)
    read = {}
    for part in parts:
        with open_part(part) as file:
            read[part] = _read(file)
    return join_parts(read, name)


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
