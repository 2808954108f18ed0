"""From the reservoir of a finished scan to the sample, as a typed `Table`."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.data.roles import is_given
from infolens.data.scan.hashing import hashed_rows
from infolens.data.scan.plan import Request
from infolens.data.scan.reservoir import QUANTITIES, Reservoir, rare_quota
from infolens.data.tables.reading import Scan, Table
from infolens.targets.reading import make_target

Typing = Callable[[pa.Table, Integers], Table]
"""Types some rows of a table, given their positions in it."""

_GLANCE = 5000
_PROBED_ROWS = 20_000
_MANY_COPIES = 0.02
# An entity is thinned if it has more rows than the first, and would still keep the second.
_WHOLE_ROWS, _THINNED_ROWS = 200, 10


class _Draws(NamedTuple):
    """`values` that keep a column's levels whole, unless it `thins_some` for their size.

    In a sample of single rows, the share that are `repeating` would share their level with another.
    """

    values: Floats
    thins_some: bool
    repeating: float


@dataclass(frozen=True, eq=False)
class Draw:
    """The choice of the sample among the rows of a `reservoir`."""

    reservoir: Reservoir
    request: Request
    typed: Typing

    def table(self) -> Table:
        """The sample's rows, which are typed together with the witnesses."""
        read = self.chosen | self.reservoir.is_witness
        table, rows = self._typed(read), np.flatnonzero(self.chosen[read])
        scan = Scan(
            positions=self.reservoir.positions[self.chosen],
            weights=self._weights(),
            labelled=self._labelled,
            unlabelled=self.reservoir.passed - self._labelled,
            scale=self._labelled / max(self._count, 1),
            thinned_entity=self._entity if self._has_rare_classes else None,
        )
        return replace(
            table,
            frame=_taken(table.frame, rows),
            originals={name: _taken(cells, rows) for name, cells in table.originals.items()},
            notes=(self._note(table.name), *table.notes),
            scan=scan,
        )

    @cached_property
    def chosen(self) -> Booleans:
        """Single rows fill each quota exactly. Whole entities do so on average."""
        reservoir, quotas = self.reservoir, self._quotas
        layers = reservoir.by_stratum(self._layers)
        if self._key is not None:
            rates = quotas / np.maximum(self._layer_sizes, 1)
            return np.asarray(self._draws_by(self._key).values < rates[layers])
        ranks = pd.Series(reservoir.draws).groupby(layers).rank(method="first")
        return np.asarray(ranks.to_numpy() <= np.rint(quotas)[layers])

    @property
    def _labelled(self) -> int:
        """How many rows of the whole table have a target."""
        return int(self._layer_sizes[1:].sum())

    @property
    def _count(self) -> int:
        """How many rows of the sample have a target."""
        return int((self.chosen & (self.reservoir.by_stratum(self._layers) > 0)).sum())

    def _weights(self) -> Floats | None:
        """How many rows each chosen one stands for, unless the classes are in proportion."""
        if len(self._layer_sizes) < 3 or not (self._key or self._has_rare_classes):
            return None
        layers = self.reservoir.by_stratum(self._layers)[self.chosen]
        return np.asarray(self._layer_sizes[layers] / np.bincount(layers)[layers])

    @cached_property
    def _key(self) -> str | None:
        """The column by whose values rows are drawn together.

        With classes drawn at different rates, most of its values would be left with their rare
        rows alone, and so give the label away.
        """
        if self._has_rare_classes:
            return None
        return self._group or (self.reservoir.plan.varied if self._has_copies else None)

    @property
    def _group(self) -> str | None:
        return self._entity or self._inferred[1]

    @property
    def _entity(self) -> str | None:
        plan = self.reservoir.plan
        return plan.entities[0] if plan.are_given else self._inferred[0]

    @cached_property
    def _inferred(self) -> tuple[str | None, str | None]:
        """The column that names entities, and else one of groups that single rows would hide."""
        plan, hidden = self.reservoir.plan, None
        for column in plan.entities:
            draws = self._draws_by(column)
            probed = self._probed(draws)
            if pd.unique(draws.values[probed]).size == probed.sum():
                continue  # An ID of single rows.
            with suppress(InputError):  # The sample itself says what is wrong.
                found = self.request.grouped_by(self._typed(probed).frame, column, plan.targets)
                if found == "entities":
                    return column, None
                hidden = hidden or (column if found and draws.repeating < 0.5 else None)
        return None, hidden

    @property
    def _has_copies(self) -> bool:
        """Whether many rows are alike in all but their IDs."""
        if (plan := self.reservoir.plan).varied is None:
            return False
        rows = self.reservoir.rows.filter(self._probed(self._draws_by(plan.varied)))
        hashes = hashed_rows(rows.drop_columns(list(plan.entities)))
        return len(pd.unique(hashes)) < (1 - _MANY_COPIES) * len(rows)

    def _probed(self, draws: _Draws) -> Booleans:
        return draws.values < min(_PROBED_ROWS, self.reservoir.plan.size) / self.reservoir.passed

    @cached_property
    def _layers(self) -> Integers:
        """For each stratum, 0 if it has no label, and otherwise its class, or 1 for any number."""
        reservoir, targets = self.reservoir, list(self.reservoir.plan.targets)
        glance = reservoir.is_witness | (reservoir.draws < _GLANCE / reservoir.passed)
        glance[np.unique(reservoir.strata, return_index=True)[1]] = True
        table = self._typed(glance)
        if not set(targets) <= set(table.frame):  # They hold records, and are refused later.
            return np.ones(len(reservoir.counts), np.int64)
        labels = table.undated(targets).frame[targets]
        has_label = labels.apply(is_given).all(axis=1).to_numpy(bool)
        strata = reservoir.counts.index
        is_labelled = strata.isin([QUANTITIES, *reservoir.strata[glance][has_label]])
        with suppress(InputError):
            if make_target(labels[has_label], self.request.task).discrete:
                return np.asarray(np.cumsum(is_labelled) * is_labelled)
        return np.asarray(is_labelled, np.int64)

    @cached_property
    def _layer_sizes(self) -> Floats:
        return np.asarray(np.bincount(self._layers, self.reservoir.counts, minlength=2))

    @property
    def _rate(self) -> float:
        return min(self.reservoir.plan.size / max(self._labelled, 1), 1)

    @cached_property
    def _quotas(self) -> Floats:
        """Rows without a label come on top, since they may be a test part, or be labelled next."""
        sizes, size = self._layer_sizes, self.reservoir.plan.size
        quotas = np.maximum(self._rate * sizes, rare_quota(size, len(self._layers)))
        quotas[0] = size
        return np.asarray(np.minimum(quotas, sizes))

    @property
    def _has_rare_classes(self) -> bool:
        return bool((self._quotas > self._rate * self._layer_sizes)[1:].any())

    def _draws_by(self, column: str) -> _Draws:
        reservoir = self.reservoir
        draws, rate = reservoir.entity_draws(column), reservoir.plan.size / reservoir.passed
        codes, single = pd.factorize(draws)[0], reservoir.draws < rate
        sizes = np.bincount(codes, single)[codes]
        is_large = sizes >= max(_THINNED_ROWS, _WHOLE_ROWS * rate)
        repeats = float((sizes[single] > 1).mean())
        return _Draws(np.where(is_large, reservoir.draws, draws), bool(is_large.any()), repeats)

    def _typed(self, rows: Booleans) -> Table:
        return self.typed(self.reservoir.rows.filter(rows), self.reservoir.positions[rows])

    def _note(self, name: str) -> Note:
        rows = "rows" if self._labelled == self.reservoir.passed else "rows that have a target"
        message = f"scanned whole, and sampled to {self._count:,} of its {self._labelled:,} {rows}"
        if self._has_rare_classes:
            message += "; rare classes are oversampled, and weighted back"
        elif self._group is not None:
            message += f", with each {self._group} whole"
            message += " unless it has hundreds of rows" * self._draws_by(self._group).thins_some
        message += (
            ". Models, the saved one included, learn only from that sample, and other counts, "
            f"checks and lists of rows cover only it; {option('max_samples')} can enlarge it"
        )
        return Note("scanned", name, message)


def _taken(cells: pd.DataFrame | pd.Series, rows: Integers) -> pd.DataFrame | pd.Series:
    return cells.iloc[rows].reset_index(drop=True)
