"""Reading the columns of a data set whose cells are files or arrays."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.cluster.spreading import on_a_worker, overlapped
from infolens.core.errors import UnreadableError
from infolens.core.progress import Progress, silent, tracked
from infolens.data.dataset import Contents, Dataset, Reader
from infolens.data.files.fetching import cells_at, fetched_batches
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


class _Read(NamedTuple):
    """What a `Cell` keeps, and until they have run, the cell as it is `for_backbones`."""

    vectors: dict[str, Floats]
    description: Any
    digest: bytes
    for_backbones: Any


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
        sources = cells_at(data.contents[column], data.rows[firsts])
        if isinstance(kind, ContentKind):
            found: Iterator[Any] = _cells(kind, map(str, names), sources, described)
        else:
            found = (c.value if isinstance(c, Opened) else c for c in _opened(kind, sources))
        read = list(tracked(found, f"Reading {column}", progress, len(names)))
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
    return _opened(kind, cells_at(contents, rows))


def _opened(kind: Kind, sources: Iterable[Reader | Array]) -> Iterator[Opened | UnreadableError]:
    for source in sources:
        try:
            content = source() if callable(source) else np.asarray(source)
            raw = content if isinstance(content, bytes) else content.tobytes()
            yield Opened(kind.open(content), blake2b(raw, digest_size=16).digest())
        except OSError as error:
            yield UnreadableError(error.strerror or str(error))
        except UnreadableError as error:
            yield UnreadableError(str(error))  # Its traceback would hold the file's bytes.


def _cells(
    kind: ContentKind, names: Iterable[str], sources: Iterable[Reader | Array], described: bool
) -> Iterator[Cell | UnreadableError]:
    """A `kind` with no representation in use yet gets all, and uses the last that it offers."""
    wanted = list(kind.widths or kind.offered())
    backbones = {each.name: each for each in kind.backbones if each.name in wanted}
    bare, built_in = replace(kind, backbones=()), [name for name in wanted if name not in backbones]

    def read(batch: list[Reader | Array]) -> list[_Read | UnreadableError]:
        found = on_a_worker(_decoded, bare, batch, built_in, described, bool(backbones))
        readable = [each for each in found if isinstance(each, _Read)]
        for name, backbone in backbones.items() if readable else ():
            embeddings = backbone.embed([each.for_backbones for each in readable])
            for each, embedding in zip(readable, embeddings, strict=True):
                each.vectors[name] = embedding
        return found

    found = chain.from_iterable(overlapped(read, fetched_batches(sources, _CELLS_A_BATCH)))
    for name, each in zip(names, found, strict=True):
        if isinstance(each, UnreadableError):
            yield each
            continue
        if not kind.widths:
            kind = replace(kind, widths={wanted[-1]: len(each.vectors[wanted[-1]])})
        yield Cell(name, kind, each.vectors, each.description, each.digest)


def _decoded(
    kind: ContentKind,
    sources: Sequence[Reader | Array],
    representations: Sequence[str],
    described: bool,
    embedded: bool,
) -> list[_Read | UnreadableError]:
    """All the work on a few cells that needs no backbone."""
    opened = list(_opened(kind, sources))
    values = [each.value for each in opened if isinstance(each, Opened)]
    blocks = {
        name: iter(kind.represent(values, name).astype(np.float32))
        for name in (representations if values else ())
    }

    def read(cell: Opened) -> _Read:
        return _Read(
            {name: next(rows) for name, rows in blocks.items()},
            kind.describe(cell.value) if described else None,
            cell.digest,
            kind.for_backbones(cell.value) if embedded else None,
        )

    return [read(each) if isinstance(each, Opened) else each for each in opened]
