"""Extremely randomised trees, grown by scikit-learn and kept as arrays of nodes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.state import stored
from infolens.models.estimators import TreeEstimator
from infolens.models.forest_kernels import add_answers
from infolens.models.threads import fitting_quietly
from infolens.targets.base import Fitted, Target

_MOST_EXACT_CLASSES = 100
_MIXTURES = 16


@stored("tree")
@dataclass(frozen=True, eq=False)
class Tree:
    """Each node's split, and each leaf's answer.

    A row goes to the second of a node's `children` if its `feature` is above the `threshold`. A
    leaf is its own child. Most leaves hold few of the classes, so the nodes' answers are a
    CSR matrix, given by its `values`, their `outputs`, and each node's `starts`.
    """

    feature: Array
    threshold: Floats
    children: Array
    values: Floats
    outputs: Array
    starts: Array

    @classmethod
    def of(cls, grown: Any, inputs: Array, labels: Any, weights: Floats | None) -> "Tree":
        """Copy the `tree_` of a scikit-learn model. A leaf answers with its rows' mean `labels`.

        Those are a COO matrix of shape (rows, outputs), for the training rows' `inputs`.
        """
        children = np.column_stack([grown.children_left, grown.children_right]).astype(np.int32)
        leaves = np.flatnonzero(children[:, 0] < 0)
        children[leaves] = leaves[:, np.newaxis]
        reached, width = grown.apply(inputs), labels.shape[1]
        cells, places = np.unique(reached[labels.row] * width + labels.col, return_inverse=True)
        sums = np.bincount(places, labels.data * (1 if weights is None else weights[labels.row]))
        nodes, outputs = np.divmod(cells, width)
        starts = np.append(0, np.cumsum(np.bincount(nodes, minlength=len(children))))
        return cls(
            np.maximum(grown.feature, 0).astype(np.int32),
            grown.threshold.copy(),
            children,
            sums / np.bincount(reached, weights)[nodes],
            outputs.astype(np.int32),
            starts.astype(np.int32),
        )

    def add_answers(self, columns: Floats, totals: Floats) -> None:
        """Add the answers for `columns` of shape (inputs, rows) to `totals` of (rows, outputs)."""
        nodes = self.feature, self.threshold, self.children, self.values, self.outputs, self.starts
        rows, spans = np.arange(len(totals), dtype=np.uint32), np.zeros((len(self.feature), 2), int)
        add_answers(columns, *nodes, totals, rows, spans)


@stored("forest")
@dataclass(frozen=True, eq=False)
class Trees:
    """The mean of some `trees`. Classes have `shares` of the rows, and a `floor`.

    So do the labels of a `multilabel` target, whose predictions are log odds.
    """

    trees: tuple[Tree, ...]
    shares: Floats | None = None
    floor: float = 0
    multilabel: bool = False

    def predict(self, inputs: Floats) -> Floats:
        columns = np.ascontiguousarray(inputs.T, np.float32)
        total = np.zeros((len(inputs), 1 if self.shares is None else len(self.shares)))
        for tree in self.trees:
            tree.add_answers(columns, total)
        if self.shares is None:
            return np.asarray(total[:, 0] / len(self.trees))
        # This is as if one more tree had made the blind guess.
        shares = (total + self.shares) / (len(self.trees) + 1)
        against = np.log(1 - shares + self.floor) if self.multilabel else 0
        return np.asarray(np.log(shares + self.floor) - against)


@dataclass(frozen=True, eq=False)
class Forest(TreeEstimator):
    """Extremely randomised trees on inputs that stand for so many `columns`, and have no gaps."""

    columns: int
    trees: int = 40

    def taught(self, known: Target) -> Fitted:
        """The labels of a multilabel target share one set of trees."""
        if len(known.names) == 1 or not known.discrete:
            return known.fit(self)
        labels, leaf = sparse.coo_matrix(known.values), max(round(self._leaf_rows), 3)
        trees = self._grown(ExtraTreeRegressor, self._sketch(labels), labels, leaf)
        return Trees(trees, known.mean(known.values), self.floor, multilabel=True)

    def classify(self, codes: Integers) -> Trees:
        sizes, rows = np.bincount(codes, self.weights), len(codes)
        labels = sparse.coo_matrix((np.ones(rows), (np.arange(rows), codes)))
        # A leaf must fit in a class.
        leaf = max(round(min(self._leaf_rows, rows / len(sizes) / 4)), 1)
        if len(sizes) > _MOST_EXACT_CLASSES:
            trees = self._grown(ExtraTreeRegressor, self._sketch(labels), labels, leaf)
        else:
            trees = self._grown(ExtraTreeClassifier, codes, labels, leaf)
        return Trees(trees, sizes / rows, self.floor)

    def regress(self, values: Floats) -> Trees:
        labels, leaf = sparse.coo_matrix(values[:, np.newaxis]), max(round(self._leaf_rows), 2)
        return Trees(self._grown(ExtraTreeRegressor, values, labels, leaf))

    def _sketch(self, labels: Any) -> Floats:
        """A few random mixtures of many outputs choose splits nearly as well (Joly et al. 2014)."""
        mixtures = np.random.default_rng(self.seed).normal(size=(labels.shape[1], _MIXTURES))
        return np.asarray(labels @ mixtures)

    @property
    def _leaf_rows(self) -> float:
        """Few columns need large leaves to average out noise."""
        return float(math.sqrt(len(self.train)) / self.columns**1.5)

    def _grown(self, kind: Any, y: Any, labels: Any, leaf: int) -> tuple[Tree, ...]:
        """The splits follow `y`. One is grown at a time: each is large until it is copied."""
        train, trees = np.ascontiguousarray(self.train, np.float32), []
        model = kind(
            min_samples_leaf=leaf,
            max_features=min(train.shape[1], 4 + math.isqrt(train.shape[1])),
            random_state=np.random.RandomState(self.seed),
        )
        with fitting_quietly(), config_context(skip_parameter_validation=True):
            for _ in range(self.trees):
                model.fit(train, y, self.weights, check_input=False)
                trees.append(Tree.of(model.tree_, train, labels, self.weights))
                self.split_gains[:] += model.tree_.compute_feature_importances(normalize=False)
        return tuple(trees)
