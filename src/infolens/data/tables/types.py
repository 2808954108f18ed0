"""Text cells become typed columns.

Plain numbers are read in blocks of shape (columns, rows), so that 100,000 short columns cost no
more than a few long ones. Any other column is read by itself, in `columns.py`.
"""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.progress import Progress, tracked
from infolens.data.tables import numbers
from infolens.data.tables.cells import check_table_size
from infolens.data.tables.columns import ColumnReader

_BLOCK_CELLS = 1 << 15
_SAMPLE_ROWS = 1000


def early_types(rows: pa.Table) -> list[pa.DataType]:
    """The types that the rest of a long file can be cut into, judging by its first `rows`.

    Plain fractions are parsed at once. Whole numbers are not, since 007 further down would make
    them codes.
    """
    has_points = numbers.evident_decimal(rows) == "."
    return [
        pa.float64() if has_points and _holds_fractions(column) else pa.string()
        for column in rows.columns
    ]


def _holds_fractions(cells: pa.ChunkedArray) -> bool:
    values = numbers.read_plain(cells.filter(pc.not_equal(cells, "")), ".")
    return values is not None and bool((values > np.floor(values)).any())


def type_columns(table: pa.Table, reader: ColumnReader, progress: Progress) -> pd.DataFrame:
    """A frame of numbers, truth values, dates and text. `reader` collects the doubts."""
    columns, names = table.columns, table.column_names
    check_table_size(table.get_total_buffer_size() + 8 * len(table) * len(columns), reader.name)
    integers, floats = _SameType(table, np.int64), _SameType(table, np.float64)
    others: dict[int, Any] = {}
    step = max(1, _BLOCK_CELLS // len(table))
    if set(table.schema.types) != {pa.string()}:  # Only text can be joined into blocks.
        step = 1

    for start in tracked(range(0, len(columns), step), "Typing columns", progress):
        block = np.arange(start, min(start + step, len(columns)))
        if columns[start].type == pa.float64():
            floats.add(block, columns[start].to_numpy())
            continue
        if (whole := numbers.read_whole(columns[start : start + step])) is not None:
            integers.add(block, whole.reshape(len(block), -1))
            continue
        values, numeric = _read_block(columns[start : start + step], reader)
        for row in np.flatnonzero(~numeric).tolist():
            read = reader.read(names[start + row], columns[start + row])
            if isinstance(read, np.ndarray):
                values[row], numeric[row] = read, True
            else:
                others[start + row] = read
        if numeric.any():
            is_whole = numeric & numbers.fit_integers(values).all(axis=1)
            for same_type, chosen in ((integers, is_whole), (floats, numeric & ~is_whole)):
                same_type.add(block[chosen], values[chosen])

    parts = [pd.DataFrame(others, copy=False), integers.frame(), floats.frame()]
    frame = pd.concat([part for part in parts if part.shape[1]], axis=1).sort_index(axis=1)
    frame.columns = names
    return frame


def _read_block(columns: list[pa.ChunkedArray], reader: ColumnReader) -> tuple[Floats, Booleans]:
    """The values of `columns`, and which of them are plain numbers. The rest have no values yet."""
    shape = len(columns), len(columns[0])
    read = None
    if len(columns) > 1 or _has_varied_numbers(columns[0], reader):
        text, read = reader.read_plain(numbers.joined(columns))
    if read is None and len(columns) == 1:
        return np.zeros(shape), np.zeros(1, bool)
    if read is None:
        values, plain = zip(*(_read_block([column], reader) for column in columns), strict=True)
        return np.vstack(values), np.hstack(plain)
    gaps = np.isnan(read).reshape(shape)
    codes = numbers.look_like_codes(text, read).reshape(shape)
    is_plain = np.asarray(~gaps.all(axis=1) & ~codes.any(axis=1))
    if gaps.any():
        reader.count_marks(text.filter((gaps & is_plain[:, None]).ravel()))
    return read.reshape(shape), is_plain


def _has_varied_numbers(column: pa.ChunkedArray, reader: ColumnReader) -> bool:
    """Whether to read every cell as a number. Otherwise reading the distinct ones is quicker."""
    if len(column) <= _SAMPLE_ROWS:
        return True
    distinct = column[:_SAMPLE_ROWS].unique()
    return 2 * len(distinct) > _SAMPLE_ROWS and reader.read_plain(distinct)[1] is not None


class _SameType:
    """Columns of one dtype, in one array. Room that is never written takes no memory."""

    def __init__(self, table: pa.Table, dtype: type) -> None:
        self.values: Array = np.empty((table.num_columns, len(table)), dtype)
        self.positions: list[int] = []

    def add(self, positions: Integers, values: Array) -> None:
        start = len(self.positions)
        self.positions += positions.tolist()
        self.values[start : len(self.positions)] = values

    def frame(self) -> pd.DataFrame:
        values = self.values[: len(self.positions)]
        return pd.DataFrame(values.T, columns=self.positions, copy=False)
