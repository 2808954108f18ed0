"""Telling the parts of a split, "train", "val" and "test", from the names that people give them."""

import re
from collections.abc import Collection, Iterable

import pandas as pd

_PART_OF_WORD = {
    "train": "train",
    "training": "train",
    "trainval": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "dev": "val",
    "test": "test",
    "testing": "test",
}
STORAGE_WORDS = frozenset(
    {"image", "images", "img", "imgs", "photo", "photos", "pictures", "file", "files", "jpg"}
    | {"jpeg", "png", "data", "dataset", "set", "split", "part", "batch", "shard", "chunk"}
    | {"audio", "clips", "recordings", "wav", "wavs"}
)
"""Words that say how things are kept, and nothing of what they show."""

_WORDS_FOR_A_SPLIT = frozenset(
    {"split", "splits", "set", "subset", "dataset", "partition", "part", "fold", "phase", "usage"}
)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_RUN_TOGETHER = re.compile(
    f"({'|'.join(_PART_OF_WORD)})({'|'.join(STORAGE_WORDS)}|labels?)", re.IGNORECASE
)


def words_of(name: object) -> list[str]:
    """The words in a name, in lower case: "TrainSet2" and "trainset" both hold train and set."""
    words: list[str] = []
    for word in _WORD.findall(str(name)):
        together = _RUN_TOGETHER.fullmatch(word)
        words += together.groups() if together else [word]
    return [word.lower() for word in words]


def part_named(name: object) -> str | None:
    """The part whose name is the whole of `name`."""
    return _PART_OF_WORD.get(str(name).lower())


def split_column(frame: pd.DataFrame, taken: Collection[str] = ()) -> str | None:
    """The column called "split" or the like, if it holds nothing but the names of parts.

    Under any other name than "split", it must have training rows and others.
    """
    for name in frame.select_dtypes(exclude="number"):
        words = words_of(name)
        if name in taken or (_WORDS_FOR_A_SPLIT.isdisjoint(words) and "train" not in words):
            continue
        parts = set(map(part_named, frame[name].astype(str).unique()))
        if None not in parts and (words == ["split"] or parts > {"train"}):
            return str(name)
    return None


def part_in(name: object) -> str | None:
    """The part that is named anywhere in `name`. "train_val" is for training."""
    parts = set(filter(None, map(part_named, words_of(name))))
    if parts == {"train", "val"}:
        return "train"
    return parts.pop() if len(parts) == 1 else None


def without_part(name: str) -> tuple[str, ...]:
    """The other words of `name`."""
    return tuple(word for word in words_of(name) if not part_named(word))


def parts_among(folders: Iterable[str]) -> dict[str, str]:
    """The part that each folder stands for, if any.

    "train_images" is a part, and so is "cars_train" beside "cars_test". "train station" is none,
    even beside "test tube".
    """
    named = {folder: part for folder in folders if (part := part_in(folder))}
    if "train" not in named.values():  # Then dev1 and dev2 are devices.
        named = {folder: part for folder, part in named.items() if "dev" not in words_of(folder)}
    parts_of_rest: dict[tuple[str, ...], set[str]] = {}
    for folder, part in named.items():
        parts_of_rest.setdefault(without_part(folder), set()).add(part)
    return {
        folder: part
        for folder, part in named.items()
        if STORAGE_WORDS.issuperset(rest := without_part(folder)) or len(parts_of_rest[rest]) > 1
    }


def parts_by_folder(paths: Iterable[str]) -> dict[str, str | None]:
    """For each path, the part of the outermost of its folders that stands for one."""
    folders = {path: path.split("/")[:-1] for path in paths}
    parts = parts_among({folder for steps in folders.values() for folder in steps})
    return {
        path: next((parts[step] for step in steps if step in parts), None)
        for path, steps in folders.items()
    }
