"""Kinds whose cells are files or arrays, which are too large to keep in a frame.

Each is opened once. What models and checks need of it stays, as a `Cell`, and a frame of those is
modelled like any other.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Floats, Integers
from infolens.kinds.base import Features, Kind


@dataclass(frozen=True)
class Cue:
    """A property of an example that should say nothing about its label.

    Attributes
    ----------
    read : callable
        Gives its value, which is text or a number, from an example's description; or None.
    phrase : str
        Says what some `{}` values mean, after "Of the images of 'rose', 90%".
    natural : bool
        Whether classes may well differ in it, as words do in length. It is then a shortcut only
        where many examples have the very same value, or where it all but gives a class away.
    """

    name: str
    read: Callable[[Any], Any]
    phrase: str
    remedy: str
    spell: Callable[[Any], str] = str
    natural: bool = False


class Preview(NamedTuple):
    """A `picture` of bytes, of shape (height, width, 1 or 3), and perhaps a `sound` as MP3."""

    picture: Array
    sound: bytes = b""


@dataclass(frozen=True)
class ContentKind(Kind):
    """A subclass needs `open`, `offered` and `represent`. The rest adds checks and previews.

    Attributes
    ----------
    noun : str
        What one example is called.
    cues : tuple of Cue
        What is checked for shortcuts.
    widths : dict of int
        The representations that models get, and their sizes. It is empty until cells were read.
    """

    noun: ClassVar[str]
    cues: ClassVar[tuple[Cue, ...]] = ()

    widths: dict[str, int] = field(default_factory=dict, hash=False)

    @property
    def has_embedding(self) -> bool:
        return True

    def offered(self) -> dict[str, str]:
        """Each representation's name and a few words on it. The likeliest to win comes last."""
        raise NotImplementedError

    def represent(self, opened: Sequence[Any], name: str) -> Floats:
        """One representation of a few cells, of shape (cells, width). None affects another's."""
        raise NotImplementedError

    def describe(self, opened: Any) -> Any:
        """The little that `cues` and `copies` need to know of a cell."""
        return None

    def copies(self, descriptions: Sequence[Any]) -> Integers:
        """The pairs of positions, of shape (pairs, 2), at which cells are near copies."""
        return np.zeros((0, 2), np.int64)

    def exhibit(self, opened: Any) -> Preview | None:
        """A cell for a person to judge."""
        return None

    def lacking(self) -> str:
        """A sentence on why the figure is probably low, if it is."""
        return ""

    def extract(self, cells: pd.Series) -> Features:
        def block(name: str, width: int) -> Floats:
            return np.array([cell.vectors[name] for cell in cells], np.float32).reshape(-1, width)

        return Features({name: block(name, width) for name, width in self.widths.items()})


@dataclass(frozen=True, eq=False, repr=False)
class Cell:
    """What is kept of one file or array. Equal contents have an equal `digest`."""

    name: str
    kind: ContentKind
    vectors: Mapping[str, Floats]
    description: Any
    digest: bytes

    def __repr__(self) -> str:
        return self.name


def kind_of_cells(cells: pd.Series) -> ContentKind | None:
    """The kind of a column of `Cell`s, or None for any other column."""
    first = next(iter(cells.dropna()), None) if cells.dtype == object else None
    return first.kind if isinstance(first, Cell) else None
