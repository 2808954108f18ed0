"""From whatever a user names as data to a `Dataset`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from infolens.analysis.split.long_tables import sample_request
from infolens.api.signals import load_signals
from infolens.core.arrays import off_device
from infolens.core.errors import InputError
from infolens.core.files import PathOrText
from infolens.core.notes import Note, warn_of
from infolens.core.options import given, option, refuse_options
from infolens.core.progress import Progress, silent
from infolens.data.archives import is_ts, split_files
from infolens.data.dataset import Dataset, Roles, means_none
from infolens.data.files.reading import is_file_set, named_files, read_files
from infolens.data.scan.files import scan_table
from infolens.data.scan.partitions import scan_frame
from infolens.data.scan.plan import Request
from infolens.data.split_file import read_split_file, with_split
from infolens.data.tables.frames import is_dask_frame, is_frame
from infolens.data.tables.reading import Table, read_batches, read_table, table_from_frame
from infolens.data.tables.schema import Schema
from infolens.examples.loading import load_example
from infolens.kinds.declared import confirm_kinds, declared_dataset
from infolens.kinds.image.arrays import array_dataset, unlabelled_arrays
from infolens.kinds.image.kind import holds_images
from infolens.kinds.image.npz import is_npz, read_npz
from infolens.kinds.image.sets import ImageSet, image_set
from infolens.kinds.image.sizes import Size
from infolens.kinds.registry import AskedKinds, file_types, read_kinds
from infolens.kinds.signal.kind import Signal

# The reading options that only one of the two readers takes.
_FOR_FILES_ONLY: tuple[str, ...] = ("labels",)
_FOR_TABLES_ONLY: tuple[str, ...] = ("sheet", "no_header", "transpose")


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """How to read files whose content does not tell.

    Each field is a parameter of `read_table` or `read_files` or both, and a flag in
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
    labelled: bool = True,
    task: str | None = None,
    kinds: AskedKinds = None,
    reading: ReadingOptions | None = None,
    like: Schema | None = None,
    max_samples: int | None = None,
    least_rows: int | None = None,
    random_state: int = 0,
    progress: Progress = silent,
    **roles: Any,
) -> Dataset:
    """Open a path, a frame, an array of images or a built-in `example`. No image is decoded.

    Parameters
    ----------
    labelled : bool
        If not, no label is needed and every example keeps its row. `data` may then also be one
        image, or a list of paths or of arrays.
    like : Schema, optional
        For a table, how an earlier one was read.
    max_samples, random_state : int
        How many examples a simulated `example` has, and their seed.
    least_rows : int, optional
        If it is given, a long table in a file or a Dask frame is sampled, to no fewer rows.
    **roles
        `target`, `group`, `time`, `weight` and `drop`. They and the rest are as in `analyze`.
    """
    if (data is None) == (example is None):
        instance = option("example", "lanes")
        raise InputError(f"Give either a data set or an example, such as {instance}.")
    reading, declared = reading or ReadingOptions(), read_kinds(kinds)
    if labelled and (split := read_split_file(reading.labels)) is not None:
        passed = given(example=example, task=task, kinds=kinds, max_samples=max_samples) | roles
        passed |= given(least_rows=least_rows)
        rest = replace(reading, labels=None)
        whole = load(data, reading=rest, random_state=random_state, progress=progress, **passed)
        return with_split(whole, split, Path(str(reading.labels)).name)
    roles = {role: value for role, value in given(**roles).items() if not _names_nothing(value)}
    are_signals = is_ts(data) or split_files(data) or Signal.name in declared.values()
    if labelled and data is not None and are_signals:
        signals = load_signals(data, task, reading.chosen(), roles)
        if signals is not None:
            return confirm_kinds(signals, declared)
    request = None
    if least_rows is not None and (is_dask_frame(data) or isinstance(data, str | PathLike)):
        request = sample_request(Roles.asked(**roles), task, least_rows, random_state)
    if isinstance(data, str | PathLike):
        if is_npz(data) or (reading.sheet is None and is_file_set(data, file_types())):
            files = load_files(data, Roles.asked(**roles) if labelled else None, task, reading)
            return confirm_kinds(files, declared)
        table = load_table(data, reading, progress, like, request)
    else:
        warn_of(
            Note("unused-option", option(name), "has no effect, since no file is read")
            for name in reading.chosen()
        )
        named = {role: value for role, value in roles.items() if not means_none(value)}
        if is_frame(data):
            table = scan_frame(data, request) if request else table_from_frame(data, like=like)
        elif example is None:
            arrays = _load_arrays(data, task, **named) if labelled else _load_unlabelled(data)
            return confirm_kinds(arrays, declared)
        else:
            found = load_example(
                example, max_samples=max_samples, random_state=random_state, progress=progress
            )
            if isinstance(found, Dataset):
                refuse_options(
                    named | given(task=task), "this example, which comes with its labels"
                )
                return confirm_kinds(found, declared)
            table = found
    if not labelled:
        return Dataset.of_table(table)
    return declared_dataset(table, Roles.asked(**roles), task, declared)


