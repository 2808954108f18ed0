"""Choosing the label columns, and bringing the ways to write several labels to one form."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from infolens.core.arrays import Array
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.data import limits
from infolens.targets.base import Target
from infolens.targets.new_labels import labels_like
from infolens.targets.reading import make_target

_USUAL_NAMES = ("label", "labels", "target", "class")
_OTHER_NAMES = ("category", "classes", "tags", "class_name", "label_name", "class_id")
_YES_OR_NO_SHARE = 0.75


def is_yes_or_no(column: pd.Series) -> bool:
    """Whether a column holds only 0 and 1, or truth values."""
    return column.dtype.kind in "biuf" and bool(column.dropna().astype(float).isin((0, 1)).all())


def holds_lists(column: pd.Series) -> bool:
    """Whether the cells are lists, as JSON and Parquet can have them."""
    return column.dtype == object and bool(column.map(pd.api.types.is_list_like).any())


def named_as_labels(columns: pd.DataFrame) -> list[str]:
    """The columns whose names say that they are labels. The most usual names come first."""
    for names in (_USUAL_NAMES, _OTHER_NAMES):
        if found := [name for name in columns if str(name).lower() in names]:
            return [name for name in found if not holds_lists(columns[name])] or found
    return []


def default_targets(columns: pd.DataFrame, asked_for: Collection[str] = ()) -> list[str]:
    """The columns to predict where the user names none, or nothing if that is in doubt.

    `asked_for` are the columns of a competition's sample submission.
    """
    plain = [name for name in columns if not holds_lists(columns[name])]
    if len(named := named_as_labels(columns)) == 1:
        return named
    if len(only := plain or list(columns)) == 1:
        return only
    if submitted := [name for name in columns if name in asked_for]:
        return submitted
    yes_or_no = [name for name in plain if is_yes_or_no(_without_signs(columns[name]))]
    mostly = len(yes_or_no) >= _YES_OR_NO_SHARE * len(plain)
    return yes_or_no if len(yes_or_no) > 1 and (mostly or _is_one_hot(columns[yes_or_no])) else []


def read_labels(labels: pd.DataFrame, task: str | None, like: Target | None = None) -> Target:
    """The target that some columns of a label file give."""
    columns, notes = _label_columns(labels, task)
    target = make_target(columns, task) if like is None else labels_like(like, columns)
    return replace(target, notes=(*target.notes, *notes))


def with_empty_labels(labels: pd.DataFrame, parts: Array, task: str | None) -> pd.DataFrame:
    """Among multilabels an empty cell says that none applies, unless its whole part is empty."""
    if task not in (None, "multilabel") or not labels.isna().any(axis=None):
        return labels
    given = labels.notna().any(axis=1)
    told = given.groupby(parts.astype(str)).transform("any").to_numpy()
    if labels.shape[1] > 1:
        only_yeses = (labels.isna() | labels.isin((1,))).all(axis=None)
        return labels.mask(labels.isna() & told[:, None], 0) if only_yeses else labels
    column = labels.iloc[:, 0]
    if holds_lists(column):
        cells = _as_lists(column.dropna())
        if max(map(len, cells)) < 2 or _as_vectors(cells, task) is not None:
            return labels
        none: object = []
    elif task == "multilabel":
        none = "[]"
    else:
        return labels
    empty = told & ~given.to_numpy()
    filled = [none if is_empty else cell for cell, is_empty in zip(column, empty, strict=True)]
    return pd.Series(filled, column.index, object, column.name).to_frame()


def _label_columns(labels: pd.DataFrame, task: str | None) -> tuple[pd.DataFrame, list[Note]]:
    """The labels, with any lists of them as a column of 0 and 1 for each."""
    if labels.shape[1] > 1:
        signed = task != "regression" and labels.isin((-1, 1)).all(axis=None)
        return labels.apply(_without_signs) if signed else labels, []
    column = labels.iloc[:, 0]
    if holds_lists(column):
        return _from_lists(column, task), []
    if task == "multilabel":
        return _multi_hot(_split_cells(column)), []
    return labels, [] if task else _combinations_note(column)


def _without_signs(column: pd.Series) -> pd.Series:
    """Some sets write no as −1."""
    return (column > 0).astype(int) if column.isin((-1, 1)).all() else column


def _is_one_hot(columns: pd.DataFrame) -> bool:
    return bool((columns.astype(float).sum(axis=1) == 1).all())


def _from_lists(column: pd.Series, task: str | None) -> pd.DataFrame:
    cells = _as_lists(column)
    if (vectors := _as_vectors(cells, task)) is None:
        return _multi_hot(cells)
    if vectors.shape[1] == 1:
        return vectors.set_axis([column.name], axis=1)
    return vectors.add_prefix(f"{column.name} ")


def _as_lists(column: pd.Series) -> list[list[object]]:
    cells = [list(cell) if pd.api.types.is_list_like(cell) else [cell] for cell in column]
    if not all(pd.api.types.is_scalar(entry) for cell in cells for entry in cell):
        raise InputError(f"{column.name!r} holds lists of records or lists. Choose another target.")
    return cells


def _as_vectors(cells: Sequence[Sequence[object]], task: str | None) -> pd.DataFrame | None:
    """Lists of one length that hold 0 and 1, or fractions, are vectors. Others list labels."""
    if len(set(map(len, cells))) > 1:
        return None
    vectors = pd.DataFrame(cells)
    if vectors.shape[1] == 1 and task != "multilabel":
        return vectors
    measured = task == "regression" or any(dtype.kind == "f" for dtype in vectors.dtypes)
    return vectors if measured or all(is_yes_or_no(vectors[at]) for at in vectors) else None


def _split_cells(column: pd.Series) -> list[list[str]]:
    """The labels in cells such as "haze|road" or "haze road"."""
    cells = column.astype(str)
    separator = r"[|;,]" if cells.str.contains(r"[|;,]").any() else r"\s"
    pieces = (re.split(separator, cell.strip("[]")) for cell in cells)
    return [[label for piece in cell if (label := piece.strip(" '\""))] for cell in pieces]


def _multi_hot(cells: Sequence[Sequence[object]]) -> pd.DataFrame:
    rows = np.repeat(np.arange(len(cells)), [len(cell) for cell in cells])
    codes, names = pd.factorize(pd.Index([str(x) for cell in cells for x in cell]), sort=True)
    if len(names) > limits.MAX_CLASSES:
        raise InputError(
            f"There are {len(names):,} labels, over the limit of {limits.MAX_CLASSES:,}. "
            "Merge or drop some."
        )
    what = f"{len(names):,} labels for each of {len(cells):,} files"
    limits.check_memory(8 * len(cells) * len(names), what, "Merge or drop some.")
    hot = np.zeros((len(cells), len(names)), dtype=np.uint8)
    hot[rows, codes] = 1
    return pd.DataFrame(hot, columns=names)


def _combinations_note(column: pd.Series) -> list[Note]:
    """Tell if some classes seem to be lists of others, as "haze road" is beside "haze"."""
    if column.dtype.kind in "biuf":
        return []
    classes = column.drop_duplicates()
    cells = _split_cells(classes)
    alone = {cell[0] for cell in cells if len(cell) == 1}
    for name, cell in zip(classes, cells, strict=True):
        if len(cell) > 1 and alone.issuperset(cell):
            several = option("task", "multilabel")
            message = f"{name!r} is read as one class; {several} reads it as {len(cell)} labels"
            return [Note("combined-labels", str(column.name), message)]
    return []
