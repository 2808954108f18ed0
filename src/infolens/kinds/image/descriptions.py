"""Telling what the labels are and where they came from, so that a misreading shows at once."""

from dataclasses import replace

from infolens.core.notes import Note, counted
from infolens.data.tables.layout import listed
from infolens.kinds.image.sets import ImageSet

_MOST_NAMED = 12


def with_labels_note(data: ImageSet, origin: str) -> ImageSet:
    """The same set, with a first note that names its classes and their `origin`."""
    target = data.target
    if target.classes is not None:
        count = counted(len(target.classes), "class", "classes")
        labels = f"{count} ({listed(target.classes, _MOST_NAMED)})"
    elif target.discrete:
        count = counted(len(target.names), "yes/no label")
        labels = f"{count} ({listed(target.names, _MOST_NAMED)})"
    else:
        labels = f"numbers between {target.values.min():.4g} and {target.values.max():.4g}"
    return replace(data, notes=(Note("labels", "labels", f"{labels}, from {origin}"), *data.notes))
