"""Labelling images by the folders that they lie in."""

from collections.abc import Sequence
from dataclasses import dataclass

from infolens.core.notes import Note, counted
from infolens.kinds.image.parts import STORAGE_WORDS, part_in, parts_among, words_of

FolderPaths = dict[str, list[str]]
"""For each image, the folders that lead to it from some folder above."""

_UNLABELLED = {"unlabelled", "unlabeled"}


@dataclass(frozen=True)
class ClassFolders:
    """The `labels` and `parts` of the images that lie in a class folder, by their paths."""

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


def read_class_folders(images: Sequence[str]) -> ClassFolders:
    """Find the class folders, which may lie in wrapping folders and in a folder for each part."""
    steps = _unwrapped({image: image.split("/")[:-1] for image in images})
    parts: dict[str, str] = {}
    notes: list[Note] = []
    if part_folders := _part_folders(steps):
        steps, parts, notes = _within_parts(steps, part_folders)
    labels = {
        image: steps[image][0]
        for image in images
        if steps.get(image) and steps[image][0].lower() not in _UNLABELLED
    }
    if {name.lower() for name in labels.values()} == {"images"}:
        labels = {}
    labelled_parts = {parts.get(image) for image in labels}
    stray = [image for image in images if image not in labels]
    if stray := [image for image in stray if parts.get(image) in (None, *labelled_parts)]:
        outside = f"{counted(len(stray), 'image')} outside the class folders"
        notes.append(Note("unlabelled", "files", f"{outside} left out, such as {stray[0]}"))
    if nested := [image for image in labels if len(steps[image]) > 1]:
        example = f"{nested[0]} is of class {labels[nested[0]]!r}"
        message = f"subfolders count towards the folder above them: {example}"
        notes.append(Note("subfolders", "labels", message))
    return ClassFolders(labels, parts, tuple(notes))


def _tops(steps: FolderPaths) -> set[str]:
    return {path[0] for path in steps.values() if path}


def _inside(steps: FolderPaths, folder: str) -> FolderPaths:
    return {image: path[1:] for image, path in steps.items() if path and path[0] == folder}


def _unwrapped(steps: FolderPaths, classes: frozenset[str] = frozenset()) -> FolderPaths:
    """Pass through lone folders, short of one of the `classes` or a last one that might be."""
    tops = _tops(steps)
    if len(tops) == 1 and not tops & classes and any(len(path) > 1 for path in steps.values()):
        return _unwrapped(_inside(steps, tops.pop()), classes)
    return steps


def _part_folders(steps: FolderPaths) -> dict[str, str]:
    """The top folders that are parts. Beside car/ and ship/, a train/ of images is a class."""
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
    steps: FolderPaths, part_folders: dict[str, str]
) -> tuple[FolderPaths, dict[str, str], list[Note]]:
    """The steps below the part folders, each image's part, and notes on parts without labels."""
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
            message = f"{counted(len(inside), 'image')} with no labels left out"
            notes.append(Note("unlabelled-part", f"{folder}/", message))
    return below, parts, notes
