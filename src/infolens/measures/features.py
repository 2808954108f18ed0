"""What each column of a table tells about a target, a block of columns at a time."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from joblib import Parallel, delayed

from infolens.columns.binning import MAX_LEVELS, discretise, level_codes
from infolens.columns.typed import Columns, blocks, read_columns
from infolens.core.arrays import Floats, Integers
from infolens.core.progress import Progress, tracked
from infolens.measures.estimators import counting
from infolens.measures.estimators.ranks import PairEstimator
from infolens.measures.kernels.tables import count_tables
from infolens.measures.significance import NullTest
from infolens.targets.base import Target

_COARSE_BINS = 4
_TABLE_CELLS = 2**21


def by_blocks(
    job: Callable[[Columns], Floats],
    columns: Columns,
    out: Floats,
    stage: str,
    n_jobs: int | None,
    progress: Progress,
) -> Floats:
    """Fill `out` with `job`'s results for the usable columns. A block has columns of one type."""
    parts = [
        part
        for kind in (columns.discrete, ~columns.discrete)
        for part in blocks(np.flatnonzero(kind & columns.usable), columns.rows)
    ]
    threads = Parallel(n_jobs, backend="threading", return_as="generator")
    results = threads(delayed(lambda part: job(columns.take(part)))(part) for part in parts)
    for result, part in zip(tracked(results, stage, progress, len(parts)), parts, strict=True):
        out[part] = result
    return out


class FeatureScorer:
    """Scores blocks of columns against one target. No result depends on the other columns."""

    def __init__(self, target: Target, random_state: int = 0) -> None:
        self.values = np.array(target.values, float).ravel()
        self.outcomes = level_codes(self.values)
        self.entropy = counting.plugin_entropy(self.outcomes)
        self.is_numeric = not target.discrete
        self._pairs = PairEstimator(len(self.values))
        self._test = NullTest(random_state)

    def information(self, block: Columns) -> Floats:
        """Each column's information in nats, from 0 to the entropies of the discrete sides."""
        if block.discrete.all():
            nats = self._discrete_information(block)
        elif self.is_numeric:
            nats = self._pairs.numbers_with_number(block.values(), self.values)
        else:
            nats = self._pairs.numbers_with_classes(block.values(), self.outcomes)
        return np.asarray(np.clip(nats, 0, self.entropy))

    def evidence(self, block: Columns) -> Floats:
        """Each column's gain ratio and p-value, as (columns, 2).

        Coarse bins have the power to see a trend and fine ones see a ripple, so both are tested.
        """
        coarse, fine = self._binned_targets
        ratios, p = self._evidence(discretise(block, _COARSE_BINS).codes, coarse)
        if self.is_numeric or not block.discrete.all():
            bins = int(np.clip(block.rows // (15 * (int(fine.max()) + 1)), 8, 32))
            least = np.minimum(p, self._evidence(discretise(block, bins).codes, fine)[1])
            p = least * (2 - least)  # Šidák's 1 − (1 − p)² for the better of two tests
        return np.column_stack([ratios, p])

    @cached_property
    def _binned_targets(self) -> list[Integers]:
        y = read_columns(self.values, types=None if self.is_numeric else "discrete")
        return [discretise(y, bins).codes[0].astype(np.int64) for bins in (_COARSE_BINS, 8)]

    def _evidence(self, codes: Integers, target: Integers) -> Floats:
        def judge(tables: Integers) -> Floats:
            split = counting.count_entropy(tables.sum(axis=2))
            ratios = counting.table_information(tables) / np.where(split > 0, split, np.inf)
            return np.array([np.clip(ratios, 0, 1), self._test.p_values(tables)])

        return _of_tables(judge, codes, target)

    def _discrete_information(self, block: Columns) -> Floats:
        binned = discretise(block)
        if not self.is_numeric and max(binned.levels.max(), self.outcomes.max()) < MAX_LEVELS:
            return _of_tables(_bounded_information, binned.codes, self.outcomes)
        codes = binned.codes.astype(np.int64)
        for pooled in np.flatnonzero(binned.levels == MAX_LEVELS):
            codes[pooled] = level_codes(block.values([int(pooled)])[0])
        if self.is_numeric:
            nats = self._pairs.classes_with_number(codes, self.values)
        else:
            nothing = np.zeros_like(self.outcomes)
            nats = np.array(
                [counting.corrected_information(c, self.outcomes, nothing) for c in codes]
            )
        return np.asarray(np.minimum(nats, [counting.plugin_entropy(code) for code in codes]))


def _bounded_information(tables: Integers) -> Floats:
    return np.minimum(
        counting.table_information(tables), counting.count_entropy(tables.sum(axis=2))
    )


def _of_tables(measure: Callable[[Integers], Floats], codes: Integers, target: Integers) -> Floats:
    """Apply `measure` to the columns' contingency tables, in bounded stacks of one shape."""
    levels, classes = codes.max(axis=1).astype(int) + 1, int(target.max()) + 1
    results, positions = [], []
    for size in np.unique(levels):
        alike = np.flatnonzero(levels == size)
        for part in np.array_split(alike, 1 + len(alike) * size * classes // _TABLE_CELLS):
            results.append(measure(count_tables(codes[part], target, size, classes)))
            positions.append(part)
    return np.concatenate(results, axis=-1)[..., np.argsort(np.concatenate(positions))]
