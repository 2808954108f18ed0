"""Which images are near copies of each other. Fingerprints propose pairs, and pixels confirm them.

Different images can be very alike, as the frames from one fixed camera are. A copy must therefore
be much closer to its original than the *crowd* is, which is the sixteenth nearest other image.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.kinds.image.copies.matching import Differences, compare_pairs
from infolens.kinds.image.copies.neighbours import nearest_neighbours
from infolens.kinds.image.copies.orientations import ORIENTATIONS
from infolens.kinds.image.copies.thumbnails import fingerprints, luma, turned_fingerprints

HeaderReader = Callable[[Integers], Sequence[object]]
"""Gives the header of the original of each of some ascending rows."""

MOST_VERSIONS = 16
"""The most different images that count as copies of each other. Exact copies count once."""

# Distances between fingerprints, as shares of the distance to the crowd.
_PROPOSED = 0.6
_MERELY_ALIKE = 0.35
# Differences between thumbnails, in grey levels.
_ROUNDING = 2.2
_BRIGHTENING_AMONG_LOOK_ALIKES = 4
_SAVING_AMONG_LOOK_ALIKES = 7
_EDITING = (3, 12)
_NEXT_TO_NOTHING = 0.3

_EDITING_AS_A_SHARE_OF_THE_CROWD = 0.3
_SHARE_WITH_LOOK_ALIKES = 0.1
_AS_CLOSE = 1.25
_LEAST_CONTRAST = 2
_IMAGES_FOR_A_VERSION = 6


def copy_pairs(thumbnails: Array, exact: Integers, headers: HeaderReader) -> Integers:
    """Pairs of rows whose thumbnails are those of near copies, upright or mirrored, closest first.

    Parameters
    ----------
    thumbnails : ndarray of shape (n, 16, 16, 5)
    exact : ndarray of shape (n,)
        A code for each image that its exact copies share. Only the first of them is paired.
    headers : callable
        It is asked only about the pairs that their pixels leave in doubt.
    """
    if not len(rows := _searched_rows(thumbnails, exact)):
        return np.empty((0, 2), dtype=np.int64)
    pairs, crowd, has_look_alikes = _proposals(fingerprints(thumbnails[rows]))
    differences = compare_pairs(thumbnails, rows[pairs])
    if has_look_alikes:
        return _confirmed_among_look_alikes(rows[pairs], differences, headers)
    same = differences.unexplained <= _allowed_for_editing(thumbnails[rows[pairs[:, 0]]], crowd)
    return _closest_first(rows[pairs], differences, same)


def turned_pairs(thumbnails: Array, exact: Integers) -> Integers:
    """`copy_pairs`, of which one is upside down or on its side."""
    if not len(rows := _searched_rows(thumbnails, exact)):
        return np.empty((0, 2), dtype=np.int64)
    pairs, crowd, has_look_alikes = _proposals(turned_fingerprints(thumbnails[rows]))
    differences = compare_pairs(thumbnails, rows[pairs], len(ORIENTATIONS))
    same = differences.unexplained <= _allowed_for_editing(thumbnails[rows[pairs[:, 0]]], crowd)
    # Round subjects, such as retinas, are as alike in one orientation as in another.
    same &= differences.unexplained < compare_pairs(thumbnails, rows[pairs]).unexplained / 2
    if has_look_alikes:  # A copy of one shot also resembles the next, but not as closely.
        best = np.full(len(rows), np.inf)
        np.minimum.at(best, pairs[same], differences.unexplained[same, np.newaxis])
        same &= differences.unexplained <= _AS_CLOSE * best[pairs].min(axis=1) + _NEXT_TO_NOTHING
    return _closest_first(rows[pairs], differences, same)


def join_copies(codes: Integers, pairs: Integers, most: int | None = None) -> Integers:
    """Give the two rows of each pair one code, in the order of `pairs`.

    At most `MOST_VERSIONS` codes become one, and fewer in a small set. A chain of images that each
    resemble the next, such as a slow video, is so cut into pieces, and never swallows the set.
    `most` sets another limit.
    """
    most = most or _most_versions(len(np.unique(codes)))
    linked = codes[pairs]
    sets = DisjointSet(np.unique(linked).tolist())
    for one, other in linked.tolist():
        if sets.subset_size(one) + sets.subset_size(other) <= most:
            sets.merge(one, other)
    joined = np.arange(codes.max() + 1)
    joined[list(sets)] = [sets[code] for code in sets]
    return np.asarray(pd.factorize(joined[codes])[0])


def _most_versions(images: int) -> int:
    return min(MOST_VERSIONS, images // _IMAGES_FOR_A_VERSION)


def _searched_rows(thumbnails: Array, exact: Integers) -> Integers:
    """The first row of each image, or none if there are too few to make a crowd."""
    rows = np.unique(exact, return_index=True)[1]
    # Nothing shows whether one flat image was made from another.
    rows = np.sort(rows[luma(thumbnails[rows]).std(axis=(1, 2)) >= _LEAST_CONTRAST])
    return rows if len(rows) >= 2 * _IMAGES_FOR_A_VERSION else rows[:0]


def _proposals(vectors: Floats) -> tuple[Integers, Floats, bool]:
    """Pairs that stand out, their distance to the crowd, and whether the set has look-alikes."""
    neighbours, distances = nearest_neighbours(vectors, _most_versions(len(vectors)))
    crowd = distances[:, -1]
    nearer_crowd = np.minimum(crowd[:, np.newaxis], crowd[neighbours])
    proposed = distances < _PROPOSED * nearer_crowd
    merely_alike = proposed & (distances > _MERELY_ALIKE * nearer_crowd)
    has_look_alikes = merely_alike.any(axis=1).mean() > _SHARE_WITH_LOOK_ALIKES
    pairs = np.sort(np.column_stack([proposed.nonzero()[0], neighbours[proposed]]), axis=1)
    pairs = np.unique(pairs, axis=0)
    return pairs, crowd[pairs].min(axis=1), bool(has_look_alikes)


def _allowed_for_editing(thumbnails: Array, crowd: Floats) -> Floats:
    """Where the images are all different, a copy may have been edited quite heavily."""
    contrast = luma(thumbnails).std(axis=(1, 2))
    return np.asarray((_EDITING_AS_A_SHARE_OF_THE_CROWD * crowd * contrast).clip(*_EDITING))


def _confirmed_among_look_alikes(
    pairs: Integers, differences: Differences, headers: HeaderReader
) -> Integers:
    """Two shots from one camera can be as close as a copy is, so a copy needs a sign of editing.

    That is a change of brightness, or of the file's size, format or quality.
    """
    same = differences.plain <= _ROUNDING
    same |= differences.brightened & (differences.unexplained <= _BRIGHTENING_AMONG_LOOK_ALIKES)
    doubtful = ~same & (differences.unexplained <= 2 * _SAVING_AMONG_LOOK_ALIKES)
    rows = np.unique(pairs[doubtful])
    header_of = dict(zip(rows.tolist(), headers(rows), strict=True))
    saved_alike = np.zeros(len(pairs), dtype=bool)
    saved_alike[doubtful] = [header_of[one] == header_of[other] for one, other in pairs[doubtful]]
    same |= ~saved_alike & (differences.unexplained <= _SAVING_AMONG_LOOK_ALIKES)

    # A copy of one shot also resembles the next shot. It belongs to the closer of the two.
    shots = {frozenset(pair) for pair in pairs[saved_alike].tolist()}
    partners = defaultdict[int, list[int]](list)
    confirmed = []
    for one, other in _closest_first(pairs, differences, same).tolist():
        joined = product([one, *partners[one]], [other, *partners[other]])
        if shots.isdisjoint(map(frozenset, joined)):
            confirmed.append((one, other))
            partners[one].append(other)
            partners[other].append(one)
    return np.array(confirmed, dtype=np.int64).reshape(-1, 2)


def _closest_first(pairs: Integers, differences: Differences, same: Booleans) -> Integers:
    chosen = same & differences.same_colours
    return np.asarray(pairs[chosen][np.argsort(differences.unexplained[chosen], kind="stable")])
