"""The files of the UCR and UEA archives of time series: .ts, and .tsv with the label first."""

from collections.abc import Iterator
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infolens.core.arrays import Floats
from infolens.core.errors import InputError
from infolens.core.files import declare_inputs
from infolens.core.options import option
from infolens.data.limits import check_signal_size


class Archive(NamedTuple):
    """`series` of shape (steps, channels), with their `labels` and `task` if the file has any."""

    series: list[Floats]
    labels: pd.Series | None
    task: str | None


def is_ts(source: Any) -> bool:
    """Whether `source` names a .ts file."""
    return _has_suffix(source, ".ts")


def is_archive(source: Any) -> bool:
    """Whether it names a .ts file, or a .tsv that starts with numbers and not with a header."""
    if not _has_suffix(source, ".tsv"):
        return is_ts(source)
    try:
        _, line = next(_lines(Path(source).expanduser(), "utf-8"), (0, "header"))
        _numbers(line.split("\t"))
    except ValueError:
        return False
    return True


def split_files(source: Any, suffix: str = ".ts") -> dict[str, Path]:
    """If `source` is one set's folder, its NAME_TRAIN file and any NAME_TEST, by their parts."""
    if not isinstance(source, str | PathLike):
        return {}
    found = list(Path(source).expanduser().glob(f"[!.]*_TRAIN{suffix}"))
    if len(found) != 1 or not is_archive(found[0]):
        return {}
    test = found[0].with_stem(found[0].stem.removesuffix("TRAIN") + "TEST")
    return {"train": found[0]} | ({"test": test} if test.exists() else {})


def read_archive(source: Any, encoding: str = "utf-8") -> Archive:
    """A file for which `is_archive` holds. A value of ? or NaN is missing."""
    path = Path(source).expanduser()
    lines = _lines(path, encoding)
    task = _read_header(lines, path.name) if is_ts(path) else "classification"
    series, labels = [], []
    for number, line in lines:
        place = f"Line {number} of {path.name}"
        if is_ts(path):
            channels, delimiter = line.split(":"), ","
            label = channels.pop() if task else ""
        else:
            label, delimiter, *channels = line.partition("\t")
        if not any(channels):
            raise InputError(f"{place} needs both a series and a label.")
        check_signal_size(max(each.count(delimiter) for each in channels) + 1, len(channels), place)
        try:
            values = [_numbers(each.split(delimiter)) for each in channels]
        except ValueError as error:
            raise InputError(f"{place}: {error}. A series holds only numbers.") from error
        series.append(np.array(list(zip_longest(*values, fillvalue=np.nan))))
        labels.append(label.strip())
    if task is None:
        return Archive(series, None, None)
    given = pd.Series(labels, name="label")
    numbers = pd.to_numeric(given, errors="coerce")
    if numbers.isna().any() or numbers.nunique() < given.nunique():
        return Archive(series, given, task)
    if task == "classification" and (numbers % 1 == 0).all():
        return Archive(series, numbers.astype(np.int64), task)
    return Archive(series, numbers, task if is_ts(path) else None)


def _has_suffix(source: Any, suffix: str) -> bool:
    return isinstance(source, str | PathLike) and Path(source).suffix.lower() == suffix


def _lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments, with their numbers."""
    declare_inputs([path])
    try:
        with path.open(encoding=encoding, errors="replace") as file:
            for number, line in enumerate(file, start=1):
                if (line := line.strip("\ufeff \n")) and not line.startswith(("#", "%")):
                    yield number, line
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except LookupError as error:
        raise InputError(f"Unknown {option('encoding', encoding)}. Try cp1252.") from error


def _read_header(lines: Iterator[tuple[int, str]], name: str) -> str | None:
    """Read up to the data, and give the task."""
    true = set()
    for _, line in lines:
        key, *values = line.lower().split() or [""]
        if key == "@data":
            break
        if values[:1] == ["true"]:
            true.add(key)
    else:
        raise InputError(f"{name} has no line @data, so it is no .ts file of time series.")
    if "@timestamps" in true:
        raise InputError(f"{name} has timestamps. Resample its series to even steps, without them.")
    if "@classlabel" in true:
        return "classification"
    return "regression" if "@targetlabel" in true else None


def _numbers(cells: list[str]) -> list[float]:
    return [np.nan if cell.strip() in ("", "?") else float(cell) for cell in cells]
