"""A table under its split: without the rows and the columns that would flatter a model."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import pandas as pd

from infolens.analysis.modelling import Membership
from infolens.analysis.split.entities import MOST_COLUMNS
from infolens.analysis.split.search import ChosenSplit
from infolens.analysis.split.synthetic import interpolated_rows
from infolens.analysis.tables.labelled import Labelled
from infolens.analysis.tables.new_rows import synthetic_rows
from infolens.analysis.text.copies import audit_near_copies
from infolens.columns.typed import ID_NAME
from infolens.core.arrays import Array, Booleans, Integers
from infolens.core.findings import Audit, DataWarning, Issue
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.dataset import Dataset
from infolens.data.new_examples import NewExamples
from infolens.data.splits import joined_groups

_MANY_COPIES = 0.05
_FEWEST_NAMED = 5  # Among fewer groups, an ordinary category may well differ in each.


@dataclass(eq=False)
class TableSplit:
    """Narrows the `Labelled` form of some `data` step by step, and keeps account of every row.

    Attributes
    ----------
    audit : Audit
        The synthetic rows and the copies.
    """

    data: Dataset
    audit: Audit = field(default_factory=Audit, init=False)
    notes: list[Note] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self._positions = np.arange(len(self.data))  # in `data`, of the rows that are left
        self._groups, self._dropped = self.data.groups, np.full(len(self.data), "", object)
        self._entity_ids = list[str]()

    @property
    def dropped_columns(self) -> pd.DataFrame | None:
        """What the user left out, on the rows that are left."""
        data = self.data
        if data.table is None or not data.roles.drop:
            return None
        return data.table.frame[list(data.roles.drop)].iloc[data.rows[self._positions]]

    @property
    def thinned_entities(self) -> pd.Series | None:
        """The IDs that the scan of a long table found and could not keep whole, likewise."""
        data = self.data
        if data.table is None or data.scan is None or data.scan.thinned_entity is None:
            return None
        return data.table.frame[data.scan.thinned_entity].iloc[data.rows[self._positions]]

    @property
    def group_columns(self) -> tuple[str, ...]:
        """The columns that name groups, which models do not see."""
        return tuple(dict.fromkeys(filter(None, [*self._entity_ids, self.data.roles.group])))

    def id_columns(self, table: Labelled) -> list[str]:
        """The columns that name the rows or their entities, whoever left them out."""
        columns, dropped = table.columns, self.dropped_columns
        found = list(compress(columns.names, columns.identifier & ~columns.featured))
        for name, cells in () if dropped is None else dropped.items():
            if ID_NAME.search(str(name)) or (cells.dtype.kind in "iu" and cells.is_unique):
                found.append(str(name))
        return [*found, *self.group_columns]

    def membership(self) -> Membership:
        return Membership(self.data.examples, self._groups, self._dropped)

    def real_rows(self, table: Labelled, seed: int, test: NewExamples | None = None) -> Labelled:
        """Synthetic rows are not even trained on, as they carry held-out rows into training.

        Those that were made from a row of the `test` set only show beside it.
        """
        if table.columns.is_sparse:
            return table
        if not (made := interpolated_rows(table.columns, table.target, seed)).any():
            return table
        if test is not None and test.labels is not None:
            made |= synthetic_rows(table, test, seed)[0]
        message = (
            f"{made.sum():,} of the {counted(len(table), 'row')} are interpolated between two "
            "others, as by SMOTE. They give held-out rows away, so the figures here and the model "
            "use only the real rows."
        )
        remedy = "Split first and then oversample the training part alone, or weight the classes."
        detail, rows = "interpolated between two other rows", self._positions[made]
        self._dropped[rows] = "synthetic"
        self.audit += Audit(
            [DataWarning("synthetic-rows", message, (), remedy, undermines=False)],
            [Issue(each, "synthetic-rows", None, detail) for each in self._names(rows)],
        )
        return self._without(table, made)

    def following(self, table: Labelled, split: ChosenSplit) -> Labelled:
        """The table as models get it: with the inferred groups and time, and without IDs."""
        if (grouping := split.grouping) is not None:
            table = replace(table, groups=joined_groups(grouping.codes, table.groups))
            self._groups = np.full(len(self.data), None, object)
            self._groups[self._positions] = self._spelt(grouping.name, grouping.codes)
        if (timeline := split.timeline) is not None:
            # Rows with no date count as the earliest, and so are only trained on.
            ranks = pd.Series(timeline.seconds).rank(method="dense", na_option="top")
            table = replace(table, time=ranks.to_numpy())
        identifiers = dict.fromkeys([*split.identifiers, *_names_of_groups(table)])
        if unused := [name for name in identifiers if name in table.columns.names]:
            message = f"set aside, since it names groups; {option('group', 'none')} keeps it"
            self.notes.append(Note("identifier", ", ".join(unused), message))
            self._entity_ids = unused
            table = table.with_columns(np.flatnonzero(~np.isin(table.columns.names, unused)))
        return self._with_copies_together(table).in_canonical_order()

    def _with_copies_together(self, table: Labelled) -> Labelled:
        """A copy in another group than its original's is left out.

        Joining the two groups would soon join them all.
        """
        if (repeats := table.repeats) is None:
            return table
        originals = repeats.kept[repeats.originals]
        copies = np.flatnonzero(originals != np.arange(len(table)))
        names, others = (self._names(self._positions[rows]) for rows in (copies, originals[copies]))
        self._dropped[self._positions[copies]] = [f"copy of {other}" for other in others]
        if table.copies is not None:
            self.audit += audit_near_copies(table, self.data.examples[self._positions])
            whole = (table.copies[copies] != table.copies[originals[copies]]).tolist()
            names, others = list(compress(names, whole)), list(compress(others, whole))
        self.audit += _audit_copies(names, others, len(table))
        if table.groups is None:
            self._groups = np.full(len(self.data), None, object)
            self._groups[self._positions] = self._names(self._positions[originals])
            return table
        if not (stray := table.groups != table.groups[originals]).any():
            return table
        message = f"left out {counted(stray.sum(), 'copy', 'copies')} of rows in other groups"
        self.notes.append(Note("repeated-rows", "repeated rows", message))
        return self._without(table, stray)

    def _without(self, table: Labelled, rows: Booleans) -> Labelled:
        self._positions = self._positions[~rows]
        return table.take(np.flatnonzero(~rows))

    def _names(self, positions: Integers) -> list[str | int]:
        return list(self.data.examples[positions].tolist())

    def _spelt(self, name: str, codes: Integers) -> Array:
        """The groups as the user's own column has them."""
        table = self.data.table
        if table is None:
            return codes
        return np.asarray(table.frame[name].to_numpy(object)[self.data.rows[self._positions]])


