"""One fold's rows, encoded once, from which quick models learn with any of the units.

A *unit* is what the method keeps or drops: one column, or several that belong together.
"""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from infolens.columns.typed import Columns
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.threads import unlocked_cached_property
from infolens.data.splits import Fold
from infolens.models.inputs import Coded, TrainingTable
from infolens.models.members import quick_trees
from infolens.selection.usable.least_squares import LeastSquares, Omissions
from infolens.targets.base import Target


@dataclass(frozen=True, eq=False)
class EncodedFold:
    """`inputs` for trees and `scores` for a linear model. Both begin with the training rows.

    The labels of those are `known`. The owners of inputs and scores are the units' numbers.
    """

    train: Integers
    held_out: Integers
    known: Target
    inputs: Coded
    scores: Floats
    score_owners: Integers

    def predict(
        self, units: Integers, donors: dict[int, Integers], seed: int
    ) -> tuple[Floats, Floats]:
        """Predictions from the `units`, and what the trees' splits on each of them gained.

        The predictions have the shape (rows, 1 + donors, outputs, 2). The last axis holds the
        linear model and the trees. On the second, all the units come first, and then all but each
        of those in `donors`.
        """
        trees, gains = self._trees(units, donors, seed)
        return np.stack([self._linear(units, list(donors)), trees], axis=-1).swapaxes(0, 1), gains

    def _linear(self, units: Integers, omitted: list[int]) -> Floats:
        used, (weighed, products) = np.isin(self.score_owners, units), self._moments
        model = self.known.fit(LeastSquares(weighed[:, used], products[np.ix_(used, used)]))
        sets = [self.score_owners[used] == unit for unit in omitted]
        predictions = model.predict(Omissions(self.scores[len(self.known) :, used], sets))
        return predictions.reshape(1 + len(omitted), len(self.held_out), -1)

    def _trees(
        self, units: Integers, donors: dict[int, Integers], seed: int
    ) -> tuple[Floats, Floats]:
        """Trees are not grown again: each held-out row takes a unit's values from its donor row."""
        inputs = self.inputs.take(np.isin(self.inputs.owners, units))
        train, held_out = np.split(inputs.matrix, [len(self.known)])
        model, by_input = quick_trees(replace(inputs, matrix=train), self.known, seed)
        matrix, places = _with_swaps(held_out, inputs.owners, donors)
        predictions = model.predict(matrix)[places.T]
        gains = np.bincount(np.searchsorted(units, inputs.owners), by_input, len(units))
        return predictions, gains.astype(float)

    @unlocked_cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        train = self.scores[: len(self.known)]
        weighed = np.asfortranarray(self.known.weighed(train))
        return weighed, weighed.T @ train


def encode_fold(
    columns: Columns, unit_of: Integers, target: Target, fold: Fold, groups: Integers | None
) -> EncodedFold:
    """`unit_of` gives the number of each column's unit. `groups` are for target encoding."""
    known = target.take(fold.train)
    table = TrainingTable.of(
        columns.take_rows(fold.train), known, None if groups is None else groups[fold.train]
    )
    parts, inputs = table.splitter.transform(columns.take_rows(fold.held_out)), table.coded
    inputs = replace(inputs, matrix=np.vstack([inputs.matrix, table.tree_inputs.transform(parts)]))
    scores = np.block([[b.transform(rows) for b in table.blocks] for rows in (table.parts, parts)])
    sources = np.concatenate([block.positions[block.encoder.owners] for block in table.blocks])
    owners = parts.owners[sources]
    if parts.names:
        inputs = _without_repeated_parts(inputs, columns.categorical)
        # The linear model reads the words that the trees read, and the summaries. It reads other
        # parts only of a column that gives it neither words nor a number.
        bare = columns.categorical[owners] & ~np.isin(owners, parts.word_owners)
        read = (sources < parts.whole) | bare | parts.summaries[sources]
        words = inputs.take(inputs.parts == "words")
        scores = np.hstack([scores[:, read], words.matrix])
        owners = np.concatenate([owners[read], words.owners])
    scores = np.asfortranarray(scores - known.mean(scores[: len(known)]))
    inputs = replace(inputs, owners=unit_of[inputs.owners])
    return EncodedFold(fold.train, fold.held_out, known, inputs, scores, unit_of[owners])


def _with_swaps(
    held_out: Floats, owners: Integers, donors: dict[int, Integers]
) -> tuple[Floats, Integers]:
    """Each held-out row as it is and with each unit's values swapped.

    A row's versions follow one another, since trees are quicker on similar rows. A swap that
    changes nothing needs no version of its own. The second result, of shape (rows, 1 + donors),
    gives each version's place.
    """
    needed, swaps = np.ones((len(held_out), 1 + len(donors)), bool), []
    for version, (unit, rows) in enumerate(donors.items(), start=1):
        own = np.flatnonzero(owners == unit)
        before, after = held_out[:, own], held_out[:, own][rows]
        needed[:, version] = ((before != after) & ~np.isnan(np.fmin(before, after))).any(axis=1)
        swaps.append((own, after[needed[:, version]]))
    matrix = np.repeat(held_out, needed.sum(axis=1), axis=0)
    places = np.cumsum(needed).reshape(needed.shape) - 1
    for version, (own, values) in enumerate(swaps, start=1):
        matrix[np.ix_(places[needed[:, version], version], own)] = values
    return matrix, np.where(needed, places, places[:, :1])


def _without_repeated_parts(inputs: Coded, categorical: Booleans) -> Coded:
    """A column of weekdays serves any model, so it is not dropped in favour of a date's weekday."""
    patterns = [pd.factorize(values)[0].tobytes() for values in inputs.matrix.T]
    whole = set(compress(patterns, inputs.parts == ""))
    repeated = np.array([pattern in whole for pattern in patterns])
    return inputs.take(~repeated | (inputs.parts == "") | categorical[inputs.owners])
