"""New images beside the training images."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.fft import dctn

from infolens.analysis.checks.images.copies import both_labels, list_copies
from infolens.analysis.checks.images.search import search_copies
from infolens.analysis.modelling import CopyOfOld, Run
from infolens.core.arrays import Array, Floats, Integers
from infolens.data.dataset import Dataset
from infolens.data.new_examples import NewExamples
from infolens.kinds.image.decoding import UnreadableError, resize
from infolens.kinds.image.duplicates import picture_reader
from infolens.kinds.image.originals import Original
from infolens.kinds.image.sets import ImageSet
from infolens.kinds.image.source import ImageSource, Result, map_in_threads
from infolens.models.pipelines.images import NewImages
from infolens.models.pipelines.pixels import ImageForm

if TYPE_CHECKING:
    from infolens.analysis.images.pretrained import BackboneTrials

_THUMBNAIL_SIDE, _BANDS = 8, 8


@dataclass(frozen=True, eq=False, kw_only=True)
class _BothSources(ImageSource):
    """The `old` images and then the `new`, each read from where it lies. Rows must ascend."""

    old: ImageSource
    new: ImageSource

    def map(
        self, function: Callable[[Original], Result], rows: Integers | None = None
    ) -> Iterator[Result | UnreadableError]:
        count, rows = len(self.old), np.arange(len(self)) if rows is None else np.asarray(rows)
        yield from self.old.map(function, rows[rows < count])
        yield from self.new.map(function, rows[rows >= count] - count)


def images_side_by_side(
    old: ImageSet, rows: Integers, new: Dataset, trials: BackboneTrials | None
) -> Floats:
    """The cheapest backbone's embeddings of some `rows` and of the `new`, or else thumbnails."""
    if trials is not None:
        name = next(iter(trials.backbones))
        both = np.concatenate([trials.summaries(name)[rows], trials.summaries_of(name, new)])
        return np.asarray(both / np.linalg.norm(both, axis=1, keepdims=True).clip(min=1e-30))
    images = np.concatenate([old.images[rows], _working(old, new)])
    picture = picture_reader(images)
    return np.array([_sketch(picture(row)) for row in range(len(images))])


def copied_images(
    old: ImageSet, test: NewExamples, trials: BackboneTrials | None, run: Run
) -> list[CopyOfOld]:
    """The labelled test images that are exact, near or cropped copies of training images."""
    assert test.labels is not None
    new, count = test.data.take(test.labelled), len(old.source)
    values = np.concatenate([old.source.target.values, test.labels.values])
    whole = replace(
        old.source.data.joined(new),
        target=replace(test.labels, values=values, weights=None),
        parts=np.repeat(["train", "test"], [count, len(new)]),
        groups=None,
    )
    # Embeddings, which find the crops, are made only of the sample and of the test images.
    embedded = np.append(old.source.sample, np.arange(count, len(whole) if trials else count))
    both = _BothSources(whole, embedded, old=old.source, new=source_of(new, old))
    search = search_copies(both, run.random_state, run.progress)
    if trials is not None:
        images = replace(old, images=np.concatenate([old.images, _working(old, new)]), source=both)
        embeddings = images_side_by_side(old, np.arange(len(old.images)), new, trials)
        search = search.with_crops(images, embeddings)
    return [
        CopyOfOld(
            int(test.labelled[copy.row - count]),
            whole.examples[copy.original],
            copy.how,
            both_labels(copy) if copy.conflicts else "",
        )
        for copy in list_copies(both, search, from_training=True)
        if copy.crosses
    ]


def source_of(new: Dataset, old: ImageSet) -> ImageSource:
    """The originals of `new` images, on the scale of the `old`."""
    return ImageSource(new, np.arange(len(new)), old.source.pixel_range)


def _working(old: ImageSet, new: Dataset) -> Array:
    """The `new` images, which were all read before, at the working size of the `old`."""
    form = ImageForm.of_set(old)
    images = map_in_threads(lambda image: form.working(image, set()), NewImages.of(new).read())
    blank = np.zeros_like(old.images[0])
    return np.array([blank if isinstance(each, UnreadableError) else each for each in images])


def _sketch(picture: Array) -> Floats:
    """A small grey thumbnail, the mean colour, and the energy in bands of spatial frequency."""
    grey = picture.mean(axis=-1, dtype=np.float32) / 255
    small = resize(grey[..., np.newaxis], (_THUMBNAIL_SIDE, _THUMBNAIL_SIDE)).ravel()
    down, across = np.indices(grey.shape)
    bands = (_BANDS * np.maximum(down / len(grey), across / grey.shape[1])).astype(int)
    energy = np.bincount(bands.ravel(), dctn(grey, norm="ortho").ravel() ** 2, _BANDS) / grey.size
    colour = np.broadcast_to(picture.mean(axis=(0, 1)), 3) / 255
    return np.concatenate([small, colour, np.log10(energy + 1e-8) / 4])
