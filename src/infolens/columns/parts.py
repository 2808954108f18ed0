"""The parts and words that models get from a column's kind, beside the column itself."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from infolens.columns.coding import Coding
from infolens.columns.typed import Columns
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.state import stored
from infolens.kinds.base import FeatureEncoder, Features


@dataclass(frozen=True, eq=False)
class Parts:
    """A table in which each column with features, such as a date or a text, has become several.

    Attributes
    ----------
    columns : Columns
        The usable columns, and then the parts.
    names : tuple of str
        What each part is: "hour", say, or "length". Those of one embedding share a name.
    owners : ndarray of shape (len(columns),)
        The position of the table's column behind each of those.
    words : CSR matrix of shape (rows, words)
        A 1 for each word that a row's cells hold.
    word_owners, vocabulary : ndarray of shape (words,)
        The position of each word's column, and the word.
    """

    columns: Columns
    names: tuple[str, ...]
    owners: Integers
    words: Any
    word_owners: Integers
    vocabulary: Array

    @property
    def whole(self) -> int:
        """How many of the `columns` come before the parts."""
        return len(self.columns) - len(self.names)


@stored("splitter")
@dataclass(frozen=True, eq=False)
class Splitter:
    """Gives any rows the `plain` columns, and the parts and words that the training rows had."""

    plain: Integers
    encoders: dict[int, FeatureEncoder]

    def transform(self, table: Columns) -> Parts:
        return self.assemble(table, {at: table.features(at) for at in self.encoders})

    def assemble(self, table: Columns, features: dict[int, Features]) -> Parts:
        """`transform`, where the columns' `features` are at hand."""
        parts: list[tuple[int, str, Floats]] = []
        words, word_owners, vocabulary = [sparse.csr_matrix((table.rows, 0))], list[int](), []
        for position, encoder in self.encoders.items():
            encoded = encoder.encode(features[position])
            for name, block in encoded.parts.items():
                parts += [(position, name, values) for values in np.atleast_2d(block.T)]
            if encoded.words is not None:
                words.append(encoded.words)
                word_owners += [position] * len(encoded.vocabulary)
                vocabulary += encoded.vocabulary.tolist()
        columns = table if len(self.plain) == len(table) else table.take(self.plain)
        return Parts(
            _joined(columns, [values for *_, values in parts]) if parts else columns,
            tuple(name for _, name, _ in parts),
            np.concatenate([self.plain, np.array([position for position, *_ in parts], np.int64)]),
            sparse.hstack(words, "csr"),
            np.array(word_owners, np.int64),
            np.array(vocabulary, object),
        )


def fit_splitter(table: Columns) -> tuple[Splitter, Parts]:
    """Learn the parts and words of the `modelled` columns from training rows, and give theirs."""
    features = {at: table.features(at) for at in np.flatnonzero(table.featured).tolist()}
    encoders = {at: table.kind(at).fit(found) for at, found in features.items()}
    splitter = Splitter(np.flatnonzero(table.usable), encoders)
    return splitter, splitter.assemble(table, features)


def _joined(columns: Columns, parts: list[Floats]) -> Columns:
    """The `columns`, and then each of the `parts` as a column of plain numbers."""
    masks = columns.categorical, columns.discrete, columns.constant, columns.identifier
    return Columns(
        np.vstack([columns.values(), *parts]).T,
        None,
        Coding(columns.coding.values, columns.coding.origins),
        *(np.pad(mask, (0, len(parts))) for mask in masks),
    )
