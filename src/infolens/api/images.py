"""An image set as arrays, to train on with any other library."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from infolens.api.loading import load_image_set
from infolens.core.arrays import Array, Integers
from infolens.core.display import showing
from infolens.core.errors import check_choice
from infolens.core.files import PathOrText
from infolens.core.notes import Note
from infolens.core.options import given, refuse_options
from infolens.core.progress import Progress
from infolens.kinds.image import loading
from infolens.kinds.image.loading import image_set_from_arrays
from infolens.kinds.image.sets import ImageSet
from infolens.kinds.image.sizes import Size
from infolens.targets.base import Target


@dataclass(frozen=True, eq=False, repr=False)
class LabelledImages:
    """What `load_images` returns.

    Attributes
    ----------
    images : ndarray of shape (n, height, width, channels)
        uint8, or float32 where an .npz holds other values than whole numbers from 0 to 255.
    labels : ndarray of shape (n,), or (n, targets) for several
        Each image's class name, its numbers, or 0 and 1 for each label of a multilabel target.
    classes : tuple of str or None
        The class names, where each image has exactly one.
    targets : tuple of str
        The names of the label columns.
    files : tuple of str
        Each image's path within the folder or zip, or its row in an .npz or Parquet file.
    groups, weights : ndarray of shape (n,) or None
    train, validation, test : ndarray of int
        The rows of each part of the split.
    notes : tuple of Note
        What was inferred, sampled, resized or skipped.
    """

    images: Array
    labels: Array
    classes: tuple[str, ...] | None
    targets: tuple[str, ...]
    files: tuple[str, ...]
    groups: Array | None
    train: Integers
    validation: Integers
    test: Integers
    notes: tuple[Note, ...]
    weights: Array | None = None

    def __repr__(self) -> str:
        count, height, width, channels = self.images.shape
        return f"LabelledImages({count:,} images of {height}x{width}x{channels})"


def load_images(
    path: PathOrText | Array,
    size: Size = 64,
    *,
    target: Any = (),
    task: str | None = None,
    group: Any = None,
    time: str | None = None,
    weight: str | None = None,
    drop: str | Sequence[str] = (),
    max_samples: int | None = 4000,
    labels: PathOrText | None = None,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    decimal: str | None = None,
    random_state: int = 0,
    progress: Progress | bool = True,
) -> LabelledImages:
    """The pixels, labels, files and split that `search` uses, given the same arguments.

    `analyze` uses the same images, but splits them anew if it finds entities or further copies.

    Parameters
    ----------
    path : path, or array of shape (n, height, width, channels)
        A folder, .zip, .npz or Parquet file of labelled images. For an array, `target` and `group`
        are the labels and the groups themselves.
    size : int, (height, width) or "native"
        An int is an upper limit on the longer side.
    max_samples : int or None
        The size of the stratified sample. None takes every image.

    Notes
    -----
    The other parameters are those of `analyze`.
    """
    if not isinstance(path, str | PathLike):
        refuse_options(
            given(time=time, weight=weight, drop=drop or None),
            "an array of images, which has no columns",
        )
        sampling: dict[str, Any] = {"max_samples": max_samples, "random_state": random_state}
        data = image_set_from_arrays(path, target, task=task, groups=group, size=size, **sampling)
        return _labelled(data)
    with showing(progress) as tell:
        data = loading.load_images(
            path,
            target=target,
            task=task,
            group=group,
            time=time,
            weight=weight,
            drop=drop,
            labels=labels,
            size=size,
            max_samples=max_samples,
            encoding=encoding,
            delimiter=delimiter,
            decimal=decimal,
            random_state=random_state,
            progress=tell,
        )
    return _labelled(data)


def load_example(
    name: str, size: Size | None = None, *, max_samples: int | None = None, random_state: int = 0
) -> LabelledImages:
    """`load_images` for the built-in image sets, "lanes" and "digits"."""
    check_choice("example of images", name, ("lanes", "digits"))
    data = load_image_set(
        example=name, size=size, max_samples=max_samples, random_state=random_state
    )
    return _labelled(data)


def _labelled(data: ImageSet) -> LabelledImages:
    return LabelledImages(
        images=data.images,
        labels=_as_given(data.target),
        classes=data.target.classes,
        targets=data.target.names,
        files=data.files,
        groups=data.groups,
        train=data.split.train,
        validation=data.split.validation,
        test=data.split.test,
        notes=data.notes,
        weights=data.target.weights,
    )


def _as_given(target: Target) -> Array:
    if target.classes is not None:
        return np.asarray(np.array(target.classes)[target.values])
    values = target.values.astype(np.int64) if target.discrete else target.values
    return values[:, 0] if len(target.names) == 1 else values