def _names_of_groups(table: Labelled) -> Iterator[str]:
    """The columns that only name the groups, as an ID does beside the groups of a split file."""
    columns = table.columns
    if table.groups is None or columns.is_sparse or len(pd.unique(table.groups)) < _FEWEST_NAMED:
        return
    for at in np.flatnonzero(columns.usable & ~columns.featured)[:MOST_COLUMNS].tolist():
        if columns.categorical[at] or ID_NAME.search(columns.name(at)):
            pairs = pd.DataFrame({"level": columns.values([at])[0], "group": table.groups})
            pairs = pairs.drop_duplicates()
            if pairs["level"].is_unique and pairs["group"].is_unique:
                yield columns.name(at)


def _audit_copies(copies: list[str | int], originals: list[str | int], rows: int) -> Audit:
    """Each copy is an issue. Many of them are worth a warning too."""
    issues = [
        Issue(copy, "repeated-rows", original, "the same values and the same target")
        for copy, original in zip(copies, originals, strict=True)
    ]
    if len(copies) < _MANY_COPIES * rows:
        return Audit(issues=issues)
    message = (
        f"{len(copies):,} of the {counted(rows, 'row')} repeat another row. The figures here "
        "keep the copies of a row together, but a random split would put them on both sides."
    )
    remedy = "Remove the repeats before you split the data, or keep them on one side."
    return Audit([DataWarning("repeated-rows", message, (), remedy, undermines=False)], issues)
