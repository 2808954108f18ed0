"""The audit of an image set, from one pass over its files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from infolens.analysis.checks.images import edges
from infolens.analysis.checks.images.copies import (
    Copy,
    copies_audit,
    copies_notes,
    list_copies,
    without_its_count,
)
from infolens.analysis.checks.images.marks import SMALLEST_SIDE, Mark, find_marks
from infolens.analysis.checks.images.search import CopySearch, search_copies
from infolens.analysis.checks.images.survey import Survey
from infolens.analysis.checks.shortcuts import shortcut_warnings
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.findings import Audit
from infolens.core.notes import Note
from infolens.core.progress import Progress, silent
from infolens.data.splits import group_codes
from infolens.kinds.image.cues import HEADER_CUES
from infolens.kinds.image.decoding import UnreadableError, shrunk
from infolens.kinds.image.duplicates import groups_with_copies
from infolens.kinds.image.sets import ImageSet
from infolens.kinds.image.source import ImageSource
from infolens.targets.base import Target

_COPIES_SHOWN = 6
MARKS_SHOWN = 3
_SHOWN_SIDE = 400


@dataclass(frozen=True, eq=False)
class Exhibit:
    """An original `file` for a person to look at, with bytes of shape (height, width, 1 or 3)."""

    file: str
    picture: Array


@dataclass(frozen=True, eq=False)
class ImageEvidence:
    """What a page shows of an audit: some of all the `copies`, and the clearest marks."""

    copies: int = 0
    pairs: Sequence[tuple[Copy, Exhibit, Exhibit]] = ()
    marks: Sequence[tuple[Mark, Exhibit]] = ()


def audit_images(
    data: ImageSet,
    embeddings: Floats | None = None,
    random_state: int = 0,
    progress: Progress = silent,
    search: CopySearch | None = None,
) -> tuple[ImageSet, Audit, ImageEvidence]:
    """Look for copies in the whole set, unless that `search` is done, and shortcuts in the sample.

    With a backbone's `embeddings` of the sample, cropped copies are looked for too. The set comes
    back with the same images, in a split that keeps all these copies together.
    """
    search = search or search_copies(data.source, random_state, progress)
    if embeddings is not None:
        search = search.with_crops(data, embeddings)
    data, survey = search.applied(data, random_state), search.survey
    source = data.source
    copies = list_copies(source, search)

    inspected = np.searchsorted(search.sampled, survey.inspected)
    groups = group_codes(groups_with_copies(data.groups, data.copies), len(data.images))
    shortcuts, marks, notes = _shortcuts(
        survey,
        data.target.take(inspected),
        None if groups is None else groups[inspected],
        random_state,
    )
    evidence = _evidence(source, copies, marks, source.sample[inspected])
    earlier = dict.fromkeys(map(without_its_count, data.notes) if copies else data.notes)
    notes = [*earlier, *search.notes, *copies_notes(copies), *notes]
    return replace(data, notes=tuple(notes)), shortcuts + copies_audit(source, copies), evidence


def _shortcuts(
    survey: Survey, target: Target, groups: Integers | None, random_state: int
) -> tuple[Audit, list[Mark], list[Note]]:
    headers = [survey.headers[position] for position in survey.inspected]
    warnings = shortcut_warnings(HEADER_CUES, headers, "image", target, groups, random_state)
    if min(edges.typical_shape(survey.sketches)) < SMALLEST_SIDE:
        message = f"not looked for in images of under {SMALLEST_SIDE} pixels a side"
        return Audit(warnings), [], [Note("audit", "fixed marks", message)]
    thumbnails = survey.thumbnails[survey.inspected]
    marks = find_marks(survey.sketches, thumbnails, target, groups, random_state)
    return Audit([*(mark.warning() for mark in marks), *warnings]), marks, []


def _evidence(
    source: ImageSource, copies: Sequence[Copy], marks: Sequence[Mark], inspected: Integers
) -> ImageEvidence:
    """Half of the copies that are shown are conflicts, if there are so many."""
    conflicts = [copy for copy in copies if copy.conflicts]
    others = sorted((copy for copy in copies if not copy.conflicts), key=lambda c: not c.crosses)
    conflicts = conflicts[: max(_COPIES_SHOWN // 2, _COPIES_SHOWN - len(others))]
    shown = [*conflicts, *others][:_COPIES_SHOWN]
    examples = {mark: int(inspected[mark.example]) for mark in marks[:MARKS_SHOWN]}

    rows = np.unique([*(c.row for c in shown), *(c.original for c in shown), *examples.values()])
    pictures = source.map(lambda o: shrunk(o.pixels(_SHOWN_SIDE), _SHOWN_SIDE), rows)
    exhibits = {
        row: Exhibit(source.files[row], picture)
        for row, picture in zip(rows.tolist(), pictures, strict=True)
        if not isinstance(picture, UnreadableError)
    }
    return ImageEvidence(
        len(copies),
        [(copy, exhibits[copy.original], exhibits[copy.row]) for copy in shown],
        [(mark, exhibits[row]) for mark, row in examples.items()],
    )
