"""Columns that deserve a second look, as likely leaks of the target."""

import numpy as np
from scipy.stats import rankdata

from infolens.columns.binning import level_codes
from infolens.core.arrays import Floats, Integers
from infolens.core.notes import Note
from infolens.selection.problem import SelectionProblem

NEARLY_ALL = 0.95

_LEAK_SUSPECTS = 10
_LEAK_ROWS = 100_000
_FEWEST_PAIRS = 10


def leak_notes(problem: SelectionProblem) -> list[Note]:
    """A note on each likely leak."""
    message = "likely leak: it all but determines the target. Check that it is known in advance"
    return [
        Note("leak", problem.columns.name(position), message) for position in find_leaks(problem)
    ]


def find_leaks(problem: SelectionProblem) -> list[int]:
    """Those of the most informative columns that all but determine the target."""
    columns, count = problem.columns, min(_LEAK_SUSPECTS, len(problem.columns))
    strongest = np.sort(np.argpartition(problem.relevance, -count)[-count:])
    # Shuffled, so that rows with equal values are not neighbours through the table's own order.
    rows = np.random.default_rng(problem.random_state).permutation(columns.rows)[:_LEAK_ROWS]
    y = problem.target.values.ravel()[rows]
    y = y if problem.target.discrete else rankdata(y)
    groups = None if problem.groups is None else problem.groups[rows]

    def determines(position: int) -> bool:
        x, discrete = columns.values([position])[0][rows], bool(columns.discrete[position])
        return follows(y, problem.target.discrete, neighbours(x, discrete, groups))

    return [int(p) for p in strongest if problem.relevance[p] > 0 and determines(p)]


def neighbours(x: Floats, discrete: bool, groups: Integers | None = None) -> Integers:
    """The pairs of rows, as (2, pairs), that are next to each other in x and in different groups.

    In a `discrete` column they have the same value.
    """
    codes = level_codes(x)
    order = np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")
    pairs = np.stack([order[:-1], order[1:]])
    if discrete:
        pairs = pairs[:, codes[pairs[0]] == codes[pairs[1]]]
    return pairs if groups is None else pairs[:, groups[pairs[0]] != groups[pairs[1]]]


def follows(y: Floats, discrete: bool, pairs: Integers) -> bool:
    """Chatterjee's ξ: whether y, as codes or ranks, is all but equal within the `pairs` of rows.

    The rows are in random order, so successive ones show how far apart it is by chance.
    """
    near, chance = np.abs(y[pairs[0]] - y[pairs[1]]), np.abs(np.diff(y))
    if discrete:
        near, chance = np.sign(near), np.sign(chance)
    enough = len(near) * (chance > 0).mean() >= _FEWEST_PAIRS
    return bool(enough and near.mean() <= (1 - NEARLY_ALL) * chance.mean())
