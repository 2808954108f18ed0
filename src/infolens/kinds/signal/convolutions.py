"""Random convolutions, as in MiniRocket (Dempster, Schmidt and Webb 2021).

Each of 84 fixed filters is applied at several dilations. A feature is the share of its responses
that exceed a bias, which is a quantile of its responses to a random training series.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.core.compiled import kernel
from infolens.core.state import stored

_TAPS = 9
_FILTERS = np.array([3.0 * np.isin(range(_TAPS), up) - 1 for up in combinations(range(_TAPS), 3)])
_MOST_DILATIONS = 32
_MOST_POSITIONS = 2048  # A longer series is filtered at evenly spread steps.
_SERIES_A_DILATION = 12
_GOLDEN_RATIO = (1 + 5**0.5) / 2


@stored("random-convolutions")
@dataclass(frozen=True, eq=False)
class Convolutions:
    """`biases` of shape (len(dilations), filters). Series are padded with their usual `level`."""

    dilations: Integers
    biases: Floats
    level: float

    @classmethod
    def fit(cls, series: Sequence[Floats], length: int, width: int, seed: int) -> Self:
        """About `width` features for series of about this `length`. No label has a part in it."""
        rng, count = np.random.default_rng(seed), max(width // len(_FILTERS), 1)
        distinct = np.geomspace(1, max((length - 1) / (_TAPS - 1), 1), min(count, _MOST_DILATIONS))
        dilations = distinct.astype(np.int64)[np.arange(count) * len(distinct) // count]
        level = float(np.median([each.mean() for each in series]))
        shares = (np.arange(1, 1 + count * len(_FILTERS)) * _GOLDEN_RATIO % 1).reshape(count, -1)
        biases = np.empty_like(shares)
        for dilation in np.unique(dilations).tolist():
            rows = np.flatnonzero(dilations == dilation)
            for filters in np.array_split(rng.permutation(len(_FILTERS)), _SERIES_A_DILATION):
                drawn = series[int(rng.integers(len(series)))]
                [taps], _ = _taps(drawn[np.newaxis], dilation, level)
                ordered = np.sort(_FILTERS[filters] @ taps)
                ranks = (shares[np.ix_(rows, filters)] * ordered.shape[1]).astype(np.int64)
                biases[np.ix_(rows, filters)] = ordered[np.arange(len(filters)), ranks]
        return cls(dilations, biases, level)

    def transform(self, series: Floats) -> Floats:
        """The features of some `series`, of shape (series, steps). They may have any length."""
        shares = np.empty((len(series), len(self.dilations), len(_FILTERS)))
        for number, dilation in enumerate(np.unique(self.dilations).tolist()):
            taps, margin = _taps(series, dilation, self.level)
            rows = np.flatnonzero(self.dilations == dilation)
            # Every other filter leaves out the steps at which it reaches into the padding.
            margins = margin * ((number + np.arange(len(_FILTERS))) % 2)
            biases, found = self.biases[rows], np.empty((len(series), len(rows), len(_FILTERS)))
            for own_taps, own in zip(taps, found, strict=True):
                _shares_above(_FILTERS @ own_taps, margins, biases, own)
            shares[:, rows] = found
        return shares.reshape(len(series), -1)


def _taps(series: Floats, dilation: int, level: float) -> tuple[Floats, int]:
    """What a filter sees, of shape (series, taps, positions), and the positions an end pads."""
    steps, reach = series.shape[1], _TAPS // 2 * dilation
    padded, stride = np.full((len(series), steps + 2 * reach), level), -(-steps // _MOST_POSITIONS)
    padded[:, reach:-reach] = series
    taps = np.stack([padded[:, tap * dilation :][:, :steps:stride] for tap in range(_TAPS)], axis=1)
    return taps, min(reach // stride, (taps.shape[2] - 1) // 2)


@kernel()
def _shares_above(responses: Floats, margins: Integers, biases: Floats, shares: Floats) -> None:
    """shares[b, f] is the mean of responses[f] > biases[b, f], without margins[f] at each end."""
    for f in range(len(responses)):
        inner = responses[f, margins[f] : responses.shape[1] - margins[f]]
        for b in range(len(biases)):
            above, bias = 0, biases[b, f]
            for step in range(len(inner)):
                above += inner[step] > bias
            shares[b, f] = above / len(inner)
