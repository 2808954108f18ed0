"""The kinds of a data set's columns of files, each with the backbones that read it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from infolens.analysis.backbone_names import backbone_names, require_pretrained
from infolens.core.errors import InputError, MissingExtraError
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.core.progress import Progress
from infolens.kinds.base import Kind
from infolens.kinds.contents import ContentKind
from infolens.models.named_backbone import NamedAudioBackbone, NamedBackbone


@dataclass(eq=False)
class ContentBackbones:
    """Each of the `wanted` backbones goes to the kind that it reads. Other kinds get their usual.

    Where the data is one `lone` column, they all go to it.
    """

    wanted: Any
    device: str | None
    lone: bool
    progress: Progress
    _loaded: dict[str, tuple[Any, ...]] = field(default_factory=dict, init=False)
    _notes: list[Note] = field(default_factory=list, init=False)

    def given_to(self, kind: Kind) -> Kind:
        """The `kind` with its backbones. One that the user names and cannot load is an error."""
        if not isinstance(kind, ContentKind) or not kind.default_backbones:
            return kind
        if kind.name not in self._loaded:
            self._loaded[kind.name] = tuple(self._chosen(kind))
        return replace(kind, backbones=self._loaded[kind.name])

    def for_text(self) -> Any:
        """What is left of the user's wishes, once each kind has its own."""
        if self.wanted is None or not (names := backbone_names(self.wanted)):
            return self.wanted
        if self.lone:
            return None if self._loaded else names
        if unused := [name for name in names if self._reads(name) not in {*self._loaded, "text"}]:
            raise InputError(
                f"The backbone {unused[0]} is for {self._reads(unused[0])} columns, and the data "
                f"has none. Leave it out of {option('backbones')}."
            )
        return [name for name in names if self._reads(name) == "text"] or None

    def notes(self) -> list[Note]:
        """Why any backbone was left out, and anything amiss with the cache."""
        caches = [each.use.cache for backbones in self._loaded.values() for each in backbones]
        return [*self._notes, *(note for cache in caches for note in cache.notes)]

    def _chosen(self, kind: ContentKind) -> Sequence[Any]:
        if self.wanted is not None:
            names = backbone_names(self.wanted)
            own = [name for name in names if self.lone or self._reads(name) == kind.name]
            if own or not names:
                return [self._load(name, kind) for name in own]
        try:
            return [self._load(name, kind) for name in kind.default_backbones]
        except MissingExtraError as error:
            self._notes.append(Note("missing-extra", "backbones are left out", str(error)))
        except InputError as error:
            self._notes.append(Note("missing-backbone", "left out", str(error)))
        return []

    def _reads(self, name: str) -> str:
        require_pretrained()
        from infolens.backbones.hub import backbone_folder, kind_read_by

        return kind_read_by(backbone_folder(name, self.progress)[0])

    def _load(self, name: str, kind: ContentKind) -> NamedAudioBackbone | NamedBackbone:
        require_pretrained()
        from infolens.backbones.audio import load_audio_backbone
        from infolens.backbones.backbone import load_backbone
        from infolens.backbones.cache import EmbeddingCache

        named = (
            NamedAudioBackbone.of(load_audio_backbone(name, self.progress))
            if kind.name == "audio"
            else NamedBackbone.of(load_backbone(name, self.progress))
        )
        named.use.cache, named.use.device = EmbeddingCache(), self.device or "auto"
        return named
