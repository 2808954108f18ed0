"""From the columns that describe some files to their target and their split."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Booleans
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.dataset import NO_LABEL, Dataset, Roles, noun_of
from infolens.data.files.labels.columns import (
    default_targets,
    holds_lists,
    read_labels,
    with_empty_labels,
)
from infolens.data.files.parts import part_named, split_column
from infolens.data.roles import apply_roles, find_roles
from infolens.data.tables.layout import listed

_REPEATED_SHARE = 0.05
_FEWEST_PLACEHOLDERS = 10


def label_files(
    data: Dataset, holder: str, asked: Roles, task: str | None, asked_for: Collection[str] = ()
) -> Dataset:
    """Give roles to the `others` of some files, which are the columns of a `holder`.

    The `parts` of `data` are None for a file in no part. `asked_for` is as in `default_targets`.
    """
    columns, parts = data.others, data.parts
    assert columns is not None
    assert parts is not None
    if (split := split_column(columns, taken=asked.target)) is not None:
        parts = np.array(list(map(part_named, columns[split])), dtype=object)
    roles = find_roles(columns, replace(asked, split=split), partial(_default, holder, asked_for))
    names = list(roles.target)
    if not asked.target and columns.shape[1] > len(set(roles.columns())):
        message = f"predicting {listed(names)}; {option('target')} changes that"
        data = data.noting(Note("inferred-target", "target", message))
    if (withheld := _placeholders(columns[names], parts)).any():
        message = (
            f"dropped {counted(withheld.sum(), noun_of(data.inputs.columns[0]))} with no label"
        )
        data = data.noting(Note("unlabelled", ", ".join(names), message))
    data = replace(data, parts=parts).without(withheld, NO_LABEL)
    data = _with_one_row_a_file(data, holder, names, task)
    try:
        data = apply_roles(data, roles, partial(read_labels, task=task, like=roles.like))
    except InputError as error:
        raise InputError(f"{data.name}: {error}") from error
    origin = f"column{'s' if len(names) > 1 else ''} {listed(names)} of {holder}"
    return _with_given_split(replace(data, origin=origin))


def _default(holder: str, asked_for: Collection[str], columns: pd.DataFrame) -> list[str]:
    if columns.shape[1] == 0:
        raise InputError(f"{holder} has no label column. Add one, or sort the files into folders.")
    if names := default_targets(columns, asked_for):
        return names
    offered = ", ".join(map(str, columns))
    raise InputError(f"Name the column of {holder} to predict with {option('target')}: {offered}.")


def _placeholders(labels: pd.DataFrame, parts: Array) -> Booleans:
    """The test rows, if their labels are withheld by writing the same 0 or −1 in all of them."""
    test: Booleans = parts == "test"
    blank = any(labels[test].isin((mark,)).all(axis=None) for mark in (0, -1))
    return test if blank and _FEWEST_PLACEHOLDERS <= test.sum() < len(test) else np.zeros_like(test)


def _with_one_row_a_file(data: Dataset, holder: str, names: list[str], task: str | None) -> Dataset:
    """Join the rows of a file that has one for each label, and read empty cells of multilabels."""
    columns, files = data.others, data.examples
    assert columns is not None
    given = columns[names].notna().all(axis=1).to_numpy()
    if len(names) == 1 and _has_a_row_for_each_label(files[given], columns[given], names[0], task):
        cells = columns[names[0]][given].groupby(files[given], sort=False)
        lists = cells.agg(lambda labels: list(dict.fromkeys(labels)))
        rows = np.flatnonzero(given | ~pd.Index(files).isin(lists.index))
        data = data.take(rows[~pd.Index(files[rows]).duplicated()])
        message = f"{len(files):,} rows were joined into one for each of {len(data):,} files"
        data = data.noting(Note("joined-rows", holder, message))
        assert data.others is not None
        columns = data.others.assign(**{names[0]: lists.reindex(data.examples).to_numpy()})
    assert data.parts is not None
    labels = with_empty_labels(columns[names], data.parts, task)
    return replace(data, others=columns.assign(**{name: labels[name] for name in names}))


def _has_a_row_for_each_label(
    files: Array, columns: pd.DataFrame, name: str, task: str | None
) -> bool:
    """Whether many files have several unlike rows, as when each row is a box round an object."""
    if task in ("classification", "regression"):
        return False
    if columns[name].dtype.kind == "f" or holds_lists(columns[name]):
        return False
    if (distinct := len(set(files))) == len(files):
        return False
    unlike = len(columns.astype(str).set_index(files).reset_index(names="").drop_duplicates())
    return unlike > (1 + _REPEATED_SHARE) * distinct


def _with_given_split(data: Dataset) -> Dataset:
    """Keep the parts if they make a split, and tell if they leave some files out."""
    assert data.parts is not None
    outside = int(pd.isna(data.parts).sum())
    if 0 < outside < len(data):
        why = f"it leaves {counted(outside, noun_of(data.inputs.columns[0]))} in none of its parts"
        note = Note("split-not-used", "split", f"the given split was not used: {why}")
        return replace(data, parts=None).noting(note)
    return data if len(set(data.parts)) > 1 else replace(data, parts=None)
