"""The search for copies among all the original files of a set."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from infolens.analysis.checks.images.survey import Survey, survey_images
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.notes import Note
from infolens.core.progress import Progress
from infolens.kinds.image.copies.crops import find_crops
from infolens.kinds.image.copies.detail import Detail, share_detail
from infolens.kinds.image.copies.search import copy_pairs, join_copies, turned_pairs
from infolens.kinds.image.duplicates import ALIKE_THROUGHOUT, fill_their_classes, picture_reader
from infolens.kinds.image.sets import ImageSet, split_again
from infolens.kinds.image.source import ImageSource

_PAIRS_A_BATCH = 10_000


@dataclass(frozen=True, eq=False)
class CopySearch:
    """What was found among the images of a `survey`.

    Attributes
    ----------
    codes : ndarray of shape (n,)
        A code for each image, which its exact and near copies share.
    cropped : ndarray of shape (n,)
        Which images are crops of others.
    sampled : ndarray of int
        The positions of the sample's images.
    """

    survey: Survey
    codes: Integers
    cropped: Booleans
    sampled: Integers
    notes: tuple[Note, ...]

    def with_crops(self, data: ImageSet, embeddings: Floats) -> Self:
        """Also the crops within the sample `data`, which its `embeddings` propose."""
        pictures, sampled = picture_reader(data.images), self.sampled
        crops = sampled[find_crops(embeddings, pictures, self.codes[sampled])]
        cropped = np.isin(np.arange(len(self.codes)), crops[:, 0])
        return replace(self, cropped=cropped).joining(crops, data.source)

    def joining(self, pairs: Integers, source: ImageSource) -> Self:
        """With these pairs as copies too, unless that leaves nothing to hold out."""
        codes = join_copies(self.codes, pairs)
        if codes.max() < self.codes.max() and fill_their_classes(
            codes, source.target.take(self.survey.rows)
        ):
            return replace(self, notes=(*self.notes, ALIKE_THROUGHOUT))
        return replace(self, codes=codes)

    def applied(self, data: ImageSet, random_state: int) -> ImageSet:
        """The set with these copies, and in a split that keeps them together."""
        codes = len(self.codes) + np.arange(len(data.source))  # An unread image is on its own.
        codes[self.survey.rows] = self.codes
        return split_again(data, replace(data.source, copies=codes), random_state)


def search_copies(source: ImageSource, random_state: int, progress: Progress) -> CopySearch:
    """Thumbnails propose the pairs, and their detail confirms them."""
    survey = survey_images(source, random_state, progress)
    thumbnails, exact = survey.thumbnails, survey.exact
    upright = copy_pairs(thumbnails, exact, lambda rows: [survey.headers[row] for row in rows])
    pairs = np.concatenate([upright, turned_pairs(thumbnails, exact)])
    batches = np.array_split(survey.rows[pairs], len(pairs) // _PAIRS_A_BATCH + 1)
    confirmed = [same for batch in batches for same in _confirm(source, batch)]
    sampled = np.searchsorted(survey.rows, source.sample)
    identical = CopySearch(survey, exact, np.zeros(len(exact), bool), sampled, survey.notes)
    return identical.joining(pairs[np.flatnonzero(confirmed)], source)


def _confirm(source: ImageSource, pairs: Integers) -> list[bool]:
    rows = np.unique(pairs)
    detail = dict(zip(rows.tolist(), source.map_readable(Detail.of, rows), strict=True))
    return [share_detail(detail[one], detail[other]) for one, other in pairs.tolist()]
