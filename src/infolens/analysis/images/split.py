"""What an image set offers to the search for the split, and how it follows the choice."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

import numpy as np

from infolens.analysis.checks.images.search import CopySearch, search_copies
from infolens.analysis.split.candidates import Candidates
from infolens.analysis.split.files import FileCandidates
from infolens.analysis.split.search import ChosenSplit, choose_split, open_roles
from infolens.core.arrays import Array
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.core.progress import Progress
from infolens.data.splits import group_codes
from infolens.evaluation.engine import Learner
from infolens.kinds.image.duplicates import groups_with_copies
from infolens.kinds.image.sets import ImageSet, split_again
from infolens.models.base import Training
from infolens.models.frozen import FrozenHead
from infolens.targets.base import Target

QuickLearner = Callable[[Target, Array | None], Learner]
"""Makes a cheap learner of the sample's labels, given the groups that stay whole."""


class ImageCandidates:
    """The ways to split `data`, whose copies have been searched for, for the open `roles`."""

    def __init__(self, data: ImageSet, roles: Collection[str]) -> None:
        self._data, self._files = data, FileCandidates(data.source.data, data.source.sample, roles)

    def for_trial(self, learner: QuickLearner) -> Candidates | None:
        data, groupings, timelines = self._data, self._files.groupings, self._files.timelines
        if not groupings and not timelines:
            return None
        groups = group_codes(groups_with_copies(data.groups, data.copies), len(data.images))
        return Candidates(data.target, learner(data.target, groups), groups, groupings, timelines)

    def following(self, split: ChosenSplit, random_state: int) -> ImageSet:
        """The set in the split that was chosen among these."""
        source = self._data.source
        source = replace(source, data=self._files.following(source.data, split))
        return split_again(self._data, source, random_state)


def grouped_by_trial(
    data: ImageSet, search: CopySearch, random_state: int
) -> tuple[ImageSet, ChosenSplit]:
    """The set, which has the copies of the `search`, in the groups that its thumbnails call for."""
    files = data.source.data
    offered = ImageCandidates(data, open_roles(files) & {"group"})
    candidates = offered.for_trial(partial(thumbnail_learner, search))
    split = choose_split(files, candidates, "image", random_state)
    return offered.following(split, random_state), split


def with_entities_whole(data: ImageSet, random_state: int, progress: Progress) -> ImageSet:
    """The set in a split that keeps each person or clip on one side, if a random one flatters."""
    files, roles = data.source.data, open_roles(data.source.data) & {"group"}
    if not FileCandidates(files, data.source.sample, roles).groupings:
        return data
    search = search_copies(data.source, random_state, progress)
    grouped, split = grouped_by_trial(search.applied(data, random_state), search, random_state)
    if split.grouping is None:
        return data
    message = f"taken as the groups; {option('group', 'none')} splits at random"
    told = Note("repeated-entities", split.grouping.name, message)
    # These hold for this split alone, and so go if a study has begun with another.
    of_split = (*grouped.split.notes, *(n for n in grouped.notes if n.kind == "groups"), told)
    parts = replace(grouped.split, notes=of_split)
    return replace(grouped, split=parts, notes=(*grouped.notes, told), groups_inferred=True)


def thumbnail_learner(search: CopySearch, target: Target, groups: Array | None) -> Learner:
    """A head on the sample's thumbnails, which is enough to recognise a scene or a person."""
    thumbnails = search.survey.thumbnails[search.sampled, ..., :3]
    pixels = thumbnails.reshape(len(thumbnails), -1).astype(np.float32)
    weights = np.full(pixels.shape[1], 1 / pixels.shape[1])
    head = FrozenHead(feature_weights=weights, groups=groups)
    return partial(head.predict, pixels, target, training=Training())
