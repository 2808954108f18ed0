"""Each copy with its original, and the warnings about copies and about their labels."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infolens.analysis.checks.copies import labels_differ, where_listed
from infolens.analysis.checks.images.search import CopySearch
from infolens.analysis.checks.images.survey import Survey
from infolens.core.arrays import Booleans, Integers
from infolens.core.findings import Audit, DataWarning, Issue
from infolens.core.notes import Note, counted
from infolens.data.files.stems import names_an_edit
from infolens.data.splits import PARTS, group_codes
from infolens.kinds.image.copies.matching import NOTICEABLY_BRIGHTER
from infolens.kinds.image.copies.orientations import ORIENTATIONS, best_orientations
from infolens.kinds.image.copies.thumbnails import luma
from infolens.kinds.image.source import ImageSource
from infolens.targets.base import Target

_MIRRORED_TO_JUDGE_BY = 10
_USUAL = 0.1  # of the images
_HANDLED = {
    "moved-duplicates": "held-out ones were moved to the side of their original",
    "dropped-duplicates": "held-out ones that repeat an image of another group were left out",
}


@dataclass(frozen=True)
class Copy:
    """A `row` of the source that repeats the row of its `original`, and `how` the two differ.

    It `crosses` where the two lie in different parts of the user's split, is `within_a_group`
    where they share a given or inferred group, and `conflicts` where their labels differ.
    """

    row: int
    original: int
    how: str
    label: str
    original_label: str
    crosses: bool
    within_a_group: bool
    conflicts: bool


def list_copies(
    source: ImageSource, search: CopySearch, *, from_training: bool = False
) -> list[Copy]:
    """The images that share a code, each with the likeliest original among them.

    `from_training` takes it from those nearest to training, even if they look like edits.
    """
    survey, codes, cropped, rows = search.survey, search.codes, search.cropped, search.survey.rows
    sides = np.zeros(len(rows), dtype=np.int64)
    if source.parts is not None:
        sides = pd.Index(PARTS).get_indexer(source.parts[rows])
    order = _originals_first(source, survey, cropped, sides)
    if from_training:
        order = order[np.argsort(sides[order], kind="stable")]
    original_of = order[np.unique(codes[order], return_index=True)[1]][codes]
    copies = np.flatnonzero(original_of != np.arange(len(rows)))
    originals = original_of[copies]
    if len(copies) == 0:
        return []

    is_cropped = cropped[copies] | cropped[originals]
    laid = best_orientations(luma(survey.thumbnails[originals]), luma(survey.thumbnails[copies]))
    laid[is_cropped | (survey.exact[copies] == survey.exact[originals])] = 0
    own, theirs = source.target.take(rows[copies]), source.target.take(rows[originals])
    conflicts = _conflicts(source.target, own, theirs, mirrored=laid > 0)
    groups = group_codes(source.groups, len(source))
    return [
        Copy(
            row=int(rows[copy]),
            original=int(rows[original]),
            how="cropped" if is_cropped[at] else _how(survey, copy, original, laid[at]),
            label=own.spelt(at),
            original_label=theirs.spelt(at),
            crosses=bool(sides[copy] != sides[original]),
            within_a_group=groups is not None and groups[rows[copy]] == groups[rows[original]],
            conflicts=bool(conflicts[at]),
        )
        for at, (copy, original) in enumerate(zip(copies.tolist(), originals.tolist(), strict=True))
    ]


def copies_audit(source: ImageSource, copies: Sequence[Copy]) -> Audit:
    """Warnings and issues. Copies that all stay within their groups get no warning."""
    files, conflicts = source.files, [copy for copy in copies if copy.conflicts]
    issues = [
        Issue(files[copy.row], "near-duplicates", files[copy.original], _detail(source, copy))
        for copy in copies
    ] + [
        Issue(files[copy.row], "conflicting-labels", files[copy.original], both_labels(copy))
        for copy in conflicts
    ]
    warnings = [_copies_warning(source, copies)] if _can_mislead(copies) else []
    if conflicts:
        warnings.append(_conflicts_warning(source, conflicts))
    return Audit(warnings, issues)


def copies_notes(copies: Sequence[Copy]) -> list[Note]:
    """Count the copies where no warning does."""
    if not copies or _can_mislead(copies):
        return []
    count = counted(len(copies), "image repeats", "images repeat")
    return [Note("duplicates", "duplicates", f"{count} another of the same group")]


def without_its_count(note: Note) -> Note:
    """The audit counts the copies in the whole set. The split's notes each count a part of them."""
    message = _HANDLED.get(note.kind)
    return note if message is None else Note(note.kind, "copies", message)


def _can_mislead(copies: Sequence[Copy]) -> bool:
    return any(copy.crosses or not copy.within_a_group for copy in copies)


