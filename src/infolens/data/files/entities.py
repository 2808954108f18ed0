"""The ways in which files may belong together: by folder, by name, or by a label file's column.

These are only candidates, read from names. The analysis measures whether any of them matters.
"""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Booleans, Integers
from infolens.data.dataset import Dataset
from infolens.data.files.labels.choice import names_an_id
from infolens.data.files.parts import parts_among, words_of
from infolens.data.files.stems import stems
from infolens.targets.base import Target

FOLDER, STEM = "folder", "file stem"

_WORDS_FOR_ENTITIES = frozenset(
    {"person", "speaker", "user", "participant", "actor", "writer", "author", "photographer"}
    | {"individual", "animal", "specimen", "slide", "scan", "case", "lesion", "session", "scene"}
    | {"recording", "sequence", "source", "device", "hospital", "group"}
)
_FEWEST_ENTITIES = 5
_FEWEST_UNNAMED_ENTITIES = 10  # A column or a number with fewer values is another label.
_LEAST_SHARE_GROUPED = 0.1
_NEARLY_ALL = 0.9
_OUTSIZED = 20  # times the median entity, as the prefix IMG is beside patient17


class FileGrouping(NamedTuple):
    """A code for each file, which it shares with those of the same `name`, such as "person".

    It is not `certain` where the column might hold another label, such as a breed.
    """

    name: str
    codes: Integers
    certain: bool = True


def file_groupings(data: Dataset) -> list[FileGrouping]:
    """The distinct groupings of labelled files that could be entities."""
    paths = [str(example) for example in data.examples]
    found: dict[bytes, FileGrouping] = {}
    for name, keys, certain in [*_by_columns(data), *_by_folders(paths), *_by_stems(paths)]:
        if (codes := _entities(np.array(keys, dtype=object), data.labels)) is not None:
            found.setdefault(codes.tobytes(), FileGrouping(name, codes, certain))
    return list(found.values())


_Keys = tuple[str, Sequence[str], bool]
"""A grouping's name, each file's key or "" for none, and whether the keys are surely entities."""


def _by_columns(data: Dataset) -> Iterator[_Keys]:
    for name, cells in () if data.others is None else data.others.items():
        if cells.dtype.kind in "bmM":
            continue
        keys = cells.astype(str).where(cells.notna(), "")
        if names_an_id(str(name)) or not _WORDS_FOR_ENTITIES.isdisjoint(words_of(name)[-1:]):
            yield str(name), keys.tolist(), True
        elif keys.nunique() >= _FEWEST_UNNAMED_ENTITIES and not _is_measured(cells):
            yield str(name), keys.tolist(), False


def _is_measured(cells: pd.Series) -> bool:
    """Whether numbers have fractions, signs or regular steps, as angles do and IDs do not."""
    if cells.dtype.kind not in "iuf":
        return False
    values = np.unique(cells.dropna().to_numpy(np.float64))
    if values[0] < 0 or not np.isfinite(values).all() or (values % 1).any():
        return True
    return bool(np.gcd.reduce(np.diff(values).astype(np.int64)) > 1)


def _by_folders(paths: Sequence[str]) -> Iterator[_Keys]:
    """Each level of folders, deepest first, whatever part of a split they lie in."""
    steps = [path.split("/")[:-1] for path in paths]
    parts = parts_among({folder for folders in steps for folder in folders})
    steps = [[folder for folder in folders if folder not in parts] for folders in steps]
    for depth in range(max(map(len, steps)), 0, -1):
        yield FOLDER, ["/".join(folders[:depth]) for folders in steps], True
        # The folders happy/anna and sad/anna may hold one person.
        yield FOLDER, ["".join(folders[depth - 1 : depth]) for folders in steps], True


def _by_stems(paths: Sequence[str]) -> Iterator[_Keys]:
    files = [PurePosixPath(path) for path in paths]
    names = pd.Series([file.stem for file in files])
    for keys in stems(paths):
        # Files that share their whole name, as cat/1 and dog/1 do, only have a running number.
        shared = (names.groupby(np.array(keys)).transform("nunique") > 1).to_numpy()
        keys = np.where(shared, keys, "").tolist()
        values = set(keys) - {""}
        numbers = all(map(str.isdigit, values))
        if len(values) >= (_FEWEST_UNNAMED_ENTITIES if numbers else _FEWEST_ENTITIES):
            yield STEM, keys, True
        elif values and not numbers:  # Every class may have its own clip1 and clip2.
            by_folder = zip(files, keys, strict=True)
            yield STEM, [key and f"{file.parent.name}/{key}" for file, key in by_folder], True


def _entities(keys: Array, target: Target) -> Integers | None:
    """Codes in which a file of no entity stands alone, or None if there are too few entities."""
    codes = pd.factorize(keys)[0]
    sizes = np.bincount(codes)[codes]
    grouped = (keys != "") & (sizes > 1) & ~_repeat_the_label(keys, target)
    if len(entities := np.unique(codes[grouped], return_counts=True)[1]) < _FEWEST_ENTITIES:
        return None
    grouped &= sizes <= max(_OUTSIZED * np.median(entities), len(keys) / _FEWEST_UNNAMED_ENTITIES)
    if grouped.mean() < _LEAST_SHARE_GROUPED:
        return None
    return np.asarray(pd.factorize(np.where(grouped, codes, -1 - np.arange(len(keys))))[0])


def _repeat_the_label(keys: Array, target: Target) -> Booleans:
    """The files whose key spells their number, or holds whole classes, which none could learn."""
    if target.classes is None:
        numbers = pd.to_numeric(keys, errors="coerce")[:, np.newaxis]
        spelt = (target.values.reshape(len(keys), -1) == numbers).mean(axis=0).max()
        return np.full(len(keys), spelt > _NEARLY_ALL)
    files = pd.DataFrame({"key": keys, "label": target.values})
    together = files.groupby(["key", "label"])["key"].transform("size")
    whole = together >= _NEARLY_ALL * np.bincount(target.values)[target.values]
    return np.asarray(whole.groupby(keys).transform("mean") > 0.5)
