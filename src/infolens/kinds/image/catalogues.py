"""What is known of an image set before any pixel is read: names, labels, groups and parts."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Booleans, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.tables.layout import listed
from infolens.data.tables.reading import find_column
from infolens.kinds.image.file_trees import Reader
from infolens.kinds.image.labels.columns import default_targets, holds_lists, label_columns
from infolens.kinds.image.labels.matching import split_column
from infolens.kinds.image.parts import part_named

_MOST_NAMED = 10
_REPEATED_SHARE = 0.05
_FEWEST_PLACEHOLDERS = 10


@dataclass(frozen=True)
class Labelling:
    """What the user asks of the labels. The fields are parameters of `load_images`."""

    target: Sequence[str] = ()
    task: str | None = None
    group: str | None = None


@dataclass(frozen=True)
class Catalogue:
    """One row an image. `readers(rows)` yields what reads each of some rows.

    `origin` says where the labels came from, in words that can follow "from".
    """

    files: Array
    labels: pd.DataFrame
    groups: Array | None
    parts: Array | None
    readers: Callable[[Integers], Iterator[Reader]]
    origin: str
    notes: tuple[Note, ...] = ()


def catalogue_of(
    holder: str,
    files: Sequence[str],
    columns: pd.DataFrame,
    parts: Sequence[str | None],
    readers: Callable[[Integers], Iterator[Reader]],
    labelling: Labelling,
    *,
    asked_for: Collection[str] = (),
    notes: Sequence[Note] = (),
) -> Catalogue:
    """Pick targets and groups from the `columns` of a `holder`, and drop rows with no label."""
    notes = list(notes)
    grouping = None if labelling.group is None else find_column(columns, labelling.group)
    if (splitting := split_column(columns)) is not None:
        parts = [part_named(cell) for cell in columns[splitting]]
    names = list(dict.fromkeys(find_column(columns, name) for name in labelling.target))
    if not names:
        offered = columns[[name for name in columns if name not in (grouping, splitting)]]
        names = default_targets(offered, asked_for) or _ask_for_target(holder, offered)
        if columns.shape[1] > len(names):
            message = f"predicting {listed(names)}; {option('target')} changes that"
            notes.append(Note("inferred-target", "target", message))
    if grouping in names:
        raise InputError(f"{grouping!r} is both the target and the group. Choose another group.")

    labelled = columns[names].notna().all(axis=1) & ~_placeholders(columns[names], parts)
    kept = np.flatnonzero(labelled)
    if dropped := len(columns) - len(kept):
        message = f"{counted(dropped, 'image')} with no label left out"
        notes.append(Note("unlabelled", "labels", message))
    paths, labels = np.array(files, dtype=object)[kept], columns[names].iloc[kept]
    if _has_a_row_for_each_label(paths, columns.iloc[kept], labels, labelling.task):
        first = ~pd.Index(paths).duplicated()
        labels = labels.groupby(paths, sort=False).agg(lambda cells: list(dict.fromkeys(cells)))
        message = f"{len(kept):,} rows were joined into one for each of {first.sum():,} images"
        notes.append(Note("joined-rows", holder, message))
        paths, kept = paths[first], kept[first]
    labels, reading = label_columns(labels, labelling.task)
    given, unused = _given_parts(np.array(parts, dtype=object)[kept])
    return Catalogue(
        files=paths,
        labels=labels,
        groups=None if grouping is None else columns[grouping].to_numpy()[kept],
        parts=given,
        readers=lambda rows: readers(kept[rows]),
        origin=f"column{'s' if len(names) > 1 else ''} {listed(names)} of {holder}",
        notes=(*notes, *reading, *unused),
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


def _ask_for_target(holder: str, columns: pd.DataFrame) -> list[str]:
    if columns.shape[1] == 0:
        raise InputError(f"{holder} has no label column. Add one, or sort the images into folders.")
    offered = ", ".join(map(str, columns))
    raise InputError(f"Name the column of {holder} to predict with {option('target')}: {offered}.")


def _placeholders(labels: pd.DataFrame, parts: Sequence[str | None]) -> Booleans:
    """The test rows, if their labels are withheld by writing the same 0 or −1 in all of them."""
    test = np.array([part == "test" for part in parts], dtype=bool)
    blank = any(labels[test].isin((mark,)).all(axis=None) for mark in (0, -1))
    return test if blank and _FEWEST_PLACEHOLDERS <= test.sum() < len(test) else np.zeros_like(test)


def _has_a_row_for_each_label(
    paths: Array, columns: pd.DataFrame, labels: pd.DataFrame, task: str | None
) -> bool:
    """Whether many images have several unlike rows, as when each row is a box round an object."""
    if task in ("classification", "regression") or labels.shape[1] > 1:
        return False
    if labels.iloc[:, 0].dtype.kind == "f" or holds_lists(labels.iloc[:, 0]):
        return False
    if (images := len(set(paths))) == len(paths):
        return False
    unlike = len(columns.astype(str).set_index(paths).reset_index(names="").drop_duplicates())
    return unlike > (1 + _REPEATED_SHARE) * images


def _given_parts(parts: Array) -> tuple[Array | None, list[Note]]:
    """The parts, if they make a split, and a note if they leave some images out."""
    outside = int(pd.isna(parts).sum())
    if 0 < outside < len(parts):
        why = f"it leaves {counted(outside, 'image')} in none of its parts"
        return None, [Note("split-not-used", "split", f"the given split was not used: {why}")]
    return parts if len(set(parts)) > 1 else None, []
