"""Recognising how a folder or zip is laid out: which files and folders label the examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Integers
from infolens.core.errors import InputError
from infolens.core.files import OverwriteError, PathOrText
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.dataset import NO_LABEL, Dataset, Reader, Roles
from infolens.data.files.labelling import label_files
from infolens.data.files.labels.choice import find_label_files, names_a_source
from infolens.data.files.labels.columns import default_targets
from infolens.data.files.labels.discovery import LabelFinder
from infolens.data.files.labels.files import LabelFile, joined_columns
from infolens.data.files.labels.folders import ClassFolders, read_class_folders
from infolens.data.files.labels.matching import part_of_file
from infolens.data.files.trees import is_broken_link
from infolens.data.files.types import ignored_notes, skipped_notes

_FOLDER_NAMES = "the folders' names"


@dataclass
class Layout:
    """The folder or zip at `root`, and the label file that the user names, if any."""

    root: Path
    finder: LabelFinder
    labels: PathOrText | None

    def labelled(self, asked: Roles, task: str | None) -> Dataset:
        """The files that the label files name, or else those in class folders."""
        finder, folders = self.finder, self._folders
        if self.labels is not None:
            files = finder.chosen(self.labels, self.root)
        else:
            files = find_label_files(finder, folders, asked)
        if files:
            return self._from_label_files(files, asked, task)
        if not folders.labels or (finder.notes and not folders.are_classes()):
            raise InputError(
                f"The {finder.type.noun}s in {self.root.name} have no labels. Sort them into one "
                f"folder a class, or give {option('labels')} a table with a column of file names "
                "and a column of labels." + "".join(f"\n{note}." for note in finder.notes[:3])
            )
        return self._from_class_folders(asked, task)

    def unlabelled(self) -> Dataset:
        """Every file, led by the rows of any label files. The user's own names all that count."""
        finder, files = self.finder, []
        if self.labels is not None:
            files = finder.chosen(self.labels, self.root)
        else:
            try:
                files = finder.standard() or finder.others() or finder.annotated()
            except OverwriteError:
                raise
            except InputError as error:
                finder.set_aside("label file", str(error).removesuffix("."))
        names = [name for file in files for name in file.named]
        if self.labels is None:
            names += self._originals
        return self._dataset(list(dict.fromkeys(names)), files)

    @cached_property
    def _originals(self) -> list[str]:
        companions = set(self.finder.type.companions_among(self.finder.examples))
        return [name for name in self.finder.examples if name not in companions]

    @cached_property
    def _folders(self) -> ClassFolders:
        return read_class_folders(self._originals, self.finder.type.noun)

    def _from_class_folders(self, asked: Roles, task: str | None) -> Dataset:
        folders, names = self._folders, list(self._folders.labels)
        columns = pd.DataFrame({"label": list(folders.labels.values())})
        columns = _with_folder_column(names, columns, asked)
        if absent := [name for name in asked.columns() if name.lower() not in columns]:
            raise InputError(
                f"The labels in {self.root.name} are its folders' names, so there is no column "
                f"{absent[0]!r}. Leave it out, or add a labels.csv that names the files. "
                f"{option('group', 'folder')} keeps the files of each subfolder together."
            )
        parts = np.array([folders.parts.get(name) for name in names], dtype=object)
        data = self._with_columns(names, [], columns, parts).noting(*folders.notes)
        return replace(label_files(data, _FOLDER_NAMES, asked, task), origin=_FOLDER_NAMES)

    def _from_label_files(
        self, found: Sequence[LabelFile], asked: Roles, task: str | None
    ) -> Dataset:
        files, asked_for = found, self.finder.asked_for(found)
        if len(files) > 1 and not asked.target:
            # A competition's test table has everything but the labels.
            targets = set(default_targets(joined_columns(files), asked_for))
            files = [file for file in files if targets & set(file.columns)] or files
        names = [name for file in files for name in file.examples]
        notes = list(dict.fromkeys(note for file in files for note in file.notes))
        if unnamed := sorted(set(self._originals).difference(names)):
            count = f"{counted(len(unnamed), self.finder.type.noun)} that no row names"
            notes.append(Note("unlabelled", "files", f"{count} left out, such as {unnamed[0]}"))
        notes += skipped_notes([row for file in files for row in file.absent])
        parts = [part_of_file(file.path) for file in files for _ in file.examples]
        if len(set(parts)) == 1:
            parts = [self.finder.index.parts[name] for name in names]
        paths = [file.path for file in files]
        holder = ", ".join(paths[:3]) + (f" and {len(paths) - 3:,} more" if paths[3:] else "")
        columns = _with_folder_column(names, joined_columns(files), asked)
        if by_folders := self._leaves_labels_to_folders(columns, asked):
            target = "class folder" if "folder" in columns else "folder"
            columns[target] = [self._folders.labels.get(name) for name in names]
            asked = replace(asked, target=(target,))
        data = self._with_columns(names, found, columns, np.array(parts, dtype=object))
        data = label_files(data.noting(*notes), holder, asked, task, asked_for)
        if by_folders:
            return replace(data, origin=_FOLDER_NAMES)
        is_one_table = len(paths) == 1 and paths[0] in self.finder.tree
        return replace(data, label_file=paths[0]) if is_one_table else data

    def _leaves_labels_to_folders(self, columns: pd.DataFrame, asked: Roles) -> bool:
        """Whether a label file beside class folders only tells where each file came from."""
        taken = {"split", *(name.lower() for name in asked.columns())}
        free = [str(name) for name in columns if str(name).lower() not in taken]
        if asked.target or not self._folders.labels:
            return False
        return not free or (self._folders.are_classes() and all(map(names_a_source, free)))

    def _with_columns(
        self, names: list[str], files: Sequence[LabelFile], columns: pd.DataFrame, parts: Array
    ) -> Dataset:
        """The examples that `columns` describe. All others are left out, as unlabelled."""
        data = self._dataset([*names, *sorted(set(self._originals).difference(names))], files)
        data = data.without(np.arange(len(data)) >= len(names), NO_LABEL)
        return replace(data, others=columns, parts=parts)

    def _dataset(self, names: list[str], files: Sequence[LabelFile]) -> Dataset:
        """Some examples, with notes on the files that are neither examples nor labels."""
        finder = self.finder
        told = {*finder.examples, *(path for file in files for path in file.sources)}
        told.update(note.subject for note in finder.notes)
        ignored = [path for path in finder.tree if path not in told]
        notes = [*ignored_notes(ignored), *finder.notes]
        if broken := [path for path in ignored if is_broken_link(finder.tree[path])]:
            message = f"{counted(len(broken), 'broken link')} skipped, such as {broken[0]}"
            notes.append(Note("skipped-files", "links", message))
        if made := sorted(set(finder.examples).difference(self._originals, names)):
            count = f"{counted(len(made), 'file')} made from other {finder.type.noun}s"
            notes.append(Note("companion-files", "files", f"{count} left out, such as {made[0]}"))

        def readers(rows: Integers) -> Iterator[Reader]:
            return (finder.tree.get(names[row], _absent) for row in rows)

        of_files = partial(Dataset.of_contents, self.root.name, finder.type.kind, names, readers)
        return of_files(notes=tuple(notes))


def _absent() -> bytes:
    raise OSError("a label file names it, but no one file has that name")


def _with_folder_column(names: Sequence[str], columns: pd.DataFrame, asked: Roles) -> pd.DataFrame:
    """Add each file's folder as a column, if that is asked for and no column has its name."""
    own = {str(name).lower() for name in columns}
    if "folder" in own or "folder" not in map(str.lower, asked.columns()):
        return columns
    # Groups go by the whole path: cats/clip1 and dogs/clip1 are two videos.
    whole = str(asked.group).lower() == "folder"
    folders = (PurePosixPath(name).parent for name in names)
    return columns.assign(folder=[str(folder) if whole else folder.name for folder in folders])
