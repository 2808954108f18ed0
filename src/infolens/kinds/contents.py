"""Kinds whose cells are files or arrays, which are too large to keep in a frame.

Each is opened once. What models and checks need of it stays, as a `Cell`, and a frame of those is
modelled like any other.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.progress import Progress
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


class Representation(NamedTuple):
    """A way to `compute` a vector from an opened cell, and a `summary` of it in a few words."""

    name: str
    summary: str
    compute: Callable[[Any], Floats]


class Embedder(Protocol):
    """A pretrained backbone, as a saved model refers to it."""

    @property
    def name(self) -> str: ...

    def start(self, device: str | None, progress: Progress) -> None:
        """Load it, and embed on this `device` from now on."""

    def embed(self, items: Sequence[Any]) -> Floats:
        """The embeddings of some items, of shape (items, features)."""


@dataclass(frozen=True)
class ContentKind(Kind):
    """A subclass needs `open`, and `built_in` or `default_backbones`. The rest is optional.

    Attributes
    ----------
    noun : str
        What one example is called.
    built_in : tuple of Representation
        The likeliest to win comes last.
    default_backbones : tuple of str
        The hub's names of the `backbones` that run unless the user names others.
    tells_source : str
        The representation from which a model best recognises a speaker or a device, if any.
    cues : tuple of Cue
        What is checked for shortcuts.
    largest_set : float
        The share of all cells that a chain of `copies` may join, if that is more than a few.
    widths : dict of int
        The representations that models get, and their sizes. It is empty until cells were read.
    """

    noun: ClassVar[str]
    built_in: ClassVar[tuple[Representation, ...]] = ()
    default_backbones: ClassVar[tuple[str, ...]] = ()
    tells_source: ClassVar[str] = ""
    cues: ClassVar[tuple[Cue, ...]] = ()
    largest_set: ClassVar[float] = 0

    widths: dict[str, int] = field(default_factory=dict, hash=False)
    backbones: tuple[Embedder, ...] = ()

    @property
    def has_embedding(self) -> bool:
        return True

    @property
    def favourite(self) -> str:
        """The representation that is good on most data, if one is."""
        names = tuple(backbone.name for backbone in self.backbones)
        return names[0] if len(names) == 1 and names == self.default_backbones else ""

    @classmethod
    def declared(cls, cells: pd.Series) -> Self:
        if not isinstance(kind := kind_of_cells(cells), cls):
            raise InputError(f"Only analyze reads a column of the kind {cls.name}: {cells.name}.")
        return kind

    def offered(self) -> dict[str, str]:
        """Each representation's name and a few words on it. The likeliest to win comes last."""
        pretrained = {
            each.name: "the embedding of a pretrained backbone" for each in self.backbones
        }
        return {each.name: each.summary for each in self.built_in} | pretrained

    def represent(self, opened: Sequence[Any], name: str) -> Floats:
        """A built-in representation, of shape (cells, width). No cell affects another's."""
        [compute] = (each.compute for each in self.built_in if each.name == name)
        return np.array(list(map(compute, opened)))

    def for_backbones(self, opened: Any) -> Any:
        """What the `backbones` take of a cell."""
        return opened

    def describe(self, opened: Any) -> Any:
        """The little that `cues` and `copies` need to know of a cell."""
        return None

    def copies(self, descriptions: Sequence[Any]) -> Integers:
        """The pairs of positions, of shape (pairs, 2), at which cells are near copies."""
        return np.zeros((0, 2), np.int64)

    def changes(self, descriptions: Sequence[Any]) -> list[str]:
        """How cells were resampled or cut for the models, in a clause each."""
        return []

    def exhibit(self, opened: Any) -> Preview | None:
        """A cell for a person to judge."""
        return None

    def lacking(self) -> str:
        """A sentence on why the figure is probably low, if it is."""
        if self.backbones or not self.default_backbones:
            return ""
        return (
            f"The figure is probably low: no pretrained backbone, such as "
            f"{self.default_backbones[-1]}, read the {self.noun}s."
        )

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
