"""Tags: several labels in one cell, as in Crime|War, or in a list."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from infolens.core.state import stored
from infolens.kinds.base import Features, Kind, token_features

_SEPARATORS = "|;,"
_QUOTED = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'""")
_QUOTED_LIST = re.compile(rf"[\[{{(]\s*(?:(?:{_QUOTED.pattern})[,\s]*)*[\]}})]")

_FEWEST_CELLS = 6
_GLANCE = 2000
_LONGEST_TAG = 40  # characters, on average
_LEAST_SHARE = 0.3


@stored("tags-kind")
@dataclass(frozen=True)
class Tags(Kind):
    """Sets of labels, parted by a `separator`. Models get each label that recurs, and how many."""

    separator: str = ","

    name = "tags"
    whole = "whole list"

    @classmethod
    def recognise(cls, cells: pd.Series) -> Self | None:
        if cells.dtype.kind != "O" or cells.empty:
            return None
        glance = _glance(cells)
        if all(map(_QUOTED_LIST.fullmatch, glance)):
            return cls()
        if len(glance) < _FEWEST_CELLS:
            return None
        kinds = (cls(mark) for mark in _SEPARATORS if any(mark in cell for cell in glance))
        return next((kind for kind in kinds if _are_tags(list(map(kind.split, glance)))), None)

    @classmethod
    def declared(cls, cells: pd.Series) -> Self:
        """Without a usual separator in the cells, spaces part the tags."""
        text = "".join(_glance(cells))
        return cls.recognise(cells) or cls(next((m for m in _SEPARATORS if m in text), " "))

    def extract(self, cells: pd.Series) -> Features:
        tags = [set(self.split(str(cell))) for cell in cells.tolist()]
        return token_features({"count": np.array(list(map(len, tags)), float)}, tags)

    def split(self, cell: str) -> list[str]:
        """The tags of one cell, in its order."""
        if _QUOTED_LIST.fullmatch(cell):
            tags = [double or single for double, single in _QUOTED.findall(cell)]
        else:
            tags = (cell[1:-1] if cell[:1] + cell[-1:] in ("[]", "{}") else cell).split(
                self.separator
            )
        return [tag for tag in map(str.strip, tags) if tag]


def _glance(cells: pd.Series) -> list[str]:
    return [str(cell) for cell in cells.iloc[:: len(cells) // _GLANCE + 1].tolist()]


def _are_tags(lists: list[list[str]]) -> bool:
    """A tag comes first in some lists and later in others. The parts of an address do not."""
    every = [tag for tags in lists for tag in tags]
    if not every or np.mean(list(map(len, every))) > _LONGEST_TAG:
        return False
    several = [tags for tags in lists if len(tags) > 1]
    if len(several) < _LEAST_SHARE * len(lists):
        return False
    later = {tag for tags in several for tag in tags[1:]}
    return sum(tags[0] in later for tags in several) >= _LEAST_SHARE * len(several)
