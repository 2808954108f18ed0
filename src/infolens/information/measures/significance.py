"""How often chance alone gives a contingency table as dependent as the one observed."""

from collections import defaultdict

import numpy as np
from scipy.special import chdtrc, gammaln, xlogy
from scipy.stats import random_table

from infolens.core.arrays import Floats, Integers

SPARSE_EXCESS = 0.3
"""The most by which the mean of G exceeds its degrees of freedom, as a share of them."""

_DENSE_CELL = 10  # the expected count from which on the χ² law holds
_PROBES, _MORE_PROBES = 199, 1800
_PROBE_CELLS = 2**20
_RESOLVED = 10  # probes at least as extreme as a table, from which on their share is its p-value


class NullTest:
    """G-tests of independence. Tables with the same margins share their random probes."""

    def __init__(self, random_state: int) -> None:
        self._seed = int(np.random.default_rng(random_state).integers(2**63))
        self._probes: dict[tuple[bytes, bytes, int], Floats] = {}

    def p_values(self, tables: Integers) -> Floats:
        """One p-value a table, for a stack of shape (tables, x levels, y levels)."""
        x_counts, y_counts = tables.sum(axis=2), tables[0].sum(axis=0)
        rows, y_counts = y_counts.sum(), np.sort(y_counts[y_counts > 0])
        statistics, freedom, _ = terms = g_terms(tables)
        p = asymptotic_p_values(terms)

        rarest = np.where(x_counts > 0, x_counts, np.inf).min(axis=1)
        sparse = (freedom > 0) & (rarest * y_counts[0] < _DENSE_CELL * rows)
        groups = defaultdict(list)
        for table in np.flatnonzero(sparse):
            groups[np.sort(x_counts[table][x_counts[table] > 0]).tobytes()].append(table)
        for key, members in groups.items():
            margins = np.frombuffer(key, np.int64), y_counts
            p[members] = self._probed(tables[members], statistics[members], margins)
        return p

    def _probed(
        self, tables: Integers, observed: Floats, margins: tuple[Integers, Integers]
    ) -> Floats:
        """Few probes settle the plainly insignificant tables and the overwhelming ones."""
        p = _share_beyond(self._draw(margins, _PROBES), tables, observed)
        if (close := (p < 0.2) & (p > 1e-12)).any():
            probes = np.concatenate(
                [self._draw(margins, count) for count in (_PROBES, _MORE_PROBES)]
            )
            p[close] = _share_beyond(probes, tables[close], observed[close])
        return p

    def _draw(self, margins: tuple[Integers, Integers], count: int) -> Floats:
        """The statistics of `count` shuffles, drawn as tables. They depend on no other column."""
        key = margins[0].tobytes(), margins[1].tobytes(), count
        if key not in self._probes:
            law = random_table(
                *margins, seed=np.random.default_rng([self._seed, count, *margins[0]])
            )
            batch = max(_PROBE_CELLS // (len(margins[0]) * len(margins[1])), 1)
            sizes = (min(batch, count - done) for done in range(0, count, batch))
            self._probes[key] = np.concatenate([g_statistic(law.rvs(size)) for size in sizes])
        return self._probes[key]


def g_terms(tables: Integers) -> Floats:
    """Each table's G, its degrees of freedom, and how far its mean exceeds them, as (3, tables)."""
    x_counts, y_counts = tables.sum(axis=2), tables[0].sum(axis=0)
    rows, y_counts = y_counts.sum(), y_counts[y_counts > 0]
    filled = np.where(x_counts > 0, x_counts, np.inf)
    freedom = ((x_counts > 0).sum(axis=1) - 1) * (len(y_counts) - 1)
    # Williams (1976) matches the statistic's mean to that of the χ² law.
    excess = (rows * (1 / filled).sum(axis=1) - 1) * (rows * (1 / y_counts).sum() - 1) / (6 * rows)
    return np.array([g_statistic(tables), freedom, excess])


def asymptotic_p_values(terms: Floats, design_effects: Floats | float = 1.0) -> Floats:
    """The χ² law's p-values for `g_terms`, as if the rows were fewer by their `design_effects`."""
    statistics, freedom, excess = terms
    testable = np.maximum(freedom, 1)
    # Williams's correction grows without bound as cells empty, while the true excess does not.
    more = np.minimum(excess * design_effects, np.maximum(excess, SPARSE_EXCESS * testable))
    return np.where(
        freedom > 0, chdtrc(testable, statistics / design_effects / (1 + more / testable)), 1
    )


def g_statistic(tables: Integers) -> Floats:
    """Twice the rows times the plug-in information in nats, for each table of a stack."""
    x_counts, y_counts = tables.sum(axis=2), tables.sum(axis=1)
    rows = x_counts.sum(axis=1)
    margins = xlogy(x_counts, x_counts).sum(axis=1) + xlogy(y_counts, y_counts).sum(axis=1)
    cells = xlogy(tables, tables).sum(axis=(1, 2))
    return np.asarray(np.maximum(2 * (cells - margins + xlogy(rows, rows)), 0))


def _share_beyond(probes: Floats, tables: Integers, observed: Floats) -> Floats:
    """The share of `probes` that reach each `observed` statistic, continued past the last probe."""
    beyond = len(probes) - np.searchsorted(np.sort(probes), observed - 1e-6)
    # The tail is that of a χ² law, shifted to the probes' mean and with their variance.
    freedom = max(probes.var() / 2, 1.0)
    tail = chdtrc(freedom, np.maximum(observed - probes.mean() + freedom, 0))
    # Whatever the tail says, a table is at least as likely as itself.
    floor = np.maximum(beyond / len(probes), _probability(tables))
    share = (beyond + 1) / (len(probes) + 1)
    return np.where(beyond >= _RESOLVED, share, np.maximum(np.minimum(tail, share), floor))


def _probability(tables: Integers) -> Floats:
    """The hypergeometric probability of each table, given its margins."""
    margins = sum(gammaln(tables.sum(axis=axis) + 1).sum(axis=1) for axis in (1, 2))
    cells = gammaln(tables + 1).sum(axis=(1, 2))
    return np.asarray(np.minimum(np.exp(margins - cells - gammaln(tables[0].sum() + 1)), 1))
