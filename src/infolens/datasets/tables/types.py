"""Text cells become typed columns.

Columns are typed in blocks, as arrays of shape (columns, rows), so that 100,000 short columns
cost no more than a few long ones.
"""

from collections import Counter
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infolens.core.arrays import Array, Booleans, Floats
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.progress import Progress, tracked
from infolens.datasets.tables.labels import read_labels, unify_accents
from infolens.datasets.tables.layout import Cells, listed
from infolens.datasets.tables.numbers import (
    MISSING,
    MISSING_AMONG_NUMBERS,
    evident_decimal,
    matches,
    read_both_ways,
    read_plain,
)

_BLOCK_CELLS = 1 << 15
_SAMPLE_CELLS = 5000
_EXACT_INTEGERS = 2.0**53
_MISSING, _MARKS = pa.array(MISSING), pa.array(MISSING_AMONG_NUMBERS)
_PADDED = r"^[-+]?0\d+$"


def type_columns(
    cells: Cells, name: str, decimal: str | None, progress: Progress
) -> tuple[pd.DataFrame, list[Note]]:
    """A frame of numbers, truth values, dates and text, and notes on doubtful columns."""
    table = cells.columns
    typing = _Typing(table, name, decimal, cells.delimiter)
    step = max(1, _BLOCK_CELLS // len(table))
    for start in tracked(range(0, table.num_columns, step), "Typing columns", progress):
        block = range(start, min(start + step, table.num_columns))
        typing.read(block, _joined([table[position] for position in block]))
    return typing.frame(), typing.all_notes()


def _joined(columns: list[pa.ChunkedArray]) -> pa.Array:
    chunks = [chunk for column in columns for chunk in column.chunks]
    return pa.chunked_array(chunks, pa.string()).cast(pa.large_string()).combine_chunks()


class _Shelf:
    """Columns of one dtype, in one array. Room that is never written takes no memory."""

    def __init__(self, table: pa.Table, dtype: type) -> None:
        self.values: Array = np.empty((table.num_columns, len(table)), dtype)
        self.positions: list[int] = []

    def add(self, block: range, values: Floats, chosen: Booleans) -> None:
        start = len(self.positions)
        self.positions += compress(block, chosen)
        self.values[start : len(self.positions)] = values if chosen.all() else values[chosen]

    def frame(self) -> pd.DataFrame:
        values = self.values[: len(self.positions)]
        return pd.DataFrame(values.T, columns=self.positions, copy=False)


class _Typing:
    """Collects typed columns, by their positions."""

    def __init__(self, table: pa.Table, name: str, decimal: str | None, delimiter: str | None):
        self.name, self.names, self.rows = name, table.column_names, len(table)
        spread = range(0, table.num_columns, table.num_columns // 500 + 1)
        sample = _joined([table[i][: _SAMPLE_CELLS // len(spread)] for i in spread])
        self.given, self.decimal = decimal, decimal or evident_decimal(sample)
        # Semicolons are how spreadsheets save CSV in places where 1.234 is over a thousand.
        self.point_is_decimal = self.decimal == "." or (not self.decimal and delimiter != ";")
        self.integers, self.floats = _Shelf(table, np.int64), _Shelf(table, np.float64)
        self.others: dict[int, Any] = {}
        self.notes: list[Note] = []
        self.marks: Counter[str] = Counter()

    def read(self, block: range, cells: pa.Array) -> None:
        values, missing = self._read_plain(cells), np.zeros((len(block), self.rows), bool)
        if values is None or np.isnan(values).any():
            cells = pc.utf8_trim_whitespace(cells)
            is_mark = pc.is_in(cells, _MARKS)
            missing = self._by_column(is_mark)
            values = self._read_plain(pc.if_else(is_mark, None, cells))
        if values is None:
            values, numeric = self._read_spelled(block, cells, missing)
        else:
            numeric = np.ones(len(block), bool)
        # A column of nothing but marks, such as None and NA, is one of labels.
        if (empty := missing.all(axis=1)).any():
            numeric &= ~empty | self._by_column(pc.is_in(cells, _MISSING)).all(axis=1)
        whole = numeric & ((values == np.rint(values)) | missing).all(axis=1)
        if whole.any():
            numeric &= ~self._codes(block, cells, values, whole)

        if whole.any():
            whole &= numeric & (np.abs(values) < _EXACT_INTEGERS).all(axis=1)
        self.integers.add(block, values, whole)
        self.floats.add(block, values, numeric & ~whole)
        for offset in np.flatnonzero(~numeric):
            self._read_labels(block[offset], cells.slice(offset * self.rows, self.rows))
        if missing.any():
            marks = cells.filter((missing & numeric[:, None]).ravel()).value_counts()
            self.marks.update({mark["values"]: mark["counts"] for mark in marks.to_pylist()})

    def frame(self) -> pd.DataFrame:
        others = pd.DataFrame(self.others, index=range(self.rows), copy=False)
        parts = [others, self.integers.frame(), self.floats.frame()]
        frame = pd.concat([part for part in parts if part.shape[1]], axis=1).sort_index(axis=1)
        frame.columns = self.names
        return frame

    def all_notes(self) -> list[Note]:
        del self.marks[""]
        if not self.marks:
            return self.notes
        cells, marks = counted(self.marks.total(), "cell"), listed(list(self.marks), 5)
        return [
            *self.notes,
            Note("missing-marks", self.name, f"read {marks} as missing in {cells}"),
        ]

    def _by_column(self, values: Any) -> Array:
        return np.asarray(values).reshape(-1, self.rows)

    def _note(self, position: int, message: str) -> None:
        self.notes.append(Note("column-reading", self.names[position], message))

    def _read_plain(self, cells: pa.Array) -> Floats | None:
        if not self.point_is_decimal:
            if pc.any(pc.match_substring(cells, ".")).as_py():
                return None
            if self.decimal == ",":
                cells = pc.replace_substring(cells, ",", ".")
        values = read_plain(cells)
        return None if values is None else self._by_column(values)

    def _read_spelled(
        self, block: range, cells: pa.Array, missing: Booleans
    ) -> tuple[Floats, Booleans]:
        """The values of a block that is not all plain numbers, and which columns are numeric."""
        encoded = cells.dictionary_encode()
        readings, codes = read_both_ways(encoded.dictionary), self._by_column(encoded.indices)
        point, comma = readings.with_point[codes], readings.with_comma[codes]
        units = readings.units[codes]
        unit = np.where(missing, 0, units).max(axis=1)
        fits = units == unit[:, None]
        by_point = (missing | (fits & ~np.isnan(point))).all(axis=1)
        by_comma = (missing | (fits & ~np.isnan(comma))).all(axis=1)
        numeric = by_point | by_comma
        differs = (point != comma) & ~missing

        def example(offset: int, where: Booleans) -> str:
            return str(cells[offset * self.rows + int(where[offset].argmax())].as_py())

        for i in np.flatnonzero(by_point & by_comma & differs.any(axis=1)).tolist():
            by_point[i] = self._settle(block[i], example(i, differs)) == "."
        for i in np.flatnonzero(numeric & (unit > 0)).tolist():
            self._note(block[i], f"read cells such as {example(i, ~missing)!r} as bare numbers")
        is_number = ~(np.isnan(point) & np.isnan(comma))
        odd = ~missing & ~is_number
        for i in np.flatnonzero(~numeric & (is_number.sum(axis=1) > odd.sum(axis=1))).tolist():
            cause = "they differ in their unit or decimal mark"
            if odd[i].any():
                cause = f"row {odd[i].argmax() + 1:,} holds {listed([example(i, odd)])}"
            self._note(block[i], f"mostly numbers, but read as text, since {cause}")
        return np.where(by_point[:, None], point, comma), numeric

    def _settle(self, position: int, example: str) -> str:
        """The decimal mark of a column whose cells, such as 1,234, fit both."""
        decimal = self.decimal or ("." if self.point_is_decimal and "." in example else None)
        if decimal is None:
            raise InputError(
                f"{self.name}: {example!r} in column {self.names[position]!r} may have a decimal "
                "mark or a thousands mark. Name the decimal mark with --decimal . or --decimal ,"
            )
        if not self.given and (decimal == "," or "," in example):
            mark = "thousands" if decimal not in example else "decimal"
            self._note(position, f"read {example!r} as having a {mark} mark; see --decimal")
        return decimal

    def _codes(self, block: range, cells: pa.Array, values: Floats, whole: Booleans) -> Booleans:
        """The columns of whole numbers that would lose leading zeros or digits as floats."""
        suspects = self._by_column(pc.starts_with(cells, "0")) & (values != 0) & whole[:, None]
        suspects[suspects] = matches(cells.filter(suspects.ravel()), _PADDED)
        long = (np.abs(values) >= _EXACT_INTEGERS) & whole[:, None]
        long[long] = matches(cells.filter(long.ravel()), r"^[-+]?\d+$")
        codes = suspects | long
        for i in np.flatnonzero(codes.any(axis=1)).tolist():
            example = cells[i * self.rows + int(codes[i].argmax())].as_py()
            self._note(block[i], f"read as text, to keep every digit of {listed([example])}")
        return np.asarray(codes.any(axis=1))

    def _read_labels(self, position: int, cells: pa.Array) -> None:
        if not pc.all(pc.string_is_ascii(cells)).as_py():
            encoded = cells.dictionary_encode()
            cells = unify_accents(encoded.dictionary).take(encoded.indices)
        cells = pa.concat_arrays([cells])  # Older Arrow's if_else garbles a slice of text.
        labels = pc.if_else(pc.is_in(cells, _MISSING), None, cells)
        self.others[position], remark = read_labels(labels)
        if remark:
            self._note(position, remark)
