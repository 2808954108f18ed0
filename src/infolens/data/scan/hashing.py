"""A number for each cell that depends only on its value, so that batches and workers agree."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from infolens.core.arrays import Array, Floats
from infolens.data.scan.kernels import hash_cells


def is_text(kind: pa.DataType) -> bool:
    """Whether cells of this type are strings, in any of Arrow's layouts."""
    return bool(kind in (pa.string(), pa.large_string(), pa.string_view()))


def text_buffers(column: pa.ChunkedArray | pa.Array) -> Iterator[tuple[slice, Array, Array]]:
    """The rows of each chunk of text, with the offsets and the content that kernels take."""
    if column.type not in (pa.string(), pa.large_string()):
        column = column.cast(pa.large_string())
    width, start = np.int32 if column.type == pa.string() else np.int64, 0
    for chunk in filter(len, getattr(column, "chunks", [column])):
        _, offsets, content = chunk.buffers()
        # Kernels are compiled anew for each type of array, read-only ones included.
        ends = np.frombuffer(offsets, width)[chunk.offset :][: len(chunk) + 1].astype(np.int64)
        cells = np.frombuffer(memoryview(content or b"").toreadonly(), np.uint8)
        yield slice(start, start := start + len(chunk)), ends, cells


def hashed(column: pa.ChunkedArray | pa.Array) -> Array:
    """A uint64 for each cell. Those of missing cells mean nothing."""
    hashes, kind = np.zeros(len(column), np.uint64), column.type
    if pa.types.is_nested(kind) or column.null_count == len(column):
        return hashes
    if pa.types.is_dictionary(kind):
        return hashed(column.cast(kind.value_type))
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        # Whole numbers are floats in a partition where some are missing.
        return mixed(np.asarray(column.cast(pa.float64(), safe=False)).view(np.uint64))
    for rows, offsets, content in text_buffers(column):
        hash_cells(offsets, content, hashes[rows])
    return mixed(hashes)


def mixed(values: Array) -> Array:
    """The finaliser of SplitMix64, by which each bit of a uint64 affects all the others."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = values ^ (values >> np.uint64(shift))
        values *= np.uint64(factor)
    return np.asarray(values ^ (values >> np.uint64(31)))


def as_draws(hashes: Array, seed: int) -> Floats:
    """A uniform draw from [0, 1) for each hash."""
    salt = np.random.default_rng(seed).integers(2**63, dtype=np.uint64)
    return np.asarray((mixed(hashes ^ salt) >> np.uint64(11)).view(np.int64) * 2.0**-53)
