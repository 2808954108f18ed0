"""The notes on an image set's size and split, which frozen backbones do not go by."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from infolens.analysis.images.details import ImageDetails
from infolens.core.notes import Note, joined


def for_their_models(notes: Sequence[Note], details: ImageDetails, folds: int) -> Iterator[Note]:
    """Each of the two says which models it holds for, and is left out if there are none.

    Frozen backbones had `folds` folds. If that is one, it is the split of the other models.
    """
    models, scratch = details.models, bool(details.comparison.rankings)
    ran = {"training from scratch": scratch, "fine-tuning": models.tuned is not None}
    on_split = joined([name for name in ran if ran[name]])
    for note in notes:
        if note.kind == "size" and models.frozen:
            if scratch:
                yield replace(note, subject="size, only for training from scratch")
        elif note.kind == "split" and models.frozen and folds > 1:
            yield Note("split", "split, for frozen backbones", f"cross-validation in {folds} folds")
            if on_split:
                yield replace(note, subject=f"split, only for {on_split}")
        else:
            yield note
