"""The one form of all data: a table of columns that each have a kind, with an optional target."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.notes import Note
from infolens.data.tables.reading import Scan, Table
from infolens.targets.base import Target

Reader = Callable[[], bytes]
"""Gives the bytes of one file, or raises an OSError that says why it cannot."""

Contents = Callable[[Integers], Iterator[Reader]] | Array | Sequence[Array]
"""Cells too large for a frame: what yields a `Reader` for each of some rows, or their arrays."""

NO_LABEL = "no label"
"""The reason for which the examples that could still be labelled are `left_out`."""


@dataclass(frozen=True)
class Roles:
    """The columns that do something other than predict: as the user asks, or as they were found.

    `declined` holds "group" or "time" where the user asked for "none", so that none is inferred.
    The labels of a test set are read `like` those of the training data.
    The columns in `by` may also predict.
    """

    target: tuple[str, ...] = ()
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    drop: tuple[str, ...] = ()
    split: str | None = None
    declined: tuple[str, ...] = ()
    like: Target | None = field(default=None, repr=False, compare=False)
    baseline: str | None = None
    by: tuple[str, ...] = ()

    @classmethod
    def asked(cls, target: Any = None, drop: Any = None, by: Any = None, **others: Any) -> Self:
        """The roles of a call, in which `target` and `drop` are one name, several or None."""
        declined = tuple(role for role in ("group", "time") if means_none(others.get(role)))
        named = {role: name for role, name in others.items() if role not in declined}
        return cls(
            target=_names(target), drop=_names(drop), by=_names(by), declined=declined, **named
        )

    def columns(self) -> list[str]:
        """All the columns that have a role."""
        single = self.group, self.time, self.weight, self.split, self.baseline
        return [*self.target, *(name for name in single if name is not None), *self.drop]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Examples, one a row. A folder of photographs has one input column, of the kind "image".

    Attributes
    ----------
    name : str
        What messages and reports call it.
    inputs : DataFrame
        The columns that may predict. One with `contents` holds only the names of its cells here.
    examples : ndarray of shape (n,)
        What the user calls each row: a file's name, or a table's row number, counted from 1.
    rows : ndarray of shape (n,)
        Each row's position in the `table` or the `contents`.
    kinds : mapping of str to str
        The kind of each input column whose values do not tell it.
    contents : mapping of str to Contents
        The cells of the input columns that are read only when they are needed.
    others : DataFrame or None
        For files, the columns of their label file that have no role.
    watched : DataFrame or None
        The baseline's column, and those by which the metrics are broken down.
    target : Target or None
        With the rows' weights, if they have any.
    groups : ndarray of shape (n,) or None
        Rows with equal values stay on one side of every split.
    time : ndarray of shape (n,) or None
        Numbers in the order of the rows' times.
    parts : ndarray of shape (n,) or None
        "train", "val" or "test" for each row, where the data comes with a split.
    roles : Roles
    origin : str
        Where the labels of files or arrays came from, in words that can follow "from".
    label_file : str
        The path of the one table within a set of files that holds the labels and the `others`.
    notes : tuple of Note
        What reading inferred, skipped or dropped, the notes of `target` included.
    table : Table or None
        The table as it was read or sampled, unless the examples are files or arrays.
    suggested : mapping
        Defaults that suit a built-in example, by the name of the option.
    left_out : mapping of str to Dataset
        The examples that are not among the rows, by the reason.
    """

    name: str
    inputs: pd.DataFrame
    examples: Array
    rows: Integers
    kinds: Mapping[str, str] = field(default_factory=dict)
    contents: Mapping[str, Contents] = field(default_factory=dict, repr=False)
    others: pd.DataFrame | None = None
    watched: pd.DataFrame | None = None
    target: Target | None = None
    groups: Array | None = None
    time: Floats | None = None
    parts: Array | None = None
    roles: Roles = Roles()
    origin: str = ""
    label_file: str = ""
    notes: tuple[Note, ...] = ()
    table: Table | None = field(default=None, repr=False)
    suggested: Mapping[str, Any] = field(default_factory=dict)
    left_out: Mapping[str, "Dataset"] = field(default_factory=dict, repr=False)

    @classmethod
    def of_table(cls, table: Table) -> Self:
        """All the rows of a table, with every column as an input."""
        rows = np.arange(len(table.frame))
        return cls(
            table.name, table.frame, table.positions + 1, rows, notes=table.notes, table=table
        )

    @classmethod
    def of_contents(
        cls, name: str, kind: str, examples: Sequence[str], contents: Contents, **fields: Any
    ) -> Self:
        """Files or arrays of one `kind`, as a column of that name."""
        names = np.array(examples, dtype=object)
        inputs, rows = pd.DataFrame({kind: names}), np.arange(len(names))
        return cls(name, inputs, names, rows, {kind: kind}, {kind: contents}, **fields)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def labels(self) -> Target:
        """The `target`, for code that only labelled data can reach."""
        assert self.target is not None, f"{self.name} was loaded without labels"
        return self.target

    @property
    def scan(self) -> Scan | None:
        """How the rows stand for a long table, if they do."""
        return None if self.table is None else self.table.scan

    def take(self, rows: Integers | slice) -> Self:
        """Some of the rows. Class codes keep their meaning."""
        return replace(
            self,
            inputs=self.inputs.iloc[rows],
            examples=self.examples[rows],
            rows=self.rows[rows],
            others=None if self.others is None else self.others.iloc[rows],
            watched=None if self.watched is None else self.watched.iloc[rows],
            target=None if self.target is None else self.target.take(rows),
            groups=None if self.groups is None else self.groups[rows],
            time=None if self.time is None else self.time[rows],
            parts=None if self.parts is None else self.parts[rows],
        )

    def without(self, unwanted: Booleans, reason: str) -> Self:
        """The same data, with some rows `left_out`."""
        if not unwanted.any():
            return self
        gone: Dataset = replace(self.take(np.flatnonzero(unwanted)), notes=(), left_out={})
        gone = self.left_out[reason].joined(gone) if reason in self.left_out else gone
        kept = self.take(np.flatnonzero(~unwanted))
        return replace(kept, left_out={**self.left_out, reason: gone})

    def joined(self, other: "Dataset") -> Self:
        """These examples and then `other` ones of the same source, without their labels."""

        def both(own: Array | None, theirs: Array | None) -> Array | None:
            if own is None and theirs is None:
                return None
            sides = ((own, self), (theirs, other))
            return np.concatenate([np.full(len(d), None) if x is None else x for x, d in sides])

        shared = self.inputs.columns.intersection(other.inputs.columns)
        return replace(
            self,
            inputs=pd.concat([self.inputs[shared], other.inputs[shared]]),
            examples=np.concatenate([self.examples, other.examples]),
            rows=np.concatenate([self.rows, other.rows]),
            groups=both(self.groups, other.groups),
            parts=both(self.parts, other.parts),
            others=None,
            watched=None,
            target=None,
            time=None,
        )

    def noting(self, *notes: Note) -> Self:
        """The same data, with further notes."""
        return replace(self, notes=(*self.notes, *notes))


def means_none(value: Any) -> bool:
    """Whether the value of the option `group` or `time` turns it off."""
    return isinstance(value, str) and value == "none"


def noun_of(kind: str) -> str:
    """What messages call one file or array of a `kind`."""
    return "audio file" if kind == "audio" else kind


def _names(names: Any) -> tuple[str, ...]:
    return () if names is None else tuple(map(str, np.atleast_1d(np.asarray(names, dtype=object))))
