"""From whatever a user names as signals to a `Dataset`, where that is not a table."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from infolens.core.errors import InputError
from infolens.core.options import option, refuse_options
from infolens.data.archives import is_archive, is_ts, read_archive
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
    if is_ts(source) or (not named and not reading and is_archive(source)):
        refuse_options([*named, *reading.keys() - {"encoding"}], "a .ts file, which has no columns")
        series, labels, its_task = read_archive(source, **reading)
        name = Path(source).name
        if labels is None:
            raise InputError(f"{name} has no labels. Give it as {option('test')}, or to predict.")
        return array_signals(series, labels, name=name, task=task or its_task, origin=name)
    if is_path or is_frame(source):
        return None
    y, groups = named.pop("target", None), named.pop("group", None)
    refuse_options([*named, *reading], "an array of signals, which has no columns")
    if y is None:
        raise InputError(f"Give the signals' labels as {option('target')}.")
    data = array_signals(source, y, task=task, groups=groups)
    return replace(data, origin="the labels that were given")
