"""The columns of a table whose cells name files, such as a photograph for each row."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from infolens.core.arrays import Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.data.dataset import Dataset, Reader
from infolens.data.files.labels.matching import FileIndex
from infolens.data.files.trees import FileOnDisk, FileTree, declare_files, open_tree
from infolens.data.files.types import FileType

_GLANCE = 200
_MOST_CELLS = 0.9


@dataclass(frozen=True)
class TablePlace:
    """Where a table's paths start: in the folder or zip at `root`, beside its file at `table`.

    Only a set that the user has named is `searched` for files that are not where the paths say.
    """

    root: Path
    table: str = ""
    searched: bool = False
    encoding: str = "utf-8"

    @cached_property
    def tree(self) -> FileTree:
        return open_tree(self.root, self.encoding)

    def index(self, type: FileType) -> FileIndex:
        return FileIndex(list(filter(type.matches, self.tree)), type)

    def readers(self, cells: pd.Series, type: FileType, search: bool) -> list[Reader | None]:
        """The file that each cell names, or None where there is no one such file."""
        found = [self._on_disk(cell) for cell in cells.tolist()]
        if all(found) or not (self.searched or (search and not any(found))):
            return found
        hits = self.index(type).matches(self.table, cells.to_frame("file"), "file")
        return [
            own or (self.tree[files[0]] if len(files) == 1 else None)
            for own, files in zip(found, hits, strict=True)
        ]

    def _on_disk(self, cell: object) -> Reader | None:
        if not isinstance(cell, str):
            return None
        folder, name = self.root / Path(self.table).parent, cell.strip().replace("\\", "/")
        try:
            return FileOnDisk(folder, name) if (folder / name).is_file() else None
        except OSError:  # Some texts are too long to be names.
            return None


def with_file_columns(
    data: Dataset, place: TablePlace, types: Sequence[FileType], infer: bool
) -> Dataset:
    """A table with `contents` for its columns of files: those of their `kinds`, and any inferred.

    No file is opened.
    """
    assert data.table is not None
    frame, by_kind = data.table.frame, {each.kind: each for each in types}
    wanted = {c: by_kind[k] for c, k in data.kinds.items() if k in by_kind and c in data.inputs}
    notes: list[Note] = []
    if infer:
        wanted |= _inferred(data.inputs.drop(columns=list(data.kinds)), place, types, notes)
    contents = {}
    for column, type in wanted.items():
        readers = place.readers(frame[column], type, search=column in data.kinds)
        if not any(readers) and frame[column].notna().any():
            raise InputError(
                f"Column {column} of {data.name} names no {type.noun} that is there, such as "
                f"{frame[column].dropna().iloc[0]!r}. Give each path from {place.root}."
            )
        declare_files(filter(None, readers))
        contents[column] = _contents(readers)
    kinds = {**data.kinds, **{column: type.kind for column, type in wanted.items()}}
    return replace(data, kinds=kinds, contents=contents).noting(*notes)


def _inferred(
    frame: pd.DataFrame, place: TablePlace, types: Sequence[FileType], notes: list[Note]
) -> Mapping[str, FileType]:
    """The columns whose cells end as files of one type do, and mostly lead to some."""
    found: dict[str, FileType] = {}
    texts = [name for name, dtype in frame.dtypes.items() if dtype.kind == "O"]
    for column in texts:
        cells = frame[column].dropna()
        glance = cells.iloc[:: len(cells) // _GLANCE + 1].astype(str).str.strip()
        for type in types:
            if not len(glance) or sum(map(type.matches, glance)) < _MOST_CELLS * len(glance):
                continue
            if 2 * sum(map(bool, place.readers(glance, type, search=False))) > len(glance):
                found[column] = type
            else:
                message = (
                    f"names {type.noun}s that are not in {place.root}, so they are not read; "
                    f"{option('kinds', [f'{column}={type.kind}'])} looks in the folders below"
                )
                notes.append(Note("missing-files", column, message))
    for type in types if place.searched and not found else ():
        # A label file may name its files by number, or without their extension.
        if (index := place.index(type)).parts and (named := index.file_column(place.table, frame)):
            found[named] = type
    for column, type in found.items():
        message = f"read as {type.noun}s; {option('kinds', [f'{column}=id'])} leaves them unread"
        notes.append(Note(f"{type.kind}-column", column, message))
    return found


def _contents(readers: Sequence[Reader | None]) -> Callable[[Integers], Iterator[Reader]]:
    return lambda rows: (readers[row] or _absent for row in rows)


def _absent() -> bytes:
    raise OSError("no one file has that name")
