"""A table's columns in the forms that its models take, as learnt from the training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from infolens.columns.encoder import Encoder, Ranks, fit_encoder
from infolens.columns.parts import Parts, fit_splitter
from infolens.columns.typed import Columns
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.state import stored
from infolens.core.threads import unlocked_cached_property
from infolens.models.levels import LEVEL_MEAN, TargetEncoder, encode_levels
from infolens.targets.base import Target

MOST_TREE_COLUMNS = 500

_MOST_DEVIATIONS = 5
_TREE_WORDS = 60
_BLOCK_CELLS = 2**18
_RANK_OF_A_GAP = -0.2


@stored("standard-scores")
@dataclass(frozen=True, eq=False)
class StandardScores:
    """The standardised inputs of the columns at some `positions`."""

    positions: Integers
    encoder: Encoder

    def transform(self, parts: Parts) -> Floats:
        scores = self.encoder.standardised(_some(parts.columns, self.positions))
        return scores.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=scores)


@stored("linear-inputs")
@dataclass(frozen=True, eq=False)
class LinearInputs:
    """For a linear model: `blocks` of scores, and then words that weigh by their `rarity`.

    Each row's words have the same `word_length` as a vector.
    """

    blocks: tuple[StandardScores, ...]
    rarity: Floats
    word_length: float

    def transform(self, parts: Parts) -> Any:
        return self.with_words(np.hstack([block.transform(parts) for block in self.blocks]), parts)

    def with_words(self, scores: Floats, parts: Parts) -> Any:
        if not len(self.rarity):
            return scores
        weighed = parts.words @ sparse.diags(self.rarity)
        lengths = np.sqrt(weighed.power(2) @ np.ones(len(self.rarity)))
        factors = self.word_length / np.where(lengths > 0, lengths, 1)
        return sparse.hstack([scores, sparse.diags(factors) @ weighed], "csr").sorted_indices()


@stored("tree-inputs")
@dataclass(frozen=True, eq=False)
class TreeInputs:
    """For trees: the numbers and codes of the columns at `positions`, and then some `words`.

    In units of its `largest` value, no number is too large or too small for LightGBM.
    """

    positions: Integers
    encoder: Encoder
    largest: Floats
    words: Integers

    def transform(self, parts: Parts) -> Floats:
        encoder = self.encoder
        matrix, _ = encoder.coded(_some(parts.columns, self.positions))
        numbers = matrix[:, : len(self.largest)]
        # Trees have learnt nothing about the gaps of a column that had none.
        unforeseen = np.isnan(numbers) & ~np.isin(encoder.numeric, encoder.gaps)
        np.copyto(numbers, encoder.mean[: len(self.largest)], where=unforeseen)
        numbers /= self.largest
        if not len(self.words):
            return matrix
        return np.hstack([matrix, parts.words[:, self.words].toarray()])

    def indicators(self, parts: Parts) -> Floats:
        """An indicator of each common value of the categorical columns."""
        inputs = self.encoder.raw(_some(parts.columns, self.positions))
        return inputs[:, len(self.encoder.numeric) + len(self.encoder.gaps) :]


@stored("gapless-ranks")
@dataclass(frozen=True, eq=False)
class GaplessRanks:
    """A forest's random cuts are spread evenly over the rows when they are made in `ranks`."""

    ranks: Ranks

    def transform(self, matrix: Floats) -> Floats:
        return np.nan_to_num(self.ranks.of(matrix), nan=_RANK_OF_A_GAP)


@stored("forest-inputs")
@dataclass(frozen=True, eq=False)
class ForestInputs:
    """For a forest: the `ranks` of the `coded` inputs, and their indicators."""

    coded: TreeInputs
    ranks: GaplessRanks

    def transform(self, parts: Parts) -> Floats:
        ranks = self.ranks.transform(self.coded.transform(parts))
        return np.hstack([ranks, self.coded.indicators(parts)])


@dataclass(frozen=True, eq=False)
class Coded:
    """The training rows' `TreeInputs`, as a `matrix` of shape (rows, inputs) with NaN for a gap.

    For each input, `categorical` says whether it holds codes, `owners` gives the position of the
    table's column that it comes from, and `parts` says which part of that column it is, if any.
    """

    matrix: Floats
    categorical: Booleans
    owners: Integers
    parts: Any

    def take(self, inputs: Booleans) -> "Coded":
        """Some of the inputs."""
        return Coded(
            self.matrix[:, inputs],
            self.categorical[inputs],
            self.owners[inputs],
            self.parts[inputs],
        )


