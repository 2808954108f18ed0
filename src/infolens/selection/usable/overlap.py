"""How far each unit follows from the others, by a linear model of their ranks.

A model spreads its splits over columns that repeat each other, so shuffling either of them hurts,
though neither is needed. Swapping values only between rows that the other columns make alike takes
away just what they cannot restore (conditional permutation, Strobl et al. 2008).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from infolens.columns.typed import Columns
from infolens.core.arrays import Floats, Integers
from infolens.targets.base import Target

_RIDGE = 1e-3  # keeps the correlations of exact copies invertible
_SLIGHT_OVERLAP = 0.1  # the share of a unit's variance below which it is simply shuffled


@dataclass(frozen=True, eq=False)
class Overlap:
    """`summaries`, of shape (units, rows), hold a standardised number for each unit and row."""

    summaries: Floats
    random_state: int

    def unexplained(self, units: Integers) -> Floats:
        """The share of each unit's variance that the others of `units` leave."""
        return np.asarray(1 / self._precision(units).diagonal())

    def expected(self, units: Integers) -> Floats:
        """What the others lead one to expect of each unit, in each row. Ties fall at random."""
        summaries, precision = self.summaries[units], self._precision(units)
        expected = summaries - precision @ summaries / precision.diagonal()[:, np.newaxis]
        expected[self.unexplained(units) > 1 - _SLIGHT_OVERLAP] = 0
        return np.asarray(expected + 1e-6 * self._noise[units])

    @cached_property
    def _noise(self) -> Floats:
        return np.random.default_rng(self.random_state).random(self.summaries.shape)

    @cached_property
    def _correlations(self) -> Floats:
        correlations = self.summaries @ self.summaries.T / self.summaries.shape[1]
        np.fill_diagonal(correlations, 1 + _RIDGE)
        return np.asarray(correlations)

    def _precision(self, units: Integers) -> Floats:
        return np.linalg.inv(self._correlations[np.ix_(units, units)])


def summary_of(columns: Columns, unit_of: Integers, target: Target) -> Floats:
    """Each unit's ranks, where categories are ordered by how they bear on the target.

    The column that goes most with the target stands for a set. No one number sums up a date or a
    text, so they get zeros and overlap nothing.
    """
    summaries = np.zeros((unit_of.max() + 1, columns.rows))
    leaning = _leaning(target)
    for position in np.flatnonzero(~columns.featured).tolist():
        values = columns.values([position])[0]
        if columns.categorical[position]:
            codes = np.nan_to_num(values + 1).astype(np.int64)
            values = np.bincount(codes, leaning)[codes] / (np.bincount(codes)[codes] + 10)
        # A gap ranks lowest. This takes a quarter of the time of SciPy's `rankdata`.
        _, levels, sizes = np.unique(
            np.fmax(values, -np.inf), return_inverse=True, return_counts=True
        )
        ranks = (np.cumsum(sizes) - (sizes - 1) / 2)[levels]
        ranks, unit = (ranks - ranks.mean()) / (ranks.std() or 1), unit_of[position]
        if abs(ranks @ leaning) >= abs(summaries[unit] @ leaning):
            summaries[unit] = ranks
    return summaries


def _leaning(target: Target) -> Floats:
    """How each row's label departs from the blind guess, along the main axis of such departures."""
    gradient = target.blind_gradient()
    return np.asarray(gradient @ np.linalg.eigh(gradient.T @ gradient)[1][:, -1])
