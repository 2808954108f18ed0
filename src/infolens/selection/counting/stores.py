"""Three ways to hold coded columns and count them: as bytes, bit planes or sparse entries."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np
from scipy import sparse

from infolens.columns.binning import discretise, sparse_codes
from infolens.columns.typed import Columns, blocks
from infolens.core.arrays import Array, Integers
from infolens.core.notes import Note
from infolens.information.measures.kernels.tables import count_codes, count_entries, fill_level_zero
from infolens.selection.counting.counting_kernels import count_planes, narrow, pack_rows

_PLANE_PASSES = 200  # Beyond so many (level, cell) pairs, one pass over bytes is the quicker.
_PLANE_LEVELS = 10
_VECTOR_WORDS = 32
_GLANCE_ROWS = 32
WIDE_TYPES = (np.int16, np.int32, np.int64, np.float32, np.float64)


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
        masks = _aligned_zeros(len(totals), self.planes.shape[2])
        _pack(cell == np.arange(len(totals), dtype=cell.dtype)[:, None], masks)

        def fill(positions: Integers, tables: Array) -> None:
            count_planes(self.planes, positions, masks, tables)
            fill_level_zero(totals, tables)

        return fill


@dataclass(frozen=True, eq=False)
class SparseStore:
    """Only the rows whose code is not 0, in `entries` of shape (columns, rows)."""

    entries: sparse.csr_array
    levels: Integers

    def column(self, position: int) -> Array:
        stored = slice(*self.entries.indptr[position : position + 2])
        codes = np.zeros(self.entries.shape[1], np.uint8)
        codes[self.entries.indices[stored]] = self.entries.data[stored]
        return codes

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
    if columns.is_sparse:
        coded = sparse_codes(columns, bins)
        return SparseStore(coded.codes, coded.levels), coded.notes
    if matrix.dtype.itemsize == 1 and columns.discrete.all():
        # Small whole numbers are codes already. Their range is guessed, and checked while packing.
        glance = matrix[:: max(columns.rows // _GLANCE_ROWS, 1)]
        low, levels = int(glance.min()), int(glance.max()) - int(glance.min()) + 1
        if _suits_planes(levels, classes, columns.rows):
            planes, largest = _planes(matrix.view(np.uint8), np.uint8(low % 256), levels)
            if largest < levels:
                return PlaneStore(planes, np.full(len(columns), levels), columns.rows), ()
    coded = discretise(columns, bins)
    if _suits_planes(levels := int(coded.levels.max()), classes, columns.rows):
        planes, _ = _planes(coded.codes.T, np.uint8(0), levels)
        return PlaneStore(planes, coded.levels, columns.rows), coded.notes
    return ByteStore(coded.codes, coded.levels), coded.notes


def as_bytes(matrix: Array) -> Array:
    """`matrix` as int8 if that changes no value, which spares every later pass most of its work."""
    if matrix.dtype not in WIDE_TYPES or not matrix.flags.forc:
        return matrix
    small = np.empty_like(matrix, np.int8)
    return small if narrow(matrix.ravel("K"), small.ravel("K")) else matrix


def _suits_planes(levels: int, classes: int, rows: int) -> bool:
    few = 2 <= levels <= _PLANE_LEVELS and (levels - 1) * levels * classes <= _PLANE_PASSES
    return few and rows >= 64


def _planes(matrix: Array, low: np.uint8, levels: int) -> tuple[Array, int]:
    """The bit planes of (rows, columns) bytes from `low` up, and their largest offset from it."""
    rows, count = matrix.shape
    words = -(-rows // 64)
    if words > _VECTOR_WORDS // 2:
        words += -words % _VECTOR_WORDS  # Whole vectors leave the counting loop no slow remainder.
    planes = _aligned_zeros(count, levels - 1, words)
    if matrix.flags.c_contiguous:
        return planes, pack_rows(matrix, low, planes)
    codes, largest = np.arange(1, levels, dtype=np.uint8)[:, None], 0
    for part in blocks(np.arange(count), rows):
        run = slice(part[0], part[-1] + 1)
        offsets = np.ascontiguousarray(matrix[:, run].T - low)
        _pack(offsets[:, None] == codes, planes[run])
        largest = max(largest, int(offsets.max()))
    return planes, largest


def _aligned_zeros(*shape: int) -> Array:
    """Words that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    words = np.zeros(size + 8, np.uint64)
    start = -words.ctypes.data % 64 // 8
    return words[start : start + size].reshape(shape)


def _pack(bits: Array, words: Array) -> None:
    """Write `bits` to the zeroed `words`, along the last axis."""
    octets = np.packbits(bits, axis=-1, bitorder="little")
    words.view(np.uint8)[..., : octets.shape[-1]] = octets
