"""What each column of a block tells about a target."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from infolens.columns.binning import MAX_LEVELS, Codes, discretise, level_codes, sparse_codes
from infolens.columns.sparse import Entries, entry_blocks
from infolens.columns.typed import Columns, blocks, read_columns
from infolens.core.arrays import Floats, Integers
from infolens.information.measures.clustering import design_effects
from infolens.information.measures.estimators import counting
from infolens.information.measures.estimators.ranks import PairEstimator, class_counts
from infolens.information.measures.kernels.tables import count_codes, count_entries, fill_level_zero
from infolens.information.measures.significance import NullTest, asymptotic_p_values, g_terms
from infolens.targets.base import Target

_COARSE_BINS = 4
_TABLE_CELLS = 2**21


class FeatureScorer:
    """Scores blocks of columns against one target. No result depends on the other columns."""

    def __init__(
        self, target: Target, random_state: int = 0, groups: Integers | None = None
    ) -> None:
        self._target, self._groups = target, groups
        self.values = np.array(target.values, float).ravel()
        self.outcomes = level_codes(self.values)
        self.entropy = counting.plugin_entropy(self.outcomes)
        self.is_numeric = not target.discrete
        self._pairs = PairEstimator(len(self.values))
        self._test = NullTest(random_state)

    def information(self, block: Columns) -> Floats:
        """Each column's information in nats, from 0 to the entropies of the discrete sides."""
        if block.is_sparse:
            nats = self._sparse_information(block)
        elif block.discrete.all():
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
        code = sparse_codes if block.is_sparse else discretise
        effects = design_effects(block, self._target, self._groups)

        def for_groups(p: Floats, coded: Codes, target: Integers) -> Floats:
            if self._groups is None:
                return p
            return np.maximum(p, asymptotic_p_values(_of_tables(g_terms, coded, target), effects))

        ratios, p = _of_tables(
            self._ratios_and_p_values, coded := code(block, _COARSE_BINS), coarse
        )
        p = for_groups(p, coded, coarse)
        if self.is_numeric or not block.discrete.all():
            bins = int(np.clip(block.rows // (15 * (int(fine.max()) + 1)), 8, 32))
            finer = _of_tables(self._test.p_values, coded := code(block, bins), fine)
            least = np.minimum(p, for_groups(finer, coded, fine))
            p = least * (2 - least)  # Šidák's 1 − (1 − p)² for the better of two tests
        return np.column_stack([ratios, p])

    @cached_property
    def _binned_targets(self) -> list[Integers]:
        y = read_columns(self.values, types=None if self.is_numeric else "discrete")
        return [discretise(y, bins).codes[0].astype(np.int64) for bins in (_COARSE_BINS, 8)]

    def _ratios_and_p_values(self, tables: Integers) -> Floats:
        split = counting.count_entropy(tables.sum(axis=2))
        ratios = counting.table_information(tables) / np.where(split > 0, split, np.inf)
        return np.array([np.clip(ratios, 0, 1), self._test.p_values(tables)])

    def _discrete_information(self, block: Columns) -> Floats:
        binned = discretise(block)
        if not self.is_numeric and max(binned.levels.max(), self.outcomes.max()) < MAX_LEVELS:
            return _of_tables(_bounded_information, binned, self.outcomes)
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

    def _sparse_information(self, block: Columns) -> Floats:
        """What dense columns would give. Those that the entries cannot settle are made dense."""
        nats: Floats = np.empty(len(block))
        dense = np.full(len(block), self.is_numeric)
        if not self.is_numeric and block.discrete.all():
            coded = sparse_codes(block)
            nats = _of_tables(_bounded_information, coded, self.outcomes)
            dense = coded.levels == MAX_LEVELS
        elif not self.is_numeric:
            added = (int(self.outcomes.max()) + 1) * (self._pairs.neighbours + 1)
            dense = 2 * (np.diff(block.matrix.indptr) + added) > block.rows
            for part in blocks(np.flatnonzero(~dense), added):
                for entries in entry_blocks(block.matrix, part):
                    nats[entries.positions] = self._of_entries(entries)
        for part in blocks(np.flatnonzero(dense), block.rows):
            nats[part] = self.information(block.take(part).dense())
        return nats

    def _of_entries(self, entries: Entries) -> Floats:
        """A few zeros of each class join the entries, and the last stands for all the others."""
        sizes, shown = np.bincount(self.outcomes), self._pairs.neighbours + 1
        columns, stored = len(entries.values), entries.values != 0
        classes = self.outcomes[entries.rows]
        zeros = sizes - class_counts(classes, stored, len(sizes))
        weights = [zeros > turn for turn in range(shown - 1)] + [(zeros - shown + 1).clip(0)]
        added = np.tile(np.arange(len(sizes)), (columns, shown))
        return self._pairs.entries_with_classes(
            np.hstack([entries.values, np.zeros(added.shape)]),
            np.hstack([classes, added]),
            np.hstack([stored, *weights]),
        )


def _bounded_information(tables: Integers) -> Floats:
    return np.minimum(
        counting.table_information(tables), counting.count_entropy(tables.sum(axis=2))
    )


def _of_tables(measure: Callable[[Integers], Floats], coded: Codes, target: Integers) -> Floats:
    """Apply `measure` to the columns' contingency tables, in bounded stacks of one shape."""
    codes, cell, totals = coded.codes, target.astype(np.uint32), np.bincount(target)
    results, positions = [], []
    for size in np.unique(coded.levels):
        alike = np.flatnonzero(coded.levels == size)
        for part in np.array_split(alike, 1 + len(alike) * size * len(totals) // _TABLE_CELLS):
            tables = np.zeros((len(part), size, len(totals)), np.uint32)
            if isinstance(codes, np.ndarray):
                count_codes(codes, part, cell, tables)
            else:
                count_entries(codes.indptr, codes.indices, codes.data, part, cell, tables)
                fill_level_zero(totals, tables)
            results.append(measure(tables.astype(np.int64)))
            positions.append(part)
    return np.concatenate(results, axis=-1)[..., np.argsort(np.concatenate(positions))]
