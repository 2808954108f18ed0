"""Labelled images in memory, split so that no image is both trained on and held out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.core.progress import Progress, silent
from infolens.data import limits
from infolens.data.dataset import Dataset
from infolens.data.sampling import (
    rare_rows_clause,
    sample_keeping_rare,
    sample_rows,
    standing_for_all,
)
from infolens.data.splits import PARTS, Split, group_codes, joined_groups, split_rows
from infolens.data.tables.layout import listed
from infolens.kinds.image.arrays import array_pixels
from infolens.kinds.image.duplicates import (
    copies_note,
    drop_crossing_copies,
    leave_out_crossing_copies,
    number_copies,
    number_originals,
    split_by_copies,
)
from infolens.kinds.image.kind import Image
from infolens.kinds.image.levels import PixelRange
from infolens.kinds.image.pixels import read_pixels
from infolens.kinds.image.sizes import Size, check_size
from infolens.kinds.image.source import ImageSource
from infolens.targets.base import Target

DEFAULT_SIZE, DEFAULT_SAMPLES = 64, 4000
_MOST_NAMED = 12
_OF_COPIES_AND_GROUPS = ("duplicates", "near-copies", "groups")


@dataclass(frozen=True)
class ImageSet:
    """Images at one working size, with their labels and their split.

    Attributes
    ----------
    name : str
    images : ndarray of shape (n, height, width, channels)
        uint8, or float32 with white at 1 where the source is an array of floats or wider integers.
    target : Target
        With the images' weights, if they have any.
    files : tuple of str
        Where each image came from.
    positions : ndarray of shape (n,)
        Each image's row in the array that it came from, or else its row here.
    groups : ndarray of shape (n,) or None
    copies : ndarray of shape (n,)
        A code for each image, which its exact and near copies share.
    split : Split
        With groups, a held-out near copy of an image in another group is in no part. With a
        `time` it runs forward, and a group or copy that spans a cut is kept on one side only.
    notes : tuple of Note
        Everything that was inferred, sampled, resized or skipped, the notes of `target` and
        `split` included.
    source : ImageSource
        The whole labelled set at its own size. It stays in this process: a pickled copy, such as
        a search sends to its workers, has none.
    white : int
        What an array of wide integers was divided by, or 1.
    pixel_range : PixelRange or None
        What files of over 8 bits were scaled by.
    time : ndarray of shape (n,) or None
    groups_inferred : bool
        Whether the `groups` were found, and so are no part of what the user gave.
    """

    name: str
    images: Array
    target: Target
    files: tuple[str, ...]
    positions: Integers
    groups: Array | None
    copies: Integers
    split: Split
    notes: tuple[Note, ...]
    source: ImageSource = field(repr=False, compare=False)
    white: int = 1
    pixel_range: PixelRange | None = None
    time: Floats | None = None
    groups_inferred: bool = False

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"source": None}


def image_set(
    data: Dataset,
    *,
    size: Size | None = None,
    max_samples: int | None = DEFAULT_SAMPLES,
    keep_rare: bool = False,
    random_state: int = 0,
    progress: Progress = silent,
) -> ImageSet:
    """Sample, resize and split labelled images. Only the sample is decoded.

    Parameters
    ----------
    data : Dataset
    size : int, (height, width) or "native", optional
        An int is an upper limit on the longer side. The default is 64.
    max_samples : int or None
        The size of the stratified sample. None takes every image.
    keep_rare : bool
        Whether a sample has extra images of rare classes, which then weigh less. A study's has
        none, since its trials must all see the same images.
    random_state : int
        Seeds the sample and the split.
    progress : Progress
    """
    size = data.suggested.get("size", DEFAULT_SIZE) if size is None else size
    check_size(size)
    rows, notes = _sample(data, max_samples, keep_rare, random_state)
    contents = data.contents[Image.name]
    if callable(contents):
        pixels = read_pixels(data, rows, size, progress)
    else:
        pixels = replace(array_pixels(np.asarray(contents), data.rows[rows], size), rows=rows)
    source = ImageSource(data, pixels.rows, pixels.pixel_range)
    found = _split(pixels.images, source, [*data.notes, *notes, *pixels.notes], random_state)
    if keep_rare and (weights := standing_for_all(data.labels, rows).weights) is not None:
        found = replace(found, target=found.target.weighted(weights[found.source.sample]))
    if callable(contents):
        return replace(found, pixel_range=pixels.pixel_range)
    positions = found.source.data.rows[found.source.sample]
    return replace(found, positions=positions, white=pixels.white)


def _sample(
    data: Dataset, max_samples: int | None, keep_rare: bool, random_state: int
) -> tuple[Integers, list[Note]]:
    """The rows worth decoding, and a note if they are a sample."""
    name, target, parts = data.name, data.labels, data.parts
    if max_samples is not None:
        check_sample_size(max_samples)
    _check_count(name, len(data), data.notes)
    classes = len(target.classes or ())
    if classes > limits.MAX_CLASSES:
        raise InputError(
            f"{name} has {classes:,} classes, over the limit of {limits.MAX_CLASSES:,}. "
            f"Merge or drop classes or, for quantities, use {option('task', 'regression')}."
        )
    if max_samples is None or len(target) <= max_samples:
        return np.arange(len(target)), []
    if max_samples < 2 * classes:
        raise InputError(
            f"A sample of {max_samples:,} images is too small for the {classes:,} classes of "
            f"{name}. Raise {option('max_samples')} to at least {2 * classes}."
        )
    draw = sample_keeping_rare if keep_rare else sample_rows
    rows = draw(target, max_samples, parts=parts, random_state=random_state)
    drawn = f"{len(rows):,} of {len(target):,} images, stratified"
    drawn += rare_rows_clause(target, max_samples) * keep_rare
    return rows, [Note("sampled", "sample", f"{drawn}; {option('max_samples')} changes that")]


def check_sample_size(max_samples: int) -> None:
    """Refuse a sample that is too small to split."""
    if not isinstance(max_samples, int | np.integer) or max_samples < limits.MIN_IMAGES:
        raise InputError(
            f"A sample of {max_samples!r} images cannot be used. "
            f"Set {option('max_samples')} to a whole number of at least {limits.MIN_IMAGES}."
        )


def _split(images: Array, source: ImageSource, notes: list[Note], random_state: int) -> ImageSet:
    """Split the decoded sample of a `source`, keeping the copies of an image on one side."""
    sample = source.data.take(source.sample)
    name, target, files, groups = sample.name, sample.labels, sample.examples, sample.groups
    _check_count(name, len(images), notes)
    if (target.values == target.values[0]).all():
        raise InputError(
            f"The images of {name} that are left all have the same label, so there is nothing to "
            f"predict. Check the other files, or raise {option('max_samples')}."
        )
    originals = number_originals(images)
    if (distinct := int(originals.max()) + 1) < len(PARTS):
        raise InputError(
            f"{name} holds only {counted(distinct, 'distinct image')} at the working size, "
            f"too few to hold any out. Add images, or raise {option('size')}."
        )
    copies, near = number_copies(images, originals, source)
    kept: Integers = np.arange(len(images))
    if groups is None:
        split = split_by_copies(target, copies, sample.parts, sample.time, random_state)
    else:
        # Joining the groups that share an image would let one blank frame join every video.
        split = split_rows(
            target, groups=groups, parts=sample.parts, time=sample.time, random_state=random_state
        )
        split, kept = drop_crossing_copies(name, split, originals)
        # Near copies stay among the images, by which a stored study knows its data.
        split = leave_out_crossing_copies(name, split, copies[kept])
        groups = groups[kept]
        notes = [*notes, _groups_note(groups)]
    target = target.take(kept).without_empty_classes()
    _check_classes_recur(name, target, split)
    return ImageSet(
        name=name,
        images=images if len(kept) == len(images) else images[kept],
        target=target,
        files=tuple(files[kept]),
        positions=np.arange(len(kept)),
        groups=groups,
        copies=copies[kept],
        split=split,
        notes=(
            _labels_note(target, sample.origin),
            *notes,
            *split.notes,
            *copies_note(originals, files),
            *near,
        ),
        source=replace(source, sample=source.sample[kept]).with_sampled_classes(),
        time=None if sample.time is None else sample.time[kept],
    )


def split_again(data: ImageSet, source: ImageSource, random_state: int) -> ImageSet:
    """The same images, split by the copies, groups and time that their `source` now has.

    Its copies were found among all the originals, and replace those seen at the working size.
    """
    assert source.copies is not None
    sample, target = source.data.take(source.sample), data.target
    found = group_codes(source.copies[source.sample], len(target))
    copies = joined_groups(found, number_originals(data.images))
    assert copies is not None
    groups, parts, time = sample.groups, sample.parts, sample.time
    outdated = [note for note in data.split.notes if note.subject != "sample"]
    notes = [n for n in data.notes if n not in outdated and n.kind not in _OF_COPIES_AND_GROUPS]
    if groups is None:
        split = split_by_copies(target, copies, parts, time, random_state)
    else:
        split = split_rows(target, groups=groups, parts=parts, time=time, random_state=random_state)
        split = leave_out_crossing_copies(data.name, split, copies)
        notes.append(_groups_note(groups))
    changes: dict[str, Any] = {"groups": groups, "copies": copies, "time": time, "split": split}
    return replace(data, **changes, source=source, notes=(*notes, *split.notes))


def _check_count(name: str, count: int, notes: Sequence[Note] = ()) -> None:
    if count < limits.MIN_IMAGES:
        skipped = [f" {note}." for note in notes if note.kind == "skipped-file"]
        raise InputError(
            f"Too few images: {name} has {counted(count, 'usable labelled image')}, and at least "
            f"{limits.MIN_IMAGES} are needed. Add more.{''.join(skipped[:1])}"
        )


def _check_classes_recur(name: str, target: Target, split: Split) -> None:
    if (
        target.classes is None
        or np.isin(target.values[split.test], target.values[split.train]).any()
    ):
        return
    example = target.classes[target.values[split.test[0]]]
    raise InputError(
        f"No class of the test images of {name}, such as {example!r}, "
        "occurs among its training images. Give every part the same classes, "
        "and every class several groups and several distinct images."
    )


def _labels_note(target: Target, origin: str) -> Note:
    """Tell what the labels are and where they came from, so that a misreading shows at once."""
    if target.classes is not None:
        count = counted(len(target.classes), "class", "classes")
        labels = f"{count} ({listed(target.classes, _MOST_NAMED)})"
    elif target.discrete:
        count = counted(len(target.names), "binary label")
        labels = f"{count} ({listed(target.names, _MOST_NAMED)})"
    else:
        labels = f"numbers between {target.values.min():.4g} and {target.values.max():.4g}"
    return Note("labels", "labels", f"{labels}, from {origin}")


def _groups_note(groups: Array) -> Note:
    message = f"each of {len(pd.unique(groups)):,} groups stays on one side of the split"
    if missing := int(pd.isna(groups).sum()):
        message += f"; one of them is the {counted(missing, 'image')} with no group"
    return Note("groups", "groups", message)
