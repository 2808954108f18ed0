"""From whatever a user names as signals to a `Dataset`, where that is not a table."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from infolens.core.errors import InputError
from infolens.core.options import option, refuse_options
from infolens.data.archives import is_archive, is_ts, read_archive, split_files
from infolens.data.dataset import Dataset, Roles, means_none
from infolens.data.tables.frames import is_frame
from infolens.kinds.image.npz import is_npz, read_npz
from infolens.kinds.signal.sets import array_signals

ARRAY_NAMES = ("signals", "series", "x", "data", "arr_0")


def load_signals(
    source: Any, task: str | None, reading: dict[str, Any], roles: dict[str, Any]
) -> Dataset | None:
    """Labelled signals, or None for a table. `reading` holds the options that the user has set."""
    is_path = isinstance(source, str | PathLike)
    named = {role: value for role, value in roles.items() if not means_none(value)}
    if is_path and is_npz(source):
        refuse_options(reading, "an .npz")
        return read_npz(source, Roles.asked(**roles), task, ARRAY_NAMES, array_signals)
    if files := _archive_files(source, has_columns=bool(named or reading)):
        refuse_options([*named, *reading.keys() - {"encoding"}], "a .ts file, which has no columns")
        return _archive_signals(files, Path(source).absolute().name, task, reading)
    if is_path or is_frame(source):
        return None
    y, groups = named.pop("target", None), named.pop("group", None)
    refuse_options([*named, *reading], "an array of signals, which has no columns")
    if y is None:
        raise InputError(f"Give the signals' labels as {option('target')}.")
    data = array_signals(source, y, task=task, groups=groups)
    return replace(data, origin="the labels that were given")


def _archive_files(source: Any, has_columns: bool) -> dict[str, Path]:
    """An archive's file, or those of its folder, by their parts. A .tsv may also be a table."""
    if is_ts(source) or (not has_columns and is_archive(source)):
        return {"train": Path(source)}
    return split_files(source) or ({} if has_columns else split_files(source, ".tsv"))


def _archive_signals(
    files: dict[str, Path], name: str, task: str | None, reading: dict[str, Any]
) -> Dataset:
    archives = [read_archive(path, **reading) for path in files.values()]
    for path, archive in zip(files.values(), archives, strict=True):
        if archive.labels is None:
            raise InputError(
                f"{path.name} has no labels. Give it as {option('test')}, or to predict."
            )
    series = [each for archive in archives for each in archive.series]
    labels = pd.concat([archive.labels for archive in archives], ignore_index=True)
    sizes = [len(archive.series) for archive in archives]
    parts = np.repeat(np.array(list(files), object), sizes) if len(files) > 1 else None
    task = task or archives[0].task
    return array_signals(series, labels, name=name, task=task, origin=name, parts=parts)
