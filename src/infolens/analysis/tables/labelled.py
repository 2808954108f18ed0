"""A table made ready for analysis: its target, its groups and the columns that may predict it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infolens.columns.typed import Columns, read_columns
from infolens.core.arrays import Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.datasets.sampling import sample_rows
from infolens.datasets.splits import group_codes
from infolens.datasets.tables.layout import listed
from infolens.datasets.tables.reading import Table, find_column
from infolens.targets.base import Target
from infolens.targets.reading import make_target

_USUAL_TARGETS = ("target", "label", "class", "y")
_MAYBE_MISSING = ("NA", "null", "-")


@dataclass(frozen=True, eq=False)
class Labelled:
    """The rows of a table that have a target. `rows` are their positions in the whole table."""

    features: pd.DataFrame
    columns: Columns
    target: Target
    groups: Integers | None
    rows: Integers
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Integers) -> "Labelled":
        """Some of the rows. Class codes keep their meaning."""
        return Labelled(
            self.features.iloc[rows],
            self.columns.take_rows(rows),
            self.target.take(rows),
            None if self.groups is None else self.groups[rows],
            self.rows[rows],
        )

    def sample(self, count: int, random_state: int) -> "Labelled":
        """A stratified sample of at most `count` rows."""
        if len(self) <= count:
            return self
        return self.take(sample_rows(self.target, count, random_state=random_state))


def label_table(
    table: Table, target: str | Sequence[str] | None, task: str | None, group: str | None = None
) -> Labelled:
    """Set the target and the group column apart, and drop the rows that have no target."""
    frame, notes = table.frame, list(table.notes)
    try:
        names = _target_names(frame, target, notes)
        title = ", ".join(names)
        group = None if group is None else find_column(frame, group)
        if group in names:
            raise InputError(f"{group!r} is the target. Group by another column.")
        rows = np.flatnonzero(np.logical_and.reduce([_is_given(frame[name]) for name in names]))
        if dropped := len(frame) - len(rows):
            message = f"dropped {counted(dropped, 'row')} with no target"
            notes.append(Note("unlabelled", title, message))
            frame = frame.iloc[rows]
        labels = make_target(frame[names], task)
        features = frame.drop(columns=names if group is None else [*names, group])
        if features.empty:
            raise InputError(f"There is no column to predict {title!r} from. Add some.")
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from error
    columns = read_columns(features, what=table.name)
    groups = group_codes(None if group is None else frame[group], len(frame))
    if len(labels.names) > 1:
        joint = labels.as_column().names[0]
        message = f"models predict each one, but columns are ranked and selected by {joint}"
        notes.append(Note("several-targets", title, message))
    notes += [*labels.notes, *_class_notes(labels), *columns.notes]
    return Labelled(features, columns, labels, groups, rows, tuple(notes))


def _target_names(
    frame: pd.DataFrame, target: str | Sequence[str] | None, notes: list[Note]
) -> list[str]:
    names = list(target) if isinstance(target, list | tuple) else [] if target is None else [target]
    if names:
        return list(dict.fromkeys(find_column(frame, name) for name in names))
    usual: list[str] = [name for name in frame.columns if name.lower() in _USUAL_TARGETS]
    if len(usual) != 1:
        known = listed(list(frame.columns), 12)
        raise InputError(
            f"Name the column to predict with {option('target')}. The columns are {known}."
        )
    if usual[0] != "target":
        message = f"taken as the target; {option('target')} names another"
        notes.append(Note("inferred-target", usual[0], message))
    return usual


def _is_given(labels: pd.Series) -> pd.Series:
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
