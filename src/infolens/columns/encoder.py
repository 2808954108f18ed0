"""The one fitted map from typed columns to the numbers that models take."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from infolens.columns.coding import Coding
from infolens.columns.matrix import to_matrix
from infolens.columns.outliers import outlier_limits
from infolens.columns.survey import dense_block
from infolens.columns.typed import Columns
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.state import stored

MISSING_LEVEL = "(missing)"

_MOST_INDICATORS = 50
_MOST_CODES = 250  # Boosted trees take no more than 255 categories.
_ROWS_FOR_AN_INDICATOR = 10


@stored("levels")
@dataclass(frozen=True, eq=False)
class Levels:
    """The values of one categorical column, from the commonest to the rarest.

    `places` gives the place in that order of each of the column's own codes, then of a value that
    fitting never saw, and last of a missing value. The first few places have `indicated` names.
    """

    places: Integers
    indicated: tuple[str, ...]

    def of(self, codes: Floats) -> Integers:
        return np.asarray(
            self.places[np.fmax(codes, -1).clip(max=len(self.places) - 2).astype(np.int64)]
        )


@stored("encoder")
@dataclass(frozen=True, eq=False)
class Encoder:
    """How columns become a model's inputs, as learnt from training rows without their labels.

    Each method takes other rows of the same `Columns`, or a new table with the same layout. The
    inputs are the `numeric` columns, clipped to their `limits`; then an indicator (0 or 1) of
    being missing for each column in `gaps`; and then an indicator for each common value of each
    categorical column in `levels`. An input that is set aside has a `weight` of zero.
    """

    coding: Coding
    numeric: Integers
    limits: Floats
    gaps: Integers
    levels: dict[int, Levels]
    notes: tuple[Note, ...] = ()
    mean: Floats = field(default_factory=lambda: np.zeros(0))
    weight: Floats = field(default_factory=lambda: np.zeros(0))

    @property
    def owners(self) -> Integers:
        """The position of the table's column behind each input."""
        indicated = [at for at, levels in self.levels.items() for _ in levels.indicated]
        return np.concatenate([self.numeric, self.gaps, np.array(indicated, np.int64)])

    @property
    def indicated(self) -> list[str]:
        """The value that each of the last inputs indicates."""
        return [level for levels in self.levels.values() for level in levels.indicated]

    def names(self, columns: tuple[str, ...]) -> list[str]:
        """A name for each input, given the names of the table's columns."""
        endings = [""] * len(self.numeric) + [" is missing"] * len(self.gaps)
        endings += [f" = {level}" for level in self.indicated]
        return [columns[owner] + end for owner, end in zip(self.owners, endings, strict=True)]

    def without_text(self) -> "Encoder":
        """The same for `Columns` alone, with none of the cells' text."""
        levels = {at: Levels(x.places, ("",) * len(x.indicated)) for at, x in self.levels.items()}
        return replace(self, coding=Coding(), levels=levels, notes=())

    def raw(self, table: Any) -> Floats:
        """The inputs in their own units, with NaN for a missing number."""
        numbers, places = self._read(table)
        if not len(self.gaps) and not places:
            return numbers
        indicators = [np.isnan(numbers[:, np.searchsorted(self.numeric, self.gaps)]).T]
        for place, levels in zip(places, self.levels.values(), strict=True):
            indicators.append(place == np.arange(len(levels.indicated))[:, np.newaxis])
        return np.vstack([numbers.T, *indicators]).T

    def standardised(self, table: Any) -> Floats:
        """The inputs with unit variance for each column. A missing number stands at the mean."""
        matrix = self.raw(table)
        matrix -= self.mean
        matrix *= self.weight
        np.copyto(matrix, 0, where=np.isnan(matrix))
        return matrix

    def coded(self, table: Any) -> tuple[Floats, Booleans]:
        """For trees: the numbers, then one code for each categorical column, and which those are.

        Codes follow the values' frequency. The order of the rows could give away their labels.
        """
        numbers, places = self._read(table)
        matrix = np.column_stack([numbers, *(np.minimum(place, _MOST_CODES) for place in places)])
        return matrix, np.arange(matrix.shape[1]) >= len(self.numeric)

    def _read(self, table: Any) -> tuple[Floats, list[Integers]]:
        """The clipped numbers, and each categorical column's places."""
        matrix = (
            table if isinstance(table, Columns) else to_matrix(table, "X", self.coding)
        ).matrix
        numbers = dense_block(matrix, self.numeric).T
        limited = np.isfinite(self.limits).any(axis=0)
        numbers[:, limited] = numbers[:, limited].clip(*self.limits[:, limited])
        codes = dense_block(matrix, np.array(list(self.levels), np.int64))
        return numbers, list(map(Levels.of, self.levels.values(), codes))


