"""Which columns of text get n-grams and pretrained encoders, and which encoders."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from infolens.analysis.backbone_names import backbone_names, require_pretrained
from infolens.analysis.tables.labelled import Labelled
from infolens.backbones.hub import backbone_folder
from infolens.columns.typed import Columns
from infolens.core.errors import InputError, MissingExtraError
from infolens.core.notes import Note, counted
from infolens.core.options import given, option, refuse_options
from infolens.core.progress import Progress
from infolens.kinds.text.kind import Text
from infolens.kinds.text.language import is_english
from infolens.kinds.text.words import LONGEST_TEXT
from infolens.models.text import NamedTextEncoder

if TYPE_CHECKING:
    from infolens.backbones.cache import EmbeddingCache

FOR_ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# Phrases that recur more than this are labels, and their words and counts tell all there is.
_LEAST_DISTINCT_SHARE, _MANY_TEXTS = 0.1, 1000


class TextEncoders:
    """Those that are `wanted`, or by default the one that suits each column's language."""

    def __init__(self, wanted: Any, device: str | None, progress: Progress) -> None:
        self._names = None if wanted is None else backbone_names(wanted)
        self._device, self._progress = device, progress
        self._loaded: dict[str, NamedTextEncoder | None] = {}
        self.failures: list[Note] = []
        self._remedy = f"Leave out {option('backbones', 'none')}."

    def given_to(self, data: Labelled, declared: Collection[str]) -> Labelled:
        """`data`, whose columns of text have them. The user gave the `declared` ones a kind."""
        columns = data.columns
        texts = [at for at in text_positions(columns) if _is_varied(columns, at, declared)]
        if not texts:
            device = None if columns.embedded.any() else self._device  # Files may use it.
            unused = given(backbones=self._names or None, device=device)
            refuse_options(unused, "a table without a column of text")
        for position in texts:
            labels = list(map(str, columns.coding.features[position].labels.tolist()))
            found = (
                map(self._encoder, self._names)
                if self._names is not None
                else [self._usual(labels)]
            )
            columns = columns.with_kind(position, Text(True, tuple(filter(None, found))))
        return replace(data, columns=columns)

    def notes(self, columns: Columns) -> list[Note]:
        """Which encoders read the texts in these rows, and how many were cut short."""
        notes = [*self.failures, *(self._cache.notes if any(self._loaded.values()) else ())]
        for position in text_positions(columns):
            name, texts = columns.name(position), columns.cells(position).dropna().map(str).tolist()
            for encoder in encoders_of(columns, position):
                message = f"embedded by {encoder.name}; {option('backbones')} names another"
                notes.append(Note("text-encoder", name, message))
                if cut := (loaded := encoder.load()).count_cut(texts):
                    message = (
                        f"{cut:,} of {counted(len(texts), 'text')} cut short: {encoder.name} "
                        f"reads the first {loaded.most_tokens} tokens, and the other models more"
                    )
                    notes.append(Note("cut-texts", name, message))
            if cut := sum(len(text) > LONGEST_TEXT for text in texts):
                message = f"{counted(cut, 'text')} cut short after {LONGEST_TEXT:,} characters"
                notes.append(Note("cut-texts", name, message))
        return notes

    def caveats(self, columns: Columns) -> tuple[str, ...]:
        """A sentence on the texts that no encoder read, if there are any."""
        bare = np.zeros(len(columns), bool)
        bare[[at for at in text_positions(columns) if not encoders_of(columns, at)]] = True
        if not (bare := bare & columns.embedded).any():
            return ()
        cause = f"no pretrained encoder read {columns.subject(bare)}"
        return (f"The figure is probably low, since {cause}. {self._remedy}",)

    def _usual(self, texts: list[str]) -> NamedTextEncoder | None:
        name = FOR_ENGLISH if is_english(texts) else MULTILINGUAL
        try:
            return self._encoder(name)
        except MissingExtraError as error:
            self.failures.append(Note("missing-extra", "backbones are left out", str(error)))
            self._remedy = "Install the pretrained extra."
        except InputError as error:
            self.failures.append(Note("missing-backbone", "left out", str(error)))
            self._remedy = f"Run again where {name} can be downloaded."
        self._loaded[name] = None
        return None

    def _encoder(self, name: str) -> NamedTextEncoder | None:
        if name not in self._loaded:
            require_pretrained()
            # This fails, where the model cannot be had, before PyTorch is loaded.
            backbone_folder(name, self._progress, reads_text=True)
            from infolens.backbones.text import load_text_encoder

            self._loaded[name] = named = NamedTextEncoder.of(
                load_text_encoder(name, self._progress)
            )
            named.use.cache, named.use.device = self._cache, self._device or "auto"
        return self._loaded[name]

    @cached_property
    def _cache(self) -> EmbeddingCache:
        from infolens.backbones.cache import EmbeddingCache

        return EmbeddingCache()


def text_positions(columns: Columns) -> list[int]:
    """Those of the columns of text."""
    return [
        at for at in np.flatnonzero(columns.featured).tolist() if isinstance(columns.kind(at), Text)
    ]


def encoders_of(columns: Columns, position: int) -> list[NamedTextEncoder]:
    """Those that read one column, of whatever kind."""
    kind = columns.kind(position)
    encoders = kind.encoders if isinstance(kind, Text) else ()
    return [encoder for encoder in encoders if isinstance(encoder, NamedTextEncoder)]


def _is_varied(columns: Columns, position: int, declared: Collection[str]) -> bool:
    least = min(_LEAST_DISTINCT_SHARE * columns.rows, _MANY_TEXTS)
    return columns.name(position) in declared or len(columns.coding.values[position]) >= least
