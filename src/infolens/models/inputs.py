"""A table's columns in the forms that its models take, as learnt from one fold's training rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from infolens.columns.encoder import Encoder, fit_encoder
from infolens.columns.parts import Parts, split_into_parts
from infolens.columns.typed import Columns
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.threads import unlocked_cached_property
from infolens.targets.base import Target

MOST_TREE_COLUMNS = 500

_MOST_DEVIATIONS = 5
_TREE_WORDS = 60
_BLOCK_CELLS = 2**18


@dataclass(frozen=True, eq=False)
class TreeInputs:
    """A `matrix` of shape (rows, inputs), with NaN for a gap.

    For each input, `categorical` says whether it holds codes, `owners` gives the position of the
    table's column that it comes from, and `parts` says which part of that column it is, if any.
    """

    matrix: Floats
    categorical: Booleans
    owners: Integers
    parts: Any

    def take(self, inputs: Booleans) -> "TreeInputs":
        """Some of the inputs."""
        return TreeInputs(
            self.matrix[:, inputs],
            self.categorical[inputs],
            self.owners[inputs],
            self.parts[inputs],
        )


@dataclass(frozen=True, eq=False)
class FoldTable:
    """`columns` whose first rows are the training rows. The labels of those are `known`."""

    columns: Columns
    known: Target

    @unlocked_cached_property
    def parts(self) -> Parts:
        return split_into_parts(self.columns)

    @property
    def scores(self) -> Floats:
        """For a linear model: every column's standardised inputs, or a rotation of them."""
        return self._linear[0]

    @property
    def score_owners(self) -> Integers:
        """The table's column behind each of the `scores`, in a table that is not wide."""
        return self.parts.owners[self._for_trees[2].owners]

    @property
    def whole_scores(self) -> Booleans:
        """Which of those are not parts of a column."""
        return self._for_trees[2].owners < self.parts.whole

    @unlocked_cached_property
    def words(self) -> Any:
        """For a linear model: each row's words, the rare ones weighing most, at unit length."""
        presence = self.parts.words
        texts = np.asarray(presence[: len(self.known)].sum(axis=0)).ravel()
        rarity = (1 + np.log(len(self.known) / (1 + texts))) * (texts > 1)
        weighed = presence @ sparse.diags(rarity)
        lengths = np.sqrt(np.asarray(weighed.power(2).sum(axis=1)).ravel())
        return sparse.diags(1 / np.where(lengths > 0, lengths, 1)) @ weighed

    @unlocked_cached_property
    def telling_words(self) -> Integers:
        """The few words that go most clearly with the target, the clearest first."""
        if not len(self.parts.vocabulary):
            return np.zeros(0, np.int64)
        strength = self._association(self.parts.words[: len(self.known)])
        return np.argsort(-strength, kind="stable")[:_TREE_WORDS]

    @unlocked_cached_property
    def coded(self) -> TreeInputs:
        """For trees: numbers, codes and telling words. A wide table gives its strongest columns."""
        positions, columns, encoder = self._for_trees
        matrix, categorical = encoder.coded(columns)
        # In units of its largest value, no number is too large or too small for LightGBM.
        largest = np.fmax.reduce(np.abs(matrix[:, ~categorical]), initial=np.finfo(float).tiny)
        matrix[:, ~categorical] /= largest
        sources = positions[[*encoder.numeric, *encoder.levels]]
        names = np.array(["", *self.parts.names])[np.maximum(sources - self.parts.whole + 1, 0)]
        words = self.telling_words
        return TreeInputs(
            np.hstack([matrix, self.parts.words[:, words].toarray()]),
            np.pad(categorical, (0, len(words))),
            np.concatenate([self.parts.owners[sources], self.parts.word_owners[words]]),
            np.array([*names, *["words"] * len(words)]),
        )

    @property
    def indicators(self) -> Floats:
        """For a forest: an indicator of each common value of the categorical columns."""
        _, columns, encoder = self._for_trees
        return encoder.raw(columns)[:, len(encoder.numeric) + len(encoder.gaps) :]

    @unlocked_cached_property
    def _for_trees(self) -> tuple[Integers, Columns, Encoder]:
        columns, positions = self.parts.columns, np.arange(len(self.parts.columns))
        if len(columns) > MOST_TREE_COLUMNS:
            positions = np.sort(np.argsort(-self._linear[1], kind="stable")[:MOST_TREE_COLUMNS])
            columns = columns.take(positions)
        return positions, columns, self._encoder(columns)

    @unlocked_cached_property
    def _linear(self) -> tuple[Floats, Floats]:
        """The scores, and each column's `_association`."""
        columns, rows = self.parts.columns, len(self.known)
        if len(columns) > max(MOST_TREE_COLUMNS, rows):
            return self._rotated_scores()
        encoder = self._encoder(columns) if len(columns) > MOST_TREE_COLUMNS else self._for_trees[2]
        return self._standardised(columns, encoder)

    def _rotated_scores(self) -> tuple[Floats, Floats]:
        """`_linear` for more columns than training rows, a block of columns at a time.

        Under a ridge penalty, only the products of rows matter. So the rows' coordinates in the
        space that the training rows span give the very same model as all the inputs would.
        """
        columns, rows = self.parts.columns, len(self.known)
        products, strengths = np.zeros((columns.rows, rows)), []
        blocks = 1 + len(columns) // max(_BLOCK_CELLS // columns.rows, MOST_TREE_COLUMNS)
        for positions in np.array_split(np.arange(len(columns)), blocks):
            block = columns.take(positions)
            scores, strength = self._standardised(block, self._encoder(block))
            train, held_out = np.split(scores, [rows])
            products[:rows] += train @ train.T  # Being symmetric, this takes half the time.
            products[rows:] += held_out @ train.T
            strengths.append(strength)
        variances, axes = np.linalg.eigh(products[:rows])
        scales = np.sqrt(np.maximum(variances, 1e-9 * max(variances[-1], 1)))
        return products @ (axes / scales), np.concatenate(strengths)

    def _encoder(self, columns: Columns) -> Encoder:
        return fit_encoder(replace(columns, matrix=columns.matrix[: len(self.known)]))

    def _standardised(self, columns: Columns, encoder: Encoder) -> tuple[Floats, Floats]:
        scores = encoder.standardised(columns)
        scores.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=scores)
        strength = np.zeros(len(columns))
        np.maximum.at(strength, encoder.owners, self._association(scores[: len(self.known)]))
        return scores, strength

    def _association(self, inputs: Any) -> Floats:
        """How steeply the loss of the blind guess falls along each input, at unit length."""
        slopes = np.linalg.norm(inputs.T @ self.known.blind_gradient(), axis=1)
        if sparse.issparse(inputs):
            squares = np.asarray(inputs.power(2).sum(axis=0)).ravel()
        else:
            squares = np.einsum("ij,ij->j", inputs, inputs)
        return np.asarray(slopes / np.sqrt(squares + 1))
