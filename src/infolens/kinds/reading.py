"""Reading the columns of a data set whose cells are files or arrays."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from hashlib import blake2b
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infolens.core.arrays import Integers
from infolens.core.errors import UnreadableError
from infolens.core.progress import Progress, silent, tracked
from infolens.data.dataset import Contents, Dataset
from infolens.kinds.base import Kind
from infolens.kinds.contents import Cell, ContentKind

_CELLS_A_BATCH = 32


class Unreadable(NamedTuple):
    """A cell that could not be read: its `row` among the data's, its `name`, and `why`."""

    row: int
    name: str
    why: str


class Opened(NamedTuple):
    """A cell as its kind opened it, and a `digest` of its bytes."""

    value: Any
    digest: bytes


def read_contents(
    data: Dataset, kinds: Mapping[str, Kind], progress: Progress = silent, described: bool = False
) -> tuple[pd.DataFrame, list[Unreadable]]:
    """The inputs, with the cells of each column in `kinds` in the place of their names.

    A cell that cannot be read is a missing value. Only `described` cells can be checked.
    """
    frame, unreadable = data.inputs.copy(deep=False), []
    for column, kind in kinds.items():
        codes, names = pd.factorize(frame[column])
        firsts = np.unique(codes, return_index=True)[1][int((codes < 0).any()) :]
        opened = open_cells(kind, data.contents[column], data.rows[firsts])
        stage = f"Reading {column}"
        named = zip(map(str, names), tracked(opened, stage, progress, len(names)), strict=True)
        if isinstance(kind, ContentKind):
            read = _cells(kind, named, described)
        else:
            read = [each.value if isinstance(each, Opened) else each for _, each in named]
        cells = np.full(len(read) + 1, None)
        for code, each in enumerate(read):
            if isinstance(each, UnreadableError):
                rows = np.flatnonzero(codes == code).tolist()
                unreadable += [Unreadable(row, str(names[code]), str(each)) for row in rows]
            else:
                cells[code] = each
        frame[column] = pd.Series(cells[codes], frame.index, object)
    return frame, unreadable


def open_cells(
    kind: Kind, contents: Contents, rows: Integers
) -> Iterator[Opened | UnreadableError]:
    """The cells at some `rows` of the `contents`, one at a time."""
    for source in contents(rows) if callable(contents) else (contents[row] for row in rows):
        try:
            content = source() if callable(source) else np.asarray(source)
            raw = content if isinstance(content, bytes) else content.tobytes()
            yield Opened(kind.open(content), blake2b(raw, digest_size=16).digest())
        except OSError as error:
            yield UnreadableError(error.strerror or str(error))
        except UnreadableError as error:
            yield UnreadableError(str(error))  # Its traceback would hold the file's bytes.


def _cells(
    kind: ContentKind, named: Iterator[tuple[str, Opened | UnreadableError]], described: bool
) -> list[Cell | UnreadableError]:
    """A `kind` with no representation in use yet gets all, and uses the last that it offers."""
    wanted, read = list(kind.widths or kind.offered()), list[Cell | UnreadableError]()
    while batch := list(islice(named, _CELLS_A_BATCH)):
        values = [each.value for _, each in batch if isinstance(each, Opened)]
        blocks = {name: kind.represent(values, name) for name in wanted if values}
        if blocks and not kind.widths:
            kind = replace(kind, widths={wanted[-1]: blocks[wanted[-1]].shape[1]})
        rows = zip(*(block.astype(np.float32) for block in blocks.values()), strict=True)
        for name, each in batch:
            if isinstance(each, UnreadableError):
                read.append(each)
                continue
            vectors = dict(zip(wanted, next(rows), strict=True))
            description = kind.describe(each.value) if described else None
            read.append(Cell(name, kind, vectors, description, each.digest))
    return read
