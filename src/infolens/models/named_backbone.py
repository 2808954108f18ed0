"""A backbone as a saved model refers to it: by name, and not by a copy of its weights."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from infolens.core.arrays import Array, Floats
from infolens.core.errors import InputError
from infolens.core.extras import require
from infolens.core.progress import Progress, silent
from infolens.core.state import stored

if TYPE_CHECKING:
    from infolens.backbones.audio import AudioBackbone
    from infolens.backbones.backbone import Backbone
    from infolens.backbones.cache import EmbeddingCache
    from infolens.backbones.inference import Frozen


_Loaded = TypeVar("_Loaded", bound="Frozen")


@dataclass
class _Use:
    """What a reference holds while a program runs. None of it is saved."""

    loaded: Any = None
    device: str = "auto"
    cache: EmbeddingCache | None = None


@dataclass(frozen=True, eq=False)
class NamedNetwork(Generic[_Loaded]):
    """A hub model at a `revision`, or else the absolute path of a folder.

    `digest` is the hash of its files.
    """

    name: str
    revision: str | None
    digest: str
    use: _Use = field(default_factory=_Use, init=False, repr=False)

    @classmethod
    def of(cls, network: _Loaded, **fields: Any) -> Self:
        """The reference to a network that is loaded already."""
        name = network.name
        if network.revision is None:
            name = str(Path(name).expanduser().absolute())
        named = cls(name, network.revision, network.digest.hex(), **fields)
        named.use.loaded = network
        return named

    def load(self, progress: Progress = silent) -> _Loaded:
        """The very network that the model was trained on."""
        network: _Loaded = self.use.loaded or self._checked(progress)
        self.use.loaded = network
        return network

    def start(self, device: str | None, progress: Progress) -> None:
        """Load it, and embed on this `device` from now on."""
        self.load(progress)
        self.use.device = device or "auto"

    def _read(self, progress: Progress) -> _Loaded:
        raise NotImplementedError

    def _checked(self, progress: Progress) -> _Loaded:
        for module in ("transformers", "torch"):
            require(module, "A model on a pretrained backbone", extra="pretrained")
        if self.revision is None and not Path(self.name).is_dir():
            raise InputError(
                f"This model needs the backbone in {self.name}, and that folder is gone. "
                "Put it back, or train the model again."
            )
        network = self._read(progress)
        if network.digest.hex() != self.digest:
            raise InputError(
                f"The backbone {self.name} has changed since this model was trained on it. "
                "Restore its files, or train the model again."
            )
        return network


@stored("backbone")
@dataclass(frozen=True, eq=False)
class NamedBackbone(NamedNetwork["Backbone"]):
    """A backbone for images, which sees squares of `side` pixels."""

    side: int

    @classmethod
    def of(cls, network: Backbone, **fields: Any) -> Self:
        return super().of(network, side=network.side)

    def embed(self, items: Sequence[Array]) -> Floats:
        """The embeddings of some pictures."""
        from infolens.backbones.embedding import embed

        return embed(self.load(), items, self.use.cache, self.use.device)

    def _read(self, progress: Progress) -> Backbone:
        from infolens.backbones.backbone import at_side, load_backbone

        backbone = load_backbone(self.name, progress, self.revision)
        return backbone if backbone.side == self.side else at_side(backbone, self.side)


@stored("audio-backbone")
@dataclass(frozen=True, eq=False)
class NamedAudioBackbone(NamedNetwork["AudioBackbone"]):
    """A backbone for sound."""

    def embed(self, items: Sequence[Floats]) -> Floats:
        """The embeddings of some clips' samples."""
        from infolens.backbones.audio import embed_clips

        return embed_clips(self.load(), items, self.use.cache, self.use.device)

    def _read(self, progress: Progress) -> AudioBackbone:
        from infolens.backbones.audio import load_audio_backbone

        return load_audio_backbone(self.name, progress, self.revision)