def load_image_set(
    data: Any = None,
    *,
    size: Size | None = None,
    max_samples: int | None = None,
    refusal: str = "and not a set of images.",
    **options: Any,
) -> ImageSet:
    """`load`, and then `image_set`. The `refusal` of a table follows the words "is a table"."""
    if is_frame(data) or (isinstance(data, str | PathLike) and names_a_table(data)):
        raise InputError(f"{'This' if is_frame(data) else Path(data).name} is a table, {refusal}")
    found = load(data, max_samples=max_samples, **options)
    if not holds_images(found):
        raise InputError(f"{found.name} is a table, {refusal}")
    run = {name: options[name] for name in ("random_state", "progress") if name in options}
    return image_set(found, size=size, **given(max_samples=max_samples), **run)


def load_table(
    path: PathOrText,
    reading: ReadingOptions,
    progress: Progress = silent,
    like: Schema | None = None,
    request: Request | None = None,
) -> Table:
    """The part of `load` for a path that is known to hold a table. A `request` may sample it."""
    options = _for_reader(reading, "a table", refused=_FOR_FILES_ONLY)
    if request is not None:
        return scan_table(path, request, **options, progress=progress)
    return read_table(Path(path), **options, like=like, progress=progress)


def load_batches(
    path: PathOrText, reading: ReadingOptions, like: Schema, progress: Progress = silent
) -> Iterator[Table]:
    """`load_table` in batches of rows. Nothing is read until they are asked for."""
    options = _for_reader(reading, "a table", refused=_FOR_FILES_ONLY)
    return read_batches(path, like, **options, progress=progress)


def load_files(
    path: PathOrText, roles: Roles | None, task: str | None, reading: ReadingOptions
) -> Dataset:
    """The part of `load` for a path that is known to hold files or arrays."""
    options = _for_reader(reading, "a set of files", refused=_FOR_TABLES_ONLY)
    if not is_npz(path):
        return read_files(path, file_types(), roles, task, **options)
    refuse_options(given(labels=reading.labels), "an .npz, which holds its own labels")
    return read_npz(path, roles, task)


def _load_arrays(
    images: Any, task: str | None, target: Any = None, group: Any = None, **columns: Any
) -> Dataset:
    if np.ndim(images[:1] if isinstance(images, list) else images) < 3 or target is None:
        raise InputError(
            "Give a path, a DataFrame, or an array of images and their labels. An array of "
            f"signals needs {option('kinds', Signal.name)}."
        )
    refuse_options(columns, "an array of images, which has no columns")
    return array_dataset(images, target, task=task, groups=group)


def _load_unlabelled(data: Any) -> Dataset:
    if not len(
        items := data if isinstance(data, list | tuple) else np.atleast_1d(off_device(data))
    ):
        raise InputError("There are no examples. Give at least one.")
    if all(isinstance(item, str | PathLike) for item in items):
        return named_files(list(items), file_types())
    return unlabelled_arrays(items)


def names_a_table(path: PathOrText) -> bool:
    """Whether `path` exists, and holds neither files nor arrays."""
    return Path(path).expanduser().exists() and not (
        is_npz(path) or is_file_set(path, file_types())
    )


def _names_nothing(value: Any) -> bool:
    return isinstance(value, list | tuple) and not value


def _for_reader(reading: ReadingOptions, subject: str, refused: Iterable[str]) -> dict[str, Any]:
    chosen = reading.chosen()
    refuse_options([name for name in refused if name in chosen], subject)
    return chosen
