"""Which images are near copies of each other. Fingerprints propose pairs, and pixels confirm them.

Different images can be very alike, as the frames from one fixed camera are. A copy must therefore
be much closer to its original than the *crowd* is, which is the sixteenth nearest other image.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.datasets.images.copies import matching
from infolens.datasets.images.copies.neighbours import nearest_neighbours
from infolens.datasets.images.copies.thumbnails import fingerprints, luma

HeaderReader = Callable[[Integers], Sequence[object]]
"""Gives the header of the original of each of some ascending rows."""

MOST_VERSIONS = 16
"""The most different images that count as copies of each other. Exact copies count once."""

NOTICEABLY_BRIGHTER = 5
"""The grey levels by which the mean brightness of a brightened copy has changed, at least."""

# Distances between fingerprints, as shares of the distance to the crowd.
_PROPOSED = 0.6
_MERELY_ALIKE = 0.35
# Differences between thumbnails, in grey levels.
_ROUNDING = 2.2
_EDITING_AMONG_LOOK_ALIKES = 4
_EDITING = (3, 12)

_EDITING_AS_A_SHARE_OF_THE_CROWD = 0.3
_SHARE_WITH_LOOK_ALIKES = 0.1
_LEAST_CONTRAST = 2
_IMAGES_FOR_A_VERSION = 6
_PAIRS_A_BATCH = 1024


def find_copies(thumbnails: Array, exact: Integers, headers: HeaderReader) -> Integers:
    """A code for each image, which its exact and near copies share, counted from 0.

    Parameters
    ----------
    thumbnails : ndarray of shape (n, 16, 16, 4)
    exact : ndarray of shape (n,)
        A code for each image that its exact copies share.
    headers : callable
        It is asked only about the few pairs that their pixels leave in doubt.
    """
    rows = np.unique(exact, return_index=True)[1]
    # Nothing shows whether one flat image was made from another.
    rows = np.sort(rows[luma(thumbnails[rows]).std(axis=(1, 2)) >= _LEAST_CONTRAST])
    if len(rows) < 2 * _IMAGES_FOR_A_VERSION:
        return join_copies(exact, np.empty((0, 2), dtype=np.int64))
    pairs = _confirmed_pairs(thumbnails[rows], lambda some: headers(rows[some]))
    return join_copies(exact, rows[pairs])


def join_copies(codes: Integers, pairs: Integers) -> Integers:
    """Give the two rows of each pair one code, in the order of `pairs`.

    No more than `MOST_VERSIONS` codes become one. A chain of images that each resemble the next,
    such as a slow video, is so cut into pieces, and never swallows the set.
    """
    linked = codes[pairs]
    sets = DisjointSet(np.unique(linked).tolist())
    for one, other in linked.tolist():
        if sets.subset_size(one) + sets.subset_size(other) <= MOST_VERSIONS:
            sets.merge(one, other)
    joined = np.arange(codes.max() + 1)
    joined[list(sets)] = [sets[code] for code in sets]
    return np.asarray(pd.factorize(joined[codes])[0])


def _confirmed_pairs(thumbnails: Array, headers: HeaderReader) -> Integers:
    """Pairs of rows that are copies, closest first."""
    count = min(MOST_VERSIONS, len(thumbnails) // _IMAGES_FOR_A_VERSION)
    neighbours, distances = nearest_neighbours(fingerprints(thumbnails), count)
    crowd = distances[:, -1]
    nearer_crowd = np.minimum(crowd[:, np.newaxis], crowd[neighbours])
    proposed = distances < _PROPOSED * nearer_crowd
    merely_alike = proposed & (distances > _MERELY_ALIKE * nearer_crowd)
    has_look_alikes = merely_alike.any(axis=1).mean() > _SHARE_WITH_LOOK_ALIKES

    pairs = np.sort(np.column_stack([proposed.nonzero()[0], neighbours[proposed]]), axis=1)
    pairs, found_at = np.unique(pairs, axis=0, return_index=True)
    pairs = pairs[np.argsort(distances[proposed][found_at], kind="stable")]
    confirmed = np.zeros(len(pairs), dtype=bool)
    for start in range(0, len(pairs), _PAIRS_A_BATCH):
        batch = slice(start, start + _PAIRS_A_BATCH)
        first = thumbnails[pairs[batch, 0]]
        second = matching.facing(first, thumbnails[pairs[batch, 1]])
        if has_look_alikes:
            same = _same_among_look_alikes(first, second, pairs[batch], headers)
        else:
            same = _same(first, second, crowd[pairs[batch]].min(axis=1))
        confirmed[batch] = same & matching.colours_agree(first, second)
    return np.asarray(pairs[confirmed])


def _same(first: Array, second: Array, crowd: Floats) -> Booleans:
    """Where images are all different, a copy may have been edited quite heavily."""
    crowd_in_grey_levels = crowd * luma(first).std(axis=(1, 2))
    allowed = np.clip(_EDITING_AS_A_SHARE_OF_THE_CROWD * crowd_in_grey_levels, *_EDITING)
    return np.asarray(matching.unexplained_difference(first, second) <= allowed)


def _same_among_look_alikes(
    first: Array, second: Array, pairs: Integers, headers: HeaderReader
) -> Booleans:
    """Two shots from one camera can be as close as a copy is, so a copy needs a sign of editing.

    That is a change of brightness, or of the file's size, format or quality.
    """
    same = matching.plain_difference(first, second) <= _ROUNDING
    close = matching.unexplained_difference(first, second) <= _EDITING_AMONG_LOOK_ALIKES
    brightened = np.abs((luma(first) - luma(second)).mean(axis=(1, 2))) >= NOTICEABLY_BRIGHTER
    same |= close & brightened
    if (doubtful := close & ~same).any():
        rows = np.unique(pairs[doubtful])
        header_of = dict(zip(rows, headers(rows), strict=True))
        same[doubtful] = [header_of[one] != header_of[other] for one, other in pairs[doubtful]]
    return same
