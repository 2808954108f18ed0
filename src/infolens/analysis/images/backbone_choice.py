"""Which backbones an analysis runs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from infolens.analysis.backbone_names import backbone_names, require_pretrained
from infolens.core.errors import InputError, MissingExtraError
from infolens.core.notes import Note
from infolens.core.progress import Progress
from infolens.kinds.image.sets import ImageSet

if TYPE_CHECKING:
    from infolens.analysis.images.pretrained import BackboneTrials
    from infolens.backbones.backbone import Backbone

DEFAULT_BACKBONES = ("microsoft/resnet-18", "facebook/dinov2-small")


def start_trials(
    wanted: Any, by_default: bool, data: ImageSet, device: str, progress: Progress
) -> tuple[BackboneTrials | None, list[Note]]:
    """Load the `wanted` backbones or, if none are named and they run `by_default`, the usual."""
    if wanted is not None:
        backbones, notes = named_backbones(wanted, progress), list[Note]()
    else:
        backbones, notes = default_backbones(progress) if by_default else ([], [])
    if not backbones:
        return None, notes
    from infolens.analysis.images.pretrained import BackboneTrials  # This loads PyTorch.

    return BackboneTrials(backbones, data, device, progress), notes


def named_backbones(wanted: Any, progress: Progress) -> list[Backbone]:
    """The backbones that a user names, or none for "none". One that cannot load is an error."""
    return [_load(name, progress) for name in backbone_names(wanted)]


def default_backbones(
    progress: Progress, names: Sequence[str] = ()
) -> tuple[list[Backbone], list[Note]]:
    """Those of the default backbones that can be had, and why the others cannot."""
    backbones, notes = [], []
    for name in names or DEFAULT_BACKBONES:
        try:
            backbones.append(_load(name, progress))
        except MissingExtraError as error:
            return [], [Note("missing-extra", "backbones are left out", str(error))]
        except InputError as error:
            notes.append(Note("missing-backbone", "left out", str(error)))
    return backbones, notes


def _load(name: str, progress: Progress) -> Backbone:
    require_pretrained()
    from infolens.backbones.backbone import load_backbone

    return load_backbone(name, progress)
