"""Reading signals for a model or a test, in any form, whichever the training signals had."""

from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from infolens.api.loading import ReadingOptions, load
from infolens.api.signals import ARRAY_NAMES
from infolens.core.arrays import off_device
from infolens.core.errors import InputError
from infolens.core.notes import counted
from infolens.core.progress import Progress
from infolens.data.archives import is_archive, is_ts, read_archive
from infolens.data.dataset import Dataset, Roles
from infolens.data.tables.frames import is_frame
from infolens.data.tables.schema import Schema
from infolens.kinds.image.npz import is_npz, read_npz
from infolens.kinds.signal.sets import array_signals, channels_of, row_signals


def new_signals(
    source: Any,
    channels: int,
    like: Schema | None,
    reading: ReadingOptions,
    progress: Progress,
    target: tuple[str, ...] = (),
) -> tuple[Dataset, Any]:
    """Signals of so many `channels`, and the labels that an archive's file or an .npz has.

    A table is read `like` the training table, if there was one.
    """
    is_path, labels = isinstance(source, str | PathLike), list[Any]()

    def keeping_labels(arrays: Any, y: Any = None, *, name: str, **_: Any) -> Dataset:
        labels.append(y)
        return array_signals(arrays, name=name)

    if is_path and is_npz(source):
        found = read_npz(source, None, None, ARRAY_NAMES, array_signals)
        with suppress(InputError):  # It need not have labels.
            found = read_npz(source, Roles(target), None, ARRAY_NAMES, keeping_labels)
    elif is_ts(source) or (like is None and not reading.no_header and is_archive(source)):
        archive = read_archive(source, reading.encoding or "utf-8")
        found = keeping_labels(archive.series, archive.labels, name=Path(source).name)
    elif is_path or is_frame(source):
        table = load(source, labelled=False, reading=reading, like=like, progress=progress)
        if table.table is None:
            raise InputError(f"The model was trained on signals, and {table.name} holds none.")
        found = row_signals(table, like.required if like else None)
    else:
        found = array_signals([source] if _is_one(source, channels) else source)
    if channels_of(found) != channels:
        raise InputError(
            f"The training signals have {counted(channels, 'channel')}, and those of {found.name} "
            f"have {channels_of(found)}. Give each the shape (time, channels)."
        )
    return found, next(iter(labels), None)


def _is_one(source: Any, channels: int) -> bool:
    """Whether it is one signal, of shape (time,) or (time, channels), and not several."""
    source = source.tolist() if isinstance(source, pd.Series) else off_device(source)
    if not isinstance(source, list | tuple | np.ndarray) or not len(source):
        return False
    return np.shape(source[0]) in ((), (channels,))
