"""Drawing rows so that every class, or every range of a numeric target, keeps its share."""

import numpy as np
from scipy.sparse import csr_array

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.targets.base import Target

_ROWS_OF_A_RARE_CLASS = 200
RARE_ROWS_OF_A_TABLE = 2000


def stratified_order(strata: Integers, rng: np.random.Generator) -> Integers:
    """A permutation of which every run is a stratified sample, led by one row of each stratum."""
    shuffled = rng.permutation(len(strata))
    rows = shuffled[np.argsort(strata[shuffled], kind="stable")]
    stratum, sizes = strata[rows], np.bincount(strata)
    rank = np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[stratum]
    # Each stratum is spread evenly over [0, 1), from an offset of its own.
    position = (rank + rng.random(len(sizes))[stratum]) / sizes[stratum]
    return rows[np.argsort(position - (rank == 0), kind="stable")]


def sample_rows(
    target: Target, count: int, *, parts: Array | None = None, random_state: int = 0
) -> Integers:
    """At most `count` rows in ascending order, stratified, and in proportion from `parts`."""
    if len(target) <= count:
        return np.arange(len(target))
    rng = np.random.default_rng(random_state)
    strata = target.strata()
    part = np.zeros_like(strata) if parts is None else np.unique(parts, return_inverse=True)[1]
    drawn = []
    for code, quota in enumerate(_quotas(count, np.bincount(part) / len(target))):
        rows = np.flatnonzero(part == code)
        drawn.append(rows[stratified_order(strata[rows], rng)[:quota]])
    return np.sort(np.concatenate(drawn))


def rare_strata(target: Target, count: int) -> Booleans:
    """Which of the classes a proportional sample of `count` rows would leave too few rows of.

    One that is already oversampled shows it by its low weight.
    """
    rows = np.bincount(target.strata())
    sizes = np.minimum(rows, np.bincount(target.strata(), target.weights))
    sizes[rows.argmax()] = rows.max()
    least = min(_ROWS_OF_A_RARE_CLASS, count // (4 * len(sizes)))
    thinned = target.discrete and count < len(target)
    return np.asarray((sizes > 0) & (sizes * count < least * len(target)) & thinned)


def sample_keeping_rare(
    target: Target,
    count: int,
    random_state: int,
    *,
    parts: Array | None = None,
    most: int = _ROWS_OF_A_RARE_CLASS,
) -> Integers:
    """`sample_rows`, but with up to `most` rows of each rare class, in a quarter of the sample.

    Choosing rows by their class changes no column's distribution within a class.
    """
    strata, rare = target.strata(), rare_strata(target, count)
    each, rng = min(most, count // (4 * len(rare))), np.random.default_rng(random_state)
    kept = [rng.permutation(np.flatnonzero(strata == code))[:each] for code in np.flatnonzero(rare)]
    others, left = np.flatnonzero(~rare[strata]), count - sum(map(len, kept))
    parts = None if parts is None else parts[others]
    drawn = sample_rows(target.take(others), left, parts=parts, random_state=random_state)
    return np.sort(np.concatenate([*kept, others[drawn]]))


def standing_for_all(target: Target, rows: Integers) -> Target:
    """`target`, weighted so that the `rows` of a `sample_keeping_rare` describe all the rows."""
    if not rare_strata(target, len(rows)).any():
        return target
    sizes = np.bincount(strata := target.strata())
    drawn = np.bincount(strata[rows], minlength=len(sizes))
    return target.weighted(target.weighed((sizes / np.maximum(drawn, 1))[strata]))


def rare_rows_clause(target: Target, count: int) -> str:
    """What a note on such a sample adds."""
    kept = "; rare classes are oversampled, and weighted so that the figures describe all the data"
    return kept * bool(rare_strata(target, count).any())


def partition(
    strata: Integers, groups: Integers | None, shares: Floats, rng: np.random.Generator
) -> Integers:
    """Assign each row to a subset, numbered from 0, so that the subsets' sizes follow `shares`.

    Each subset is stratified, none is empty, and a group is never divided. That needs at least as
    many rows, and groups, as subsets.
    """
    if groups is not None:
        return _partition_groups(strata, np.unique(groups, return_inverse=True)[1], shares, rng)
    subsets = np.empty(len(strata), dtype=np.int64)
    quotas = _quotas(len(strata), shares)
    subsets[stratified_order(strata, rng)] = np.repeat(np.arange(len(shares)), quotas)
    return subsets


def _quotas(total: int, shares: Floats) -> Integers:
    """Whole numbers, each at least 1, that sum to `total` and follow `shares`."""
    quotas = np.diff(np.rint(np.cumsum(shares) * total), prepend=0).astype(np.int64)
    for empty in np.flatnonzero(quotas == 0):
        quotas[quotas.argmax()] -= 1
        quotas[empty] = 1
    return quotas


def _partition_groups(
    strata: Integers, groups: Integers, shares: Floats, rng: np.random.Generator
) -> Integers:
    """Place groups, largest first, where they add least to Σ (held − wanted)² / wanted."""
    members = csr_array((np.ones(len(groups)), (groups, strata)))
    sizes = np.bincount(groups)
    order = np.lexsort((rng.random(len(sizes)), -sizes)).tolist()
    # Most groups hold one or two strata, and on so few numbers lists are faster than arrays.
    starts, kinds, counts = (x.tolist() for x in (members.indptr, members.indices, members.data))
    wanted = np.outer(shares, np.bincount(strata)).tolist()
    held, totals = np.zeros_like(wanted).tolist(), [0.0] * len(shares)
    subset_of_group = np.empty(len(sizes), dtype=np.int64)
    for placed, group in enumerate(order):
        span = slice(starts[group], starts[group + 1])
        rows, costs = list(zip(kinds[span], counts[span], strict=True)), []
        must_fill = len(order) - placed == totals.count(0)
        for subset, total in enumerate(totals):
            cost, has, wants = 0.0, held[subset], wanted[subset]
            for kind, count in rows:
                cost += (2 * has[kind] + count) / wants[kind] * count
            # Subsets that tie, as folds do over a new class, are told apart by how full they are.
            costs.append((must_fill and total > 0, cost, total, subset))
        subset = subset_of_group[group] = min(costs)[-1]
        for kind, count in rows:
            held[subset][kind] += count
            totals[subset] += count
    return subset_of_group[groups]
