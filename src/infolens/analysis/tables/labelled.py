"""A table made ready for analysis: its target, its groups and the columns that may predict it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from infolens.columns.repeats import Repeats, repeated_rows
from infolens.columns.typed import Columns, read_columns
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.threads import unlocked_cached_property
from infolens.data.dataset import Dataset
from infolens.data.sampling import sample_rows
from infolens.data.splits import Fold, fold_rows, given_fold, group_codes, joined_groups
from infolens.data.tables.reading import find_column
from infolens.selection.copies import canonical_order
from infolens.selection.together import read_sets
from infolens.targets.base import Target


@dataclass(frozen=True, eq=False)
class Labelled:
    """The rows of a table that have a target. `rows` are their positions in the whole table.

    Where there is a `time` for each row, folds run forward in it. `together` holds the positions
    of the columns in each set that is kept or dropped as one. `parts` are "train" and "val".
    Rows whose texts are near copies share one of the `copies`.
    """

    features: pd.DataFrame
    columns: Columns
    target: Target
    groups: Integers | None
    rows: Integers
    notes: tuple[Note, ...] = ()
    time: Floats | None = None
    together: Sequence[Integers] = ()
    parts: Array | None = None
    copies: Integers | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @unlocked_cached_property
    def repeats(self) -> Repeats | None:
        repeats = repeated_rows(self.columns, self.target)
        if self.copies is None:
            return repeats
        codes = joined_groups(self.copies, None if repeats is None else repeats.originals)
        kept, originals = np.unique(pd.factorize(codes)[0], return_index=True, return_inverse=True)[
            1:
        ]
        return Repeats(kept, originals) if len(kept) < len(self) else None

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
            parts=None if self.parts is None else self.parts[rows],
            copies=None if self.copies is None else self.copies[rows],
        )

    def with_columns(self, positions: Integers) -> "Labelled":
        """The columns at `positions`, in that order."""
        sets = (np.flatnonzero(np.isin(positions, each)) for each in self.together)
        return replace(
            self,
            features=self.features.iloc[:, positions],
            columns=self.columns.take(positions),
            together=[each for each in sets if len(each)],
        )

    def in_canonical_order(self) -> "Labelled":
        """The same, whatever the order of the columns was. The selector counts a copy once too."""
        columns, repeats = self.columns, self.repeats
        order = canonical_order(columns if repeats is None else columns.take_rows(repeats.kept))
        return self if (np.diff(order) > 0).all() else self.with_columns(order)

    @property
    def given_fold(self) -> Fold | None:
        """The user's own training and validation parts, unless time or groups overrule them."""
        return given_fold(self.parts, self.groups) if self.time is None else None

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


def label_table(data: Dataset, together: Sequence[Any] = ()) -> Labelled:
    """The columns of a labelled table, typed for models. `together` names sets of them."""
    features, target, notes = data.inputs, data.labels, list(data.notes)
    try:
        sets = read_sets(
            together, lambda name: features.columns.get_loc(find_column(features, name))
        )
    except InputError as error:
        raise InputError(f"{data.name}: {error}") from error
    columns = read_columns(features, kinds=data.kinds, what=data.name)
    if data.roles.time is not None:
        message = "folds run forward in it: each period is predicted from all those before it"
        notes.append(Note("forward-folds", data.roles.time, message))
    if len(target.names) > 1:
        joint = target.as_column().names[0]
        message = f"models predict each one, but columns are ranked by {joint}"
        notes.append(Note("several-targets", ", ".join(data.roles.target), message))
    groups = group_codes(data.groups, len(data))
    return Labelled(
        features,
        columns,
        target,
        groups,
        data.rows,
        (*notes, *columns.notes),
        data.time,
        sets,
        data.parts,
    )
