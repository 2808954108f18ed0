"""From the labels that a user gives to a target of the right kind."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, off_device
from infolens.core.errors import InputError, check_choice
from infolens.core.frames import as_pandas
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.targets.amounts import Amounts, are_amounts
from infolens.targets.base import Target
from infolens.targets.classes import Classes
from infolens.targets.labels import Labels
from infolens.targets.numbers import Numbers

_FEW_CLASSES = 20
_ANSWERS = dict.fromkeys(("yes", "y", "true", "t", "1"), 1) | dict.fromkeys(
    ("no", "n", "false", "f", "0"), 0
)


def make_target(y: Any, task: str | None = None) -> Target:
    """Check and encode labels, inferring the task unless it is given.

    Parameters
    ----------
    y : array-like of shape (n,) or (n, targets), Series or DataFrame
    task : {"classification", "regression", "multilabel"}, optional
        By default text, booleans, categories, one-hot columns and whole numbers that look like
        codes are classes. Several other columns of 0 and 1 are yes/no labels. Any other numbers
        are regression.
    """
    if task is not None:
        check_choice("task", task, _READERS)
    frame = as_frame(y)
    if frame.shape[1] > 1 and task != "regression":
        frame = frame.apply(answers_as_numbers)
    if task in (None, "classification") and _is_yes_or_no(frame):
        if (frame.to_numpy(dtype=float).sum(axis=1) == 1).all():
            return _one_hot(frame)
        target = _labels(frame)
        return target if task else replace(target, notes=(_inference_note(target),))
    target = _READERS[task or _infer_task(frame)](frame)
    if task is None and _is_ambiguous(frame):
        return replace(target, notes=(_inference_note(target),))
    return target


def as_quantities(codes: Target) -> Target:
    """Classes that are whole numbers, as those numbers."""
    values = np.asarray(codes.classes_as_given())[codes.values]
    target = _numbers(pd.DataFrame({codes.names[0]: values})).weighted(codes.weights)
    return replace(target, notes=(_inference_note(target),))


def aimed_at(target: Target, metric: str | None) -> Target:
    """The `target` of a user who is judged by `metric`. A deviance makes its numbers amounts."""
    if metric is None:
        return target
    if metric == "deviance" and not target.discrete and target.outputs == 1:
        if (least := target.values.min()) < 0:
            raise InputError(
                f"{option('metric', metric)} needs amounts from 0 up, but {target.names[0]!r} "
                f"holds {least:g}. Choose mae, rmse or r2."
            )
        target = Amounts(target.names, target.values, target.notes, weights=target.weights)
    return target.aiming_at(metric)


def as_frame(y: Any) -> pd.DataFrame:
    """The labels as named columns with at least one row and no gaps."""
    y = as_pandas(y)
    if isinstance(y, pd.Series):
        y = y.to_frame("target" if y.name is None else y.name)
    elif not isinstance(y, pd.DataFrame):
        y = pd.DataFrame(_as_array(y))
        y.columns = ["target"] if y.shape[1] == 1 else [f"target {i}" for i in range(y.shape[1])]
    frame = y.infer_objects()
    if frame.empty:
        raise InputError("There are no rows with a label. Give at least a few dozen.")
    if durations := list(frame.select_dtypes("timedelta")):
        frame = frame.copy()
        frame[durations] = frame[durations] / pd.Timedelta(seconds=1)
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


def answers_as_numbers(column: pd.Series) -> pd.Series:
    """One of several targets, as 0 and 1 if it holds nothing but words such as yes and no."""
    if column.dtype.kind != "O":
        return column
    answers = column.astype(str).str.strip().str.lower().map(_ANSWERS)
    return column if answers.isna().any() else answers


def _is_numeric(column: pd.Series) -> bool:
    return bool(pd.api.types.is_any_real_numeric_dtype(column))


def _is_whole(column: pd.Series) -> bool:
    return _is_numeric(column) and bool((column.to_numpy(dtype=float) % 1 == 0).all())


def _is_yes_or_no(frame: pd.DataFrame) -> bool:
    """Whether there are several columns, which hold nothing but 0 and 1."""
    if frame.shape[1] == 1 or any(dtype.kind not in "biuf" for dtype in frame.dtypes):
        return False
    return bool(np.isin(frame.to_numpy(dtype=float), (0, 1)).all())


def _is_ambiguous(frame: pd.DataFrame) -> bool:
    first = frame.iloc[:, 0]
    return frame.shape[1] == 1 and _is_whole(first) and first.nunique() > 2


def _infer_task(frame: pd.DataFrame) -> str:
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
    reading, other = {
        "classification": (counted(target.outputs, "class", "classes"), "regression"),
        "regression": ("quantities (regression)", "classification"),
        "multilabel": (counted(target.outputs, "binary label"), "regression"),
    }[target.task]
    message = f"whole numbers, read as {reading}; {option('task', other)} changes that"
    return Note("inferred-task", target.names[0] if len(target.names) == 1 else "labels", message)


def _one_hot(frame: pd.DataFrame) -> Target:
    hot = frame.columns[frame.to_numpy(dtype=float).argmax(axis=1)]
    return _classes(pd.DataFrame({"target": hot}))


def _classes(frame: pd.DataFrame) -> Target:
    if frame.shape[1] > 1:
        raise InputError(
            f"Classification takes one target column, not {frame.shape[1]}. Name one, or give "
            "a multilabel target as columns of 0 and 1."
        )
    column = frame.iloc[:, 0]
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
            f"Choose another target or, for quantities, use {option('task', 'regression')}."
        )
    given = np.array(levels.tolist())
    plain = given if given.dtype.kind in "biuf" else None
    return Classes((name,), codes.astype(np.int64), levels=classes, given=plain)


def _numbers(frame: pd.DataFrame) -> Target:
    columns = []
    for name, column in frame.items():
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        if not (finite := np.isfinite(numbers)).all():
            raise InputError(
                f"Regression needs numbers, but {name!r} holds {column.iloc[finite.argmin()]!r}. "
                f"For classes, name one target column and use {option('task', 'classification')}."
            )
        if numbers.min() == numbers.max():
            raise InputError(
                f"{name!r} is {numbers[0]:g} in every row, so there is nothing to predict. "
                "Choose a target that varies."
            )
        columns.append(numbers)
    values = np.column_stack(columns)
    return (Amounts if are_amounts(values) else Numbers)(tuple(map(str, frame.columns)), values)


def _labels(frame: pd.DataFrame) -> Target:
    if not _is_yes_or_no(frame):
        raise InputError(
            "A multilabel task takes several target columns that hold only 0 and 1. "
            f"For one column of classes, use {option('task', 'classification')}."
        )
    values = frame.to_numpy(dtype=float)
    if not np.ptp(values, axis=0).any():
        raise InputError("Every row has the same labels, so there is nothing to predict.")
    return Labels(tuple(map(str, frame.columns)), values)


_READERS = {"classification": _classes, "regression": _numbers, "multilabel": _labels}
