"""The split file: every example's group and part, for the user's own training and back."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Floats
from infolens.core.errors import InputError
from infolens.core.files import PathOrText
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.dataset import Dataset
from infolens.data.files.parts import part_named
from infolens.data.splits import group_codes, split_rows
from infolens.data.tables.reading import read_table
from infolens.data.tables.results import SPLIT_COLUMNS
from infolens.data.tables.writing import SUFFIXES
from infolens.targets.base import Target

DROPPED = "dropped"
_TITLES = {"train": "train", "val": "validation", "test": "test"}


def draw_parts(
    target: Target, groups: Array, time: Floats | None, has_test: bool, random_state: int
) -> Array:
    """A part for each row, or None where its group lies on the other side of a cut in time.

    If the user `has_test` examples elsewhere, there are only training and validation rows.
    """
    split = split_rows(target, groups=groups, time=time, random_state=random_state)
    parts = np.full(len(target), None)
    parts[split.train], parts[split.validation], parts[split.test] = _TITLES
    if has_test:
        parts[split.validation], parts[split.test] = "train", "val"
    return parts


def split_lines(
    data: Dataset, groups: Array | None, parts: Array | str | None, reasons: Array | str
) -> pd.DataFrame:
    """The lines of some examples, by their rows in the source. Those with a reason are dropped."""
    columns = dict(zip(SPLIT_COLUMNS, (data.examples, groups, parts, reasons), strict=True))
    lines = pd.DataFrame(columns, index=data.rows, dtype=object)
    lines["split"] = lines["split"].map(_TITLES).where(lines["reason"] == "", DROPPED)
    return lines


def read_split_file(path: PathOrText | None) -> pd.DataFrame | None:
    """The table at `path`, if it has the columns of a split file and no others."""
    if path is None or not str(path).lower().endswith(SUFFIXES):
        return None
    try:
        table = read_table(Path(path).expanduser())
    except InputError:  # It is then a label file, whose reader says what is wrong with it.
        return None
    return table.undated(table.originals).frame if set(table.frame) == set(SPLIT_COLUMNS) else None


def with_split(data: Dataset, split: pd.DataFrame, name: str) -> Dataset:
    """`data` with the groups and the parts of a split file, and without the rows that it drops."""
    split = split.set_index(split["example"].astype(str))
    split = split[~split.index.duplicated()]
    titles = split["split"].astype(str)
    if not (known := (titles == DROPPED) | titles.map(part_named).notna()).all():
        raise InputError(
            f"{name} has the split {titles[~known].iloc[0]!r}. Write train, validation, test or "
            f"{DROPPED} in every row."
        )

    if (absent := _lines(data, split)["split"].isna().to_numpy()).any():
        raise InputError(
            f"{name} lacks {counted(int(absent.sum()), 'example')} of {data.name}, such as "
            f"{data.examples[absent][0]}. Write it again with {option('split')}, from this data."
        )
    dropped = (_lines(data, split)["split"] == DROPPED).to_numpy()
    if dropped.all():
        raise InputError(f"{name} drops every example of {data.name}. Keep some.")
    data = data.without(dropped, f"dropped in {name}")
    lines, message = _lines(data, split), "gives the split"
    if data.groups is None and lines["group"].dropna().duplicated().any():
        data, message = replace(data, groups=_groups(lines)), f"{message} and the groups"
    if dropped.any():
        message += f", and drops {counted(int(dropped.sum()), 'example')}"
    return replace(
        _in_parts(data, split),
        target=data.labels.without_empty_classes(),
        left_out={reason: _in_parts(gone, split) for reason, gone in data.left_out.items()},
    ).noting(Note("split-file", name, message))


def _lines(data: Dataset, split: pd.DataFrame) -> pd.DataFrame:
    return split.reindex(list(map(str, data.examples.tolist())))


def _in_parts(data: Dataset, split: pd.DataFrame) -> Dataset:
    return replace(
        data, parts=np.array(list(map(part_named, _lines(data, split)["split"])), object)
    )


def _groups(lines: pd.DataFrame) -> Array:
    """An example with no group is on its own."""
    codes = group_codes(lines["group"], len(lines))
    assert codes is not None
    return np.where(lines["group"].isna(), -1 - np.arange(len(lines)), codes)
