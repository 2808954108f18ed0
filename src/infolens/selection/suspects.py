"""Columns that deserve a second look, as likely leaks of the target."""

import numpy as np
from scipy.stats import rankdata

from infolens.columns.binning import level_codes
from infolens.core.arrays import Floats
from infolens.core.notes import Note
from infolens.selection.problem import SelectionProblem

_LEAK_SUSPECTS = 10
_LEAK_ROWS = 100_000
_LEAK_SHARE = 0.95
_LEAK_PAIRS = 10


def leak_notes(problem: SelectionProblem) -> list[Note]:
    """A note on each likely leak."""
    message = "likely leak: it all but determines the target. Check that it is known in advance"
    return [
        Note("leak", problem.columns.name(position), message) for position in find_leaks(problem)
    ]


def find_leaks(problem: SelectionProblem) -> list[int]:
    """Those of the most informative columns that all but determine the target."""
    count = min(_LEAK_SUSPECTS, len(problem.columns))
    strongest = np.sort(np.argpartition(problem.relevance, -count)[-count:])
    # Shuffled, so that rows with equal values are not neighbours through the table's own order.
    rows = np.random.default_rng(problem.random_state).permutation(problem.columns.rows)
    rows = rows[:_LEAK_ROWS]
    numeric = not problem.target.discrete
    y = problem.target.values.ravel()[rows]
    y = rankdata(y) if numeric else y

    def gaps(ordered: Floats) -> Floats:
        return np.abs(np.diff(ordered)) if numeric else (np.diff(ordered) != 0).astype(float)

    def determines(position: int) -> bool:
        """Chatterjee's ξ: how much closer y is between neighbours in x than between any rows."""
        x = level_codes(problem.columns.values([position])[0][rows])
        order = np.argsort(x.astype(np.min_scalar_type(x.max())), kind="stable")
        neighbours = np.diff(x[order]) == 0 if problem.columns.discrete[position] else slice(None)
        near = gaps(y[order])[neighbours]
        by_chance = len(near) * chance.mean()
        enough = len(near) * (chance > 0).mean() >= _LEAK_PAIRS
        return bool(enough and near.sum() <= (1 - _LEAK_SHARE) * by_chance)

    chance = gaps(y)
    return [int(p) for p in strongest if problem.relevance[p] > 0 and determines(p)]
