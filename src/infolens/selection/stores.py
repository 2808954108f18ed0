"""Three ways to hold coded columns and count them: as bytes, bit planes or sparse entries."""

from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np
from scipy import sparse

from infolens.core.arrays import Array, Integers
from infolens.core.notes import Note
from infolens.measures.codes import discretise
from infolens.measures.columns import Columns, blocks
from infolens.selection.counting_kernels import (
    count_codes,
    count_entries,
    count_planes,
    fill_level_zero,
    pack_rows,
)

_PLANE_PASSES = 200  # Beyond so many (level, cell) pairs, one pass over bytes is the quicker.
_PLANE_LEVELS = 10
_VECTOR_WORDS = 32


class Fill(Protocol):
    """Counts the columns at `positions` into zeroed tables of shape (positions, levels, cells)."""

    def __call__(self, positions: Integers, tables: Array) -> None: ...


class Store(Protocol):
    """Coded columns. The codes of column j lie below `levels[j]`."""

    @property
    def levels(self) -> Integers: ...

    def column(self, position: int) -> Array:
        """One column's codes."""

    def against(self, cell: Array, totals: Integers) -> Fill:
        """Prepare to count against the partition that puts row i in `cell[i]`."""


@dataclass(frozen=True, eq=False)
class ByteStore:
    """A byte for each value, in `codes` of shape (columns, rows)."""

    codes: Array
    levels: Integers

    def column(self, position: int) -> Array:
        return np.asarray(self.codes[position])

    def against(self, cell: Array, totals: Integers) -> Fill:
        return lambda positions, tables: count_codes(self.codes, positions, cell, tables)


@dataclass(frozen=True, eq=False)
class PlaneStore:
    """A bit for each row and each level but 0, so that 64 rows are counted at a stroke."""

    planes: Array
    levels: Integers
    rows: int

    def column(self, position: int) -> Array:
        octets = self.planes[position].view(np.uint8)
        bits = np.unpackbits(octets, axis=1, count=self.rows, bitorder="little")
        codes = np.arange(1, len(bits) + 1, dtype=np.uint8)
        return np.asarray((bits * codes[:, None]).max(axis=0))

    def against(self, cell: Array, totals: Integers) -> Fill:
        masks = np.zeros((len(totals), self.planes.shape[2]), np.uint64)
        _pack(cell == np.arange(len(totals), dtype=cell.dtype)[:, None], masks)

        def fill(positions: Integers, tables: Array) -> None:
            count_planes(self.planes, positions, masks, tables)
            fill_level_zero(totals, tables)

        return fill


@dataclass(frozen=True, eq=False)
class SparseStore:
    """Only the rows that lack their column's commonest level, which is numbered 0."""

    entries: sparse.csr_array
    levels: Integers

    def column(self, position: int) -> Array:
        return np.asarray(self.entries[[position]].toarray()[0])

    def against(self, cell: Array, totals: Integers) -> Fill:
        count = partial(count_entries, self.entries.indptr, self.entries.indices, self.entries.data)

        def fill(positions: Integers, tables: Array) -> None:
            count(positions, cell, tables)
            fill_level_zero(totals, tables)

        return fill


def store_columns(
    columns: Columns, bins: int | None, classes: int
) -> tuple[Store, tuple[Note, ...]]:
    """Code `columns` in the form that is quickest to count against a column and `classes`."""
    matrix = columns.matrix
    if sparse.issparse(matrix):
        return _sparse_store(columns, bins), ()
    if matrix.dtype.kind in "biu" and columns.discrete.all():
        # Small whole numbers are codes already, once each column starts from 0.
        matrix = matrix.view(np.uint8) if matrix.dtype == bool else matrix
        low = matrix.min(axis=0)
        levels = matrix.max(axis=0).astype(float) - low + 1
        if _suits_planes(levels.max(), classes, columns.rows):
            return _plane_store(matrix, low, levels.astype(np.int64)), ()
    coded = discretise(columns, bins)
    if _suits_planes(coded.levels.max(), classes, columns.rows):
        low = np.zeros(len(columns), np.uint8)
        return _plane_store(coded.codes.T, low, coded.levels), coded.notes
    return ByteStore(coded.codes, coded.levels), coded.notes


def _suits_planes(levels: float, classes: int, rows: int) -> bool:
    few = 2 <= levels <= _PLANE_LEVELS and (levels - 1) * levels * classes <= _PLANE_PASSES
    return bool(few and rows >= 64)


def _plane_store(matrix: Array, low: Array, levels: Integers) -> PlaneStore:
    rows, count = matrix.shape
    words = -(-rows // 64)
    if words > _VECTOR_WORDS // 2:
        words += -words % _VECTOR_WORDS  # Whole vectors leave the counting loop no slow remainder.
    planes = np.zeros((count, levels.max() - 1, words), np.uint64)
    if matrix.flags.c_contiguous:
        pack_rows(matrix, low, planes)
    else:
        codes = np.arange(1, levels.max(), dtype=np.uint8)[:, None]
        for part in blocks(np.arange(count), rows):
            run = slice(part[0], part[-1] + 1)
            offsets = (matrix[:, run] - low[run]).T.astype(np.uint8, order="C", copy=False)
            _pack(offsets[:, None] == codes, planes[run])
    return PlaneStore(planes, levels, rows)


def _pack(bits: Array, words: Array) -> None:
    """Write `bits` to the zeroed `words`, along the last axis."""
    octets = np.packbits(bits, axis=-1, bitorder="little")
    words.view(np.uint8)[..., : octets.shape[-1]] = octets


def _sparse_store(columns: Columns, bins: int | None) -> SparseStore:
    parts, levels = [], []
    for part in blocks(np.arange(len(columns)), columns.rows):
        coded = discretise(columns.take(part), bins)
        for column in coded.codes:
            commonest = np.bincount(column).argmax()
            if commonest > 0:
                column[:] = np.where(column == commonest, 0, column + (column < commonest))
        parts.append(sparse.csr_array(coded.codes))
        levels.append(coded.levels)
    return SparseStore(sparse.vstack(parts, format="csr"), np.concatenate(levels))
