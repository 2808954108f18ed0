"""Labelling files by the folders that they lie in."""

from collections.abc import Sequence
from dataclasses import dataclass

from infolens.core.notes import Note, counted
from infolens.data.files.parts import STORAGE_WORDS, part_in, parts_among, words_of

FolderPaths = dict[str, list[str]]
"""For each file, the folders that lead to it from some folder above."""

_UNLABELLED = {"unlabelled", "unlabeled"}


@dataclass(frozen=True)
class ClassFolders:
    """The `labels` and `parts` of the files that lie in a class folder, by their paths."""

    labels: dict[str, str]
    parts: dict[str, str]
    notes: tuple[Note, ...]

    def are_classes(self) -> bool:
        """Whether the names sound like classes, as images_1/ and public_test/ do not."""
        names = set(self.labels.values())
        spellings = {tuple(words_of(name)) for name in names}
        numbered = len(spellings) == 1 and not STORAGE_WORDS.isdisjoint(spellings.pop())
        storage = numbered or "images" in map(str.lower, names) or all(map(part_in, names))
        return len(names) > 1 and not storage


def read_class_folders(files: Sequence[str], noun: str) -> ClassFolders:
    """Find the class folders, which may lie in wrapping folders and in a folder for each part."""
    steps = _unwrapped({file: file.split("/")[:-1] for file in files})
    parts: dict[str, str] = {}
    notes: list[Note] = []
    if part_folders := _part_folders(steps):
        steps, parts, notes = _within_parts(steps, part_folders, noun)
    steps = _without_index(steps)
    labels = {
        file: steps[file][0]
        for file in files
        if steps.get(file) and steps[file][0].lower() not in _UNLABELLED
    }
    if {name.lower() for name in labels.values()} in ({"images"}, {"audio"}, {"clips"}):
        labels = {}
    labelled_parts = {parts.get(file) for file in labels}
    stray = [file for file in files if file not in labels]
    if stray := [file for file in stray if parts.get(file) in (None, *labelled_parts)]:
        outside = f"{counted(len(stray), noun)} outside the class folders"
        notes.append(Note("unlabelled", "files", f"{outside} left out, such as {stray[0]}"))
    if nested := [file for file in labels if len(steps[file]) > 1]:
        example = f"{nested[0]} is of class {labels[nested[0]]!r}"
        message = f"subfolders count towards the folder above them: {example}"
        notes.append(Note("subfolders", "labels", message))
    return ClassFolders(labels, parts, tuple(notes))


def _tops(steps: FolderPaths) -> set[str]:
    return {path[0] for path in steps.values() if path}


def _inside(steps: FolderPaths, folder: str) -> FolderPaths:
    return {file: path[1:] for file, path in steps.items() if path and path[0] == folder}


def _unwrapped(steps: FolderPaths, classes: frozenset[str] = frozenset()) -> FolderPaths:
    """Pass through lone folders, short of one of the `classes` or a last one that might be."""
    tops = _tops(steps)
    if len(tops) == 1 and not tops & classes and any(len(path) > 1 for path in steps.values()):
        return _unwrapped(_inside(steps, tops.pop()), classes)
    return steps


def _without_index(steps: FolderPaths) -> FolderPaths:
    """Pass through folders that only sort the classes by their first letters, as in a/attic/."""
    below: dict[str, set[str]] = {}
    for path in filter(None, steps.values()):
        below.setdefault(path[0], set()).update(path[1:2])
    index = {top for top, names in below.items() if _is_index(top, names)}
    if len(index) <= len(below) / 2:
        return steps
    return {file: path[1:] if path and path[0] in index else path for file, path in steps.items()}


def _is_index(top: str, names: set[str]) -> bool:
    """In a set of letters or signs, A/A_01/ and A/A2/ are recordings of the class A."""
    if (
        len(top) > 2
        or not top.isalpha()
        or not all(n.lower().startswith(top.lower()) for n in names)
    ):
        return False
    return any(words_of(name)[0] != top.lower() for name in names)


def _part_folders(steps: FolderPaths) -> dict[str, str]:
    """The top folders that are parts. Beside car/ and ship/, a train/ of files is a class."""
    tops = _tops(steps)
    subfolders = {top: _tops(_inside(steps, top)) for top in tops if part_in(top)}
    parts = parts_among(tops)
    # Whatever else their names say, folders that hold the same classes are parts of one set.
    for train in [top for top in subfolders if part_in(top) == "train"]:
        alike = {top: part_in(top) for top in subfolders if _share(subfolders, top, train)}
        if len(set(alike.values())) > 1:
            parts |= {top: part for top, part in alike.items() if part}
    holds_classes = any(subfolders[top] for top, part in parts.items() if part == "train")
    is_split = holds_classes or parts.keys() == tops or len(set(parts.values())) > 1
    return parts if is_split else {}


def _share(subfolders: dict[str, set[str]], one: str, other: str) -> bool:
    return len(subfolders[one] & subfolders[other]) > 1


def _within_parts(
    steps: FolderPaths, part_folders: dict[str, str], noun: str
) -> tuple[FolderPaths, dict[str, str], list[Note]]:
    """The steps below the part folders, each file's part, and notes on parts without labels."""
    below: FolderPaths = {}
    parts: dict[str, str] = {}
    notes = []
    classes: frozenset[str] = frozenset()
    for folder in sorted(part_folders, key=lambda name: (part_folders[name] != "train", name)):
        inside = _unwrapped(_inside(steps, folder), classes)
        parts |= dict.fromkeys(inside, part_folders[folder])
        names = _tops(inside)
        if part_folders[folder] == "train":
            classes |= names
        # A lone folder such as test/images/ or test/unknown/ is not a class that training lacks.
        if len(names) > 1 or names & classes:
            below |= inside
        else:
            message = f"{counted(len(inside), noun)} with no labels left out"
            notes.append(Note("unlabelled-part", f"{folder}/", message))
    return below, parts, notes
