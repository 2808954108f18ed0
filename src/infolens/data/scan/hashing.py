"""A number for each cell that depends only on its value, so that batches and workers agree."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
import pyarrow as pa

from infolens.core.arrays import Array, Floats
from infolens.data.scan.kernels import hash_cells


def is_text(kind: pa.DataType) -> bool:
    """Whether cells of this type are strings."""
    return bool(kind in (pa.string(), pa.large_string()))


def without_views(table: pa.Table) -> pa.Table:
    """Arrow cannot take rows from its newest layout of text and bytes."""
    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    for at, kind in enumerate(table.schema.types):
        if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):
            table = table.set_column(at, table.field(at).name, table[at].cast(plain[kind]))
    return table


def text_buffers(column: pa.ChunkedArray | pa.Array) -> Iterator[tuple[slice, Array, Array]]:
    """The rows of each chunk of text, with the offsets and the content that kernels take."""
    width, start = np.int32 if column.type == pa.string() else np.int64, 0
    for chunk in filter(len, getattr(column, "chunks", [column])):
        _, offsets, content = chunk.buffers()
        # Kernels are compiled anew for each type of array, read-only ones included.
        ends = np.frombuffer(offsets, width)[chunk.offset :][: len(chunk) + 1].astype(np.int64)
        cells = np.frombuffer(memoryview(content or b"").toreadonly(), np.uint8)
        yield slice(start, start := start + len(chunk)), ends, cells


def hashed(column: pa.ChunkedArray | pa.Array) -> Array:
    """A uint64 for each cell. Those of missing cells, lists, records and bytes mean nothing."""
    hashes, kind = np.zeros(len(column), np.uint64), column.type
    if pa.types.is_dictionary(kind):
        return hashed(column.cast(kind.value_type))
    if pa.types.is_timestamp(kind) or pa.types.is_duration(kind):
        return hashed(column.cast(pa.int64()))
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        # Whole numbers are floats in a partition where some are missing.
        return np.asarray(column.cast(pa.float64(), safe=False)).view(np.uint64)
    if pa.types.is_temporal(kind) or pa.types.is_decimal(kind):
        return hashed(column.cast(pa.large_string()))
    for rows, offsets, content in text_buffers(column) if is_text(kind) else ():
        hash_cells(offsets, content, hashes[rows])
    return hashes


def hashed_rows(table: pa.Table) -> Array:
    """A uint64 for each row."""
    return reduce(lambda so_far, column: _mixed(so_far) ^ column, map(hashed, table.columns))


def _mixed(values: Array) -> Array:
    """The finaliser of SplitMix64, by which each bit of a uint64 affects all the others."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = values ^ (values >> np.uint64(shift))
        values *= np.uint64(factor)
    return np.asarray(values ^ (values >> np.uint64(31)))


def as_draws(hashes: Array, seed: int) -> Floats:
    """A uniform draw from [0, 1) for each hash."""
    salt = np.random.default_rng(seed).integers(2**63, dtype=np.uint64)
    return np.asarray((_mixed(hashes ^ salt) >> np.uint64(11)).view(np.int64) * 2.0**-53)
