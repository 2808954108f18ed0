"""Candidates of one shape, gathered into teams that a probe trains in lockstep."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import prod

import numpy as np

from infolens.core.arrays import Floats
from infolens.representations.pixels import Batches

_MOST_VALUES = 200_000_000  # 0.8 GB: four candidates at the default sample and size


def form_teams(candidates: Mapping[str, Batches], largest: int) -> Iterator[list[str]]:
    """Every name once, in teams of at most `largest`. Large candidates go alone."""
    by_shape = defaultdict(list)
    for name, rows in candidates.items():
        by_shape[len(rows.images), *rows.shape].append(name)
    for shape, names in by_shape.items():
        size = min(largest, max(_MOST_VALUES // prod(shape), 1))
        yield from (names[start : start + size] for start in range(0, len(names), size))


def joined_channels(team: Sequence[Batches]) -> Floats:
    """One array, with the members' channels one after another."""
    if len(team) == 1:
        return team[0].joined()
    *sides, channels = team[0].shape
    whole = np.empty((len(team[0].images), *sides, len(team) * channels), np.float32)
    for member, part in zip(team, np.split(whole, len(team), axis=-1), strict=True):
        part[:] = member.joined()
    return whole
