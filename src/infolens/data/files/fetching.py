"""Files that have been read already, so that they can be sent to a machine that lacks them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from infolens.core.arrays import Array, Integers
from infolens.core.batching import batches_within
from infolens.data.dataset import Contents, Reader

MOST_BYTES = 2**24
"""The size of a batch of files, unless one alone is larger."""


@dataclass(frozen=True)
class Fetched:
    """A `Reader` that holds a file's `content`, or else `why` it could not be read."""

    content: bytes = b""
    why: str = ""

    def __call__(self) -> bytes:
        if self.why:
            raise OSError(self.why)
        return self.content

    @property
    def nbytes(self) -> int:
        return len(self.content)


def cells_at(contents: Contents, rows: Integers) -> Iterator[Reader | Array]:
    """The reader or the array in each of some `rows`."""
    return contents(rows) if callable(contents) else (contents[row] for row in rows)


def fetched(cell: Reader | Array) -> Fetched | Array:
    """A file with its content. An array is given as it is."""
    try:
        return Fetched(cell()) if callable(cell) else np.asarray(cell)
    except OSError as error:
        return Fetched(why=error.strerror or str(error) or type(error).__name__)


def fetched_batches(cells: Iterable[Reader | Array], most: int) -> Iterator[list[Any]]:
    """The `cells`, read in batches of at `most` so many, or of fewer where they are large."""
    return batches_within(
        MOST_BYTES, map(fetched, cells), lambda cell: max(cell.nbytes, MOST_BYTES // most)
    )
