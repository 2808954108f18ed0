"""From whatever a user gives a model to the inputs that its pipeline takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from infolens.api.loading import ReadingOptions
from infolens.core.arrays import Array, off_device
from infolens.core.errors import InputError
from infolens.core.files import declare_inputs
from infolens.core.notes import Note
from infolens.core.progress import Progress
from infolens.data.tables.frames import is_frame
from infolens.data.tables.reading import read_table, table_from_frame
from infolens.kinds.image.levels import PICTURE_BANDS
from infolens.models.pipelines.base import FullPipeline
from infolens.models.pipelines.images import ImagePipeline, NewImages
from infolens.models.pipelines.pixels import ImageForm, NewImage
from infolens.models.pipelines.table import TablePipeline
from infolens.representations.pixels import as_images


@dataclass(frozen=True, eq=False)
class NewData:
    """The `inputs` of a pipeline. `names` are file names, or row numbers from 1."""

    inputs: Any
    names: Sequence[Any]
    notes: Sequence[Note] = ()


def read_new(
    data: Any, pipeline: FullPipeline, reading: ReadingOptions, progress: Progress
) -> NewData:
    """Open a path, a DataFrame, an array or a list, without its labels."""
    if isinstance(pipeline, TablePipeline):
        if _is_path(data):
            table = read_table(Path(data), **reading.chosen(), like=pipeline.schema)
        else:
            frame = data if is_frame(data) else pd.DataFrame(data)
            table = table_from_frame(frame, like=pipeline.schema)
        return NewData(table.frame, range(1, len(table.frame) + 1), table.notes)
    assert isinstance(pipeline, ImagePipeline)
    if _is_path(data):
        return _listed([data], pipeline.form)
    return _listed(_images_in(off_device(data), pipeline.form), pipeline.form)


def _is_path(value: Any) -> bool:
    return isinstance(value, str | PathLike)


def _images_in(data: Any, form: ImageForm) -> Any:
    """The items of an array of images, or of any other collection of images or files."""
    if not isinstance(data, np.ndarray) or data.dtype.kind in "OU":
        return list(data)
    if data.ndim < 3 or (data.ndim == 3 and data.shape[-1] == 3 != form.shape[1]):
        raise InputError(f"Shape {data.shape} is that of one image. Pass [image].")
    return data


def _listed(items: Sequence[Any], form: ImageForm) -> NewData:
    if len(items) == 0:
        raise InputError("There are no images to predict for. Give at least one.")
    declare_inputs(filter(_is_path, items))
    names = [fspath(item) if _is_path(item) else row for row, item in enumerate(items, start=1)]

    def read() -> Iterator[NewImage]:
        for item in items:
            yield Path(item).expanduser().read_bytes if _is_path(item) else _pixels(item, form)

    return NewData(NewImages(len(names), read), names)


def _pixels(image: Any, form: ImageForm) -> Array:
    """One image with its channels last, where they may have come first."""
    pixels: Array = as_images(np.asarray(off_device(image))[np.newaxis])[0]
    bands = PICTURE_BANDS if form.shape[-1] in PICTURE_BANDS else form.shape[-1:]
    if pixels.shape[-1] not in bands and pixels.shape[0] in bands:
        return np.moveaxis(pixels, 0, -1)
    return pixels
