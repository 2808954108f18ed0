"""Cropped copies. A backbone's embeddings propose pairs, and the pixels confirm them.

A pair is confirmed by finding the window of one image that shows all of the other.
"""

from collections.abc import Callable
from itertools import product

import numpy as np

from infolens.core.arrays import Array, Floats, Integers
from infolens.kinds.image.copies import matching
from infolens.kinds.image.copies.neighbours import nearest_neighbours
from infolens.kinds.image.copies.search import MOST_VERSIONS
from infolens.kinds.image.copies.thumbnails import SIDE, luma, thumbnail

_NEIGHBOURS_TRIED = 2
_PROPOSED = 0.85  # of the distance to the crowd
_PAIRS_AN_IMAGE = 0.25
_FEWEST_PAIRS_TRIED = 100

# A window has a start and a stop along each axis, as shares of the image's side.
_STEP = 0.05
_SPANS = (
    np.array(
        [(start, start + length) for length in range(12, 21, 2) for start in range(21 - length)]
    )
    * _STEP
)
_NUDGES = np.array(list(product((-1, 0, 1), repeat=2)))
_REFINEMENTS = (0.04, 0.02, 0.02, 0.01, 0.005, 0.0025)
_COARSE_SIDE = 8
_LEAST_COARSE_CORRELATION = 0.9
_MOST_AREA_KEPT = 0.94
_MOST_DIFFERENCE = 0.15  # of the standard deviation of the crop's brightness


def find_crops(embeddings: Floats, picture: Callable[[int], Array], copies: Integers) -> Integers:
    """Pairs of rows, of shape (pairs, 2), whose first is a crop of its second.

    `picture` gives a row's bytes of shape (height, width, 1 or 3). Rows that share a code in
    `copies` are not tried. A crop may also be mirrored, and keeps over half of each side.
    """
    found = []
    for pair in _proposals(embeddings, copies).tolist():
        for part, whole in (pair, pair[::-1]):
            if is_crop(picture(part), picture(whole)):
                found.append((part, whole))
                break
    return np.array(found, dtype=np.int64).reshape(-1, 2)


def is_crop(part: Array, whole: Array) -> bool:
    """Whether a window of the picture `whole` shows the same as `part`, or as its mirror image."""
    grey_part, grey_whole = _grey(part), _grey(whole)
    small = _shrunk(grey_part, _COARSE_SIDE)
    correlation, mirrored, down, across = _best_window(
        [small, small[:, ::-1]], grey_whole, _SPANS, _SPANS
    )
    if correlation < _LEAST_COARSE_CORRELATION:
        return False
    wanted = thumbnail(np.ascontiguousarray(part[:, ::-1]) if mirrored else part)
    for step in _REFINEMENTS:
        nearby = [(span + step * _NUDGES).clip(0, 1) for span in (down, across)]
        _, _, down, across = _best_window([luma(wanted)], grey_whole, *nearby)
    if np.ptp(down) * np.ptp(across) > _MOST_AREA_KEPT:
        return False  # Two shots from a fixed camera would pass as crops of each other.

    planes = _sampler(down, len(whole), SIDE) @ np.moveaxis(whole, -1, 0)
    planes = planes @ _sampler(across, whole.shape[1], SIDE).T
    window = thumbnail(np.rint(np.moveaxis(planes, 0, -1)).astype(np.uint8))
    pair = window[np.newaxis], wanted[np.newaxis]
    close = matching.unexplained_difference(*pair) < _MOST_DIFFERENCE * luma(wanted).std()
    return bool(close & matching.colours_agree(*pair))


def _proposals(embeddings: Floats, copies: Integers) -> Integers:
    """The pairs that stand out most from their crowds, up to a number that keeps the work small."""
    centred = embeddings - embeddings.mean(axis=0)
    vectors = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(min=1e-9)
    neighbours, distances = nearest_neighbours(vectors, MOST_VERSIONS)
    closeness = (distances[:, :_NEIGHBOURS_TRIED] / distances[:, -1:].clip(min=1e-9)).ravel()
    rows = np.repeat(np.arange(len(vectors)), _NEIGHBOURS_TRIED)
    pairs = np.sort(np.column_stack([rows, neighbours[:, :_NEIGHBOURS_TRIED].ravel()]), axis=1)
    worth_trying = (closeness < _PROPOSED) & (copies[pairs[:, 0]] != copies[pairs[:, 1]])
    pairs = pairs[worth_trying][np.argsort(closeness[worth_trying], kind="stable")]
    pairs = pairs[np.sort(np.unique(pairs, axis=0, return_index=True)[1])]
    return np.asarray(pairs[: max(round(_PAIRS_AN_IMAGE * len(vectors)), _FEWEST_PAIRS_TRIED)])


def _best_window(
    wanted: list[Floats], grey: Floats, downs: Floats, acrosses: Floats
) -> tuple[float, int, Floats, Floats]:
    """The best correlation of a window with any of `wanted`, which one, and the window's spans."""
    side = len(wanted[0])
    rows = _sampler(downs, grey.shape[0], side).reshape(-1, grey.shape[0])
    columns = _sampler(acrosses, grey.shape[1], side).reshape(-1, grey.shape[1])
    windows = (rows @ grey @ columns.T).reshape(len(downs), side, len(acrosses), side)
    correlations = _unit(windows.swapaxes(1, 2), side) @ _unit(np.array(wanted), side).T
    shape = (len(downs), len(acrosses), len(wanted))
    down, across, which = np.unravel_index(correlations.argmax(), shape)
    return float(correlations.max()), int(which), downs[down], acrosses[across]


def _sampler(spans: Floats, pixels: int, side: int) -> Floats:
    """For each span, the weights (side, pixels) with which a triangular filter resizes it."""
    start, stop = (pixels * spans[..., end, np.newaxis, np.newaxis] for end in (0, 1))
    cell = (stop - start) / side
    centres = start + cell * (np.arange(side)[:, np.newaxis] + 0.5)
    positions = np.arange(pixels) + 0.5
    weights = (1 - np.abs(positions - centres) / np.maximum(cell, 1)).clip(min=0)
    weights *= (positions > start - 0.5) & (positions < stop + 0.5)
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True), dtype=np.float32)


def _shrunk(grey: Floats, side: int) -> Floats:
    down, across = (_sampler(np.array([0.0, 1.0]), pixels, side) for pixels in grey.shape)
    return np.asarray(down @ grey @ across.T)


def _unit(squares: Floats, side: int) -> Floats:
    """Squares as vectors of mean 0 and length 1, whose products are correlations."""
    vectors = squares.reshape(-1, side**2)
    vectors = vectors - vectors.mean(axis=1, keepdims=True)
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-3))


def _grey(picture: Array) -> Floats:
    return luma(np.broadcast_to(picture, (*picture.shape[:2], 3)))
