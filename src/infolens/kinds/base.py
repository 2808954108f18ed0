"""What a kind of column supplies: how it is recognised, read, encoded, checked and previewed.

A cell reaches a model in three steps. `read` makes it a number or a label. `extract` gives its
features, which depend on that cell alone, so they are computed once however many folds there are.
The encoder from `fit` then applies whatever was learnt from the training rows.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import pandas as pd
from scipy import sparse

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.findings import Audit
from infolens.core.state import stored
from infolens.data.files.types import FileType
from infolens.data.tables.schema import ColumnType
from infolens.targets.base import Target

_MOST_WORDS = 20_000
_PREVIEW_LENGTH = 80


@dataclass(frozen=True, eq=False)
class Features:
    """What models get from some cells.

    Attributes
    ----------
    parts : dict of ndarray
        Dense features by name, each of shape (cells,), or (cells, width) for an embedding.
    words : CSR matrix of shape (cells, len(vocabulary)), optional
        Sparse features: a 1 for each word, tag or other token that a cell holds.
    vocabulary : pandas.Index
        The names of those.
    ngrams : tuple of CSR matrices of shape (cells, buckets)
        Counts of hashed n-grams, for a kind that `has_embedding`.
    """

    parts: dict[str, Floats]
    words: Any = None
    vocabulary: pd.Index = field(default_factory=lambda: pd.Index([], dtype=object))
    ngrams: tuple[Any, ...] = ()

    @classmethod
    def joined(cls, pieces: Sequence["Features"]) -> "Features":
        """Those of several runs of cells, one after another."""
        first = pieces[0]
        if len(pieces) == 1:
            return first
        parts = {
            name: np.concatenate([each.parts[name] for each in pieces]) for name in first.parts
        }
        blocks = zip(*(each.ngrams for each in pieces), strict=True)
        ngrams = tuple(sparse.vstack(block, "csr") for block in blocks)
        if first.words is None:
            return cls(parts, ngrams=ngrams)
        vocabulary = first.vocabulary.append([each.vocabulary for each in pieces[1:]])
        vocabulary = vocabulary.unique().sort_values()
        words = [
            each.words @ _picking(vocabulary.get_indexer(each.vocabulary), len(vocabulary))
            for each in pieces
        ]
        return cls(parts, sparse.vstack(words, "csr").sorted_indices(), vocabulary, ngrams)

    def take(self, cells: Integers) -> "Features":
        """Those of some cells. Position −1 is a missing value, which has NaN and no words."""
        present = cells >= 0
        parts = {}
        for name, values in self.parts.items():
            parts[name] = np.full(
                (len(cells), *values.shape[1:]), np.nan, np.result_type(values, np.float32)
            )
            parts[name][present] = values[cells[present]]
        words = None if self.words is None else _picking(cells, self.words.shape[0]) @ self.words
        ngrams = tuple(_picking(cells, x.shape[0]).astype(x.dtype) @ x for x in self.ngrams)
        return Features(parts, words, self.vocabulary, ngrams)


class FeatureEncoder(Protocol):
    """What a kind learnt from the training rows of one column. It is a `stored` dataclass."""

    def encode(self, features: Features) -> Features:
        """The same parts and the same vocabulary, whichever cells the `features` are of."""


@stored("chosen-features")
@dataclass(frozen=True, eq=False)
class ChosenFeatures:
    """The encoder that passes on some of the `parts`, and the words of a fixed `vocabulary`."""

    parts: tuple[str, ...]
    vocabulary: tuple[str, ...] = ()

    def encode(self, features: Features) -> Features:
        parts = {name: features.parts[name] for name in self.parts}
        if not self.vocabulary:
            return Features(parts, ngrams=features.ngrams)
        vocabulary = pd.Index(self.vocabulary, dtype=object)
        chosen = _picking(features.vocabulary.get_indexer(vocabulary), len(features.vocabulary))
        words = (features.words @ chosen.T).sorted_indices()
        return Features(parts, words, vocabulary, features.ngrams)


@dataclass(frozen=True)
class Kind:
    """A kind of column. A new one is a `stored` subclass, and one entry in `KINDS`.

    An instance belongs to one column, and is saved with a model. Its fields hold what it takes to
    read more such cells, such as a time zone.

    Attributes
    ----------
    name : str
        What users call the kind.
    has_features : bool
        Whether models get what `extract` gives, beside the column's own number or category.
    whole : str
        What a report calls that number or category, beside the features.
    cells : str or None
        The type that a table's column is read as when the user declares this kind for it. With
        None, it keeps the type that it has.
    files : FileType or None
        The files that hold one cell each. A folder or zip of them is then a data set.
    """

    name: ClassVar[str]
    has_features: ClassVar[bool] = True
    whole: ClassVar[str] = "whole value"
    cells: ClassVar[ColumnType | None] = "text"
    files: ClassVar[FileType | None] = None

    @property
    def has_embedding(self) -> bool:
        """Whether a kernel gets the n-grams and the parts of shape (cells, width)."""
        return False

    @classmethod
    def recognise(cls, cells: pd.Series) -> Self | None:
        """The kind of a column with these `cells`, if it is this. Labels come once each."""
        return None

    def open(self, content: bytes | Array) -> Any:
        """The cell in a file's bytes or in an array, or else an `UnreadableError`."""
        raise NotImplementedError

    @classmethod
    def declared(cls, cells: pd.Series) -> Self:
        """The kind of a column with these `cells`, which the user says is this."""
        return cls.recognise(cells) or cls()

    def read(self, cells: pd.Series) -> pd.Series:
        """The cells as numbers, or as labels. One that cannot be of this kind is refused."""
        return cells

    def extract(self, cells: pd.Series) -> Features:
        """At least one dense part for `cells`, which were `read`. Missing ones are left out."""
        raise NotImplementedError

    def fit(self, features: Features) -> FeatureEncoder:
        """Learn from the training rows. By default every part stays, and the words that recur."""
        if features.words is None:
            return ChosenFeatures(tuple(features.parts))
        rows = np.bincount(features.words.indices, minlength=len(features.vocabulary))
        commonest = np.argsort(-rows, kind="stable")[:_MOST_WORDS]
        vocabulary = features.vocabulary[np.sort(commonest[rows[commonest] > 1])]
        return ChosenFeatures(tuple(features.parts), tuple(vocabulary.tolist()))

    def check(
        self, cells: pd.Series, target: Target, groups: Array | None, random_state: int
    ) -> Audit:
        """The faults that only this kind can have, in a column that has a cell for each label."""
        return Audit()

    def preview(self, cell: Any) -> str:
        """One cell as a short line of text."""
        if pd.isna(cell):
            return ""
        text = f"{cell:.7g}" if isinstance(cell, float) else " ".join(str(cell).split())
        return text if len(text) <= _PREVIEW_LENGTH else f"{text[: _PREVIEW_LENGTH - 1]}…"


