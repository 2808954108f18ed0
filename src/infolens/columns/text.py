"""Free text: telling it from names and codes, and finding its words."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from infolens.core.arrays import Array

# Chinese and Japanese put no spaces between words, so each of their characters stands for one.
_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+|[$£€¥%!?@#]")
_SPOKEN_WORD = re.compile(rf"[{_UNSPACED}]|(?<!\S)[^\W\d_]{{2,}}(?=[\s.,;:!?'\u2019]|$)")

_FEWEST_TEXTS = 20
_GLANCE = 200
_WORDS_IN_A_PHRASE = 2.5
_WORDS_IN_A_SENTENCE = 6
_MOST_WORDS = 20_000
_LONGEST_TEXT = 20_000  # characters that are read


def is_free_text(values: Any) -> bool:
    """Whether a column's distinct `values` are sentences or phrases.

    People's names and addresses are neither: they are short, and their words begin with capitals.
    """
    if len(values) < _FEWEST_TEXTS:
        return False
    glance = [str(value) for value in values[:: len(values) // _GLANCE + 1]]
    words = [word for text in glance for word in _SPOKEN_WORD.findall(text[:_LONGEST_TEXT])]
    length = len(words) / len(glance)
    in_lower_case = sum(word.islower() for word in words) > len(words) / 2
    return length >= (_WORDS_IN_A_PHRASE if in_lower_case else _WORDS_IN_A_SENTENCE)


@dataclass(frozen=True, eq=False)
class Texts:
    """The distinct `values` of a column of free text. Words are found when they are first needed.

    Each result has a row for each value, and then one for a missing value.
    """

    values: Any

    @property
    def words(self) -> Array:
        """The commonest words, in lower case."""
        return self._vectorised[0]

    @property
    def presence(self) -> Any:
        """A sparse matrix with a 1 for each of the `words` that a text holds."""
        return self._vectorised[1]

    @cached_property
    def measures(self) -> dict[str, Array]:
        """What the form of a text tells, whatever its words."""
        texts = pd.Series([*map(str, self.values), ""])
        return {
            "length": np.log1p(texts.str.len().to_numpy(float)),
            "digits": np.log1p(texts.str.count(r"\d").to_numpy(float)),
        }

    @cached_property
    def _vectorised(self) -> tuple[Array, Any]:
        from sklearn.feature_extraction.text import CountVectorizer

        vectoriser = CountVectorizer(
            token_pattern=_WORD.pattern, binary=True, max_features=_MOST_WORDS, dtype=np.float64
        )
        presence = vectoriser.fit_transform([*(str(v)[:_LONGEST_TEXT] for v in self.values), ""])
        return vectoriser.get_feature_names_out(), presence
