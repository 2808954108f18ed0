"""Typed columns: the one form in which every estimator and selector sees its input."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from infolens.columns.coding import Coding
from infolens.columns.matrix import to_matrix
from infolens.columns.survey import Survey, dense_block, some_columns, survey
from infolens.columns.survey import blocks as blocks
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.errors import InputError, check_choice
from infolens.core.notes import Note, counted
from infolens.core.progress import Progress, silent
from infolens.kinds.base import Features, Kind
from infolens.kinds.contents import ContentKind
from infolens.kinds.tabular.plain import Identifier, Number

ColumnType = Literal["discrete", "continuous"]
ColumnTypes = ColumnType | Mapping[Any, ColumnType] | None
"""One type for all columns, or types for some of them by name or position."""

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|uid)$)|[a-z](Id|ID)$")


@dataclass(frozen=True, eq=False)
class Columns:
    """Columns with their types. Each mask has one entry a column.

    Attributes
    ----------
    matrix : ndarray or CSC array of shape (rows, columns)
        Numbers of any dtype, often the user's own array: never write to it. Categories are codes,
        dates are seconds and missing values are NaN.
    labels : sequence or None
        The columns' labels, where they had any.
    coding : Coding
        What the codes stand for.
    categorical : ndarray of bool
        The values are codes for text or categories, and have no order.
    discrete : ndarray of bool
        The values are levels to count. Otherwise they are quantities, which may have ties.
    constant, identifier : ndarray of bool
        The column has one value; it names the rows instead of describing them.
    """

    matrix: Any
    labels: Sequence[Any] | None
    coding: Coding
    categorical: Booleans
    discrete: Booleans
    constant: Booleans
    identifier: Booleans

    def __len__(self) -> int:
        return len(self.discrete)

    @property
    def rows(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def is_sparse(self) -> bool:
        return bool(sparse.issparse(self.matrix))

    @property
    def entries_per_column(self) -> int:
        """How many values the mean column stores, which is what reading it costs."""
        return int(self.matrix.nnz // len(self) + 1) if self.is_sparse else self.rows

    @property
    def usable(self) -> Booleans:
        """Which columns are neither constant nor identifiers."""
        return ~(self.constant | self.identifier)

    @property
    def featured(self) -> Booleans:
        """Which columns give models features that counting cannot see, as dates and texts do."""
        positions = [at for at, kind in self.coding.kinds.items() if kind.has_features]
        return np.isin(np.arange(len(self)), positions) & ~self.constant

    @property
    def embedded(self) -> Booleans:
        """Which of those have embeddings or n-grams, which a kernel reads."""
        positions = [at for at, kind in self.coding.kinds.items() if kind.has_embedding]
        return np.isin(np.arange(len(self)), positions) & ~self.constant

    @property
    def declared_identifier(self) -> Booleans:
        """Which columns the user has called identifiers, whatever their values."""
        positions = [at for at, kind in self.coding.kinds.items() if kind == Identifier()]
        return np.isin(np.arange(len(self)), positions)

    @property
    def modelled(self) -> Booleans:
        """Which columns the models of a table learn from: the usable and the featured ones."""
        return self.usable | self.featured

    def kind(self, position: int) -> Kind:
        kind = self.coding.kinds.get(position, Number())
        return Identifier() if self.identifier[position] and not kind.has_features else kind

    def features(self, position: int, progress: Progress = silent) -> Features:
        """What the kind of a `featured` column extracts from each row."""
        values = self.values([position])[0]
        if position in self.coding.features:
            return self.coding.features[position].of(values, progress)
        rows, distinct = pd.factorize(values)
        return self.kind(position).extract(pd.Series(distinct, name=self.name(position))).take(rows)

    def cells(self, position: int) -> pd.Series:
        """Each row's label in a `featured` column of labels, such as a text, or NaN."""
        known = self.coding.features[position]
        return known.labels.set_axis(known.codes.astype(float)).reindex(self.values([position])[0])

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The labels as text; x0, x1, ... where there are none."""
        if self.labels is None:
            return tuple(f"x{position}" for position in range(len(self)))
        # An index is slow to give its labels one at a time.
        labels = self.labels.tolist() if isinstance(self.labels, pd.Index) else self.labels
        return tuple(map(str, labels))

    def name(self, position: int) -> str:
        return f"x{position}" if self.labels is None else str(self.labels[position])

    def position(self, key: Any) -> int:
        """Find a column by its label or, failing that, its position."""
        is_position = isinstance(key, int | np.integer) and 0 <= key < len(self)
        if is_position and (self.labels is None or key not in self.labels):
            return int(key)
        check_choice("column", str(key), self.names)
        return self.names.index(str(key))

    def values(self, positions: Integers | Sequence[int] | None = None) -> Floats:
        """A dense float64 copy of the given columns, of shape (columns, rows)."""
        return dense_block(self.matrix, np.arange(len(self)) if positions is None else positions)

    def take(self, positions: Integers | Sequence[int]) -> "Columns":
        """The given columns, under their own names."""
        masks = self.categorical, self.discrete, self.constant, self.identifier
        names = list(map(self.names.__getitem__, np.asarray(positions, np.int64).tolist()))
        coding = self.coding.take(positions)
        return Columns(
            some_columns(self.matrix, positions),
            names,
            coding,
            *(mask[positions] for mask in masks),
        )

    def with_kind(self, position: int, kind: Kind) -> "Columns":
        """The same, where another `kind` extracts the features of one column's labels."""
        kinds, features = self.coding.kinds, self.coding.features
        features = features | {position: replace(features[position], kind=kind)}
        coding = replace(self.coding, kinds=kinds | {position: kind}, features=features)
        return replace(self, coding=coding)

    def dense(self) -> "Columns":
        """The same columns in a dense matrix."""
        return replace(self, matrix=self.values().T)

    def take_rows(self, rows: Integers) -> "Columns":
        """The given rows, typed as the whole table is."""
        rows = np.arange(self.rows)[rows]
        if np.array_equal(rows, np.arange(self.rows)):
            return self
        if not self.is_sparse and self.matrix.flags.f_contiguous:
            return replace(self, matrix=self.matrix.T.take(rows, axis=1).T)
        return replace(self, matrix=self.matrix[rows])

    @property
    def notes(self) -> tuple[Note, ...]:
        """One note on the constants and one on the identifiers, where there are any."""
        return self.constant_notes + self.identifier_notes

    @property
    def constant_notes(self) -> tuple[Note, ...]:
        return self.notes_on(self.constant, "constant", "set aside: the same value in every row")

    @property
    def identifier_notes(self) -> tuple[Note, ...]:
        why = "set aside as an identifier: nearly every row has its own value"
        found = self.identifier & ~self.featured & ~self.declared_identifier
        notes = self.notes_on(found, "identifier", why)
        notes += self.notes_on(self.declared_identifier, "identifier", "set aside, as asked")
        unique = np.flatnonzero(self.identifier & self.featured).tolist()
        unique = [at for at in unique if at not in _of_contents(self.coding)]
        for name in dict.fromkeys(self.kind(at).name for at in unique):
            mask = np.isin(np.arange(len(self)), [p for p in unique if self.kind(p).name == name])
            message = f"read as {name}: the table's models use it, and other methods set it aside"
            notes += self.notes_on(mask, f"free-{name}", message)
        return notes

    def notes_on(self, mask: Booleans, kind: str, message: str) -> tuple[Note, ...]:
        """One note on all the columns of `mask`, or none if it is empty."""
        return (Note(kind, self.subject(mask), message),) if mask.any() else ()

    def subject(self, mask: Booleans) -> str:
        """Name the columns of `mask` for a note: the first few, and how many more."""
        positions = np.flatnonzero(mask)
        shown = ", ".join(self.name(position) for position in positions[:5])
        more = len(positions) - 5
        return f"{shown} and {counted(more, 'more column')}" if more > 0 else shown


