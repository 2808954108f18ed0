"""One pass over the original files, which keeps the little that the audit needs of each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.progress import Progress, tracked
from infolens.data.sampling import sample_rows
from infolens.kinds.image.copies.thumbnails import as_image, thumbnail
from infolens.kinds.image.decoding import ImageHeader, UnreadableError, shrunk
from infolens.kinds.image.originals import Original
from infolens.kinds.image.source import ImageSource

MOST_SEARCHED = 200_000
"""How many images are searched for copies, unless the sample itself is larger."""

_MOST_INSPECTED = 4000
_SKETCH_SIDE = 128


@dataclass(frozen=True, eq=False)
class Survey:
    """What was seen of those `rows` of a source that could be read.

    Attributes
    ----------
    rows : ndarray of shape (n,)
        Ascending rows of the source. The other attributes follow their order.
    exact : ndarray of shape (n,)
        A code that files with the same content share.
    thumbnails : ndarray of shape (n, 16, 16, 5)
    headers : list of ImageHeader
    inspected : ndarray of int
        The positions in `rows` of the images that are inspected for shortcuts. All are sampled.
    sketches : list of ndarray
        Each inspected image in grey and in its own shape, with at most 128 pixels a side.
    """

    rows: Integers
    exact: Integers
    thumbnails: Array
    headers: list[ImageHeader]
    inspected: Integers
    sketches: list[Array]
    notes: tuple[Note, ...]


def survey_images(source: ImageSource, random_state: int, progress: Progress) -> Survey:
    """Read every image of the whole set once."""
    wanted, notes = _searched_rows(source, random_state)
    drawn = sample_rows(
        source.target.take(source.sample), _MOST_INSPECTED, random_state=random_state
    )
    to_inspect = set(source.sample[drawn].tolist())
    if len(drawn) < len(source.sample):
        notes.append(Note("audit", "shortcuts", f"looked for in {len(drawn):,} of the images"))

    rows, digests, thumbnails, headers, sketches = [], [], [], [], []
    shared: dict[ImageHeader, ImageHeader] = {}  # Equal headers are kept once, to save memory.
    seen = tracked(source.map(_look_at, wanted), "Looking for copies", progress, len(wanted))
    for row, result in zip(wanted.tolist(), seen, strict=True):
        if isinstance(result, UnreadableError):
            if row in source.sample:
                raise InputError(f"{source.files[row]} can no longer be read: {result}. Run again.")
            continue
        digest, header, sketch, small = result
        rows.append(row)
        digests.append(digest)
        thumbnails.append(small)
        headers.append(shared.setdefault(header, header))
        if row in to_inspect:
            sketches.append(sketch)
    if unread := len(wanted) - len(rows):
        message = f"not looked for among {counted(unread, 'file')} that cannot be read"
        notes.append(Note("audit", "copies", message))
    return Survey(
        rows=np.array(rows, dtype=np.int64),
        exact=pd.factorize(np.array(digests, dtype=object))[0],
        thumbnails=np.array(thumbnails),
        headers=headers,
        inspected=np.flatnonzero(np.isin(rows, source.sample[drawn])),
        sketches=sketches,
        notes=tuple(notes),
    )


def _searched_rows(source: ImageSource, random_state: int) -> tuple[Integers, list[Note]]:
    if len(source) <= max(MOST_SEARCHED, len(source.sample)):
        return np.arange(len(source)), []
    others = sample_rows(
        source.target, MOST_SEARCHED, parts=source.parts, random_state=random_state
    )
    rows = np.union1d(source.sample, others)
    message = f"looked for among {len(rows):,} of {len(source):,} images, the sample included"
    return rows, [Note("audit", "copies", message)]


def _look_at(original: Original) -> tuple[str, ImageHeader, Array, Array]:
    picture = original.pixels(_SKETCH_SIDE)
    grey = np.asarray(as_image(picture).convert("L"))[..., np.newaxis]
    sketch = shrunk(grey, _SKETCH_SIDE)[..., 0]
    return original.digest(), original.header(), sketch, thumbnail(picture)
