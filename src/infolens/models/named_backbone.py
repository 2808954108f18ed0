"""A backbone as a saved model refers to it: by name, and not by a copy of its weights."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

from infolens.core.errors import InputError
from infolens.core.extras import require
from infolens.core.progress import Progress, silent
from infolens.core.state import stored

if TYPE_CHECKING:
    from infolens.backbones.backbone import Backbone


@stored("backbone")
@dataclass(frozen=True, eq=False)
class NamedBackbone:
    """A hub model at a `revision`, or else the absolute path of a folder.

    It sees squares of `side` pixels, and `digest` is the hash of its files.
    """

    name: str
    revision: str | None
    digest: str
    side: int
    _loaded: Backbone | None = field(default=None, init=False, repr=False)

    @classmethod
    def of(cls, backbone: Backbone) -> Self:
        """The reference to a backbone that is loaded already."""
        name = backbone.name
        if backbone.revision is None:
            name = str(Path(name).expanduser().absolute())
        named = cls(name, backbone.revision, backbone.digest.hex(), backbone.side)
        object.__setattr__(named, "_loaded", backbone)
        return named

    def load(self, progress: Progress = silent) -> Backbone:
        """The very backbone that the model was trained on."""
        backbone = self._loaded or self._read(progress)
        object.__setattr__(self, "_loaded", backbone)
        return backbone

    def _read(self, progress: Progress) -> Backbone:
        for module in ("transformers", "torch"):
            require(module, "A model on a pretrained backbone", extra="pretrained")
        from infolens.backbones.backbone import at_side, load_backbone

        if self.revision is None and not Path(self.name).is_dir():
            raise InputError(
                f"This model needs the backbone in {self.name}, and that folder is gone. "
                "Put it back, or train the model again."
            )
        backbone = load_backbone(self.name, progress, self.revision)
        if backbone.digest.hex() != self.digest:
            raise InputError(
                f"The backbone {self.name} has changed since this model was trained on it. "
                "Restore its files, or train the model again."
            )
        return backbone if backbone.side == self.side else at_side(backbone, self.side)
