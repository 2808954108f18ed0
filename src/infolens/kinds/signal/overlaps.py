"""Windows that were cut from one recording, and share some of its steps.

Of two such windows, one starts inside the other. So each start is looked up among all steps, by the
shape of a few changes, which scaling each window on its own leaves as it is. Series that are only
alike differ in their noise, and windows of one recording share even that.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from infolens.core.arrays import Floats, Integers

FEWEST_SHARED_STEPS = 16

_CHANGES_A_KEY = 8
_LEVELS = 61  # A prime, so that few ratios of whole numbers lie on the border of two levels.
_PROBES = 3
_CHANNELS_SEARCHED = 3
_MOST_TRIED = 8
_LAGS = 4
_TOLERANCE = 0.02  # of the noise
_ROUNDING = 1e-5  # of the spread


def overlapping_pairs(signals: Sequence[Floats]) -> Integers:
    """Each signal, of shape (steps, channels), with the nearest in which it starts."""
    pairs: dict[int, int] = {}
    for channel in range(signals[0].shape[1])[:_CHANNELS_SEARCHED] if signals else ():
        for later, earlier, offset in _candidates([each[:, channel] for each in signals]):
            if later not in pairs and _continues(signals[earlier][offset:], signals[later]):
                pairs[later] = earlier
    return np.array([pair[::-1] for pair in sorted(pairs.items())], np.int64).reshape(-1, 2)


def _candidates(series: Sequence[Floats]) -> Iterator[tuple[int, int, int]]:
    """A series, another in which it may start, and at which step. The nearest come first."""
    starts = [
        (own[step], row, step)
        for row, own in enumerate(map(_keys, series))
        for step in np.flatnonzero(own)[:_PROBES]
    ]
    if not starts:
        return iter(())
    keys, rows, steps = np.array(starts).T
    keys, firsts = np.unique(keys, return_index=True)
    hits = []
    for earlier, each in enumerate(series):
        places = np.searchsorted(keys, own := _keys(each)).clip(max=len(keys) - 1)
        probes = firsts[places[found := np.flatnonzero(keys[places] == own)]]
        hits.append(np.c_[rows[probes], np.full(len(found), earlier), found - steps[probes]])
    table = pd.DataFrame(np.concatenate(hits), columns=["later", "earlier", "offset"])
    table = table[(table["later"] != table["earlier"]) & (table["offset"] >= 0)].drop_duplicates()
    nearest = table.sort_values("offset", kind="stable").groupby("later").head(_MOST_TRIED)
    return zip(*nearest.to_numpy().T.tolist(), strict=True)


def _keys(series: Floats) -> Integers:
    """A hash of the changes that follow each step, or 0 where they are too plain to look up."""
    if len(series) <= _CHANGES_A_KEY:
        return np.zeros(0, np.int64)
    changes = sliding_window_view(np.diff(series), len(series) - _CHANGES_A_KEY)
    sizes = abs(changes).max(axis=0)
    levels = np.floor(_LEVELS * changes / np.where(sizes > 0, sizes, 1) + 0.37).astype(np.int64)
    keys = (2 * _LEVELS + 1) ** np.arange(_CHANGES_A_KEY) @ levels
    return np.where(np.count_nonzero(levels, axis=0) > _CHANGES_A_KEY / 2, keys, 0)


def _continues(one: Floats, other: Floats) -> bool:
    """Whether both start with the same noise, in each channel that has any."""
    if (shared := min(len(one), len(other))) < FEWEST_SHARED_STEPS:
        return False
    matches = []
    for ours, theirs in zip(one[:shared].T, other[:shared].T, strict=True):
        if noise := _noise(ours):
            matches.append(_residual(ours, theirs[:, np.newaxis]) < _TOLERANCE * noise)
    return bool(matches) and all(matches)


def _noise(series: Floats) -> float:
    """What earlier steps do not predict. Ramps, pure tones and square waves have none."""
    if len(np.unique(series)) < FEWEST_SHARED_STEPS / 2:
        return 0
    noise = _residual(series[_LAGS:], sliding_window_view(series[:-1], _LAGS))
    return noise if noise > _ROUNDING * series.std() else 0


def _residual(values: Floats, inputs: Floats) -> float:
    values, inputs = values - values.mean(), inputs - inputs.mean(axis=0)
    return float((values - inputs @ np.linalg.lstsq(inputs, values, rcond=None)[0]).std())
