"""The kind of a column of free text."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from infolens.core.state import stored
from infolens.kinds.base import Features, Kind, token_features
from infolens.kinds.text.recognition import is_free_text
from infolens.kinds.text.words import words_of


@stored("text-kind")
@dataclass(frozen=True)
class Text(Kind):
    """Sentences or phrases. Models get their words, their length and their count of digits."""

    name = "text"
    whole = "whole text"

    @classmethod
    def recognise(cls, cells: pd.Series) -> Self | None:
        return cls() if is_free_text(cells) else None

    def extract(self, cells: pd.Series) -> Features:
        texts = pd.Series(list(map(str, cells.tolist())), dtype=str)
        counts = {"length": texts.str.len(), "digits": texts.str.count(r"\d")}
        parts = {name: np.log1p(count.to_numpy(float)) for name, count in counts.items()}
        return token_features(parts, [set(words_of(text)) for text in texts.tolist()])