def _originals_first(
    source: ImageSource, survey: Survey, cropped: Booleans, sides: Integers
) -> Integers:
    """An original shows no sign of editing, and is stored as the rest of the set is."""
    names, headers = [str(file) for file in source.files[survey.rows]], survey.headers
    encodings = [(header.format, header.mode, header.quantisation) for header in headers]
    counts = Counter(encodings)
    signs = [
        cropped,
        [names_an_edit(name) for name in names],
        _unusual(encodings),
        _unusual([max(header.width, header.height) for header in headers]),
        sides,
        [-header.width * header.height for header in headers],
        [-counts[encoding] for encoding in encodings],
        list(map(len, names)),
    ]
    return np.lexsort(np.array(signs[::-1]))


def _unusual(values: Sequence[Hashable]) -> list[bool]:
    counts = Counter(values)
    return [counts[value] < _USUAL * len(values) for value in values]


def _how(survey: Survey, copy: int, original: int, orientation: int) -> str:
    if survey.exact[copy] == survey.exact[original]:
        return "identical"
    own, theirs = survey.headers[copy], survey.headers[original]
    gain = (luma(survey.thumbnails[copy]) - luma(survey.thumbnails[original])).mean()
    edits = {
        ORIENTATIONS[orientation]: orientation > 0,
        "resized": {own.width, own.height} != {theirs.width, theirs.height},
        "brighter": gain >= NOTICEABLY_BRIGHTER,
        "darker": gain <= -NOTICEABLY_BRIGHTER,
        "re-encoded": (own.format, own.quantisation) != (theirs.format, theirs.quantisation),
    }
    return ", ".join(edit for edit, made in edits.items() if made) or "nearly identical"


def _conflicts(target: Target, own: Target, theirs: Target, mirrored: Booleans) -> Booleans:
    """Which copies have another label than their originals, for no good reason."""
    differs = labels_differ(target, own, theirs)
    # A mirror or a turn rightly changes an angle, and a class such as "left" in many images.
    often = mirrored.sum() >= _MIRRORED_TO_JUDGE_BY and differs[mirrored].mean() > 1 / 3
    return np.asarray(differs & ~mirrored if often or not target.discrete else differs)


def _detail(source: ImageSource, copy: Copy) -> str:
    if source.parts is None or not copy.crosses:
        return copy.how
    own, theirs = source.parts[[copy.row, copy.original]]
    return f"{copy.how}; in {own}, with its original in {theirs}"


def both_labels(copy: Copy) -> str:
    return f"labelled {copy.label}, but its original is labelled {copy.original_label}"


def _copies_warning(source: ImageSource, copies: Sequence[Copy]) -> DataWarning:
    crossing = [copy for copy in copies if copy.crosses]
    example = (crossing or copies)[0]
    verb = "is a copy of another" if len(copies) == 1 else "are copies of others"
    message = (
        f"{len(copies):,} of {len(source):,} images {verb}. For example, "
        f"{source.files[example.row]} repeats {source.files[example.original]} ({example.how}). "
    )
    if crossing:
        held_out = _held_out_copies(source, crossing)
        count = counted(held_out, "held-out image repeats", "held-out images repeat")
        message += (
            f"In the given split, {count} an image of another part, so a model could get "
            f"{'it' if held_out == 1 else 'them'} right from memory. The figures here are "
            "without such copies."
        )
        remedy = "Remove the held-out copies before you test a model on this split. "
    else:
        message += "The figures here keep all copies of an image on one side of every split."
        remedy = "Remove the copies, or keep each on the side of its original in your own split. "
    remedy += where_listed()
    return DataWarning("near-duplicates", message, _classes(source, copies), remedy, False)


def _held_out_copies(source: ImageSource, crossing: Sequence[Copy]) -> int:
    """Of a copy and its original, either may be the one that lies further from training."""
    parts = source.parts
    assert parts is not None
    pairs = ((copy.row, copy.original) for copy in crossing)
    return len({max(pair, key=lambda row: PARTS.index(parts[row])) for pair in pairs})


def _conflicts_warning(source: ImageSource, conflicts: Sequence[Copy]) -> DataWarning:
    example = conflicts[0]
    verb = "copy has" if len(conflicts) == 1 else "copies have"
    message = (
        f"{len(conflicts):,} {verb} another label than the original. For example, "
        f"{source.files[example.row]} is labelled {example.label}, and "
        f"{source.files[example.original]} is labelled {example.original_label}."
    )
    remedy = f"Keep one of each pair, with the right label. {where_listed()}"
    return DataWarning("conflicting-labels", message, _classes(source, conflicts), remedy, False)


def _classes(source: ImageSource, copies: Sequence[Copy]) -> tuple[str, ...]:
    """The classes of the copies and their originals, most affected first, or else the columns."""
    if source.target.class_sizes() == []:
        return source.target.names
    labels = Counter(label for copy in copies for label in (copy.label, copy.original_label))
    return tuple(label for label, _ in labels.most_common())
