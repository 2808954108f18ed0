"""Columns as numbers that scikit-learn's models take. The target plays no part in this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from infolens.analysis.tables.labelled import Labelled
from infolens.core.arrays import Booleans, Floats, Integers

_MOST_INDICATORS = 24
_MOST_CODES = 250
_MOST_DEVIATIONS = 5


@dataclass(frozen=True, eq=False)
class Design:
    """`values` has shape (rows, inputs), with NaN for gaps.

    A number is one input. A category gives one input of codes, which `coded` marks, and an
    indicator for each of its commonest levels. `owners` holds each input's column, and `levels`
    each indicator's level.
    """

    values: Floats
    owners: Integers
    coded: Booleans
    levels: tuple[str | None, ...]

    @cached_property
    def is_indicator(self) -> Booleans:
        return np.array([level is not None for level in self.levels])

    @cached_property
    def ranks(self) -> Floats:
        """Each input's ranks from 0 to 1, with gaps a little below. Random cuts need no scale."""
        ranks = rankdata(self.values, axis=0, nan_policy="omit") / len(self.values)
        return np.asarray(np.nan_to_num(ranks, nan=-0.2), np.float32)

    @cached_property
    def scores(self) -> Floats:
        """Numbers standardised and clipped, then the indicators of levels and of gaps."""
        numbers = pd.DataFrame(self.values[:, ~self.coded & ~self.is_indicator])
        numbers /= numbers.abs().max()  # Squares of huge values would overflow.
        scores = ((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy()
        gaps = np.isnan(self.values)
        clipped = scores.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
        return np.hstack([clipped, self.values[:, self.is_indicator], gaps[:, gaps.any(axis=0)]])


def make_design(data: Labelled, positions: Integers) -> Design:
    """The inputs that stand for the columns at `positions`."""
    inputs: list[tuple[Floats, int, bool, str | None]] = []
    kinds = data.features.dtypes.iloc[positions]
    for position, kind, values in zip(
        positions, kinds, data.columns.values(positions), strict=True
    ):
        if kind.kind != "O" or not data.columns.discrete[position]:
            inputs.append((values, position, False, None))
            continue
        codes = _by_frequency(values)
        inputs.append((codes, position, True, None))
        for code in range(_MOST_INDICATORS):
            if (members := codes == code).any():
                level = str(data.features.iat[members.argmax(), position])
                inputs.append((members.astype(float), position, False, level))
    columns, owners, coded, levels = zip(*inputs, strict=True)
    return Design(np.column_stack(columns), np.array(owners), np.array(coded), levels)


def _by_frequency(codes: Floats) -> Floats:
    """Renumber levels from the commonest. Their given order is that of the rows, and may leak y."""
    present = ~np.isnan(codes)
    _, inverse, counts = np.unique(codes[present], return_inverse=True, return_counts=True)
    order = np.lexsort((np.random.default_rng(0).random(len(counts)), -counts))
    renumbered = np.full(len(codes), np.nan)
    renumbered[present] = np.minimum(np.argsort(order), _MOST_CODES)[inverse]
    return renumbered
