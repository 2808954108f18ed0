"""Copies of one image stay on one side of a split, or a network would score by memory."""

from collections.abc import Callable
from dataclasses import replace
from hashlib import sha256

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.splits import PARTS, Split, split_rows
from infolens.kinds.image.copies.search import copy_pairs, join_copies
from infolens.kinds.image.copies.thumbnails import thumbnail
from infolens.kinds.image.levels import PixelRange, as_picture
from infolens.kinds.image.outliers import extremes, some_of
from infolens.kinds.image.source import ImageSource
from infolens.targets.base import Target

ALIKE_THROUGHOUT = Note(
    "near-copies",
    "near copies",
    "most classes hold nearly the same image throughout, which is not taken for copies",
)


def number_originals(images: Array) -> Integers:
    """A code for each image, which those with the same pixels share."""
    codes: dict[bytes, int] = {}
    return np.array([codes.setdefault(sha256(i.tobytes()).digest(), len(codes)) for i in images])


def number_copies(
    images: Array, exact: Integers, source: ImageSource
) -> tuple[Integers, list[Note]]:
    """A code for each sampled image, which its `exact` and its near copies share, and a note."""
    picture = picture_reader(images)
    thumbnails = np.array([thumbnail(picture(row)) for row in range(len(images))])
    pairs = copy_pairs(
        thumbnails, exact, lambda rows: list(source.map(lambda o: o.header(), source.sample[rows]))
    )
    copies = join_copies(exact, pairs)
    if not (count := int(exact.max() - copies.max())):
        return exact, []
    if fill_their_classes(copies, source.target.take(source.sample)):
        return exact, [ALIKE_THROUGHOUT]
    message = (
        f"{counted(count, 'image')} nearly the same as another at the working size, "
        "and kept on the same side of the split as that one"
    )
    return copies, [Note("near-copies", "near copies", message)]


def fill_their_classes(copies: Integers, target: Target) -> bool:
    """Whether most classes hold nothing but copies of one image, so that none could be held out.

    Images that are so alike are then taken to be what their class looks like.
    """
    return bool((pd.Series(copies).groupby(target.strata()).transform("nunique") == 1).mean() > 0.5)


def picture_reader(images: Array) -> Callable[[int], Array]:
    """Gives a row of `images` as bytes in grey or RGB. Other types of pixel share one scale."""
    if images.dtype == np.uint8:
        return lambda row: as_picture(images[row])
    lows, highs = extremes(some_of(images))
    low, high = float(lows.min()), float(highs.max())
    return lambda row: as_picture(images[row], PixelRange((low,), (high - low or 1,)))


def split_by_copies(
    target: Target, originals: Integers, parts: Array | None, time: Floats | None, random_state: int
) -> Split:
    """Split with the copies of each image as a group. In given `parts`, held-out copies move."""
    if originals.max() + 1 == len(originals):
        return split_rows(target, parts=parts, time=time, random_state=random_state)
    notes = []
    if parts is not None and time is None:
        given = pd.Index(PARTS).get_indexer(parts)
        sides = _first_side(given, originals)
        parts = np.array(PARTS)[sides]
        if moved := int((sides != given).sum()):
            count = counted(moved, "held-out duplicate")
            notes.append(
                Note("moved-duplicates", "split", f"{count} moved to the side of the same image")
            )
    split = split_rows(target, groups=originals, parts=parts, time=time, random_state=random_state)
    return replace(split, notes=(*split.notes, *notes))


def leave_out_crossing_copies(name: str, split: Split, copies: Integers) -> Split:
    """The split without the held-out copies of images on another side. They are in no part."""
    sides = np.full(len(copies), len(PARTS))  # That of the rows which are in no part already.
    sides[split.train], sides[split.validation], sides[split.test] = range(len(PARTS))
    crossing = np.flatnonzero((sides != _first_side(sides, copies)) & (sides < len(PARTS)))
    if len(crossing) == 0:
        return split
    validation, test = (np.setdiff1d(part, crossing) for part in (split.validation, split.test))
    if len(validation) == 0 or len(test) == 0:
        raise InputError(
            f"The held-out groups of {name} only repeat the images of other groups. "
            f"Remove the duplicates, or leave {option('group')} out."
        )
    count = counted(len(crossing), "held-out duplicate")
    note = Note("dropped-duplicates", "split", f"{count} of images in other groups then left out")
    return Split(split.train, validation, test, (*split.notes, note))


def drop_crossing_copies(name: str, split: Split, originals: Integers) -> tuple[Split, Integers]:
    """`leave_out_crossing_copies`, renumbered over the rows that stay, and those rows."""
    earlier, split = split.notes, leave_out_crossing_copies(name, split, originals)
    notes = [note if note in earlier else replace(note, subject="sample") for note in split.notes]
    parts = split.train, split.validation, split.test
    kept = np.sort(np.concatenate(parts))
    train, validation, test = (np.searchsorted(kept, part) for part in parts)
    return Split(train, validation, test, tuple(notes)), kept


def groups_with_copies(groups: Array | None, copies: Integers) -> Array | None:
    """Groups for folds and intervals, in which no two copies of an image are apart.

    Among the user's `groups`, all copies count to the group of the first. Joining the groups that
    share an image would let one blank frame join every video.
    """
    _, first, codes = np.unique(copies, return_index=True, return_inverse=True)
    if len(first) == len(copies):
        return groups
    return copies if groups is None else groups[first[codes]]


def copies_note(originals: Integers, files: Array) -> list[Note]:
    """Count the duplicates, if there are any, and name one pair."""
    repeats = np.flatnonzero(pd.Series(originals).duplicated())
    if len(repeats) == 0:
        return []
    copy, first = repeats[0], np.argmax(originals == originals[repeats[0]])
    message = (
        f"{counted(len(repeats), 'duplicate image')} ({files[copy]} is the same as "
        f"{files[first]}); all copies of an image are kept on one side of the split"
    )
    return [Note("duplicates", "duplicates", message)]


def _first_side(sides: Integers, originals: Integers) -> Integers:
    """For each row, the side nearest to training that holds a copy of its image."""
    first: Integers = pd.Series(sides).groupby(originals).transform("min").to_numpy()
    return first
