"""A column is essential only if some fold's training rows select it too."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from infolens.core.arrays import Array, Booleans, Integers
from infolens.core.progress import silent
from infolens.data.splits import fold_rows
from infolens.evaluation.engine import FOLDS
from infolens.selection.problem import SelectionProblem
from infolens.selection.usable.method import (
    Ordering,
    find_relevant,
    order_by_usable,
    relevant_alone,
)


def confirmed(
    problem: SelectionProblem,
    ordering: Ordering,
    in_folds: Iterable[Ordering],
    sets: Sequence[Integers] = (),
    kept: Sequence[int] = (),
    *,
    quick: bool = False,
) -> Ordering:
    """The `ordering`, selected again among the folds' choices while it has a column of no fold.

    Each fold chooses as many units as are essential. No more are drawn from `in_folds` than needed.
    """
    waiting, drawn = iter(in_folds), list[Ordering]()
    among = problem.columns.modelled

    def unconfirmed() -> bool:
        return not np.isin(ordering.first(ordering.count), chosen()).all()

    def chosen() -> Integers:
        firsts = [fold.first(ordering.count) for fold in drawn]
        return np.concatenate([ordering.first(len(kept)), *firsts])

    while unconfirmed():
        if (fold := next(waiting, None)) is not None:
            drawn.append(fold)
            continue
        among = among & np.isin(np.arange(len(among)), chosen())
        again = order_by_usable(
            problem, sets, kept, quick=quick, relevant=ordering.relevant, among=among
        )
        if not again.count:
            break
        rest = [unit for unit in ordering.units if not among[unit[0]]]
        gains = np.pad(again.gains, (0, len(rest)))
        ordering = replace(again, units=[*again.units, *rest], gains=gains)
    return ordering


def order_in_fold(
    part: SelectionProblem,
    sets: Sequence[Integers],
    kept: Sequence[int] = (),
    *,
    all_pairs: bool,
    among: Booleans | None = None,
) -> Ordering:
    """A quick ordering on a fold's training rows. `all_pairs` is as in `screen`."""
    # These rows may all be of one period or one group. They are then divided at random.
    time, groups = _if_varied(part.time), _if_varied(part.groups)
    part = replace(part, time=time, groups=groups, notes=[], progress=silent)
    relevant = find_relevant(part, all_pairs=all_pairs)
    return order_by_usable(part, sets, kept, quick=True, relevant=relevant, among=among)


def orderings_in_folds(
    problem: SelectionProblem, relevant: Booleans, sets: Sequence[Integers], kept: Sequence[int]
) -> Iterator[Ordering]:
    """Those of the folds that an analysis of the same rows has, one at a time."""
    groups, time, seed = problem.groups, problem.time, problem.random_state
    all_pairs = needs_pair_search(problem, relevant)
    for fold in fold_rows(problem.target, FOLDS, groups=groups, time=time, random_state=seed):
        yield order_in_fold(problem.on_rows(fold.train), sets, kept, all_pairs=all_pairs)


def needs_pair_search(problem: SelectionProblem, relevant: Booleans) -> bool:
    """Whether a `relevant` column shows nothing alone. If not, folds need not look for one."""
    return bool((relevant & ~relevant_alone(problem.for_counting)).any())


def _if_varied(values: Array | None) -> Array | None:
    return None if values is None or values.min() == values.max() else values
