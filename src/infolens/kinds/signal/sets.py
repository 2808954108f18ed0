"""Data sets of signals. Each channel is a column, so the selection says which are essential."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, off_device
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.dataset import Dataset
from infolens.data.limits import check_signal_size
from infolens.data.roles import with_target
from infolens.data.splits import group_codes
from infolens.data.tables.layout import listed
from infolens.data.tables.schema import Schema
from infolens.kinds.signal.kind import Signal
from infolens.targets.base import Target
from infolens.targets.new_labels import labels_like
from infolens.targets.reading import make_target

BETWEEN_CHANNELS = "between channels"

_SHAPES = (
    "Give an array of numbers of shape (examples, time) or (examples, time, channels), or a list "
    "with an array for each example."
)
_STEP_NUMBER = re.compile(r"-?\d[-\d.:/ T]*(?=\D*$)")
_FEWEST_NUMBERED = 8


def holds_signals(data: Dataset) -> bool:
    """Whether the examples are signals."""
    return any(data.kinds.get(column) == Signal.name for column in data.contents)


def channels_of(data: Dataset) -> int:
    """How many channels each signal has."""
    return max(len(data.contents) - 1, 1)


def array_signals(
    arrays: Any,
    y: Any = None,
    *,
    name: str = "signals",
    task: str | None = None,
    groups: Any = None,
    like: Target | None = None,
    **fields: Any,
) -> Dataset:
    """Signals with the labels `y`, if any. The rest is as in `array_dataset`."""
    signals = _as_signals(arrays, name)
    rows, y, groups = np.arange(len(signals)), off_device(y), off_device(groups)
    group_codes(groups, len(rows))
    fields["groups"] = None if groups is None else np.asarray(groups)
    data = _with_signals(Dataset(name, pd.DataFrame(), rows + 1, rows, **fields), signals)
    if y is None:
        return data
    if (labels := len(y if isinstance(y, list | tuple) else np.atleast_1d(y))) != len(rows):
        raise InputError(f"There are {len(rows):,} signals but {labels:,} labels. Give one each.")
    try:
        return with_target(data, make_target(y, task) if like is None else labels_like(like, y))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def row_signals(data: Dataset, columns: Sequence[str] | None = None) -> Dataset:
    """A table's rows as signals, from these `columns`, or else from the numbers with no role."""
    assert data.table is not None
    frame, roles = data.table.frame, data.roles
    free = frame.drop(columns=roles.columns())
    if columns is None:
        numeric = (n for n, cells in free.items() if cells.dtype.kind in "iuf" or not cells.count())
        columns = [str(name) for name in numeric if name not in roles.by]
    if len(columns) < 2:
        raise InputError(
            f"{data.name} has {counted(len(columns), 'column')} of numbers without a role. For "
            f"{option('kinds', Signal.name)}, give a series in each row and a step in each column."
        )
    channels = _channels_among(columns)
    values = np.stack([frame[each].to_numpy(float, na_value=np.nan) for each in channels], -1)
    others = tuple(free.columns.difference(np.ravel(channels).tolist(), sort=False))
    if data.target is not None:
        spans = listed([f"{each[0]} to {each[-1]}" for each in channels])
        message = f"each row is a signal with {counted(len(channels), 'channel')}: {spans}"
        message += f"; left out {listed(others)}" if others else ""
        data = data.noting(Note("signal-columns", data.name, message))
    data = replace(data, roles=replace(roles, drop=(*roles.drop, *others)))
    return _with_signals(data, _as_signals(values, data.name))


def row_schema(data: Dataset) -> Schema | None:
    """How new tables are read, if the signals came from one."""
    if data.table is None:
        return None
    apart = data.roles.columns()
    return data.table.schema.only(data.table.frame.columns.drop(apart), optional=apart)


def _channels_among(columns: Sequence[str]) -> list[list[str]]:
    """Columns that are numbered alike, as x1 to x100 are, make a channel, and an ID is no step."""
    stems: dict[str, list[str]] = {}
    for name in columns:
        stems.setdefault(_STEP_NUMBER.sub("", name), []).append(name)
    steps = max(map(len, stems.values()))
    channels = [names for names in stems.values() if len(names) == steps]
    is_numbered = steps >= max(_FEWEST_NUMBERED, len(channels))
    return channels if is_numbered and 2 * steps * len(channels) > len(columns) else [[*columns]]


def _as_signals(arrays: Any, name: str) -> list[Array]:
    """Arrays of shape (steps, channels), each without the missing values at its end."""
    arrays, signals = off_device(arrays), list[Array]()
    for row, each in enumerate(arrays if isinstance(arrays, Iterable) else [arrays], start=1):
        try:
            values = np.asarray(off_device(each))
            values = values if values.dtype.kind in "biufc" else values.astype(float)
        except (TypeError, ValueError) as error:
            raise InputError(f"Example {row} of {name} is no signal: {error}. {_SHAPES}") from error
        if values.ndim not in (1, 2) or values.dtype.kind == "c" or 0 in values.shape[1:]:
            found = f"{values.dtype} of shape {values.shape}"
            raise InputError(f"Example {row} of {name} is {found}. {_SHAPES}")
        values = values if values.ndim == 2 else values[:, np.newaxis]
        check_signal_size(len(values), values.shape[1], f"Example {row} of {name}")
        if signals and values.shape[1] != signals[0].shape[1]:
            raise InputError(
                f"Example {row} of {name} has {counted(values.shape[1], 'channel')}, and the first "
                f"has {signals[0].shape[1]}. Give each the shape (time, channels)."
            )
        signals.append(values[: np.flatnonzero(~np.isnan(values).all(axis=1)).max(initial=0) + 1])
    if not signals:
        raise InputError(f"{name} has no examples. Give at least one.")
    if signals[0].shape[1] > max(map(len, signals)) * _FEWEST_NUMBERED:
        raise InputError(
            f"The examples of {name} have the shape {signals[0].shape}, with far more channels "
            "than steps. Give (examples, time, channels), as x.swapaxes(1, 2) does."
        )
    return signals


def _with_signals(data: Dataset, signals: Sequence[Array]) -> Dataset:
    """The last column holds all the channels."""
    contents = {Signal.name: signals}
    if (count := signals[0].shape[1]) > 1:
        contents = {f"channel {c + 1}": [x[:, c : c + 1] for x in signals] for c in range(count)}
        contents[BETWEEN_CHANNELS] = signals
    return replace(
        data,
        inputs=pd.DataFrame(dict.fromkeys(contents, data.examples), data.rows),
        kinds=dict.fromkeys(contents, Signal.name),
        contents=contents,
        left_out={why: _with_signals(rest, signals) for why, rest in data.left_out.items()},
    )
