"""Training, validation and test rows, and folds, that keep each group on one side."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from infolens.core.arrays import Array, Integers
from infolens.core.errors import InputError
from infolens.core.frames import as_pandas
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.sampling import partition, stratified_order
from infolens.targets.base import Target

PARTS = ("train", "val", "test")
_TRAIN, _VALIDATION, _TEST = range(3)
_SHARES = np.array([0.60, 0.15, 0.25])


@dataclass(frozen=True)
class Split:
    """Ascending row numbers of three disjoint parts, none empty, and how they were chosen."""

    train: Integers
    validation: Integers
    test: Integers
    notes: tuple[Note, ...] = ()


class Fold(NamedTuple):
    """The rows that a model learns from, and the rows that it then predicts."""

    train: Integers
    held_out: Integers


def split_rows(
    target: Target,
    *,
    groups: Any = None,
    parts: Any = None,
    time: Array | None = None,
    random_state: int = 0,
) -> Split:
    """Split rows 60/15/25, stratified, or as the user already has.

    Parameters
    ----------
    target : Target
    groups : array-like of shape (n,), optional
        Rows of one group stay on one side. Groups overrule `parts` that contradict them.
    parts : array-like of shape (n,), optional
        "train", "val" or "test" for each row. A lone held-out part is the test set, and a
        fifth of the training rows then validate.
    time : ndarray of shape (n,), optional
        The earliest rows train and the latest test, whatever the `parts`. A group that spans a cut
        keeps its rows on one side, and its others are in no part.
    """
    rng = np.random.default_rng(random_state)
    codes = group_codes(groups, len(target))
    _check_enough(len(target), codes, len(PARTS), "A training, validation and test split")
    strata = target.strata()
    given = None if parts is None else pd.Index(PARTS).get_indexer(parts)
    objection = None if given is None else _objection(given, codes)
    if time is not None:
        sides, how = _forward_sides(time, codes, rng)
        objection = None if given is None else f"{option('time')} orders the rows"
    elif given is None or objection:
        sides, how = partition(strata, codes, _SHARES, rng), "drawn at random, stratified"
    else:
        sides, how = _complete(given, strata, codes, rng)
    train, validation, test = (np.flatnonzero(sides == side) for side in range(len(PARTS)))
    sizes = f"{len(train):,} training, {len(validation):,} validation and {len(test):,} test rows"
    notes = [Note("split", "split", f"{sizes}, {how}")]
    if objection:
        notes.append(Note("split-not-used", "split", f"the given split was not used: {objection}"))
    return Split(train, validation, test, (*notes, *_unseen_classes(target, train)))


def fold_rows(
    target: Target,
    folds: int,
    *,
    groups: Any = None,
    time: Array | None = None,
    random_state: int = 0,
) -> list[Fold]:
    """Stratified folds, in which each row is held out once.

    With fewer groups or rows than `folds`, each is a fold of its own. With each row's `time`, the
    folds run forward instead: the rows are cut into one more period than there are folds, and each
    period but the first is predicted from all that came before it.
    """
    rng = np.random.default_rng(random_state)
    codes = group_codes(groups, len(target))
    _check_enough(len(target), codes, 2, "Cross-validation")
    if time is not None:
        return _forward_folds(time, folds, codes, rng)
    folds = min(folds, len(target) if codes is None else int(codes.max()) + 1)
    strata = target.strata()
    if codes is None:
        # Giving the rows of each stratum to the folds in turn spreads even the rarest class.
        order = stratified_order(strata, rng)
        fold = np.empty(len(target), dtype=np.int64)
        fold[order[np.argsort(strata[order], kind="stable")]] = np.arange(len(target)) % folds
    else:
        fold = partition(strata, codes, np.full(folds, 1 / folds), rng).astype(np.int64)
    return [Fold(np.flatnonzero(fold != at), np.flatnonzero(fold == at)) for at in range(folds)]


def given_fold(parts: Array | None, groups: Array | None) -> Fold | None:
    """The training part and the validation part, less its rows whose group is also trained on.

    There is none if that leaves under half of the validation part.
    """
    if parts is None:
        return None
    train, given = parts == "train", parts == "val"
    codes = group_codes(groups, len(parts))
    held_out = given if codes is None else given & ~np.isin(codes, codes[train])
    if not train.any() or held_out.sum() < max(given.sum() / 2, 2):
        return None
    return Fold(np.flatnonzero(train), np.flatnonzero(held_out))


def _forward_sides(
    time: Array, groups: Integers | None, rng: np.random.Generator
) -> tuple[Integers, str]:
    """Each row's part, or −1, and how they were chosen. Rows of one time share a part."""
    _, moment, sizes = np.unique(time, return_inverse=True, return_counts=True)
    if len(sizes) < len(PARTS):
        raise InputError(
            f"A split that runs forward needs at least {len(PARTS)} distinct times. "
            f"Give {option('time')} a column with more."
        )
    middles = (np.cumsum(sizes) - sizes / 2) / len(time)
    first, second = np.searchsorted(middles, np.cumsum(_SHARES)[:2])
    first = np.clip(first, 1, len(sizes) - 2)
    sides = np.digitize(moment, [first, np.clip(second, first + 1, len(sizes) - 1)])
    how = "running forward in time"
    if groups is None:
        return sides, how
    # Each group goes with one of its rows. The first three are chosen so that no part is empty.
    order = rng.permutation(len(sides))
    side_of = pd.Series(sides[order]).groupby(groups[order]).first().to_numpy(copy=True)
    free = np.ones(len(side_of), dtype=bool)
    for side in (_VALIDATION, _TEST, _TRAIN):
        if not len(present := order[(sides[order] == side) & free[groups[order]]]):
            raise InputError(
                "No split runs forward in time and also keeps the groups apart. "
                f"Leave out {option('time')} or {option('group')}."
            )
        group = groups[present[(side_of[groups[present]] == side).argmax()]]
        side_of[group], free[group] = side, False
    if spanning := int((apart := side_of[groups] != sides).sum()):
        how += f", without {counted(spanning, 'row')} whose group or copy is on another side"
    return np.where(apart, -1, sides), how


