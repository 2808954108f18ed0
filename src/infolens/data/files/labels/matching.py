"""Finding the column of a label file that names the files, and the file that each row names."""

import posixpath
from collections.abc import Iterator, Sequence

import pandas as pd

from infolens.core.errors import InputError
from infolens.data.files.parts import part_in, part_named, parts_by_folder, split_column, words_of
from infolens.data.files.trees import tidy_path
from infolens.data.files.types import FileType

_ROWS_TRIED = 500
_WORDS_FOR_A_FILE = {"file", "filename", "path", "image", "img", "audio", "clip", "name", "id"}


class FileIndex:
    """Finds files by path, by the end of a path, or by either without its extension.

    `parts` holds the part that each file's folders put it in, or None.
    """

    def __init__(self, files: Sequence[str], type: FileType) -> None:
        self.type, self.parts = type, parts_by_folder(files)
        self._by_tail: dict[str, list[str]] = {}
        for file in files:
            stem = file.rpartition(".")[0]
            for key in {_key(tail) for path in (file, stem) for tail in _tails(path)}:
                self._by_tail.setdefault(key, []).append(file)

    def file_column(self, path: str, frame: pd.DataFrame) -> str | None:
        """The column that names the most files. Row numbers may match too, so names come first."""
        tried = frame.iloc[:: max(1, len(frame) // _ROWS_TRIED)]
        named = [
            name for name in tried if any(self.type.matches(str(cell)) for cell in tried[name])
        ]
        scores = {
            name: len({hits[0] for hits in self.matches(path, tried, name) if len(hits) == 1})
            for name in named or tried
        }
        if not scores:
            return None
        best = max(scores, key=lambda name: (scores[name], _sounds_like_a_file(name)))
        if named and not scores[best]:
            raise InputError(
                f"No row of {path} leads to one {self.type.noun}: it names files such as "
                f"{tried[named[0]].dropna().iloc[0]!r}. Give each path from the folder of {path}."
            )
        # The few numbers in a list of classes can match the names of files by chance.
        nearby = sum(file.startswith(_folder_of(path)) for file in self.parts)
        long_enough = len(frame) >= nearby / 10 or part_of_file(path) is not None
        return str(best) if named or (scores[best] > len(tried) / 2 and long_enough) else None

    def matches(self, path: str, frame: pd.DataFrame, column: str) -> list[list[str]]:
        """For each row of the label file at `path`, the files that its `column` could mean."""
        found = [self._find(cell, _folder_of(path)) for cell in frame[column]]
        if all(len({self.parts[hit] for hit in hits}) < 2 for hits in found):
            return found
        # Where train/1.png and test/1.png both exist, a row means the file in its own part.
        own = [part_of_file(path) or ("train" if frame[column].is_unique else None)] * len(frame)
        if (split := split_column(frame)) is not None:
            own = list(map(part_named, frame[split]))
        return [
            [hit for hit in hits if part is None or self.parts[hit] == part]
            if "/" not in tidy_path(str(cell))
            else hits
            for cell, hits, part in zip(frame[column], found, own, strict=True)
        ]

    def _find(self, cell: object, folder: str) -> list[str]:
        if not pd.api.types.is_scalar(cell) or pd.isna(cell):
            return []
        path = tidy_path(str(cell).removesuffix(".0"))
        if (exact := posixpath.normpath(folder + path)) in self.parts:
            return [exact]
        if hits := self._by_tail.get(_key(folder + path)) or self._by_tail.get(_key(path)):
            if len(hits) > 1:
                hits = [hit for hit in hits if not self._is_companion(hit)] or hits
            if not part_named(posixpath.basename(folder[:-1])):
                return hits
            # A file absent from train/ must not be mistaken for its namesake in test/.
            return [hit for hit in hits if hit.startswith(folder)]
        # A longer path, written on another computer, ends in the file's whole path.
        return [folder + tail for tail in _tails(path) if folder + tail in self.parts][:1]

    def _is_companion(self, file: str) -> bool:
        """Whether a file lies among masks or thumbnails, which have their originals' names."""
        return not self.type.companions.isdisjoint(words_of(_folder_of(file)))


def part_of_file(path: str) -> str | None:
    """The part that a label file's own name gives, as train.csv does."""
    return part_in(posixpath.basename(path))


def _sounds_like_a_file(column: str) -> bool:
    return not _WORDS_FOR_A_FILE.isdisjoint(words_of(column))


def _folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _tails(path: str) -> Iterator[str]:
    steps = path.split("/")
    return ("/".join(steps[start:]) for start in range(len(steps)))


def _key(path: str) -> str:
    """Ignores letter case, and the leading zeros that a column of numbers has lost."""
    folder, slash, name = path.lower().rpartition("/")
    return folder + slash + (name.lstrip("0") or "0" if name.isdigit() else name)
