"""How far apart the thumbnails of pairs of images are, in grey levels from 0 to 255.

`first` and `second` have the shape (pairs, 16, 16, 5). A difference is that of the place
where the two differ most. Copying spreads small errors over a whole image, while two photographs
of one scene differ a lot wherever something has moved.
"""

from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.kinds.image.copies.orientations import UPRIGHT, best_orientations, oriented
from infolens.kinds.image.copies.thumbnails import CLIPPED, LIFTED, SIDE, luma

NOTICEABLY_BRIGHTER = 5
"""The grey levels by which the mean brightness of a brightened copy has changed, at least."""

_PAIRS_A_BATCH = 1024
_DISTRUST_OF_CLIPPING = 20
_COLOUR_CELLS = 4
_COLOUR_NOISE = 8
_MOST_COLOUR_CHANGE = 0.6


@dataclass(frozen=True)
class Differences:
    """How the images of each pair differ, once the second is laid as the first is.

    Attributes
    ----------
    plain : ndarray of shape (pairs,)
        The difference in brightness, as the images are.
    unexplained : ndarray of shape (pairs,)
        The `unexplained_difference`.
    brightened : ndarray of shape (pairs,)
        Whether one image is noticeably brighter than the other.
    same_colours : ndarray of shape (pairs,)
    """

    plain: Floats
    unexplained: Floats
    brightened: Booleans
    same_colours: Booleans


def compare_pairs(thumbnails: Array, pairs: Integers, orientations: int = UPRIGHT) -> Differences:
    """Compare the two rows of each of `pairs`, in the best of so many `orientations`."""
    batches = []
    for some in np.array_split(pairs, len(pairs) // _PAIRS_A_BATCH + 1):
        first, second = thumbnails[some[:, 0]], thumbnails[some[:, 1]]
        best = best_orientations(luma(first), luma(second), orientations)
        for orientation in range(1, orientations):
            second[best == orientation] = oriented(second[best == orientation], orientation)
        gains = luma(first) - luma(second)
        brightened = np.abs(gains.mean(axis=(1, 2))) >= NOTICEABLY_BRIGHTER
        unexplained, colours = unexplained_difference(first, second), colours_agree(first, second)
        batches.append((_worst_place(gains), unexplained, brightened, colours))
    return Differences(*map(np.concatenate, zip(*batches, strict=True)))


def unexplained_difference(first: Array, second: Array) -> Floats:
    """The difference that is left once a change of tone and a resampling are allowed for.

    Either image may be the edited one. An edit loses detail, so it can be redone but not undone.
    """
    forwards, backwards = _residuals(first, second), _residuals(second, first)
    return np.minimum(_worst_place(forwards), _worst_place(backwards))


def colours_agree(first: Array, second: Array) -> Booleans:
    """Whether the colours are roughly the same, or one of the two has been made grey."""
    one, other = _chroma(first), _chroma(second)
    strengths = np.abs([one, other]).max(axis=2)
    allowed = _COLOUR_NOISE + _MOST_COLOUR_CHANGE * strengths.max(axis=0)
    return np.asarray((np.abs(one - other).max(axis=1) <= allowed) | (strengths.min(axis=0) < 1))


def _residuals(original: Array, edited: Array) -> Floats:
    """What weighted least squares cannot explain of the brightness of `edited`.

    The model is a smooth tone curve, which all three colours share, and a blend of each cell with
    its four neighbours, which stands for blurring, sharpening and shifts of less than a cell.
    """
    colours = original[..., :3] / np.float32(128) - 1
    grey = luma(colours)
    padded = np.pad(grey, ((0, 0), (1, 1), (1, 1)), mode="edge")
    neighbours = [
        padded[:, 2:, 1:-1],
        padded[:, :-2, 1:-1],
        padded[:, 1:-1, 2:],
        padded[:, 1:-1, :-2],
    ]
    tones = [np.ones_like(grey), grey, luma(colours**2), luma(colours**2 * colours)]
    lifted = original[..., LIFTED] / np.float32(128) - 1
    terms = np.stack([*tones, lifted, *(neighbour - grey for neighbour in neighbours)], axis=-1)

    newly_clipped = (edited[..., CLIPPED] / 255 - original[..., CLIPPED] / 255).clip(min=0)
    weights = 1 / (1 + _DISTRUST_OF_CLIPPING * newly_clipped.reshape(-1, SIDE**2, 1))
    design = weights * terms.reshape(-1, SIDE**2, terms.shape[-1])
    wanted = weights * luma(edited).reshape(-1, SIDE**2, 1)
    ridge = 1e-4 * np.eye(terms.shape[-1])
    fitted = design @ np.linalg.solve(design.mT @ design + ridge, design.mT @ wanted)
    return np.asarray((wanted - fitted).reshape(grey.shape))


def _worst_place(errors: Floats) -> Floats:
    """The largest mean error of two by two cells. Averaging hides the ripple of a resizing."""
    rows = errors[:, 1:] + errors[:, :-1]
    return np.asarray(np.abs(rows[:, :, 1:] + rows[:, :, :-1]).max(axis=(1, 2)) / 4)


def _chroma(thumbnails: Array) -> Floats:
    """Each colour less the brightness, in a few large cells, since JPEG stores colour coarsely."""
    cell = SIDE // _COLOUR_CELLS
    shape = (-1, _COLOUR_CELLS, cell, _COLOUR_CELLS, cell, 3)
    cells = thumbnails[..., :3].reshape(shape).mean(axis=(2, 4))
    chroma = cells - luma(cells)[..., np.newaxis]
    return np.asarray(chroma.reshape(-1, 3 * _COLOUR_CELLS**2))
