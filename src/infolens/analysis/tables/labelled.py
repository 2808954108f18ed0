"""A table made ready for analysis: its target, its groups and the columns that may predict it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from infolens.columns.repeats import Repeats, repeated_rows
from infolens.columns.typed import Columns, read_columns
from infolens.core.arrays import Floats, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.core.threads import unlocked_cached_property
from infolens.data.sampling import sample_rows
from infolens.data.splits import Fold, fold_rows, group_codes, read_times
from infolens.data.tables.layout import listed
from infolens.data.tables.pixels import refuse_pixel_lists
from infolens.data.tables.reading import Table, find_column
from infolens.data.weights import read_row_weights
from infolens.selection.together import read_sets
from infolens.targets.base import Target
from infolens.targets.reading import make_target

_USUAL_TARGETS = ("target", "label", "class", "y")
_MAYBE_MISSING = ("NA", "null", "-")


@dataclass(frozen=True, eq=False)
class Labelled:
    """The rows of a table that have a target. `rows` are their positions in the whole table.

    Where there is a `time` for each row, folds run forward in it. `together` holds the positions
    of the columns in each set that is kept or dropped as one.
    """

    features: pd.DataFrame
    columns: Columns
    target: Target
    groups: Integers | None
    rows: Integers
    notes: tuple[Note, ...] = ()
    time: Floats | None = None
    together: Sequence[Integers] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @unlocked_cached_property
    def repeats(self) -> Repeats | None:
        return repeated_rows(self.columns, self.target)

    def take(self, rows: Integers) -> "Labelled":
        """Some of the rows. Class codes keep their meaning."""
        return Labelled(
            self.features.iloc[rows],
            self.columns.take_rows(rows),
            self.target.take(rows),
            None if self.groups is None else self.groups[rows],
            self.rows[rows],
            time=None if self.time is None else self.time[rows],
            together=self.together,
        )

    def folds(self, count: int, random_state: int) -> list[Fold]:
        """Folds that keep the groups whole and, if there is a time, run forward in it."""
        return fold_rows(
            self.target, count, groups=self.groups, time=self.time, random_state=random_state
        )

    def sample(self, count: int, random_state: int) -> "Labelled":
        """A stratified sample of at most `count` rows."""
        if len(self) <= count:
            return self
        return self.take(sample_rows(self.target, count, random_state=random_state))


def label_table(
    table: Table,
    target: str | Sequence[str] | None,
    task: str | None,
    group: str | None = None,
    *,
    time: str | None = None,
    drop: str | Sequence[str] = (),
    weight: str | None = None,
    together: Sequence[Any] = (),
) -> Labelled:
    """Set apart the target, the group, the weight, the columns to `drop`, and unlabelled rows.

    The `time` column orders the rows. Unless it is dropped too, it also predicts.
    """
    frame, notes = table.frame, list(table.notes)
    try:
        names = _target_names(frame, target, notes)
        title = ", ".join(names)
        group, time, weight = (
            None if name is None else find_column(frame, name) for name in (group, time, weight)
        )
        dropped = [find_column(frame, name) for name in ([drop] if isinstance(drop, str) else drop)]
        roles = {"group": {group}, "time": {time}, "weight": {weight}, "drop": {None, *dropped}}
        for role, chosen in roles.items():
            if clash := [name for name in names if name in chosen]:
                raise InputError(f"{clash[0]!r} is the target. Give {option(role)} another column.")
        rows = _rows_with(frame, names, np.arange(len(frame)), "target", notes)
        rows = _rows_with(frame, [] if time is None else [time], rows, "time", notes)
        if time is not None and not len(rows):
            raise InputError(f"No row has both a target and a {option('time')} in {time!r}.")
        rows, weights = (rows, None) if weight is None else _weights(frame, weight, rows, notes)
        frame = frame if len(rows) == len(frame) else frame.iloc[rows]
        labels = make_target(frame[names], task).weighted(weights)
        features = frame.drop(
            columns=[*names, *dropped, *(n for n in (group, weight) if n is not None)]
        )
        if features.empty:
            raise InputError(f"There is no column to predict {title!r} from. Add some.")
        refuse_pixel_lists(features)
        times = None if time is None else read_times(frame[time], len(frame), repr(time))
        sets = read_sets(
            together, lambda name: features.columns.get_loc(find_column(features, name))
        )
    except InputError as error:
        raise InputError(f"{table.name}: {error}{table.layout_advice(target)}") from error
    columns = read_columns(features, what=table.name)
    groups = group_codes(None if group is None else frame[group], len(frame))
    if dropped:
        notes.append(Note("dropped-columns", ", ".join(dropped), "left out, as asked"))
    if time is not None:
        message = "folds run forward in it: each period is predicted from all those before it"
        notes.append(Note("forward-folds", time, message))
    if len(labels.names) > 1:
        joint = labels.as_column().names[0]
        message = f"models predict each one, but columns are ranked by {joint}"
        notes.append(Note("several-targets", title, message))
    notes += [*labels.notes, *_class_notes(labels), *columns.notes]
    return Labelled(features, columns, labels, groups, rows, tuple(notes), times, sets)


def _target_names(
    frame: pd.DataFrame, target: str | Sequence[str] | None, notes: list[Note]
) -> list[str]:
    names = [] if target is None else np.atleast_1d(np.asarray(target, dtype=object)).tolist()
    if names:
        return list(dict.fromkeys(find_column(frame, name) for name in names))
    usual: list[str] = [name for name in frame.columns.tolist() if name.lower() in _USUAL_TARGETS]
    if len(usual) != 1:
        known = listed(list(frame.columns), 12)
        raise InputError(
            f"Name the column to predict with {option('target')}. The columns are {known}."
        )
    if usual[0] != "target":
        message = f"taken as the target; {option('target')} names another"
        notes.append(Note("inferred-target", usual[0], message))
    return usual


def _rows_with(
    frame: pd.DataFrame, names: list[str], rows: Integers, role: str, notes: list[Note]
) -> Integers:
    """Those of `rows` that have a value in each of the columns. A note counts the others."""
    kept = rows
    for name in names:
        kept = kept[_is_given(frame[name]).to_numpy()[kept]]
    if lost := len(rows) - len(kept):
        message = f"dropped {counted(lost, 'row')} with no {role}"
        notes.append(Note("unlabelled", ", ".join(names), message))
    return kept


def _weights(
    frame: pd.DataFrame, name: str, rows: Integers, notes: list[Note]
) -> tuple[Integers, Floats]:
    """Those of `rows` that weigh anything, and their weights."""
    weights = read_row_weights(frame[name].iloc[rows], len(rows), f"The weight column {name!r}")
    message = "each row counts by this weight, in the models and in their figures"
    if weightless := int((weights == 0).sum()):
        message += f"; dropped {counted(weightless, 'row')} of weight zero"
    notes.append(Note("weights", name, message))
    return rows[weights > 0], weights[weights > 0]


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
