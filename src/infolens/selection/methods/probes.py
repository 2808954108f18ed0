"""Random probes for methods that weigh all columns together, and so must see them in the table."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse

from infolens.columns.typed import Columns
from infolens.core.arrays import Booleans, Floats
from infolens.core.progress import silent, tracked
from infolens.selection.problem import SelectionProblem
from infolens.selection.screening import FALSE_ALARM

Weigh = Callable[[SelectionProblem], Floats]
"""Gives one weight to each column of a problem that has only usable columns."""

_ROUNDS = 5
_FEWEST_PROBES = 10  # a round
_TAIL = 10


def beats_probes(weigh: Weigh, problem: SelectionProblem) -> Booleans:
    """Which columns outweigh their shuffled copies by more than chance would let any of them.

    The table is weighed several times beside fresh probes. Each column is held against its own
    probes, since forests favour columns of many values. The bar comes from an exponential fit to
    the largest leads that probes have over one another.
    """
    count, rng = len(problem.columns), np.random.default_rng(problem.random_state)
    copies = -(-_FEWEST_PROBES // count)
    rounds = []
    for _ in tracked(range(_ROUNDS), "Weighing columns against probes", problem.progress):
        columns = _with_probes(problem.columns, copies, rng)
        rounds.append(weigh(replace(problem, columns=columns, progress=silent)))
    weights = np.array(rounds)
    probes = weights[:, count:].reshape(-1, count)
    chance = probes.mean(axis=0)
    # A probe's lead over the mean of the other probes of its column.
    leads = np.sort((probes - chance) * len(probes) / (len(probes) - 1), axis=None)
    onset = leads[-_TAIL - 1]
    scale = leads[-_TAIL:].mean() - onset
    bar = onset + scale * np.log(_TAIL / len(probes) / FALSE_ALARM)
    return np.asarray(weights[:, :count].mean(axis=0) - chance > max(bar, 0))


def _with_probes(columns: Columns, copies: int, rng: np.random.Generator) -> Columns:
    """The table, followed by `copies` of it with the rows shuffled."""
    shuffled = (columns.matrix[rng.permutation(columns.rows)] for _ in range(copies))
    parts = [columns.matrix, *shuffled]
    matrix = sparse.hstack(parts, format="csc") if sparse.issparse(parts[0]) else np.hstack(parts)
    masks = columns.categorical, columns.discrete, columns.constant, columns.identifier
    coding = columns.coding.take(np.tile(np.arange(len(columns)), len(parts)))
    return Columns(matrix, None, coding, *(np.tile(mask, len(parts)) for mask in masks))
