"""Setting apart the target, group, time and weight among the columns of a table or label file."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from infolens.core.arrays import Floats, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.dataset import NO_LABEL, Dataset, Roles, noun_of
from infolens.data.files.parts import part_named, split_column
from infolens.data.splits import read_times
from infolens.data.tables.layout import listed
from infolens.data.tables.pixels import refuse_pixel_lists
from infolens.data.tables.reading import Table, find_column
from infolens.data.weights import read_row_weights
from infolens.targets.base import Target
from infolens.targets.new_labels import labels_like
from infolens.targets.order import is_quantity
from infolens.targets.placeholders import placeholder_note, placeholders
from infolens.targets.reading import as_quantities, make_target

PLACEHOLDER = "placeholder for a target"
"""The reason for which rows with a target such as −999 are `left_out`."""

_USUAL_TARGETS = ("target", "label", "class", "y")
_MAYBE_MISSING = ("NA", "null", "-")


def table_dataset(table: Table, asked: Roles, task: str | None = None) -> Dataset:
    """The labelled rows of a table. The time column also predicts, unless it is dropped too."""
    try:
        roles = find_roles(table.frame, asked, lambda _: usual_target(table.frame))
        data = Dataset.of_table(table.undated(roles.target))
        data, roles = _with_split_column(data, roles)
        if not asked.target and roles.target != ("target",):
            message = f"taken as the target; {option('target')} names another"
            data = data.noting(Note("inferred-target", roles.target[0], message))
        if task in (None, "regression"):
            data = _without_placeholders(data, roles.target)
        data = apply_roles(data, roles, lambda labels: make_target(labels, task))
        if task is None:
            data = _with_quantities(data)
        if data.inputs.empty:
            title = ", ".join(roles.target)
            raise InputError(f"There is no column to predict {title!r} from. Add some.")
        refuse_pixel_lists(data.inputs)
    except InputError as error:
        raise InputError(f"{table.name}: {error}{table.layout_advice(asked.target)}") from error
    return data


def find_roles(
    frame: pd.DataFrame, asked: Roles, default_target: Callable[[pd.DataFrame], Sequence[str]]
) -> Roles:
    """The columns that were `asked` for. The `default_target` is offered those with no role."""

    def one(name: str | None) -> str | None:
        return None if name is None else find_column(frame, name)

    def several(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(find_column(frame, name) for name in names))

    if "none" in frame.columns:  # A column of that name wins.
        named: dict[str, Any] = dict.fromkeys(asked.declined, "none")
        asked = replace(asked, **named, declined=())
    group, time, weight = map(one, (asked.group, asked.time, asked.weight))
    targets, dropped = several(asked.target), several(asked.drop)
    roles = replace(asked, target=targets, group=group, time=time, weight=weight, drop=dropped)
    roles = replace(roles, baseline=one(asked.baseline), by=several(asked.by))
    if not roles.target:
        roles = replace(roles, target=tuple(default_target(frame.drop(columns=roles.columns()))))
    others = {"group": [group], "time": [time], "weight": [weight], "drop": roles.drop}
    others |= {"baseline": [roles.baseline], "by": roles.by}
    for role, names in others.items():
        if clash := [name for name in roles.target if name in names]:
            raise InputError(f"{clash[0]!r} is the target. Give {option(role)} another column.")
    return roles


def apply_roles(
    data: Dataset, roles: Roles, read_labels: Callable[[pd.DataFrame], Target]
) -> Dataset:
    """`data` with the columns of its `roles` set apart, less the rows that lack their values."""
    frame = data.inputs if data.others is None else data.others
    noun, label = (
        ("row", "target") if data.others is None else (noun_of(data.inputs.columns[0]), "label")
    )
    notes: list[Note] = []
    if roles.group is not None:
        data = replace(data, groups=frame[roles.group].to_numpy())
    # A scan samples the rows without a target at a rate of their own.
    in_all = 0 if data.scan is None else data.scan.unlabelled
    rows = _rows_with(frame, roles.target, np.arange(len(frame)), noun, label, notes, in_all)
    kept = {NO_LABEL: rows}
    if roles.time is not None:
        kept["no time"] = rows = _rows_with(frame, [roles.time], rows, noun, "time", notes)
        if not len(rows):
            raise InputError(f"No row has both a target and a {option('time')} in {roles.time!r}.")
    weights = None
    if roles.weight is not None:
        rows, weights = _weights(frame[roles.weight], rows, noun, notes)
        kept["weight zero"] = rows
    if len(rows) < len(frame):
        before: Integers = np.arange(len(frame))
        for reason, after in kept.items():
            data, before = data.without(~np.isin(before, after), reason), after
        frame = frame.iloc[rows]
    if roles.drop:
        notes.append(Note("dropped-columns", ", ".join(roles.drop), "left out, as asked"))
    if data.others is None:
        apart = frame.drop(columns=replace(roles, time=None).columns())
        data = replace(data, inputs=apart)
    else:
        data = replace(data, others=frame.drop(columns=roles.columns()))
    for name in roles.target:
        if frame[name].dtype.kind == "m":
            notes.append(Note("duration-target", name, "predicted in seconds"))
    if (scan := data.scan) is not None and scan.weights is not None:
        weights = scan.weights[data.rows] * (1 if weights is None else weights)
    target = _read_target(data, frame[list(roles.target)], read_labels).weighted(weights)
    time, watched = roles.time, list(dict.fromkeys(filter(None, [roles.baseline, *roles.by])))
    return replace(
        with_target(data.noting(*notes), target),
        time=None if time is None else read_times(frame[time], len(frame), repr(time)),
        watched=frame[watched] if watched else None,
        roles=roles,
    )


def with_target(data: Dataset, target: Target) -> Dataset:
    """`data` with its target, and with the notes on that."""
    return replace(data, target=target).noting(*target.notes, *_class_notes(target))


def _with_split_column(data: Dataset, roles: Roles) -> tuple[Dataset, Roles]:
    """A column that names each row's part gives the split, unless it has another role."""
    if (name := split_column(data.inputs, taken=roles.columns())) is None:
        return data, roles
    parts = data.inputs[name].astype(object).map(part_named).to_numpy(object)
    message = f"gives the split, and is no input; {option('drop', name)} ignores it"
    data = replace(data, parts=parts).noting(Note("split-column", name, message))
    return data, replace(roles, split=name)


