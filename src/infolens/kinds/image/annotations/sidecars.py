"""Annotations in a file for each image: Pascal VOC's XML, and YOLO's text."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath
from xml.etree import ElementTree

import yaml

from infolens.core.errors import InputError
from infolens.data.files.parts import STORAGE_WORDS, part_in, without_part, words_of
from infolens.data.files.trees import FileTree, tidy_path
from infolens.data.files.types import Annotations

_FILES_TRIED = 20
_WORDS_FOR_PLACES = STORAGE_WORDS | {"label", "labels", "annotation", "annotations", "xml", "txt"}
_LISTS_OF_NAMES = ("classes.txt", "_darknet.labels")
_NAMES_KEY = re.compile(rb"\bnames\W*:")
_WORDS_FOR_LISTS = STORAGE_WORDS | {"autosplit", "list"}
_YOLO_LINE = re.compile(rb"\s*(\d+)(?:\.0*)?(?:\s+[-+.\deE]+){4,}\s*")
_DAMAGE = (OSError, ValueError, ElementTree.ParseError)


def read_sidecars(tree: FileTree, images: Sequence[str]) -> Iterator[Annotations]:
    """The annotations of the images that have a file of the same name, if there are any."""
    if voc := _read_all(tree, images, ".xml", _voc_classes):
        classes, sources, skipped = voc
        parts, lists = _listed_parts(tree, list(classes))
        yield Annotations("the Pascal VOC files", classes, sources + lists, True, parts, skipped)
    elif yolo := _read_all(tree, images, ".txt", _yolo_classes):
        codes, sources, skipped = yolo
        # An image of nothing but background needs no file, unless its whole folder has none.
        folders, unread = set(map(posixpath.dirname, codes)), {image for image, _ in skipped}
        images = [i for i in images if posixpath.dirname(i) in folders and i not in unread]
        names, source = _yolo_names(tree)
        classes = {i: [names.get(code, code) for code in codes.get(i, ())] for i in images}
        parts, lists = _listed_parts(tree, images)
        yield Annotations("the YOLO files", classes, sources + source + lists, True, parts, skipped)


def _read_all(
    tree: FileTree, images: Sequence[str], suffix: str, parse: Callable[[bytes], list[str]]
) -> tuple[dict[str, list[str]], list[str], list[tuple[str, str]]] | None:
    """Each image's classes, the files read and the images skipped, or None for another format."""
    sidecars = _paired(tree, images, suffix)
    classes, skipped, has_objects = {}, [], False
    for image, path in sidecars.items():
        try:
            classes[image] = parse(tree[path]())
            has_objects |= bool(classes[image])
        except _DAMAGE as error:
            skipped.append((image, f"{path} cannot be read: {error}"))
        if len(skipped) == _FILES_TRIED and not has_objects:  # They are captions, perhaps.
            return None
    return (classes, list(sidecars.values()), skipped) if has_objects else None


def _paired(tree: FileTree, images: Sequence[str], suffix: str) -> dict[str, str]:
    """The file of each image: 7.xml or 7.png.xml. Namesakes are told apart by their folders."""
    by_stem: dict[str, list[str]] = {}
    for image in images:
        for stem in PurePosixPath(image).stem, posixpath.basename(image):
            by_stem.setdefault(stem, []).append(image)
    pairs: dict[str, str] = {}
    for path in tree:
        if path.lower().endswith(suffix) and (hits := by_stem.get(PurePosixPath(path).stem)):
            alike = [image for image in hits if _place(image) == _place(path)]
            if not alike and len(hits) == 1 and len({_part(hits[0]), _part(path)} - {None}) < 2:
                alike = hits
            pairs |= dict.fromkeys(alike[:1], path)
    return dict(sorted(pairs.items()))


def _place(path: str) -> list[str]:
    """What images/train/ has in common with labels/train/, and JPEGImages/ with Annotations/."""
    folder = posixpath.dirname(path)
    words = [word for word in words_of(folder) if word not in _WORDS_FOR_PLACES]
    return words + re.findall(r"\d+", folder)


def _part(path: str) -> str | None:
    return part_in(posixpath.dirname(path))


def _voc_classes(text: bytes) -> list[str]:
    root = ElementTree.fromstring(text)
    if root.tag != "annotation":
        raise ValueError("it is not an annotation")
    # The parts of an object, such as its hands, have names too, one level further down.
    return [(name.text or "").strip() for name in root.findall("object/name")]


def _yolo_classes(text: bytes) -> list[str]:
    lines = [line for line in text.removeprefix(b"\xef\xbb\xbf").splitlines() if line.strip()]
    matches = list(filter(None, map(_YOLO_LINE.fullmatch, lines)))
    if len(matches) < len(lines):
        raise ValueError("not every line is a class number and coordinates")
    return [str(int(match[1])) for match in matches]


def _yolo_names(tree: FileTree) -> tuple[dict[str, str], list[str]]:
    """The name of each class number, from the outermost file that gives them, and that file."""
    for path in sorted(tree, key=lambda path: path.count("/")):
        name, names = posixpath.basename(path).lower(), None
        try:
            if name.endswith((".yaml", ".yml")) and _NAMES_KEY.search(text := tree[path]()):
                # This loader builds only text, lists and mappings: a class called "no" stays so.
                settings = yaml.load(text, yaml.BaseLoader)
                names = settings.get("names") if isinstance(settings, dict) else None
            elif name in _LISTS_OF_NAMES or name.endswith(".names"):
                names = [line.strip() for line in tree[path]().decode("utf-8-sig").splitlines()]
        except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
            raise InputError(f"Cannot read the names of the classes in {path}: {error}") from error
        if names and isinstance(names, list | dict):
            pairs = names.items() if isinstance(names, dict) else enumerate(names)
            return {str(code): name for code, name in pairs if isinstance(name, str)}, [path]
    return {}, []


def _listed_parts(tree: FileTree, images: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The part of each image that a list such as train.txt names, and those lists."""
    stems = [PurePosixPath(image).stem for image in images]
    if len(distinct := set(stems)) < len(stems):  # Namesakes lie in a folder for each part.
        return {}, []
    lists = [p for p in tree if _lists_a_part(p) and PurePosixPath(p).stem not in distinct]
    lists = [path for path in lists if "/main/" in path.lower()] or lists
    part_of: dict[str, str] = {}
    # Where val.txt names some images of trainval.txt, it has the last word.
    for path in sorted(lists, key=lambda path: "trainval" not in path.lower()):
        lines = tree[path]().decode("utf-8-sig", "replace").splitlines()
        names = [PurePosixPath(tidy_path(line.strip())) for line in lines]
        spellings = [spelling for name in names for spelling in (name.name, name.stem)]
        part_of |= dict.fromkeys(spellings, str(part_in(posixpath.basename(path))))
    pairs = zip(images, stems, strict=True)
    return {image: part_of[stem] for image, stem in pairs if stem in part_of}, lists


def _lists_a_part(path: str) -> bool:
    """As train.txt, val2017.txt and autosplit_test.txt do, and VOC's cat_train.txt does not."""
    stem, _, suffix = posixpath.basename(path).rpartition(".")
    is_named = suffix.lower() == "txt" and part_in(stem) is not None
    return is_named and _WORDS_FOR_LISTS.issuperset(without_part(stem))
