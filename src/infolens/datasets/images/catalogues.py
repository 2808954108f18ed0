"""What is known of an image set before any pixel is read: names, labels, groups and parts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.datasets.images.file_trees import Reader
from infolens.datasets.tables.reading import find_column

_PART_OF_WORD = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}
_USUAL_TARGETS = ("label", "labels", "target", "class")
_MOST_NAMED = 10


@dataclass(frozen=True)
class Catalogue:
    """One row an image. `readers(rows)` yields what reads each of some rows."""

    files: Array
    labels: pd.DataFrame
    groups: Array | None
    parts: Array | None
    readers: Callable[[Integers], Iterator[Reader]]
    notes: tuple[Note, ...] = ()


def part_named(word: object) -> str | None:
    """The part, "train", "val" or "test", that a folder's name or a cell stands for."""
    return _PART_OF_WORD.get(str(word).lower())


def catalogue_of(
    files: Sequence[str],
    columns: pd.DataFrame,
    parts: Sequence[str | None],
    readers: Callable[[Integers], Iterator[Reader]],
    *,
    target: Sequence[str],
    group: str | None,
    notes: Sequence[Note] = (),
) -> Catalogue:
    """Pick targets and groups from `columns`, and drop the rows that have no label."""
    notes = list(notes)
    grouping = None if group is None else find_column(columns, group)
    splitting = next((name for name in columns if _names_parts(columns[name])), None)
    if splitting is not None:
        parts = [part_named(cell) for cell in columns[splitting]]
    names = list(dict.fromkeys(find_column(columns, name) for name in target))
    if not names:
        names = [_default_target([name for name in columns if name not in (grouping, splitting)])]
        if columns.shape[1] > 1:
            message = f"predicting {names[0]!r}; {option('target')} changes that"
            notes.append(Note("inferred-target", "target", message))
    if grouping in names:
        raise InputError(f"{grouping!r} is both the target and the group. Choose another group.")
    kept = np.flatnonzero(columns[names].notna().all(axis=1))
    if dropped := len(columns) - len(kept):
        notes.append(
            Note("unlabelled", "labels", f"{counted(dropped, 'image')} with no label left out")
        )
    given = np.array(parts, dtype=object)[kept]
    if 0 < (outside := int(pd.isna(given).sum())) < len(kept):
        why = f"{counted(outside, 'image')} in none of its parts"
        notes.append(
            Note("split-not-used", "split", f"the given split was not used: it leaves {why}")
        )
    return Catalogue(
        files=np.array(files, dtype=object)[kept],
        labels=columns[names].iloc[kept],
        groups=None if grouping is None else columns[grouping].to_numpy()[kept],
        parts=None if outside else given,
        readers=lambda rows: readers(kept[rows]),
        notes=tuple(notes),
    )


def skipped_notes(skipped: Sequence[tuple[str, str]]) -> list[Note]:
    """Name the first few (file, reason) pairs, and count them all."""
    if not skipped:
        return []
    named = [
        Note("skipped-file", file, f"skipped: {reason}") for file, reason in skipped[:_MOST_NAMED]
    ]
    rest = f", of which {_MOST_NAMED} are named" if len(skipped) > _MOST_NAMED else ""
    return [
        *named,
        Note("skipped-files", "files", f"{counted(len(skipped), 'file')} skipped{rest}"),
    ]


def _names_parts(column: pd.Series) -> bool:
    return str(column.name).lower() == "split" and all(map(part_named, column.unique()))


def _default_target(names: Sequence[str]) -> str:
    usual = names if len(names) == 1 else [n for n in names if str(n).lower() in _USUAL_TARGETS]
    if len(usual) == 1:
        return usual[0]
    if not names:
        raise InputError("The images have no label column. Add one, or sort them into folders.")
    offered = ", ".join(map(str, names))
    raise InputError(f"Name the column to predict with {option('target')}: {offered}.")
