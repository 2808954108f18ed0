"""The rows that may still end up in the sample of a table whose length is not yet known.

Every row gets a uniform draw, and is kept while that lies below a rate that falls as rows are
counted. Rates only fall, so neither the batches nor the order of joining reservoirs matter. Each
rare class has a rate of its own. For whole entities, the draw comes from a hash of the entity.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.data.sampling import RARE_ROWS_OF_A_TABLE
from infolens.data.scan.hashing import as_draws, hashed, hashed_rows, is_text
from infolens.data.scan.plan import Plan
from infolens.data.scan.witnesses import Witnesses
from infolens.data.tables.numbers import MISSING_AMONG_NUMBERS

QUANTITIES = np.uint64(0)
"""The one stratum of a target that has too many values for classes."""

_MOST_STRATA = 2000
_SPARE_SHARE, _SPARE_ROWS = 1.1, 100  # So that chance leaves no class short of its quota.
_GROWTH = 1.5  # By which the kept rows grow before they are thinned again.
_LARGEST_ENTITY = 0.05  # Of the sample.
_ONE = np.uint64(1)


@dataclass(frozen=True, eq=False)
class Reservoir:
    """Some `rows` of a table, with their `positions` in it, their `draws` and their `strata`.

    A stratum is a hash of the target's cells, which is odd if they may stand for a missing value.
    `counts` has the size of each among all the rows that have passed.
    """

    plan: Plan
    counts: pd.Series
    rows: pa.Table
    positions: Integers
    draws: Floats
    strata: Array
    is_witness: Booleans

    @property
    def passed(self) -> int:
        return int(self.counts.sum())

    def take(self, rows: Booleans) -> Self:
        arrays = ("positions", "draws", "strata", "is_witness")
        places = np.flatnonzero(rows)
        taken = {name: getattr(self, name)[places] for name in arrays}
        return replace(self, rows=self.rows.filter(rows), **taken)

    def by_stratum(self, values: Array) -> Array:
        """For each row, the entry of `values` at its stratum's place in `counts`."""
        return np.asarray(values[self.counts.index.get_indexer(self.strata)])

    def entity_draws(self, column: str) -> Floats:
        """The same draw for all the rows of an entity. A row that names none has its own."""
        draws = as_draws(hashed(self.rows[column]), self.plan.seed)
        return np.where(_may_be_missing(self.rows[column], marks=("",)), self.draws, draws)

    def thinned(self) -> Self:
        """Without the rows that no sample can need any more."""
        sizes, size = self.counts.to_numpy(), self.plan.size
        sides = (self.counts.index.to_numpy() & _ONE).astype(np.intp)
        shares = sizes / np.bincount(sides, sizes)[sides]
        wanted = np.maximum(size * shares, rare_quota(size, len(sizes)))
        rates = self.by_stratum((_SPARE_SHARE * wanted + _SPARE_ROWS) / sizes)
        keep = self.is_witness | (self.draws < rates)
        for column in self.plan.keys:
            draws = self.entity_draws(column)
            rows = np.flatnonzero(draws < rates)
            codes = pd.factorize(draws[rows])[0]
            keep[rows[np.bincount(codes)[codes] <= _LARGEST_ENTITY * size]] = True
        return self.take(keep)


def rare_quota(size: int, classes: int) -> int:
    """How many rows each rare class keeps. Together they take at most a quarter of the sample."""
    return min(RARE_ROWS_OF_A_TABLE, size // (4 * max(classes, 1)))


def collect(batches: Iterable[pa.Table], plan: Plan, typed: bool, part: int = 0) -> Reservoir:
    """Scan one table, or one `part` of it. There must be a batch, though it may have no rows."""
    rng, witnesses = np.random.default_rng([plan.seed, part]), None
    counts, passed = pd.Series([], pd.Index([], np.uint64), np.int64), 0
    kept, most = list[Reservoir](), _GROWTH * plan.size
    for batch in batches:
        witnesses = witnesses or Witnesses(batch.num_columns, typed)
        strata = _strata(batch.select(plan.targets))
        if QUANTITIES in counts.index:
            strata = _as_quantities(strata)
        counts = _summed([counts, pd.Series(strata).value_counts(sort=False)])
        positions, passed = passed + np.arange(len(batch)), passed + len(batch)
        draws, strata = rng.random(len(batch)), _within(counts, strata)
        new = Reservoir(plan, counts, batch, positions, draws, strata, witnesses.among(batch))
        kept.append(new.thinned())
        if sum(len(each.draws) for each in kept) > most:
            kept = [_joined(kept, counts)]
            most = _GROWTH * max(len(kept[0].draws), plan.size)
    return _joined(kept, counts)


def merged(parts: Sequence[Reservoir]) -> Reservoir:
    """The reservoir of a typed table that consists of these `parts`, in their order."""
    starts = np.cumsum([0, *(part.passed for part in parts)])
    moved = [replace(p, positions=p.positions + s) for p, s in zip(parts, starts, strict=False)]
    whole = _joined(moved, _summed([part.counts for part in parts]))
    # Every part has witnesses of the same shapes, which would add up over thousands of parts.
    is_witness, rows = whole.is_witness.copy(), whole.rows.filter(whole.is_witness)
    is_witness[whole.is_witness] = Witnesses(rows.num_columns, typed=True).among(rows)
    return replace(whole, is_witness=is_witness)


def _joined(parts: Sequence[Reservoir], counts: pd.Series) -> Reservoir:
    parts = [replace(p, counts=counts, strata=_within(counts, p.strata)) for p in parts]
    arrays = zip(*((p.positions, p.draws, p.strata, p.is_witness) for p in parts), strict=True)
    rows = pa.concat_tables([part.rows for part in parts], promote_options="permissive")
    return Reservoir(parts[0].plan, counts, rows, *map(np.concatenate, arrays)).thinned()


def _strata(labels: pa.Table) -> Array:
    hashes = hashed_rows(labels) | np.uint64(3)
    marked = reduce(np.logical_or, map(_may_be_missing, labels.columns))
    strata = hashes - ~marked
    # A lone mark such as None may be a class, and so keeps a stratum of its own.
    strata[marked if labels.num_columns > 1 else np.asarray(labels[0].is_null())] = _ONE
    return np.asarray(strata)


def _may_be_missing(
    column: pa.ChunkedArray, marks: tuple[str, ...] = MISSING_AMONG_NUMBERS
) -> Booleans:
    missing = pc.is_null(column, nan_is_null=True)
    if is_text(column.type):
        missing = pc.or_(missing, pc.is_in(column, pa.array(marks, column.type)))
    return np.asarray(missing)


def _summed(counts: Sequence[pd.Series]) -> pd.Series:
    """The counts of several batches, with all the labels as one stratum once there are many."""
    every = pd.concat(counts)
    strata = every.index.to_numpy()
    if QUANTITIES in strata or len(pd.unique(strata)) > _MOST_STRATA:
        strata = _as_quantities(strata)
    return every.groupby(strata).sum()


def _within(counts: pd.Series, strata: Array) -> Array:
    return _as_quantities(strata) if QUANTITIES in counts.index else strata


def _as_quantities(strata: Array) -> Array:
    return np.asarray(strata * (strata & _ONE))