@dataclass(frozen=True, eq=False)
class TrainingTable:
    """The `parts` of training rows, whose labels are `known`. Each form is learnt when needed."""

    splitter: TargetEncoder
    parts: Parts
    known: Target
    groups: Integers | None = None

    @classmethod
    def of(cls, columns: Columns, known: Target, groups: Integers | None = None) -> "TrainingTable":
        """No row's target encoding has seen a label of its own one of the `groups`."""
        splitter, parts = fit_splitter(columns, known)
        means, own = encode_levels(columns, known, groups)
        return cls(
            TargetEncoder(splitter, means), parts.with_summaries(LEVEL_MEAN, own), known, groups
        )

    @property
    def is_very_wide(self) -> bool:
        """Whether the columns are many, and more than the rows."""
        return len(self.parts.columns) > max(MOST_TREE_COLUMNS, len(self.known))

    @unlocked_cached_property
    def blocks(self) -> tuple[StandardScores, ...]:
        """Every column's scores. Those of a very wide table come a few columns at a time."""
        columns, count = self.parts.columns, 1
        if self.is_very_wide:
            count += len(columns) // max(_BLOCK_CELLS // columns.rows, MOST_TREE_COLUMNS)
        return tuple(map(self._block, np.array_split(np.arange(len(columns)), count)))

    @unlocked_cached_property
    def scores(self) -> Floats:
        """The standard scores of a table that is not very wide."""
        return self.blocks[0].transform(self.parts)

    @unlocked_cached_property
    def rarity(self) -> Floats:
        """The inverse document frequency of each word."""
        rows = np.bincount(self.parts.words.indices, minlength=len(self.parts.vocabulary))
        return np.asarray(1 + np.log(len(self.known) / (1 + rows)))

    @unlocked_cached_property
    def telling_words(self) -> Integers:
        """The few words that go most clearly with the target, the clearest first."""
        if not len(self.parts.vocabulary):
            return np.zeros(0, np.int64)
        return np.argsort(-self._association(self.parts.words), kind="stable")[:_TREE_WORDS]

    @unlocked_cached_property
    def tree_inputs(self) -> TreeInputs:
        """A wide table gives its strongest columns."""
        block = self.blocks[0]
        if len(self.parts.columns) > MOST_TREE_COLUMNS:
            strengths = np.concatenate(list(map(self._strengths, self.blocks)))
            block = self._block(np.sort(np.argsort(-strengths, kind="stable")[:MOST_TREE_COLUMNS]))
        numbers = self.parts.columns.values(block.positions[block.encoder.numeric]).T
        largest = np.fmax.reduce(np.abs(numbers.clip(*block.encoder.limits)), initial=0)
        largest[largest == 0] = 1
        return TreeInputs(block.positions, block.encoder, largest, self.telling_words)

    @unlocked_cached_property
    def coded(self) -> Coded:
        inputs, parts = self.tree_inputs, self.parts
        numeric, words = inputs.encoder.numeric, inputs.words
        sources = inputs.positions[[*numeric, *inputs.encoder.levels]]
        names = np.array(["", *parts.names])[np.maximum(sources - parts.whole + 1, 0)]
        return Coded(
            inputs.transform(parts),
            np.pad(np.arange(len(sources)) >= len(numeric), (0, len(words))),
            np.concatenate([parts.owners[sources], parts.word_owners[words]]),
            np.array([*names, *["words"] * len(words)]),
        )

    def _block(self, positions: Integers) -> StandardScores:
        encoder = fit_encoder(_some(self.parts.columns, positions))
        return StandardScores(positions, encoder.without_text())

    def _strengths(self, block: StandardScores) -> Floats:
        """The `_association` of each column's strongest input."""
        strengths = np.zeros(len(block.positions))
        by_input = self._association(block.transform(self.parts))
        np.maximum.at(strengths, block.encoder.owners, by_input)
        return strengths

    def _association(self, inputs: Any) -> Floats:
        """How steeply the loss of the blind guess falls along each input, at unit length."""
        slopes = np.linalg.norm(inputs.T @ self.known.blind_gradient(), axis=1)
        if sparse.issparse(inputs):
            squares = np.asarray(inputs.power(2).sum(axis=0)).ravel()
        else:
            squares = np.einsum("ij,ij->j", inputs, inputs)
        return np.asarray(slopes / np.sqrt(squares + 1))


def _some(columns: Columns, positions: Integers) -> Columns:
    """The columns at ascending `positions`."""
    return columns if len(positions) == len(columns) else columns.take(positions)
