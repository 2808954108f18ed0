"""From whatever a user names as data to an image set or a table."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from infolens.core.errors import InputError
from infolens.core.files import PathOrText
from infolens.core.notes import Note, warn_of
from infolens.core.options import given, option, refuse_options
from infolens.core.progress import Progress, silent
from infolens.data.tables.frames import is_frame
from infolens.data.tables.reading import Table, read_table, table_from_frame
from infolens.examples.loading import load_example
from infolens.kinds.image.arrays import image_set_from_arrays
from infolens.kinds.image.loading import is_image_set, load_images
from infolens.kinds.image.sets import ImageSet
from infolens.kinds.image.sizes import Size

_DEFAULT_SAMPLING: dict[str, Any] = {"size": 64, "max_samples": 4000}

# The reading options that only one of the two readers takes.
_FOR_IMAGES_ONLY: tuple[str, ...] = ("labels",)
_FOR_TABLES_ONLY: tuple[str, ...] = ("sheet", "no_header", "transpose")


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """How to read files whose content does not tell.

    Each field is a parameter of `read_table` or `load_images` or both, and a flag in
    `cli/reading.py`.
    """

    labels: PathOrText | None = None
    encoding: str | None = "utf-8"
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    no_header: bool = False
    transpose: bool = False

    def chosen(self) -> dict[str, Any]:
        """The options that the user has set."""
        return {
            field.name: value
            for field in fields(self)
            if (value := getattr(self, field.name)) not in (None, field.default)
        }


def load(
    data: Any = None,
    *,
    example: str | None = None,
    target: Any = None,
    task: str | None = None,
    group: Any = None,
    size: Size | None = None,
    max_samples: int | None = None,
    reading: ReadingOptions | None = None,
    random_state: int = 0,
    progress: Progress = silent,
) -> ImageSet | Table:
    """Open a path, a DataFrame, an array of images or a built-in `example`.

    Images come back labelled, sampled, resized and split. A table comes back whole, since each
    command picks its own target and rows from it. The parameters are those of `analyze`.
    """
    if (data is None) == (example is None):
        instance = option("example", "lanes")
        raise InputError(f"Give either a data set or an example, such as {instance}.")
    reading = reading or ReadingOptions()
    labelling = given(target=target, task=task, group=group)
    sampling = given(size=size, max_samples=max_samples, random_state=random_state)

    if isinstance(data, str | PathLike):
        if not is_image_set(data):
            return load_table(data, reading, progress)
        options = _DEFAULT_SAMPLING | sampling | labelling
        options |= _for_reader(reading, "images", refused=_FOR_TABLES_ONLY)
        return load_images(data, **options, progress=progress)

    warn_of(
        Note("unused-option", option(name), "has no effect, since no file is read")
        for name in reading.chosen()
    )
    if example is not None:
        source = load_example(example, **sampling, progress=progress)
        if isinstance(source, ImageSet):
            refuse_options(labelling, "this example, which comes with its labels")
        return source
    if is_frame(data):
        return table_from_frame(data)
    if np.ndim(data[:1] if isinstance(data, list) else data) < 3 or target is None:
        raise InputError("Give a path, a DataFrame, or an array of images and their labels.")
    options = _DEFAULT_SAMPLING | sampling
    return image_set_from_arrays(data, target, task=task, groups=group, **options)


def load_table(path: PathOrText, reading: ReadingOptions, progress: Progress = silent) -> Table:
    """The part of `load` for a path that is known to hold a table."""
    options = _for_reader(reading, "a table", refused=_FOR_IMAGES_ONLY)
    return read_table(Path(path), **options, progress=progress)


def _for_reader(reading: ReadingOptions, subject: str, refused: Iterable[str]) -> dict[str, Any]:
    chosen = reading.chosen()
    refuse_options([name for name in refused if name in chosen], subject)
    return chosen
