"""Conditional information of many coded columns at once, and what chance alone would give."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from joblib import effective_n_jobs
from scipy import special

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.threads import in_threads, sharing_threads
from infolens.information.measures.significance import SPARSE_EXCESS
from infolens.selection.counting.information_kernels import measure_tables
from infolens.selection.counting.stores import Store

_TABLE_CELLS = 2**16
_THREADED_VALUES = 10**8


def normal_deviate(statistic: Floats | float, freedom: Floats | float) -> Floats:
    """The normal deviate with about the tail of a χ² `statistic` (Wilson and Hilferty)."""
    variance = 2 / (9 * freedom)
    return np.asarray((np.cbrt(statistic / freedom) - 1 + variance) / np.sqrt(variance))


@dataclass(frozen=True, eq=False)
class Evidence:
    """G = 2n·I(X;Y|Z) for some columns X, and its `mean` and `spread` if X were shuffled.

    A shuffled column is a random probe. Its G is taken to be `spread` times a χ² variable. The
    mean is exact, so unlike the usual degrees of freedom it holds in tables with few rows a cell.
    """

    statistic: Floats
    mean: Floats
    spread: Floats

    @cached_property
    def p_values(self) -> Floats:
        """The chance that a probe does as well."""
        statistic, freedom = self._chi_square
        return np.asarray(special.chdtrc(freedom, statistic))

    @property
    def strength(self) -> Floats:
        """The same as normal deviates, which never underflow."""
        return normal_deviate(*self._chi_square)

    @property
    def _chi_square(self) -> tuple[Floats, Floats]:
        scale = np.maximum(self.spread, 1)
        return self.statistic / scale, np.maximum(self.mean / scale, 1)


@dataclass(frozen=True, eq=False)
class Counter:
    """Measures the columns of a `store` against `target` codes. Results are in nats.

    Where rows come in groups, tests allow for each column's `design_effects`.
    """

    store: Store
    target: Array
    n_jobs: int | None = None
    design_effects: Floats | None = None

    @property
    def rows(self) -> int:
        return len(self.target)

    def information(
        self,
        positions: Integers,
        *,
        given: Array | None = None,
        about: Array | None = None,
        corrected: bool = False,
    ) -> Floats:
        """I(X; about | given) of each column, less its chance level if `corrected`.

        `about` and `given` are codes, one a row. By default it is about the target.
        """
        statistic, mean, _ = self._measure(positions, given, about, -1.0 if corrected else np.inf)
        return np.asarray((statistic - mean) / (2 * self.rows))

    def evidence(self, positions: Integers, *, given: Array | None = None) -> Evidence:
        """Test each column against the target, within the levels of the codes `given`."""
        return self._evidence(positions, self._measure(positions, given, None, -1.0))

    def passes(self, positions: Integers, partner: int, level: float) -> Booleans:
        """Whether each column's p-value, given the column at `partner`, is below `level`."""
        # Most fall short even on one degree of freedom, and need no chance level.
        floor = float(special.chdtri(1, level))
        # Short columns take longer to fetch than to count, unless they are read as they lie.
        order, measured = np.argsort(positions), np.empty((3, len(positions)))
        measured[:, order] = self._measure(
            positions[order], self.store.column(partner), None, floor
        )
        passed: Booleans = measured[0] > floor
        passed[passed] = self._evidence(positions[passed], measured[:, passed]).p_values < level
        return passed

    def entropies(self, positions: Integers) -> Floats:
        """H(X) of each column."""
        fill = self.store.against(np.zeros(self.rows, np.uint32), np.array([self.rows]))
        counts = np.zeros((len(positions), self.store.levels[positions].max(), 1), np.uint32)
        fill(positions, counts)
        return np.asarray(special.entr(counts / self.rows).sum(axis=(1, 2)))

    def _evidence(self, positions: Integers, measured: Floats) -> Evidence:
        if self.design_effects is None:
            return Evidence(*measured)
        (statistic, mean, spread), effects = measured, self.design_effects[positions]
        # The cells hold fewer groups than rows, and sparse cells add to G.
        effects = effects * (1 + SPARSE_EXCESS * (1 - 1 / effects))
        return Evidence(statistic, mean * effects, np.maximum(spread, 1) * effects)

    @cached_property
    def _x_log_x(self) -> Floats:
        counts = np.arange(self.rows + 1.0)
        return np.asarray(special.xlogy(counts, counts, out=counts))

    def _measure(
        self, positions: Integers, given: Array | None, about: Array | None, floor: float
    ) -> Floats:
        if len(positions) == 0:
            return np.empty((3, 0))
        cell = (self.target if about is None else about).astype(np.uint32)
        classes, strata = int(cell.max()) + 1, 1
        if given is not None:
            strata = int(given.max()) + 1
            cell += given.astype(np.uint32) * np.uint32(classes)
        totals = np.bincount(cell, minlength=strata * classes)
        fill, margins = self.store.against(cell, totals), totals.reshape(strata, classes)

        def measure(part: Integers) -> Floats:
            tables = np.zeros((len(part), self.store.levels[part].max(), len(totals)), np.uint32)
            fill(part, tables)
            tables = tables.reshape(len(part), -1, strata, classes)
            return measure_tables(tables, margins, self._x_log_x, floor)

        large = len(positions) * self.rows >= _THREADED_VALUES
        threads = effective_n_jobs(self.n_jobs) if large else 1
        fitting = _TABLE_CELLS // (int(self.store.levels[positions].max()) * len(totals))
        width = max(min(fitting, -(-len(positions) // threads)), 1)
        parts = [positions[start : start + width] for start in range(0, len(positions), width)]
        if threads == 1:
            return np.hstack([measure(part) for part in parts])
        with sharing_threads(threads):
            return np.hstack(list(in_threads(measure, parts)))