def read_columns(
    data: Any, *, types: ColumnTypes = None, kinds: Mapping[str, str] | None = None, what: str = "X"
) -> Columns:
    """Encode and type an array, a pandas object or a sparse matrix, which messages call `what`.

    Text and categories are discrete, and so are numbers with at most `level_limit` values,
    whatever their dtype. A column whose type is given in `types` is never an identifier. `kinds`
    names those of some of a frame's columns, which are otherwise recognised.
    """
    if isinstance(data, Columns):
        return data
    declared = {data.columns.get_loc(name): kind for name, kind in (kinds or {}).items()}
    matrix, labels, coding = cells = to_matrix(data, what, kinds=declared)
    categorical = cells.categorical
    limit = level_limit(matrix.shape[0])
    levels, singles, present, span = facts = survey(matrix, limit)
    # A few stray fractions among many zeros are measurements, not levels.
    stray = np.isnan(span) & (singles > levels / 2) & (levels > 2)
    discrete = categorical | ((levels <= limit) & ~stray)
    constant = (levels == 0) | ((levels == 1) & (present == matrix.shape[0]))
    columns = Columns(
        matrix, labels, coding, categorical, discrete, constant, np.zeros_like(constant)
    )
    if np.isinf(span).any():
        raise InputError(
            f"{what} holds infinite values, in {columns.subject(np.isinf(span))}. "
            "Replace them with finite numbers, or with NaN to treat them as missing."
        )
    columns.identifier[:] = _identifiers(columns, facts)
    columns.identifier[_of_contents(coding)] = True  # A file's name says nothing of a new file.
    for position, name in declared.items():
        if not columns.kind(position).has_features:
            columns.identifier[position] = name == Identifier.name
    _override(columns, types)
    return columns


def level_limit(rows: int) -> int:
    """The most distinct values of a numeric column that is counted: √rows, from 10 to 32."""
    return min(max(math.isqrt(rows), 10), 32, max(rows // 2, 2))


def _identifiers(columns: Columns, facts: Survey) -> Booleans:
    """Text that hardly repeats, and whole numbers that never do though they should by chance."""
    levels, _, present, span = facts
    text = columns.categorical & (levels > 0.9 * present) & (present >= 10)
    unique = ~columns.discrete & (levels == present) & ~np.isnan(span)
    # n draws from r equally likely values hold about n²/2r equal pairs (the birthday problem).
    serial = unique & (present**2 > 20 * span)
    for position in np.flatnonzero(unique & ~serial).tolist():
        serial[position] = ID_NAME.search(columns.name(position)) is not None
    # A column with many gaps stays, since being missing may tell something.
    return np.asarray((text | serial) & (present > 0.75 * columns.rows))


def _of_contents(coding: Coding) -> list[int]:
    return [at for at, kind in coding.kinds.items() if isinstance(kind, ContentKind)]


def _override(columns: Columns, types: ColumnTypes) -> None:
    if types is None:
        return
    chosen: list[tuple[Any, Any]] = (
        [(columns.position(key), kind) for key, kind in types.items()]
        if isinstance(types, Mapping)
        else [(slice(None), types)]
    )
    for where, kind in chosen:
        check_choice("column type", kind, ("discrete", "continuous"))
        columns.discrete[where], columns.identifier[where] = kind == "discrete", False
    if (unordered := columns.categorical & ~columns.discrete).any():
        raise InputError(
            f"{columns.subject(unordered)}: text and categories cannot be continuous. "
            "Convert them to numbers first."
        )
