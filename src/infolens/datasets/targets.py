"""What is to be predicted: classes, or one or several numbers."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Integers, off_device
from infolens.core.errors import InputError, check_choice
from infolens.core.notes import Note, counted

Task = Literal["classification", "regression"]

TASKS = ("classification", "regression")
_FEW_CLASSES = 20


@dataclass(frozen=True)
class Target:
    """Labels, checked and encoded.

    Attributes
    ----------
    names : tuple of str
        The label columns.
    values : ndarray
        int64 positions in `classes`, of shape (n,), or float64 of shape (n, targets).
    classes : tuple of str or None
        None for regression.
    notes : tuple of Note
        Which task was inferred, where the labels could be read either way.
    """

    names: tuple[str, ...]
    values: Array
    classes: tuple[str, ...] | None
    notes: tuple[Note, ...] = ()

    @property
    def task(self) -> Task:
        return "regression" if self.classes is None else "classification"

    def take(self, rows: Integers) -> "Target":
        """The same target on some rows. Class codes keep their meaning."""
        return replace(self, values=self.values[rows])

    def without_empty_classes(self) -> "Target":
        """The same target, its codes renumbered over the classes that have rows."""
        if self.classes is None:
            return self
        present, codes = np.unique(self.values, return_inverse=True)
        return replace(self, values=codes, classes=tuple(self.classes[code] for code in present))

    def __len__(self) -> int:
        return len(self.values)


def make_target(y: Any, task: str | None = None) -> Target:
    """Check and encode labels, inferring the task unless it is given.

    Parameters
    ----------
    y : array-like of shape (n,) or (n, targets), Series or DataFrame
    task : {"classification", "regression"}, optional
        By default text, booleans, categories, one-hot columns and whole numbers that look like
        codes are classes. Other numbers, and several columns, are regression.
    """
    if task is not None:
        check_choice("task", task, TASKS)
    frame = _as_frame(y)
    if task != "regression" and _is_one_hot(frame):
        hot = frame.columns[frame.to_numpy(dtype=float).argmax(axis=1)]
        return _classes(pd.Series(hot, name="target"))
    chosen = task or _infer_task(frame)
    if chosen == "regression":
        target = _numbers(frame)
    elif frame.shape[1] == 1:
        target = _classes(frame.iloc[:, 0])
    else:
        raise InputError(f"Classification takes one target column, not {frame.shape[1]}. Name one.")
    if task is None and _is_ambiguous(frame):
        return replace(target, notes=(_inference_note(target),))
    return target


def _as_frame(y: Any) -> pd.DataFrame:
    """The labels as named columns with at least one row and no gaps."""
    if isinstance(y, pd.Series):
        y = y.to_frame("target" if y.name is None else y.name)
    elif not isinstance(y, pd.DataFrame):
        y = pd.DataFrame(_as_array(y))
        y.columns = ["target"] if y.shape[1] == 1 else [f"target {i}" for i in range(y.shape[1])]
    frame = y.infer_objects()
    if frame.empty:
        raise InputError("There are no rows with a label. Give at least a few dozen.")
    for name, column in frame.items():
        if missing := int(column.isna().sum()):
            raise InputError(f"{name!r} is missing in {counted(missing, 'row')}. Drop those rows.")
        if _is_numeric(column) and np.isinf(column.to_numpy(dtype=float)).any():
            raise InputError(f"{name!r} holds infinite values. Drop or replace those rows.")
        if column.dtype == object and not column.map(pd.api.types.is_scalar).all():
            raise InputError(f"{name!r} holds lists or records. Give one label a row.")
    return frame


def _as_array(y: Any) -> Array:
    """The labels in a type that pandas can hold."""
    values = np.asarray(off_device(y), dtype=object if isinstance(y, list | tuple) else None)
    if values.ndim not in (1, 2):
        raise InputError(f"Labels need shape (n,) or (n, targets), not {values.shape}.")
    if values.dtype.kind in "cmMV":
        raise InputError(f"Labels must be text or real numbers, not {values.dtype}. Convert them.")
    if values.dtype.kind == "S":
        return np.strings.decode(values, errors="backslashreplace")
    return values.astype(float if values.dtype.kind == "f" else values.dtype.newbyteorder("="))


def _is_numeric(column: pd.Series) -> bool:
    return bool(pd.api.types.is_any_real_numeric_dtype(column))


def _is_whole(column: pd.Series) -> bool:
    return _is_numeric(column) and bool((column.to_numpy(dtype=float) % 1 == 0).all())


def _is_one_hot(frame: pd.DataFrame) -> bool:
    if frame.shape[1] == 1 or any(dtype.kind not in "biuf" for dtype in frame.dtypes):
        return False
    values = frame.to_numpy(dtype=float)
    return bool(np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all())


def _is_ambiguous(frame: pd.DataFrame) -> bool:
    first = frame.iloc[:, 0]
    return frame.shape[1] == 1 and _is_whole(first) and first.nunique() > 2


def _infer_task(frame: pd.DataFrame) -> Task:
    column = frame.iloc[:, 0]
    if frame.shape[1] > 1:
        return "regression"
    if not _is_numeric(column) or (_is_whole(column) and _looks_like_codes(column)):
        return "classification"
    return "regression"


def _looks_like_codes(column: pd.Series) -> bool:
    """Whether whole numbers repeat, and are either few or an unbroken count from 0 or 1."""
    levels = np.unique(column.to_numpy(dtype=float))
    if len(levels) <= 2:
        return True
    few = len(levels) <= _FEW_CLASSES and levels[0] >= -1
    unbroken = levels[0] in (0, 1) and levels[-1] - levels[0] + 1 == len(levels)
    return bool((few or unbroken) and len(column) >= 2 * len(levels))


def _inference_note(target: Target) -> Note:
    if target.classes is None:
        reading, other = "quantities (regression)", "classification"
    else:
        reading, other = counted(len(target.classes), "class", "classes"), "regression"
    remedy = f"{_setting(other)} changes that"
    return Note(target.names[0], f"whole numbers, read as {reading}; {remedy}")


def _setting(task: str) -> str:
    return f'--task {task} (task="{task}" in Python)'


def _classes(column: pd.Series) -> Target:
    name = str(column.name)
    if column.dtype == object:
        column = column.astype(str)
    codes, levels = pd.factorize(column, sort=True)
    whole = _is_whole(column)
    classes = tuple(str(int(level) if whole else level) for level in levels)
    if len(classes) == 1:
        raise InputError(
            f"{name!r} has only one class, {classes[0]!r}, so there is nothing to predict. "
            "Give examples of at least two classes."
        )
    if len(classes) == len(column):
        raise InputError(
            f"Every row of {name!r} is its own class, as in a column of names or IDs. "
            f"Choose another target or, for quantities, use {_setting('regression')}."
        )
    return Target((name,), codes.astype(np.int64), classes)


def _numbers(frame: pd.DataFrame) -> Target:
    columns = []
    for name, column in frame.items():
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        if not (finite := np.isfinite(numbers)).all():
            raise InputError(
                f"Regression needs numbers, but {name!r} holds {column.iloc[finite.argmin()]!r}. "
                f"For classes, name one target column and use {_setting('classification')}."
            )
        if numbers.min() == numbers.max():
            raise InputError(
                f"{name!r} is {numbers[0]:g} in every row, so there is nothing to predict. "
                "Choose a target that varies."
            )
        columns.append(numbers)
    return Target(tuple(map(str, frame.columns)), np.column_stack(columns), None)