def _read_target(
    data: Dataset, labels: pd.DataFrame, read_labels: Callable[[pd.DataFrame], Target]
) -> Target:
    """A table's test rows have no say in what the task is."""
    if data.table is None or data.parts is None or len(set(data.parts == "test")) < 2:
        return read_labels(labels)
    known = read_labels(labels[data.parts != "test"])
    return replace(labels_like(known, labels), notes=known.notes)


def _without_placeholders(data: Dataset, names: Sequence[str]) -> Dataset:
    """`data` without the rows whose target is a number such as −999."""
    for name in names:
        if (column := data.inputs[name]).dtype.kind not in "iuf":
            continue
        values = column.to_numpy(dtype=float, na_value=np.nan)
        for value in placeholders(values[np.isfinite(values)]):
            data = data.without(values == value, PLACEHOLDER)
            data, values = (
                data.noting(placeholder_note(name, value, values)),
                values[values != value],
            )
    return data


def _with_quantities(data: Dataset) -> Dataset:
    """`data` with numbers for a target, if what looked like class codes is a quantity."""
    codes = data.labels
    if not codes.notes or (levels := codes.classes_as_given()) is None:
        return data
    known = (
        slice(None) if data.parts is None or set(data.parts) == {"test"} else data.parts != "test"
    )
    if not is_quantity(levels, codes.values[known], data.inputs.iloc[known]):
        return data
    data = replace(data, notes=tuple(note for note in data.notes if note not in codes.notes))
    return with_target(data, as_quantities(codes))


def usual_target(frame: pd.DataFrame) -> list[str]:
    usual: list[str] = [name for name in frame.columns.tolist() if name.lower() in _USUAL_TARGETS]
    if len(usual) != 1:
        known = listed(list(frame.columns), 12)
        raise InputError(
            f"Name the column to predict with {option('target')}. The columns are {known}."
        )
    return usual


def _rows_with(
    frame: pd.DataFrame,
    names: Sequence[str],
    rows: Integers,
    noun: str,
    role: str,
    notes: list[Note],
    in_all: int = 0,
) -> Integers:
    """Those of `rows` that have a value in each of the columns.

    A note counts the others or, where they are a sample, says how many there are `in_all`.
    """
    kept = rows
    for name in names:
        kept = kept[is_given(frame[name]).to_numpy()[kept]]
    if lost := len(rows) - len(kept):
        message = f"dropped {counted(in_all or lost, noun)} with no {role}"
        notes.append(Note("unlabelled", ", ".join(names), message))
    return kept


def _weights(
    column: pd.Series, rows: Integers, noun: str, notes: list[Note]
) -> tuple[Integers, Floats]:
    """Those of `rows` that weigh anything, and their weights."""
    name = str(column.name)
    weights = read_row_weights(column.iloc[rows], len(rows), f"The weight column {name!r}")
    message = f"each {noun} counts by this weight, in the models and in their figures"
    if weightless := int((weights == 0).sum()):
        message += f"; dropped {counted(weightless, noun)} of weight zero"
    notes.append(Note("weights", name, message))
    return rows[weights > 0], weights[weights > 0]


def is_given(labels: pd.Series) -> pd.Series:
    if labels.dtype.kind != "O":
        return labels.notna()
    return labels.notna() & (labels.astype(str).str.strip() != "")


def _class_notes(target: Target) -> list[Note]:
    """Classes that may be slips: marks of a gap, and second spellings of another class."""
    name, spellings = target.names[0], dict[str, list[str]]()
    for label in target.counts():
        folded = unicodedata.normalize("NFKC", label).casefold()
        spellings.setdefault(re.sub(r"\s+|\.$", "", folded), []).append(label)
    separate = "are separate classes; if they are one, spell them alike"
    alike = [
        Note("similar-classes", name, f"{listed(labels)} {separate}")
        for labels in spellings.values()
        if len(labels) > 1
    ]
    taken = "is taken as a class; if it means missing, empty those cells"
    gaps = [
        Note("doubtful-class", name, f"{label!r} {taken}")
        for label in _MAYBE_MISSING
        if label in target.counts()
    ]
    return alike[:5] + gaps
