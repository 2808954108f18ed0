"""Conditional-independence tests: by counting where that has power, otherwise by regression."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, reduce

import numpy as np

from infolens.columns.binning import pair_codes
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.selection.blanket.residuals import Expansion, ResidualTest
from infolens.selection.problem import SelectionProblem

_ROWS_A_CELL = 10
_REGRESSION_ROWS = 10_000
_CACHED_VALUES = 10**6


def cells_of(codes: Sequence[Integers], rows: int) -> Integers:
    """Number the distinct rows of several coded columns."""
    return reduce(pair_codes, codes, np.zeros(rows, np.int64))


class Tests:
    """Tests the columns of a `problem` against its target, given other columns."""

    def __init__(self, problem: SelectionProblem) -> None:
        self.problem = problem
        self._known: dict[frozenset[int], dict[int, float]] = {}
        size = _CACHED_VALUES // min(problem.columns.rows, _REGRESSION_ROWS)
        self._expansion = lru_cache(size)(self._expand)

    def strengths(self, positions: Integers, given: Sequence[int]) -> Floats:
        """The evidence that each column depends on the target, as normal deviates."""
        counted, cells = self._countable(positions, given)
        strengths = np.empty(len(positions))
        strengths[counted] = self.problem.counter.evidence(positions[counted], given=cells).strength
        if not counted.all():
            known = self._known.setdefault(frozenset(given), {})
            if new := [position for position in positions[~counted] if position not in known]:
                test = self._regression(given)
                known.update(
                    {position: test.strength(self._expansion(position)) for position in new}
                )
            strengths[~counted] = [known[position] for position in positions[~counted]]
        return strengths

    def information(self, position: int, given: Sequence[int]) -> float:
        """I(column; target | given) in nats. Chance makes it negative as often as positive."""
        positions = np.array([position])
        counted, cells = self._countable(positions, given)
        if counted[0]:
            return float(
                self.problem.counter.information(positions, given=cells, corrected=True)[0]
            )
        return self._regression(given).information(self._expansion(position))

    def _countable(
        self, positions: Integers, given: Sequence[int]
    ) -> tuple[Booleans, Integers | None]:
        """Which columns are tested by counting, and within which cells."""
        problem, discrete = self.problem, self.problem.columns.discrete
        if problem.target.discrete and discrete[list(given)].all():
            cells = cells_of([problem.codes(p) for p in given], problem.columns.rows)
            if cells.max() * _ROWS_A_CELL < len(cells):
                return discrete[positions], cells
        return np.zeros(len(positions), bool), None

    def _regression(self, given: Sequence[int]) -> ResidualTest:
        return ResidualTest(self._target, [self._expansion(position) for position in given])

    @cached_property
    def _target(self) -> Expansion:
        target = self._regressed.target
        return Expansion(target.values.ravel().astype(float), target.discrete)

    @cached_property
    def _regressed(self) -> SelectionProblem:
        return self.problem.sampled(_REGRESSION_ROWS, "regression tests")

    def _expand(self, position: int) -> Expansion:
        columns = self._regressed.columns
        return Expansion(columns.values([position])[0], columns.discrete[position])
