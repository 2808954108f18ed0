"""How a table's columns relate to one another, and how its rows lie in two dimensions."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from infolens.analysis.tables.labelled import Labelled
from infolens.analysis.tables.usable import TableFold
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.units import nats_per
from infolens.information.projection.transformer import BriefProjection
from infolens.selection.pairs import redundancy_matrix, strongest_interactions
from infolens.selection.problem import SelectionProblem
from infolens.targets.base import Target

_MAP_COLUMNS = 20
_FEWEST_AGREEMENTS = 20
PAIR_COLUMNS = 60
INTERACTIONS = 8
_VIEW_COLUMNS = 40
_VIEW_ROWS = 500
_FEWEST_VIEW_ROWS = 30


@dataclass(frozen=True, eq=False)
class Redundancy:
    """`shared[i, j]`, from 0 to 1, is the two columns' information over the lesser entropy."""

    names: tuple[str, ...]
    shared: Floats


@dataclass(frozen=True)
class InteractingPair:
    """Two columns, what they tell together, and by how much that exceeds their sum."""

    names: tuple[str, str]
    information: float
    synergy: float


@dataclass(frozen=True, eq=False)
class PlaneView:
    """Held-out rows as `points` of shape (rows, 2), projected from so many `columns`."""

    points: Floats
    target: Target
    columns: int


def map_redundancy(problem: SelectionProblem, leading: Integers) -> Redundancy:
    """The redundancy among the first of the `leading` columns."""
    positions = leading[:_MAP_COLUMNS]
    matrix = redundancy_matrix(problem, positions)
    most = np.minimum.outer(matrix.diagonal(), matrix.diagonal())
    shared = np.divide(matrix, most, out=np.zeros_like(matrix), where=most > 0).clip(0, 1)
    follows = _follows_exactly(problem.columns.values(positions))
    shared[(follows | follows.T) & (most > 0)] = 1
    return Redundancy(tuple(map(problem.columns.name, positions)), shared)


def _follows_exactly(values: Floats) -> Booleans:
    """Entry [i, j] says whether the rows that agree in column i always agree in column j.

    Counting in ranges hides that a weekday follows from a date. Where few rows repeat a value of
    column i, or column j hardly varies among those, they could agree by chance.
    """
    codes = np.array([pd.factorize(column, use_na_sentinel=False)[0] for column in values])
    follows = np.zeros((len(codes), len(codes)), dtype=bool)
    for position, column in enumerate(codes):
        first = np.unique(column, return_index=True)[1][column]
        repeats = np.flatnonzero(first != np.arange(len(column)))
        if 2 * len(repeats) < len(column):
            continue
        for other in np.flatnonzero((codes[:, repeats] == codes[:, first[repeats]]).all(axis=1)):
            uncommon = len(repeats) - np.bincount(codes[other, repeats]).max()
            follows[position, other] = uncommon >= _FEWEST_AGREEMENTS
    return follows


def find_pairs(problem: SelectionProblem, leading: Integers) -> tuple[InteractingPair, ...]:
    """The strongest interactions among the first of the `leading` columns, in bits."""
    name, bit = problem.columns.name, nats_per("bits")
    return tuple(
        InteractingPair(
            (name(pair.first), name(pair.second)),
            pair.information / bit,
            pair.synergy / bit,
        )
        for pair in strongest_interactions(problem, leading[:PAIR_COLUMNS], INTERACTIONS)
    )


def project_held_out(data: Labelled, fold: TableFold, random_state: int) -> PlaneView | None:
    """A fold's test rows, in the plane that its training rows and their selected columns give."""
    positions = fold.selected[data.columns.usable[fold.selected]][:_VIEW_COLUMNS]
    if len(positions) < 2 or len(fold.held_out) < _FEWEST_VIEW_ROWS:
        return None
    data = replace(data, target=data.target.as_column())
    train, test = (data.take(rows).sample(_VIEW_ROWS, random_state) for rows in fold[:2])
    projection = BriefProjection(2, n_init=1, task=data.target.task, random_state=random_state)
    try:
        projection.fit(train.features.iloc[:, positions], train.target.values.ravel())
    except InputError:  # These rows may hold one class, or span fewer than two dimensions.
        return None
    return PlaneView(
        projection.transform(test.features.iloc[:, positions]), test.target, len(positions)
    )
