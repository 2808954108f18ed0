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
from infolens.models.threads import fitting_quietly


@stored("tree")
@dataclass(frozen=True, eq=False)
class Tree:
    """Each node's split, and each leaf's answer.

    A row goes to the second of a node's `children` if its `feature` is above the `threshold`. A
    leaf has −1 for its children. Most leaves hold few of the classes, so the nodes' answers are a
    CSR matrix, given by its `values`, their `outputs`, and each node's `starts`.
    """

    feature: Array
    threshold: Floats
    children: Array
    values: Floats
    outputs: Array
    starts: Array

    @classmethod
    def of(cls, grown: Any) -> "Tree":
        """Copy the `tree_` of a scikit-learn model."""
        children = np.column_stack([grown.children_left, grown.children_right]).astype(np.int32)
        answers = grown.value[:, 0]
        nodes, outputs = np.nonzero((answers != 0) & (children[:, :1] < 0))
        starts = np.append(0, np.cumsum(np.bincount(nodes, minlength=len(children))))
        splits = grown.feature.astype(np.int32), grown.threshold.copy(), children
        return cls(
            *splits, answers[nodes, outputs], outputs.astype(np.int32), starts.astype(np.int32)
        )

    def answers(self, inputs: Floats, outputs: int) -> Floats:
        """Those of the leaf that each row reaches. `inputs` are contiguous."""
        leaves, rows = np.zeros(len(inputs), np.intp), np.arange(len(inputs))
        cells, children, nodes = inputs.ravel(), self.children.ravel(), leaves.copy()
        for _ in range(len(self.feature)):  # Even the nodes of a damaged file cannot loop for ever.
            if not (splitting := children.take(2 * nodes) >= 0).all():
                leaves[rows] = nodes
                rows, nodes = rows[splitting], nodes[splitting]
            if not len(rows):
                break
            values = cells.take(rows * inputs.shape[1] + self.feature.take(nodes))
            nodes = children.take(2 * nodes + (values > self.threshold.take(nodes)))
        shape = len(self.feature), outputs
        by_node = sparse.csr_matrix((self.values, self.outputs, self.starts), shape)
        by_node.check_format()
        return np.asarray(by_node[leaves].toarray())


@stored("forest")
@dataclass(frozen=True, eq=False)
class Trees:
    """The mean of some `trees`. Classes have `shares` of the rows, and a `floor`."""

    trees: tuple[Tree, ...]
    shares: Floats | None = None
    floor: float = 0

    def predict(self, inputs: Floats) -> Floats:
        inputs = np.ascontiguousarray(inputs, np.float32)
        outputs = 1 if self.shares is None else len(self.shares)
        total = np.zeros((len(inputs), outputs))
        for tree in self.trees:
            total += tree.answers(inputs, outputs)
        if self.shares is None:
            return total[:, 0] / len(self.trees)
        # This is as if one more tree had made the blind guess.
        return np.asarray(np.log((total + self.shares) / (len(self.trees) + 1) + self.floor))


@dataclass(frozen=True, eq=False)
class Forest(TreeEstimator):
    """Extremely randomised trees on inputs that stand for so many `columns`, and have no gaps."""

    columns: int
    trees: int = 40

    def classify(self, codes: Integers) -> Trees:
        sizes = np.bincount(codes, self.weights)
        # A leaf must fit in a class.
        leaf = max(round(min(self._leaf_rows, len(codes) / len(sizes) / 4)), 1)
        return Trees(self._grown(ExtraTreeClassifier, codes, leaf), sizes / len(codes), self.floor)

    def regress(self, values: Floats) -> Trees:
        return Trees(self._grown(ExtraTreeRegressor, values, max(round(self._leaf_rows), 2)))

    @property
    def _leaf_rows(self) -> float:
        """Few columns need large leaves to average out noise."""
        return float(math.sqrt(len(self.train)) / self.columns**1.5)

    def _grown(self, kind: Any, y: Any, leaf: int) -> tuple[Tree, ...]:
        """One is grown at a time: many classes make each large until it is copied."""
        train, trees = np.ascontiguousarray(self.train, np.float32), []
        model = kind(
            min_samples_leaf=leaf,
            max_features=min(train.shape[1], 4 + math.isqrt(train.shape[1])),
            random_state=np.random.RandomState(self.seed),
        )
        with fitting_quietly(), config_context(skip_parameter_validation=True):
            for _ in range(self.trees):
                model.fit(train, y, self.weights, check_input=False)
                trees.append(Tree.of(model.tree_))
                self.split_gains[:] += model.tree_.compute_feature_importances(normalize=False)
        return tuple(trees)
