"""Finding the label files among everything that a download holds."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from infolens.core.errors import InputError
from infolens.core.files import PathOrText
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.data import limits
from infolens.data.dataset import Reader
from infolens.data.files.labels.files import (
    LabelFile,
    TableParser,
    annotated_files,
    label_file,
    read_label_table,
)
from infolens.data.files.labels.matching import FileIndex, part_of_file
from infolens.data.files.parts import words_of
from infolens.data.files.trees import FileOnDisk, FileTree, declare_files, tidy_path
from infolens.data.files.types import FileType
from infolens.data.tables.layout import listed
from infolens.data.tables.results import are_results

# Within one folder, the earlier name is preferred.
_STANDARD_NAMES = ("labels.csv", "metadata.csv")
_SUFFIXES = (".csv", ".csv.gz", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx")
_WORDS_FOR_ANSWERS = {"submission", "submit", "prediction", "predictions"}


@dataclass
class LabelFinder:
    """Reads the tables in a `tree`. It keeps `notes` on those that it could not use."""

    tree: FileTree
    type: FileType
    examples: Sequence[str]
    parse: TableParser
    notes: list[Note] = field(default_factory=list)

    @cached_property
    def index(self) -> FileIndex:
        return FileIndex(self.examples, self.type)

    def chosen(self, labels: PathOrText, root: Path) -> list[LabelFile]:
        """The file that the user names: on disk, or in the set, where each part may have one."""
        on_disk, wanted = Path(labels).expanduser(), tidy_path(str(labels))
        if on_disk.exists() and not on_disk.is_dir():
            inside = on_disk.parent.resolve() / on_disk.name
            path = inside.relative_to(root) if inside.is_relative_to(root) else Path(inside.name)
            readers: FileTree = {path.as_posix(): FileOnDisk(on_disk.parent, on_disk.name)}
        else:
            paths = [path for path in self.tree if f"/{path}".endswith(f"/{wanted}")]
            readers = {path: self.tree[path] for path in _shallowest(paths)}
        if not readers:
            held = f" The set holds {listed(tables, 8)}." if (tables := self._tables()) else ""
            raise InputError(f"There is no label file {labels}. Check the path.{held}")
        declare_files(readers.values())
        files = annotated_files(self.type.annotations(readers, ()), self.index)
        files = files or [file for path in readers if (file := self._read(path, readers[path]))]
        if not files:
            raise InputError(
                f"No column of {labels} names the {self.type.noun}s. Add one with names such as "
                f"{self.examples[0]}."
            )
        return files

    def standard(self) -> list[LabelFile]:
        """The labels.csv or metadata.csv of the set's top folder, or else those just below it."""
        by_folder: dict[str, str] = {}
        for name in reversed(_STANDARD_NAMES):
            paths = [path for path in self.tree if posixpath.basename(path).lower() == name]
            by_folder |= {posixpath.dirname(path): path for path in paths}
        top = posixpath.commonpath([*by_folder, *{posixpath.dirname(i) for i in self.examples}])
        near = [
            path for folder, path in by_folder.items() if top in (folder, posixpath.dirname(folder))
        ]
        files = []
        for path in sorted(_shallowest(near), key=str.lower):
            declare_files([self.tree[path]])
            if file := self._read(path, self.tree[path]):
                files.append(file)
            else:
                self.set_aside(path, f"none of its columns names the {self.type.noun}s")
        return files

    def others(self) -> list[LabelFile]:
        """The tables of any other name that name the files and say something of them."""
        tried = {note.subject for note in self.notes}
        paths = [path for path in self._tables() if not (_holds_answers(path) or path in tried)]
        files = []
        for path in paths[: limits.MAX_TABLES_SEARCHED]:
            read = partial(self.tree[path], limits.MAX_SEARCHED_TABLE_BYTES)
            table = file = None
            try:
                table = read_label_table(path, read, self.parse)
                file = label_file(table, read, self.parse, self.index)
            except InputError as error:
                self.set_aside(path, str(error).removesuffix("."))
            if table is None or are_results(table.frame):
                continue
            declare_files([self.tree[path]])
            if file and file.columns.shape[1] and "predicted" not in file.columns:
                files.append(file)
        return files

    def annotated(self) -> list[LabelFile]:
        """The annotations that lead to some examples. Of rivals, only the preferred are kept."""
        try:
            annotations = list(self.type.annotations(self.tree, self.examples))
        except (InputError, OSError) as error:
            self.set_aside("annotations", str(error).removesuffix("."))
            return []
        declare_files(self.tree[path] for found in annotations for path in found.sources)
        preferred = [found for found in annotations if found.preferred]
        files = annotated_files(preferred or annotations, self.index)
        return [file for file in files if file.examples]

    def asked_for(self, files: Sequence[LabelFile]) -> list[str]:
        """A competition's targets: its sample submission's columns, or the one test.csv lacks."""
        columns = {part_of_file(file.path): set(file.columns) for file in files}
        withheld = columns.get("train", set()) - columns["test"] if "test" in columns else set()
        return self._submission_columns or (list(withheld) if len(withheld) == 1 else [])

    @cached_property
    def _submission_columns(self) -> list[str]:
        for path in filter(_holds_answers, self._tables()):
            read = partial(self.tree[path], limits.MAX_SEARCHED_TABLE_BYTES)
            try:
                columns = list(read_label_table(path, read, self.parse).frame)
            except InputError:
                continue
            if not are_results(columns):
                declare_files([self.tree[path]])
                return columns
        return []

    def without_rivals(
        self, files: Sequence[LabelFile], preferred: Collection[LabelFile] = ()
    ) -> list[LabelFile]:
        """Files that label different files.

        Of two that overlap, one must be far the larger, or else the only `preferred` one.
        """
        named = {file: set(file.examples) for file in files}
        largest = max(map(len, named.values()), default=0)
        first = [file for file in preferred if len(named[file]) > largest / 2]
        kept: list[LabelFile] = []
        for file in sorted(files, key=lambda file: (file not in first, -len(named[file]))):
            half = len(named[file]) / 2
            rival = next((k for k in kept if len(named[k] & named[file]) > half), None)
            if rival is None:
                kept.append(file)
            elif len(named[file]) <= len(named[rival]) / 2 or (
                rival in first and file not in first
            ):
                self.set_aside(file.path, f"{rival.path} gives the labels")
            else:
                raise InputError(
                    f"Both {rival.path} and {file.path} could hold the labels. "
                    f"Name one, as in {option('labels', rival.path)}."
                )
        return [file for file in files if file in kept]

    def set_aside(self, path: str, reason: str) -> None:
        """Note why a table does not give the labels."""
        self.notes.append(Note("ignored-label-file", path, f"not used: {reason}"))

    def _read(self, path: str, read: Reader) -> LabelFile | None:
        return label_file(read_label_table(path, read, self.parse), read, self.parse, self.index)

    def _tables(self) -> list[str]:
        """The tables, outermost first. A folder with very many has one for each file."""
        paths = [path for path in self.tree if path.lower().endswith(_SUFFIXES)]
        sizes = Counter(map(posixpath.dirname, paths))
        few = [p for p in paths if sizes[posixpath.dirname(p)] <= limits.MAX_TABLES_SEARCHED]
        return sorted(few, key=lambda path: path.count("/"))


def _holds_answers(path: str) -> bool:
    return not _WORDS_FOR_ANSWERS.isdisjoint(words_of(posixpath.basename(path)))


def _shallowest(paths: Iterable[str]) -> list[str]:
    """Those paths that have none of the others in a folder above them."""
    by_folder = {PurePosixPath(path).parent: path for path in paths}
    return [
        path for folder, path in by_folder.items() if by_folder.keys().isdisjoint(folder.parents)
    ]
