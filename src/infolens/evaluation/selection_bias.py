"""How much of the best model's score is the luck of having been chosen."""

import numpy as np

from infolens.core.arrays import Array, Floats
from infolens.data.splits import group_codes

_RESAMPLES = 400


def luck_of_choosing(pointwise: Floats, groups: Array | None, random_state: int) -> float:
    """How far the highest mean of `pointwise`, of shape (models, rows), is likely to be too high.

    The model that tops a list is partly the one that these rows happen to suit. So the rows, or
    their `groups`, are drawn again with replacement, and the choice is made again. The rows that a
    draw misses judge its winner fairly. The luck is how far that winner falls short there of the
    real one (after Tsamardinos et al. 2018). It is zero where one model always wins.
    """
    codes = group_codes(groups, pointwise.shape[1])
    if codes is None or codes.max() == 0:
        codes = np.arange(pointwise.shape[1])
    sizes = np.bincount(codes)
    totals = np.stack([np.bincount(codes, weights=scores) for scores in pointwise], axis=1)
    rng = np.random.default_rng(random_state)
    draws = rng.multinomial(len(sizes), np.full(len(sizes), 1 / len(sizes)), size=_RESAMPLES)
    winners, best = (draws @ totals).argmax(axis=1), totals.sum(axis=0).argmax()
    missed = draws == 0
    fair = missed @ totals
    shortfall = fair[:, best] - fair[np.arange(_RESAMPLES), winners]
    return max(float(shortfall.sum() / max((missed @ sizes).sum(), 1)), 0.0)
