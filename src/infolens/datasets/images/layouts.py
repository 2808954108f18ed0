"""Recognising how a folder or zip is laid out, and labelling images by their folders."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

import pandas as pd

from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.datasets.images.catalogues import Catalogue, catalogue_of, part_named
from infolens.datasets.images.decoding import IMAGE_SUFFIXES, is_image_name
from infolens.datasets.images.file_trees import FileTree
from infolens.datasets.images.label_files import Parser, is_label_file, read_label_files


def catalogue_tree(
    name: str, tree: FileTree, *, target: Sequence[str], group: str | None, parse: Parser
) -> Catalogue:
    """Catalogue the images of a folder or zip, from its label files or else its class folders."""
    images = [path for path in tree if is_image_name(path)]
    if not images:
        raise InputError(
            f"There are no images in {name}. Give a folder or zip that holds files ending in "
            f"{', '.join(IMAGE_SUFFIXES)}."
        )
    label_files = [path for path in tree if is_label_file(path)]
    root = _wrapping_folders(images + label_files)
    label_files = _outermost(label_files, root)
    labelled = read_label_files(tree, label_files, images, parse)
    notes = _other_files_note(tree)
    if labelled is None:
        files, columns, more = _from_class_folders(name, images, root)
        if label_files:
            notes.append(
                Note(
                    "ignored-label-file",
                    label_files[0],
                    "not used: none of its columns names the images",
                )
            )
        if group is not None or any(wanted.lower() != "label" for wanted in target):
            raise InputError(
                f"The labels in {name} are its folders' names, so there is no column for "
                f"{option('target')} or {option('group')}. Leave them out, or add a labels.csv "
                "that names the files."
            )
    else:
        files, columns, more = labelled
        columns = _with_folder_column(files, columns, target, group)
    return catalogue_of(
        files,
        columns,
        _parts(files, root, class_folders=labelled is None),
        lambda rows: (tree[files[row]] for row in rows),
        target=target,
        group=group,
        notes=notes + more,
    )


def _wrapping_folders(paths: Sequence[str], root: str = "") -> str:
    """The lone folders that lead down to the set, short of a last one that might be a class."""
    inner = [path.removeprefix(root) for path in paths if path.startswith(root)]
    inner = [path for path in inner if "/" in path or is_label_file(path)]
    tops = {path.partition("/")[0] for path in inner}
    holds_a_set = any(path.count("/") > (0 if is_label_file(path) else 1) for path in inner)
    if len(tops) == 1 and holds_a_set:
        return _wrapping_folders(paths, f"{root}{tops.pop()}/")
    return root


def _outermost(label_files: Sequence[str], root: str) -> list[str]:
    """One label file a folder, labels.csv for choice: the top folder's, or else its subfolders'."""
    by_folder: dict[str, str] = {}
    for path in sorted(label_files, key=str.lower):
        by_folder.setdefault(path.removeprefix(root).rpartition("/")[0], path)
    if "" in by_folder:
        return [by_folder[""]]
    return [path for folder, path in by_folder.items() if "/" not in folder]


def _has_part_folders(steps: Collection[list[str]]) -> bool:
    """Whether top folders are parts. Beside car/ and ship/, a train/ of images is a class."""
    tops = {path[0] for path in steps if len(path) > 1}
    return all(map(part_named, tops)) or any(
        len(path) > 2 and part_named(path[0]) == "train" for path in steps
    )


def _parts(files: Sequence[str], root: str, *, class_folders: bool) -> list[str | None]:
    steps = [path.removeprefix(root).split("/") for path in files]
    if class_folders:
        given = _has_part_folders(steps)
        return [part_named(path[0]) if given else None for path in steps]
    return [next(filter(None, map(part_named, path[:-1])), None) for path in steps]


def _from_class_folders(
    name: str, images: Sequence[str], root: str
) -> tuple[list[str], pd.DataFrame, list[Note]]:
    steps = {path: path.removeprefix(root).split("/") for path in images if path.startswith(root)}
    depth = 1 if _has_part_folders(steps.values()) else 0
    labels = {
        image: path[depth]
        for image, path in steps.items()
        if len(path) > depth + 1 and (depth == 0 or part_named(path[0]))
    }
    if not labels:
        raise InputError(
            f"The images in {name} have no labels. Sort them into one folder a class, or add a "
            "labels.csv with a column of file names and a column of labels."
        )
    notes = []
    if stray := [image for image in images if image not in labels]:
        count = counted(len(stray), "image")
        notes.append(
            Note(
                "unlabelled",
                "files",
                f"{count} outside the class folders left out, such as {stray[0]}",
            )
        )
    if nested := [image for image in labels if len(steps[image]) > depth + 2]:
        example = f"{nested[0]} is of class {labels[nested[0]]!r}"
        notes.append(
            Note(
                "subfolders", "labels", f"subfolders count towards the folder above them: {example}"
            )
        )
    return list(labels), pd.DataFrame({"label": list(labels.values())}), notes


def _with_folder_column(
    files: Sequence[str], columns: pd.DataFrame, target: Sequence[str], group: str | None
) -> pd.DataFrame:
    """Add each image's folder as a column, if it is asked for or is the only label there is."""
    own = {str(name).lower() for name in columns}
    asked = {name.lower() for name in (*target, group or "")}
    if "folder" in own or ("folder" not in asked and (target or own - asked - {"split"})):
        return columns
    # Groups go by the whole path: cats/clip1 and dogs/clip1 are two videos.
    folders = [PurePosixPath(file).parent for file in files]
    whole = (group or "").lower() == "folder"
    return columns.assign(folder=[str(folder) if whole else folder.name for folder in folders])


def _other_files_note(tree: FileTree) -> list[Note]:
    others = Counter(
        PurePosixPath(path).suffix.lower() or "no extension"
        for path in tree
        if not (is_image_name(path) or is_label_file(path))
    )
    if not others:
        return []
    kinds = ", ".join(suffix for suffix, _ in others.most_common(5))
    return [
        Note(
            "ignored-files",
            "files",
            f"{counted(others.total(), 'file')} of other types ignored ({kinds})",
        )
    ]
