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
        name = _target_name(frame, target, notes)
        group = None if group is None else find_column(frame, group)
        if group == name:
            raise InputError(f"{name!r} is the target. Group by another column.")
        rows = np.flatnonzero(_is_given(frame[name]))
        if dropped := len(frame) - len(rows):
            notes.append(
                Note("unlabelled", name, f"dropped {counted(dropped, 'row')} with no target")
            )
            frame = frame.iloc[rows]
        labels = make_target(frame[name], task)
        features = frame.drop(columns=[name] if group is None else [name, group])
        if features.empty:
            raise InputError(f"There is no column to predict {name!r} from. Add some.")
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from error
    columns = read_columns(features, what=table.name)
    groups = group_codes(None if group is None else frame[group], len(frame))
    notes += [*labels.notes, *_class_notes(labels), *columns.notes]
    return Labelled(features, columns, labels, groups, rows, tuple(notes))


def _target_name(frame: pd.DataFrame, target: str | Sequence[str] | None, notes: list[Note]) -> str:
    names = list(target) if isinstance(target, list | tuple) else [] if target is None else [target]
    if len(names) > 1:
        raise InputError("A table is analysed for one target at a time. Give --target once.")
    if names:
        return find_column(frame, names[0])
    usual: list[str] = [name for name in frame.columns if name.lower() in _USUAL_TARGETS]
    if len(usual) != 1:
        known = listed(list(frame.columns), 12)
        raise InputError(f"Name the column to predict with --target. The columns are {known}.")
    if usual[0] != "target":
        notes.append(
            Note("inferred-target", usual[0], "taken as the target; --target names another")
        )
    return usual[0]


def _is_given(labels: pd.Series) -> pd.Series:
    if labels.dtype.kind != "O":
        return labels.notna()
    return labels.notna() & (labels.astype(str).str.strip() != "")


def _class_notes(target: Target) -> list[Note]:
    """Classes that may be slips: marks of a gap, and second spellings of another class."""
    name, spellings = target.names[0], dict[str, list[str]]()
    for label in target.classes or ():
        folded = unicodedata.normalize("NFKC", label).casefold()
        spellings.setdefault(re.sub(r"\s+|\.$", "", folded), []).append(label)
    alike = [
        Note(
            "similar-classes",
            name,
            f"{listed(labels)} are separate classes; if they are one, spell them alike",
        )
        for labels in spellings.values()
        if len(labels) > 1
    ]
    gaps = [
        Note(
            "doubtful-class",
            name,
            f"{label!r} is taken as a class; if it means missing, empty those cells",
        )
        for label in _MAYBE_MISSING
        if label in (target.classes or ())
    ]
    return alike[:5] + gaps
