"""The kind of a column of free text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Floats
from infolens.core.errors import UnreadableError
from infolens.core.state import stored
from infolens.data.files.types import FileType
from infolens.kinds.base import Features, Kind, token_features
from infolens.kinds.text.ngrams import count_ngrams
from infolens.kinds.text.recognition import is_free_text
from infolens.kinds.text.words import words_of

TEXT_FILES = FileType("text", (".txt",), has_other_uses=True)

_MOST_BYTES = 10**7
_DIGIT = re.compile(r"\d")


class Embedder(Protocol):
    """A pretrained encoder of text. It is a `stored` dataclass."""

    @property
    def name(self) -> str: ...

    def embed(self, texts: Sequence[str]) -> Floats:
        """Of shape (texts, features)."""


@stored("text-kind")
@dataclass(frozen=True)
class Text(Kind):
    """Sentences or phrases. Models get their words, their length and their count of digits.

    An analysis adds `ngrams`, and the embeddings of `encoders`, for a kernel.
    """

    ngrams: bool = False
    encoders: tuple[Embedder, ...] = ()

    name = "text"
    whole = "whole text"
    files = TEXT_FILES

    @property
    def has_embedding(self) -> bool:
        return self.ngrams

    @classmethod
    def recognise(cls, cells: pd.Series) -> Self | None:
        return cls() if is_free_text(cells) else None

    def open(self, content: bytes | Array) -> str:
        if not isinstance(content, bytes) or len(content) > _MOST_BYTES:
            raise UnreadableError(f"it is no text of at most {_MOST_BYTES // 10**6} MB")
        try:
            return content.decode("utf-8-sig").strip()
        except UnicodeError as error:
            raise UnreadableError("it is not UTF-8 text") from error

    def extract(self, cells: pd.Series) -> Features:
        texts = list(map(str, cells.tolist()))
        counts = {"length": map(len, texts), "digits": (len(_DIGIT.findall(t)) for t in texts)}
        parts = {name: np.log1p(np.fromiter(count, float)) for name, count in counts.items()}
        for number, encoder in enumerate(self.encoders, start=1):
            parts[f"embedding {number}".removesuffix(" 1")] = encoder.embed(texts)
        words = list(map(words_of, texts))
        features = token_features(parts, list(map(set, words)))
        return replace(features, ngrams=count_ngrams(texts, words)) if self.ngrams else features