def fit_encoder(columns: Columns) -> Encoder:
    """Learn the encoding from training rows. Its `notes` say what it does to which column."""
    usable = columns.usable
    if not usable.any():
        raise InputError("Every column is constant or an identifier. Pass columns that vary.")
    numeric = np.flatnonzero(~columns.categorical)
    numbers = columns.values(numeric).T
    limits = outlier_limits(numbers)
    gaps, clipped, pooled = np.zeros((3, len(columns)), bool)
    gaps[numeric], clipped[numeric] = np.isnan(numbers).any(axis=0), np.isfinite(limits).any(axis=0)
    levels = {}
    for position in np.flatnonzero(columns.categorical & usable).tolist():
        levels[position], pooled[position] = _fit_levels(columns, position)
    told = (
        (columns.categorical, "indicators", "encoded as one indicator for each value"),
        (pooled, "pooled", "the rarer values are pooled, with no indicator"),
        (gaps, "filled-gaps", "missing values are set to the mean, and marked by an indicator"),
        (clipped, "clipped", "extreme values are clipped, so that they do not drown the rest"),
    )
    notes = [note for mask, *words in told for note in columns.notes_on(mask & usable, *words)]
    coding = columns.coding.forgetting(~usable)
    encoder = Encoder(coding, numeric, limits, np.flatnonzero(gaps & usable), levels)
    return _with_scales(replace(encoder, notes=(*columns.notes, *notes)), columns)


@stored("ranks")
@dataclass(frozen=True, eq=False)
class Ranks:
    """For each column, the distinct `values` of the training rows and their `ranks` from 0 to 1."""

    values: tuple[Floats, ...]
    ranks: tuple[Floats, ...]

    @classmethod
    def fit(cls, matrix: Floats) -> "Ranks":
        values, ranks = [], []
        for column in matrix.T:
            distinct, sizes = np.unique(column[~np.isnan(column)], return_counts=True)
            values.append(distinct)
            # Equal values share the mean of their ranks.
            ranks.append((np.cumsum(sizes) - (sizes + 1) / 2) / max(sizes.sum() - 1, 1))
        return cls(tuple(values), tuple(ranks))

    def of(self, matrix: Floats) -> Floats:
        """Each value's rank among the training rows of its column. NaN stays NaN."""
        found = np.full(matrix.shape[::-1], np.nan)
        for rank, column, *known in zip(found, matrix.T, self.values, self.ranks, strict=True):
            if len(known[0]):
                rank[:] = np.interp(column, known[0], known[1])
                rank[np.isnan(column)] = np.nan
        return found.T


def _fit_levels(columns: Columns, position: int) -> tuple[Levels, bool]:
    """One column's levels, and whether several of them are left without an indicator."""
    names = np.array([*columns.coding.names(position), "", MISSING_LEVEL])
    codes = np.nan_to_num(columns.values([position])[0], nan=len(names) - 1).astype(np.int64)
    counts = np.bincount(codes, minlength=len(names))
    order = np.lexsort((names, -counts))
    # An indicator for a handful of rows would only memorise their labels.
    enough = max(min(_ROWS_FOR_AN_INDICATOR, len(codes) // _MOST_INDICATORS, counts.max()), 1)
    indicated = names[order[counts[order] >= enough][:_MOST_INDICATORS]].tolist()
    seen = int(np.count_nonzero(counts))
    # A lone value without an indicator is still told apart, by having none.
    return Levels(np.minimum(np.argsort(order), seen), tuple(indicated)), seen > len(indicated) + 1


def _with_scales(encoder: Encoder, columns: Columns) -> Encoder:
    """A column's inputs share its unit variance, so that a rare value is not blown up."""
    matrix, owners = encoder.raw(columns), encoder.owners
    # In units of its largest value, no column's squares overflow or vanish.
    largest = np.fmax.reduce(np.abs(matrix), initial=np.finfo(float).tiny)
    matrix /= largest
    mean = matrix.mean(axis=0)
    gaps = np.isnan(mean)
    present = (~np.isnan(matrix[:, gaps])).sum(axis=0)
    mean[gaps] = np.nansum(matrix[:, gaps], axis=0) / np.maximum(present, 1)
    matrix -= mean
    matrix[:, gaps] = np.nan_to_num(matrix[:, gaps])
    variance = np.einsum("ij,ij->j", matrix, matrix) / len(matrix)
    varies = columns.usable[owners] & (variance > 0)
    squared = varies.astype(float)
    is_number = np.arange(len(mean)) < len(encoder.numeric)
    np.divide(1, variance, out=squared, where=varies & is_number)
    totals = np.bincount(owners, squared * variance)[owners]
    weight = np.sqrt(squared / np.where(totals > 0, totals, 1)) / largest
    return replace(encoder, mean=mean * largest, weight=weight)
