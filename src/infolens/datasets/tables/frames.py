"""Tables that already have types: DataFrames and Parquet files."""

from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.datasets.tables.layout import Cells, check_table_size, unique_names


def read_parquet(file: IO[bytes], name: str) -> Cells:
    """The columns of a Parquet file. An index that pandas stored counts if it has a name."""
    parquet = pq.ParquetFile(file)
    metadata = parquet.metadata
    stored = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    check_table_size(2 * max(stored, 4 * metadata.num_rows * metadata.num_columns), name)
    table = parquet.read(use_threads=False).replace_schema_metadata()
    given = table.column_names
    kept = [i for i, column in enumerate(given) if not column.startswith("__index_level_")]
    names, notes = unique_names([given[i].strip() for i in kept])
    return Cells(table.select(kept).rename_columns(names), tuple(notes), typed=True)


def frame_from_arrow(table: pa.Table, name: str) -> tuple[pd.DataFrame, list[Note]]:
    """Arrow columns as a frame of numbers, truth values, dates and text."""
    for position, field in enumerate(table.schema):
        if pa.types.is_decimal(field.type):
            table = table.set_column(position, field.name, table[position].cast(pa.float64()))
    frame = table.to_pandas(date_as_object=False, use_threads=False)
    return tidy_frame(frame, name)


def tidy_frame(frame: pd.DataFrame, name: str) -> tuple[pd.DataFrame, list[Note]]:
    """`frame` with unique text names and a plain index, less its columns of lists or bytes."""
    given = [
        " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)
        for label in frame.columns
    ]
    names, notes = unique_names(given)
    frame = frame.set_axis(names, axis=1).reset_index(drop=True)
    objects = [column for column, dtype in frame.dtypes.items() if dtype.kind == "O"]
    nested = [column for column in objects if not _holds_values(frame[column])]
    notes += [
        Note("set-aside", column, "set aside: it holds lists, records or bytes")
        for column in nested
    ]
    frame = frame.drop(columns=nested) if nested else frame
    if frame.empty:
        raise InputError(f"{name} has no rows or no columns. Check that it is complete.")
    return frame, notes


def _holds_values(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.StringDtype | pd.CategoricalDtype):
        return True
    kinds = set(map(type, column.dropna()))
    return not any(hasattr(kind, "__len__") and not issubclass(kind, str) for kind in kinds)
