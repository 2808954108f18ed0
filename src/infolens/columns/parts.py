"""The parts and words that models get from a column's kind, beside the column itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from infolens.columns.coding import Coding
from infolens.columns.embeddings import RidgeScores, Standardisation, TfIdf
from infolens.columns.typed import Columns
from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.state import stored
from infolens.kinds.base import FeatureEncoder, Features
from infolens.targets.base import Target

_WIDEST_PART = 32  # A narrower embedding also reaches trees whole.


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
    embeddings, ngrams : tuple
        What only a kernel takes whole: dense blocks, and a sparse one for each text. Their rows
        have about unit length.
    summaries : ndarray of bool, of shape (len(columns),)
        Which of the `columns` are a few scores that sum up an embedding, or many levels.
    """

    columns: Columns
    names: tuple[str, ...]
    owners: Integers
    words: Any
    word_owners: Integers
    vocabulary: Array
    embeddings: tuple[Floats, ...]
    ngrams: tuple[Any, ...]
    summaries: Booleans

    @property
    def whole(self) -> int:
        """How many of the `columns` come before the parts."""
        return len(self.columns) - len(self.names)

    def with_summaries(self, name: str, blocks: dict[int, Floats]) -> "Parts":
        """The same with more summaries: a block of shape (rows, parts) for some columns."""
        if not blocks:
            return self
        owners = [position for position, block in blocks.items() for _ in block.T]
        return replace(
            self,
            columns=_joined(
                self.columns, [values for block in blocks.values() for values in block.T]
            ),
            names=(*self.names, *[name] * len(owners)),
            owners=np.append(self.owners, owners),
            summaries=np.pad(self.summaries, (0, len(owners)), constant_values=True),
        )


class _Block(NamedTuple):
    """One embedding of some rows: its standardised `vectors`, and their `scores`."""

    vectors: Floats
    scores: Floats


_Place = tuple[int, str]  # A column's position, and the name of one of its parts.


@stored("splitter")
@dataclass(frozen=True, eq=False)
class Splitter:
    """Gives any rows the `plain` columns, and the parts and words that the training rows had."""

    plain: Integers
    encoders: dict[int, FeatureEncoder]
    embeddings: dict[_Place, tuple[Standardisation, RidgeScores]] = field(default_factory=dict)
    ngrams: dict[int, tuple[TfIdf, ...]] = field(default_factory=dict)

    def transform(self, table: Columns) -> Parts:
        encoded = {at: encoder.encode(table.features(at)) for at, encoder in self.encoders.items()}
        blocks = {}
        for (position, name), (scaling, ridge) in self.embeddings.items():
            vectors = scaling.transform(encoded[position].parts[name])
            blocks[position, name] = _Block(vectors, ridge.transform(vectors))
        return self._assemble(table, encoded, blocks)

    def _assemble(
        self, table: Columns, encoded: dict[int, Features], blocks: dict[_Place, _Block]
    ) -> Parts:
        parts: list[tuple[int, str, Floats, bool]] = []
        words, word_owners, vocabulary = [sparse.csr_matrix((table.rows, 0))], list[int](), []
        for position, features in encoded.items():
            for name, part in features.parts.items():
                if block := blocks.get((position, name)):
                    parts += [(position, name, scores, True) for scores in block.scores.T]
                if not block or part.shape[1] <= _WIDEST_PART:
                    parts += [(position, name, values, False) for values in np.atleast_2d(part.T)]
            if features.words is not None:
                words.append(features.words)
                word_owners += [position] * len(features.vocabulary)
                vocabulary += features.vocabulary.tolist()
        columns = table if len(self.plain) == len(table) else table.take(self.plain)
        owners, names, values, summaries = zip(*parts, strict=True) if parts else ((),) * 4
        return Parts(
            _joined(columns, values) if parts else columns,
            names,
            np.concatenate([self.plain, np.array(owners, np.int64)]),
            sparse.hstack(words, "csr"),
            np.array(word_owners, np.int64),
            np.array(vocabulary, object),
            tuple(block.vectors for block in blocks.values()),
            tuple(_weighted(encoded[at].ngrams, each) for at, each in self.ngrams.items()),
            np.pad(np.array(summaries, bool), (len(self.plain), 0)),
        )


def fit_splitter(table: Columns, known: Target) -> tuple[Splitter, Parts]:
    """Learn the parts and words of the `modelled` columns from training rows, and give theirs.

    Those differ from what the splitter would give: no row's scores have seen its label.
    """
    features = {at: table.features(at) for at in np.flatnonzero(table.featured).tolist()}
    encoders = {at: table.kind(at).fit(found) for at, found in features.items()}
    encoded = {at: encoders[at].encode(found) for at, found in features.items()}
    splitter, blocks = Splitter(np.flatnonzero(table.usable), encoders), {}
    for position in np.flatnonzero(table.embedded).tolist():
        if counts := encoded[position].ngrams:
            splitter.ngrams[position] = tuple(map(TfIdf.fit, counts))
        for name, part in encoded[position].parts.items():
            if part.ndim == 2:
                scaling = Standardisation.fit(part, np.full(part.shape[1], 1 / part.shape[1]))
                ridge, scores = RidgeScores.fit(vectors := scaling.transform(part), known)
                splitter.embeddings[position, name] = scaling, ridge
                blocks[position, name] = _Block(vectors, scores)
    return splitter, splitter._assemble(table, encoded, blocks)


def _weighted(counts: Sequence[Any], weights: Sequence[TfIdf]) -> Any:
    blocks = [each.transform(block) for each, block in zip(weights, counts, strict=True)]
    return sparse.hstack(blocks, "csr") * np.float32(len(blocks) ** -0.5)


def _joined(columns: Columns, parts: Sequence[Floats]) -> Columns:
    """The `columns`, and then each of the `parts` as a column of plain numbers."""
    masks = columns.categorical, columns.discrete, columns.constant, columns.identifier
    return Columns(
        np.vstack([columns.values(), *parts]).T,
        None,
        Coding(columns.coding.values, columns.coding.origins),
        *(np.pad(mask, (0, len(parts))) for mask in masks),
    )
