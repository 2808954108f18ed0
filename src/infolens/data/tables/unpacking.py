"""A file's bytes, unpacked as they are read if it is compressed, and within the limits on size."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Callable
from functools import partial
from typing import IO, Any

import pyarrow as pa

from infolens.core.errors import InputError
from infolens.core.progress import Progress
from infolens.data.tables.cells import check_table_size

_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": partial(pa.CompressedInputStream, compression="zstd"),
    rb"\x04\x22\x4d\x18": partial(pa.CompressedInputStream, compression="lz4"),
}
_TEXT_COST = 3  # The peak memory of reading, as a multiple of the unpacked size.
_MOST_RATIO = 5000  # Of the unpacked size to the packed one.
_FAIR_SAMPLE = 32 * 10**6  # The unpacked bytes from which the whole size is estimated.
_START_BYTES = 1 << 20  # The format is told from these. ARFF may start with long comments.
_QUICK_BYTES = 10**7  # Less is read too fast to show progress.


def unpacked(
    file: IO[bytes], size: int, name: str, progress: Progress, is_streamed: Callable[[bytes], bool]
) -> io.BufferedReader:
    """The content of `file`, which has `size` bytes.

    Reading it stops if it is too large for memory, unless its start shows that it `is_streamed`.
    """
    start = file.read(16)
    file.seek(0)
    opener = next((opener for magic, opener in _OPENERS.items() if re.match(magic, start)), None)

    def on_read(count: int) -> None:
        done = max(file.tell(), 1)
        if is_kept and (opener is None or count > _FAIR_SAMPLE):
            check_table_size(_TEXT_COST * count * size / done, name)
        if count > max(_FAIR_SAMPLE, _MOST_RATIO * size):
            raise InputError(
                f"{name} unpacks to more than {_MOST_RATIO:,} times its size, which is the limit. "
                "If it is a table, unpack it first."
            )
        if size > _QUICK_BYTES:
            progress(f"Reading {name}", done // 10**6, size // 10**6, "MB")

    is_kept = False
    counted = _Counted(opener(file) if opener else file, on_read)
    stream: io.BufferedReader = io.BufferedReader(counted, _START_BYTES)
    is_kept = not is_streamed(stream.peek())
    on_read(len(stream.peek()))
    return stream


class _Counted(io.RawIOBase):
    """A stream that tells `on_read` how many bytes it has given so far."""

    def __init__(self, stream: Any, on_read: Callable[[int], None]) -> None:
        self.stream, self.on_read, self.count = stream, on_read, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        given: int = self.stream.readinto(buffer)
        self.count += given
        self.on_read(self.count)
        return given
