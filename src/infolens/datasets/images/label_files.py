"""Label files: finding the column that names the images, and the image that each row names."""

import posixpath
from collections.abc import Callable, Iterator, Sequence

import pandas as pd

from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.datasets.images.catalogues import part_named, skipped_notes
from infolens.datasets.images.decoding import is_image_name
from infolens.datasets.images.file_trees import FileTree, tidy_path
from infolens.datasets.tables.reading import Table

Parser = Callable[..., Table]
"""`read_table`, with the user's options filled in."""

_LABEL_FILES = ("labels.csv", "metadata.csv")
_ROWS_TRIED = 500


def is_label_file(path: str) -> bool:
    """Whether `path` has the name of a label file, in any letter case."""
    return path.rpartition("/")[2].lower() in _LABEL_FILES


def read_label_files(
    tree: FileTree, paths: Sequence[str], images: Sequence[str], parse: Parser
) -> tuple[list[str], pd.DataFrame, list[Note]] | None:
    """The images that are named, their other columns, and notes; None if none is named."""
    if not paths:
        return None
    finder = _Finder(images)
    files: list[str] = []
    notes: list[Note] = []
    frames, absent = [], []
    for path in paths:
        table, folder = _read(tree, path, parse), path[: path.rfind("/") + 1]
        if (column := _file_column(path, table.frame, folder, finder)) is None:
            continue
        if is_image_name(column):
            raise InputError(f"{path} has no header. Add a first row such as: file,label")
        cells = table.frame.pop(column)
        found = [finder.find(cell, folder) for cell in cells]
        absent += [
            (
                str(cell),
                f"{path} names it, but {'several images match' if hits else 'it is absent'}",
            )
            for cell, hits in zip(cells, found, strict=True)
            if len(hits) != 1
        ]
        files += [hits[0] for hits in found if len(hits) == 1]
        frames.append(table.frame.loc[[len(hits) == 1 for hits in found]])
        notes += table.notes
    if not frames:
        return None
    if unnamed := len(images) - len(set(files)):
        notes.append(
            Note("unlabelled", "files", f"{counted(unnamed, 'image')} that no row names left out")
        )
    return files, pd.concat(frames, ignore_index=True), notes + skipped_notes(absent)


def _read(tree: FileTree, path: str, parse: Parser) -> Table:
    try:
        data = tree[path]()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error}. Check the file.") from error
    return parse(data, name=path)


class _Finder:
    """Finds images by path, by the end of a path, or by either without its extension."""

    def __init__(self, images: Sequence[str]) -> None:
        self._paths = set(images)
        self._by_tail: dict[str, list[str]] = {}
        for image in images:
            stem = image.rpartition(".")[0]
            for key in {_key(tail) for path in (image, stem) for tail in _tails(path)}:
                self._by_tail.setdefault(key, []).append(image)

    def count(self, folder: str) -> int:
        """How many images lie under `folder`."""
        return sum(path.startswith(folder) for path in self._paths)

    def find(self, cell: object, folder: str) -> list[str]:
        """The images that a cell of a label file in `folder` could mean."""
        if pd.isna(cell):
            return []
        path = tidy_path(str(cell).removesuffix(".0"))
        if (exact := posixpath.normpath(folder + path)) in self._paths:
            return [exact]
        if hits := self._by_tail.get(_key(folder + path)) or self._by_tail.get(_key(path)):
            # A file absent from train/ must not be mistaken for its namesake in test/.
            confined = len(hits) == 1 and part_named(posixpath.basename(folder[:-1]))
            return [] if confined and not hits[0].startswith(folder) else hits
        # A longer path, written on another computer, ends in the image's whole path.
        return [folder + tail for tail in _tails(path) if folder + tail in self._paths][:1]


def _tails(path: str) -> Iterator[str]:
    steps = path.split("/")
    return ("/".join(steps[start:]) for start in range(len(steps)))


def _key(path: str) -> str:
    """Ignores letter case, and the leading zeros that a column of numbers has lost."""
    folder, slash, name = path.lower().rpartition("/")
    return folder + slash + (name.lstrip("0") or "0" if name.isdigit() else name)


def _file_column(path: str, frame: pd.DataFrame, folder: str, finder: _Finder) -> str | None:
    """The column that names the most images. Row numbers may match too, so names come first."""
    tried = frame.iloc[:: max(1, len(frame) // _ROWS_TRIED)]
    named = [name for name in tried if any(is_image_name(str(cell)) for cell in tried[name])]
    scores = {}
    for name in named or tried:
        found = (finder.find(cell, folder) for cell in tried[name])
        scores[name] = len({hits[0] for hits in found if len(hits) == 1})
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None:
        return None
    # The few numbers in a list of classes can match the names of images by chance.
    names_enough = scores[best] > len(tried) / 2 and len(frame) >= finder.count(folder) / 10
    if names_enough or (named and scores[best]):
        return str(best)
    if named:
        raise InputError(
            f"No row of {path} leads to one image: it names files such as "
            f"{tried[named[0]].dropna().iloc[0]!r}. Give each path from the folder of {path}."
        )
    return None
