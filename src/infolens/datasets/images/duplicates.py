"""Copies of one image stay on one side of a split, or a network would score by memory."""

from dataclasses import replace
from hashlib import sha256

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.datasets.splits import PARTS, Split, split_rows
from infolens.targets.base import Target


def number_originals(images: Array) -> Integers:
    """A code for each image, which those with the same pixels share."""
    codes: dict[bytes, int] = {}
    return np.array([codes.setdefault(sha256(i.tobytes()).digest(), len(codes)) for i in images])


def split_by_copies(
    target: Target, originals: Integers, parts: Array | None, random_state: int
) -> Split:
    """Split with the copies of each image as a group. In given `parts`, held-out copies move."""
    if originals.max() + 1 == len(originals):
        return split_rows(target, parts=parts, random_state=random_state)
    notes = []
    if parts is not None:
        given = pd.Index(PARTS).get_indexer(parts)
        sides = _first_side(given, originals)
        parts = np.array(PARTS)[sides]
        if moved := int((sides != given).sum()):
            count = counted(moved, "held-out duplicate")
            notes.append(
                Note("moved-duplicates", "split", f"{count} moved to the side of the same image")
            )
    split = split_rows(target, groups=originals, parts=parts, random_state=random_state)
    return replace(split, notes=(*split.notes, *notes))


def drop_crossing_copies(name: str, split: Split, originals: Integers) -> tuple[Split, Integers]:
    """The split without held-out copies of images on another side, and the rows that stay."""
    sides = np.zeros(len(originals), dtype=np.int64)
    sides[split.validation], sides[split.test] = 1, 2
    kept = np.flatnonzero(sides == _first_side(sides, originals))
    if len(kept) == len(sides):
        return split, kept
    train, validation, test = (np.flatnonzero(sides[kept] == side) for side in range(len(PARTS)))
    if len(validation) == 0 or len(test) == 0:
        raise InputError(
            f"The held-out groups of {name} only repeat the images of other groups. "
            f"Remove the duplicates, or leave {option('group')} out."
        )
    count = counted(len(sides) - len(kept), "held-out duplicate")
    note = Note("dropped-duplicates", "split", f"{count} of images in other groups then left out")
    return Split(train, validation, test, (*split.notes, note)), kept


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
