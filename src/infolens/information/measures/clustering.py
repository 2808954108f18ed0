"""How much less rows tell in a test of independence, because they come in groups.

Where both a column and the target are alike within groups, chance alone gives a G statistic that
is larger by the *design effect* 1 + (m − 1)·ρx·ρy (Rao and Scott 1981). Here m is the size of the
average row's group, and ρ a correlation within groups. With both fixed in each group, that is m,
and the groups count in place of the rows. A column that varies freely loses nothing.
"""

import numpy as np

from infolens.columns.binning import discretise
from infolens.columns.typed import Columns, blocks
from infolens.core.arrays import Array, Floats, Integers
from infolens.information.measures.targets import target_codes
from infolens.targets.base import Target

_LEVELS = 8


def design_effects(columns: Columns, target: Target, groups: Integers | None) -> Floats:
    """The design effect of each column, which is at least 1."""
    effects = np.ones(len(columns))
    if groups is None:
        return effects
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    # Rows that are alone, as most are where the groups are copies, form no pair.
    if not len(rows := np.flatnonzero(sizes[codes] > 1)):
        return effects
    codes = np.unique(codes[rows], return_inverse=True)[1]
    partners = sizes @ (sizes - 1) / len(groups)
    of_target = _correlation(target_codes(target, _LEVELS), rows, codes)
    for part in blocks(np.flatnonzero(columns.usable), columns.rows):
        binned = discretise(columns.take(part).dense(), _LEVELS).codes
        effects[part] += [partners * of_target * _correlation(x, rows, codes) for x in binned]
    return effects


def _correlation(x: Array, rows: Integers, groups: Integers) -> float:
    """The largest correlation, between two `rows` of one group, of any function of the codes x."""
    count = int(x.max()) + 1
    x = x.astype(np.int64) * min(count, _LEVELS) // count
    shares = np.bincount(x, minlength=_LEVELS) / len(x)
    # Each level's indicator, centred and scaled so that any function of x has unit variance.
    scores = (np.eye(_LEVELS) - shares) / np.sqrt(np.where(shares > 0, shares, np.inf))
    counts = np.bincount(groups * _LEVELS + x[rows], minlength=(groups.max() + 1) * _LEVELS)
    counts = counts.reshape(-1, _LEVELS).astype(float)
    pairs = counts.T @ counts - np.diag(counts.sum(axis=0))
    return float(np.clip(np.linalg.eigvalsh(scores.T @ pairs @ scores)[-1] / pairs.sum(), 0, 1))
