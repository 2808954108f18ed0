"""Recognising how a folder or zip is laid out: which of its files and folders label the images."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

import pandas as pd

from infolens.core.arrays import Integers
from infolens.core.errors import InputError
from infolens.core.files import PathOrText
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.kinds.image.catalogues import Catalogue, Labelling, catalogue_of, skipped_notes
from infolens.kinds.image.file_trees import FileTree, Reader, declare_files
from infolens.kinds.image.labels.choice import among_other_tables
from infolens.kinds.image.labels.columns import default_targets
from infolens.kinds.image.labels.discovery import LabelFinder
from infolens.kinds.image.labels.files import LabelFile, TableParser, joined_columns
from infolens.kinds.image.labels.folders import ClassFolders, read_class_folders
from infolens.kinds.image.labels.matching import part_of_file
from infolens.kinds.image.other_formats import images_in, other_files_notes


def catalogue_tree(
    root: Path, tree: FileTree, labelling: Labelling, labels: PathOrText | None, parse: TableParser
) -> Catalogue:
    """Catalogue the images of a folder or zip, from its label files or else its class folders."""
    images = images_in(root.name, tree)
    declare_files(tree[image] for image in images)
    finder, folders = LabelFinder(tree, images, parse), read_class_folders(images)
    if labels is not None:
        files = finder.chosen(labels, root)
    else:
        files = finder.standard() or among_other_tables(finder, folders, labelling)
    told = {*(file.path for file in files), *(note.subject for note in finder.notes)}
    notes = [*other_files_notes(path for path in tree if path not in told), *finder.notes]
    if files:
        return _from_label_files(files, finder, labelling, notes)
    if not folders.labels or (finder.notes and not folders.are_classes()):
        raise InputError(
            f"The images in {root.name} have no labels. Sort them into one folder a class, or give "
            f"{option('labels')} a table with a column of file names and a column of labels."
            + "".join(f"\n{note}." for note in finder.notes[:3])
        )
    if labelling.group is not None or any(name.lower() != "label" for name in labelling.target):
        raise InputError(
            f"The labels in {root.name} are its folders' names, so there is no column for "
            f"{option('target')} or {option('group')}. Leave them out, or add a labels.csv that "
            "names the files."
        )
    return _from_class_folders(tree, folders, labelling, notes)


def _from_class_folders(
    tree: FileTree, folders: ClassFolders, labelling: Labelling, notes: Sequence[Note]
) -> Catalogue:
    images, origin = list(folders.labels), "the folders' names"
    catalogue = catalogue_of(
        origin,
        images,
        pd.DataFrame({"label": list(folders.labels.values())}),
        [folders.parts.get(image) for image in images],
        partial(_readers, tree, images),
        replace(labelling, task=labelling.task or "classification"),
        notes=[*notes, *folders.notes],
    )
    return replace(catalogue, origin=origin)


def _from_label_files(
    files: Sequence[LabelFile], finder: LabelFinder, labelling: Labelling, notes: Sequence[Note]
) -> Catalogue:
    asked_for = finder.asked_for(files)
    if len(files) > 1 and not labelling.target:
        # A competition's test table has everything but the labels.
        targets = set(default_targets(joined_columns(files), asked_for))
        files = [file for file in files if targets & set(file.columns)] or files
    images = [image for file in files for image in file.images]
    notes = [*notes, *(note for file in files for note in file.notes)]
    if unnamed := sorted(set(finder.images).difference(images)):
        count = f"{counted(len(unnamed), 'image')} that no row names"
        notes.append(Note("unlabelled", "files", f"{count} left out, such as {unnamed[0]}"))
    parts = [part_of_file(file.path) for file in files for _ in file.images]
    if len(set(parts)) == 1:
        parts = [finder.index.parts[image] for image in images]
    paths = [file.path for file in files]
    return catalogue_of(
        ", ".join(paths[:3]) + (f" and {len(paths) - 3:,} more" if paths[3:] else ""),
        images,
        _with_folder_column(images, joined_columns(files), labelling),
        parts,
        partial(_readers, finder.tree, images),
        labelling,
        asked_for=asked_for,
        notes=[*notes, *skipped_notes([row for file in files for row in file.absent])],
    )


def _readers(tree: FileTree, images: Sequence[str], rows: Integers) -> Iterator[Reader]:
    return (tree[images[row]] for row in rows)


def _with_folder_column(
    images: Collection[str], columns: pd.DataFrame, labelling: Labelling
) -> pd.DataFrame:
    """Add each image's folder as a column, if it is asked for or is the only label there is."""
    target, group = labelling.target, (labelling.group or "").lower()
    own = {str(name).lower() for name in columns}
    asked = {*(name.lower() for name in target), group}
    if "folder" in own or ("folder" not in asked and (target or own - asked - {"split"})):
        return columns
    # Groups go by the whole path: cats/clip1 and dogs/clip1 are two videos.
    folders = [PurePosixPath(image).parent for image in images]
    return columns.assign(folder=[str(f) if group == "folder" else f.name for f in folders])
