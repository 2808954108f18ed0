"""Free text: telling it from names and codes, and finding its words."""

import re
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from infolens.core.state import stored
from infolens.kinds.base import Features, Kind

# Chinese and Japanese put no spaces between words, so each of their characters stands for one.
_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+|[$£€¥%!?@#]")
_SPOKEN_WORD = re.compile(rf"[{_UNSPACED}]|(?<!\S)[^\W\d_]{{2,}}(?=[\s.,;:!?'\u2019]|$)")

_FEWEST_TEXTS = 20
_GLANCE = 200
_WORDS_IN_A_PHRASE = 2.5
_WORDS_IN_A_SENTENCE = 6
_LONGEST_TEXT = 20_000  # characters that are read


@stored("text-kind")
@dataclass(frozen=True)
class Text(Kind):
    """Sentences or phrases. Models get their words, their length and their count of digits."""

    name = "text"
    whole = "whole text"

    @classmethod
    def recognise(cls, cells: pd.Series) -> Self | None:
        """People's names and addresses are short, and their words begin with capitals."""
        if len(cells) < _FEWEST_TEXTS:
            return None
        glance = [str(cell) for cell in cells.iloc[:: len(cells) // _GLANCE + 1].tolist()]
        words = [word for text in glance for word in _SPOKEN_WORD.findall(text[:_LONGEST_TEXT])]
        in_lower_case = sum(word.islower() for word in words) > len(words) / 2
        least = _WORDS_IN_A_PHRASE if in_lower_case else _WORDS_IN_A_SENTENCE
        return cls() if len(words) / len(glance) >= least else None

    def extract(self, cells: pd.Series) -> Features:
        texts = pd.Series(list(map(str, cells.tolist())), dtype=str)
        parts = {"length": texts.str.len(), "digits": texts.str.count(r"\d")}
        held = [set(_WORD.findall(text[:_LONGEST_TEXT].lower())) for text in texts.tolist()]
        codes, vocabulary = pd.factorize(np.fromiter(chain(*held), object), sort=True)
        starts = np.cumsum([0, *map(len, held)])
        shape = len(held), len(vocabulary)
        return Features(
            {name: np.log1p(part.to_numpy(float)) for name, part in parts.items()},
            sparse.csr_matrix((np.ones(len(codes)), codes, starts), shape).sorted_indices(),
            pd.Index(vocabulary, dtype=object),
        )