def _forward_folds(
    time: Array, folds: int, groups: Integers | None, rng: np.random.Generator
) -> list[Fold]:
    """Rows of one time share a period. A group that spans a cut is kept on one side, at random."""
    _, moment, sizes = np.unique(time, return_inverse=True, return_counts=True)
    middles = (np.cumsum(sizes) - sizes / 2) / len(time)
    period = np.unique((middles * (folds + 1)).astype(int), return_inverse=True)[1][moment]
    forward = []
    for at in range(1, period.max() + 1):
        before, during = period < at, period == at
        if groups is not None:
            spanning = rng.permutation(np.intersect1d(groups[before], groups[during]))
            before &= ~np.isin(groups, spanning[::2])
            during &= ~np.isin(groups, spanning[1::2])
        if before.any() and during.any():
            forward.append(Fold(np.flatnonzero(before), np.flatnonzero(during)))
    if not forward:
        raise InputError(
            "Folds cannot run forward in time, since no rows come before any others. "
            f"Give {option('time')} a column with more distinct values."
        )
    return forward


def group_codes(groups: Any, rows: int) -> Integers | None:
    """Number the groups from 0. Rows whose group is missing form one group."""
    if groups is None:
        return None
    if np.shape(groups := as_pandas(groups)) != (rows,):
        raise InputError(
            f"groups has shape {np.shape(groups)}, but there are {counted(rows, 'row')}. "
            "Give one group a row."
        )
    cells = groups if isinstance(groups, np.ndarray) and groups.dtype == int else pd.Series(groups)
    codes: Integers = pd.factorize(cells, use_na_sentinel=False)[0]
    return codes


def joined_groups(first: Integers | None, second: Integers | None) -> Integers | None:
    """The smallest groups that keep those of both numberings whole."""
    if first is None or second is None:
        return second if first is None else first
    offset = int(first.max()) + 1
    nodes = offset + int(second.max()) + 1
    links = coo_array((np.ones(len(first)), (first, offset + second)), shape=(nodes, nodes))
    return group_codes(connected_components(links, directed=False)[1][first], len(first))


def read_times(time: Any, rows: int, what: str) -> Array:
    """Check that each of the `rows` has a date or a number, and give numbers in the same order."""
    if np.shape(time := as_pandas(time)) != (rows,):
        raise InputError(f"{what} has shape {np.shape(time)}. Give one for each of {rows:,} rows.")
    column = pd.Series(time).infer_objects()
    if column.isna().any():
        raise InputError(f"{what} has missing values. Give every row a time, or drop those rows.")
    if isinstance(column.iloc[0], str):  # As JSON and Parquet keep dates.
        with suppress(ValueError):
            column = pd.to_datetime(column.astype(str), format="ISO8601", utc=True)
    if column.dtype.kind not in "biufmM" and not hasattr(column.iloc[0], "year"):
        raise InputError(
            f"{option('time')} takes a column of dates or numbers, but {what} holds text "
            f"such as {column.iloc[0]!r}. Write dates as 2024-01-31."
        )
    return np.asarray(column.rank(method="dense"), np.float64)


def _check_enough(rows: int, groups: Integers | None, needed: int, purpose: str) -> None:
    if rows < needed:
        raise InputError(f"{purpose} needs at least {needed} rows, not {rows}. Give more data.")
    if groups is not None and (found := int(groups.max()) + 1) < needed:
        raise InputError(
            f"{purpose} needs at least {needed} groups, but the rows form "
            f"{counted(found, 'group')}. Group by a column with more values, or use no groups."
        )


def _objection(given: Array, groups: Integers | None) -> str | None:
    """Why the user's own split cannot serve, if it cannot."""
    present = set(given.tolist())
    if not present <= {_TRAIN, _VALIDATION, _TEST}:
        raise InputError(f"Each row's part must be one of {', '.join(PARTS)}.")
    if _TRAIN not in present or len(present) == 1:
        return "it needs both training and held-out rows"
    units = np.arange(len(given)) if groups is None else groups
    if shared := int((pd.Series(given).groupby(units).nunique() > 1).sum()):
        return f"it has {counted(shared, 'group')} on more than one side"
    if len(present) == 2 and len(np.unique(units[given == _TRAIN])) < 2:
        return "its training part is too small to spare validation rows"
    return None


def _complete(
    given: Array, strata: Integers, groups: Integers | None, rng: np.random.Generator
) -> tuple[Integers, str]:
    """The user's split, with validation rows carved from training if it has only two parts."""
    if len(np.unique(given)) == len(PARTS):
        return given, "as given"
    train = given == _TRAIN
    sides = np.full(len(given), _TEST)
    shares = _SHARES[:2] / _SHARES[:2].sum()
    sides[train] = partition(strata[train], None if groups is None else groups[train], shares, rng)
    held_out = "validation" if _VALIDATION in given else "test"
    return (
        sides,
        f"testing on the given {held_out} part and validating on some of the training part",
    )


def _unseen_classes(target: Target, train: Integers) -> list[Note]:
    learnt = target.take(train).counts()
    unseen = [name for name, rows in target.counts().items() if rows and not learnt[name]]
    if not unseen:
        return []
    message = f"no training rows for {counted(len(unseen), 'class', 'classes')}"
    return [Note("unseen-classes", "split", f"{message}, such as {unseen[0]!r}")]