def refuse_cells(cells: pd.Series, unfit: Booleans, needed: str, remedy: str) -> None:
    """Raise an `InputError` that names the column and the first of its `unfit` cells, if any."""
    if unfit.any():
        cell = cells.iloc[[int(unfit.argmax())]].tolist()[0]
        raise InputError(f"Column {cells.name} needs {needed}, but holds {cell!r}. {remedy}")


def token_features(parts: dict[str, Floats], tokens: Sequence[Collection[str]]) -> Features:
    """Some dense `parts`, and the distinct `tokens` of each cell as words."""
    codes, vocabulary = pd.factorize(np.fromiter(chain(*tokens), object), sort=True)
    starts, shape = np.cumsum([0, *map(len, tokens)]), (len(tokens), len(vocabulary))
    words = sparse.csr_matrix((np.ones(len(codes)), codes, starts), shape).sorted_indices()
    return Features(parts, words, pd.Index(vocabulary, dtype=object))


def _picking(positions: Integers, count: int) -> Any:
    """A sparse matrix whose rows pick the `positions` of `count` entries. −1 picks none."""
    present = positions >= 0
    starts = np.append(0, np.cumsum(present))
    entries = np.ones(starts[-1]), positions[present], starts
    return sparse.csr_matrix(entries, shape=(len(positions), count))
