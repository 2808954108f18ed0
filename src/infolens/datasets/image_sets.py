"""Labelled images in memory, split so that no image is both trained on and held out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.datasets import limits
from infolens.datasets.sampling import sample_rows
from infolens.datasets.splits import PARTS, Split, split_rows
from infolens.datasets.targets import Target, make_target


@dataclass(frozen=True)
class ImageSet:
    """Images at one working size, with their labels and their split.

    Attributes
    ----------
    name : str
    images : ndarray of shape (n, height, width, 1 or 3)
        uint8, or float32 where the source is an array of floats or of wider integers.
    target : Target
    files : tuple of str
        Where each image came from.
    groups : ndarray of shape (n,) or None
    split : Split
    notes : tuple of Note
        Everything that was inferred, sampled, resized or skipped, the notes of `target` and
        `split` included.
    """

    name: str
    images: Array
    target: Target
    files: tuple[str, ...]
    groups: Array | None
    split: Split
    notes: tuple[Note, ...]


def label_and_sample(
    name: str,
    labels: Any,
    *,
    task: str | None,
    parts: Array | None,
    max_samples: int | None,
    random_state: int,
) -> tuple[Target, Integers, list[Note]]:
    """The target of all rows, the rows worth decoding, and a note if they are a sample."""
    if max_samples is not None:
        check_sample_size(max_samples)
    _check_count(name, len(labels))
    target = make_target(labels, task)
    classes = len(target.classes or ())
    if classes > limits.MAX_CLASSES:
        raise InputError(
            f"{name} has {classes:,} classes, over the limit of {limits.MAX_CLASSES:,}. "
            "Merge or drop classes or, for quantities, use --task regression."
        )
    if max_samples is None or len(target) <= max_samples:
        return target, np.arange(len(target)), []
    if max_samples < 2 * classes:
        raise InputError(
            f"A sample of {max_samples:,} images is too small for the {classes:,} classes of "
            f"{name}. Raise --max-samples to at least {2 * classes}."
        )
    rows = sample_rows(target, max_samples, parts=parts, random_state=random_state)
    message = f"{len(rows):,} of {len(target):,} images, stratified; --max-samples changes that"
    return target, rows, [Note("sample", message)]


def check_sample_size(max_samples: int) -> None:
    """Refuse a sample that is too small to split."""
    if not isinstance(max_samples, int | np.integer) or max_samples < limits.MIN_IMAGES:
        raise InputError(
            f"A sample of {max_samples!r} images cannot be used. "
            f"Set --max-samples to a whole number of at least {limits.MIN_IMAGES}."
        )


def assemble(
    name: str,
    images: Array,
    target: Target,
    files: Array,
    *,
    groups: Array | None,
    parts: Array | None,
    notes: Sequence[Note],
    random_state: int,
) -> ImageSet:
    """Split decoded images, keeping the copies of an image on one side."""
    _check_count(name, len(images), notes)
    if (target.values == target.values[0]).all(axis=0).any():
        raise InputError(
            f"The images of {name} that are left all have the same label, so there is nothing to "
            "predict. Check the other files, or raise --max-samples."
        )
    originals = _originals(images)
    if (distinct := int(originals.max()) + 1) < len(PARTS):
        raise InputError(
            f"{name} holds only {counted(distinct, 'distinct image')} at the working size, "
            "too few to hold any out. Add images, or raise --size."
        )
    if groups is None:
        split = _split_by_copies(target, originals, parts, random_state)
        kept = np.arange(len(images))
    else:
        # Joining the groups that share an image would let one blank frame join every video.
        split = split_rows(target, groups=groups, parts=parts, random_state=random_state)
        split, kept = _drop_crossing_copies(name, split, originals)
        groups = groups[kept]
    return ImageSet(
        name=name,
        images=images if len(kept) == len(images) else images[kept],
        target=target.take(kept).without_empty_classes(),
        files=tuple(files[kept]),
        groups=groups,
        split=split,
        notes=(*target.notes, *notes, *split.notes, *_copies_note(originals, files)),
    )


def _check_count(name: str, count: int, notes: Sequence[Note] = ()) -> None:
    if count < limits.MIN_IMAGES:
        skipped = [f" {note}." for note in notes if note.message.startswith("skipped")]
        raise InputError(
            f"Too few images: {name} has {counted(count, 'usable labelled image')}, and at least "
            f"{limits.MIN_IMAGES} are needed. Add more.{''.join(skipped[:1])}"
        )


def _originals(images: Array) -> Integers:
    """A code for each image, which those with the same pixels share."""
    codes: dict[bytes, int] = {}
    return np.array([codes.setdefault(sha256(i.tobytes()).digest(), len(codes)) for i in images])


def _first_side(sides: Integers, originals: Integers) -> Integers:
    """For each row, the side nearest to training that holds a copy of its image."""
    first: Integers = pd.Series(sides).groupby(originals).transform("min").to_numpy()
    return first


def _split_by_copies(
    target: Target, originals: Integers, parts: Array | None, random_state: int
) -> Split:
    if originals.max() + 1 == len(originals):
        return split_rows(target, parts=parts, random_state=random_state)
    notes = []
    if parts is not None:
        given = pd.Index(PARTS).get_indexer(parts)
        sides = _first_side(given, originals)
        parts = np.array(PARTS)[sides]
        if moved := int((sides != given).sum()):
            count = counted(moved, "held-out duplicate")
            notes.append(Note("split", f"{count} moved to the side of the same image"))
    split = split_rows(target, groups=originals, parts=parts, random_state=random_state)
    return replace(split, notes=(*split.notes, *notes))


def _drop_crossing_copies(name: str, split: Split, originals: Integers) -> tuple[Split, Integers]:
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
            "Remove the duplicates, or leave --group out."
        )
    count = counted(len(sides) - len(kept), "held-out duplicate")
    note = Note("split", f"{count} of images in other groups then left out")
    return Split(train, validation, test, (*split.notes, note)), kept


def _copies_note(originals: Integers, files: Array) -> list[Note]:
    repeats = np.flatnonzero(pd.Series(originals).duplicated())
    if len(repeats) == 0:
        return []
    copy, first = repeats[0], np.argmax(originals == originals[repeats[0]])
    message = (
        f"{counted(len(repeats), 'duplicate image')} ({files[copy]} is the same as "
        f"{files[first]}); all copies of an image are kept on one side of the split"
    )
    return [Note("duplicates", message)]
