"""scikit-learn's linear models and trees, each holding the inputs of one fold.

They are `Predictor`s: a target asks them to classify or to regress, as its kind requires.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from infolens.core.arrays import Floats, Integers
from infolens.data.splits import fold_rows
from infolens.evaluation.engine import judge
from infolens.models.threads import fitting_quietly
from infolens.targets.classes import Classes


@dataclass(frozen=True, eq=False)
class _Estimator:
    """`train` and `held_out` are the inputs, of shape (rows, inputs). `weights` go with `train`."""

    train: Floats
    held_out: Floats
    seed: int
    weights: Floats | None = field(default=None, kw_only=True)

    @property
    def queries(self) -> int:
        return int(self.held_out.shape[0])

    def _logs(self, probabilities: Floats) -> Floats:
        """A tenth of a row is added to each class, so that none is ever ruled out."""
        return np.asarray(np.log(probabilities + 0.1 / self.train.shape[0]))


@dataclass(frozen=True, eq=False)
class Linear(_Estimator):
    """Logistic or ridge regression. Of several `penalties`, the training rows choose one.

    With a single penalty, the inputs may be sparse.
    """

    penalties: Sequence[float]
    iterations: int = 100

    def classify(self, codes: Integers) -> Floats:
        penalty, *others = self.penalties
        if others:
            penalty = max(self.penalties, key=lambda penalty: self._validated(penalty, codes))
        with fitting_quietly():
            model = LogisticRegression(C=1 / penalty, max_iter=self.iterations)
            return self._logs(
                model.fit(self.train, codes, self.weights).predict_proba(self.held_out)
            )

    def regress(self, values: Floats) -> Floats:
        model = RidgeCV(self.penalties) if len(self.penalties) > 1 else Ridge(self.penalties[0])
        model.fit(self.train.astype(np.float64), values, self.weights)
        return np.asarray(model.predict(self.held_out))

    def _validated(self, penalty: float, codes: Integers) -> float:
        """The information that one penalty gets on a quarter of the training rows."""
        target = Classes(("class",), codes, levels=tuple(map(str, range(codes.max() + 1))))
        fit, check = fold_rows(target, 4, random_state=self.seed)[0]
        model = Linear(self.train[fit], self.train[check], self.seed, [penalty], self.iterations)
        known = target.take(fit)
        held_out = judge(known.predict_with(model), check, known.blind_guess(), target)
        return float(held_out.pointwise.mean())


@dataclass(frozen=True, eq=False)
class TreeModel(_Estimator):
    """Trees, which also tell how much their splits on each input gained on the training rows."""

    @cached_property
    def split_gains(self) -> Floats:
        """The sum over all that this model has been taught."""
        return np.zeros(self.train.shape[1])


@dataclass(frozen=True, eq=False)
class Forest(TreeModel):
    """Extremely randomised trees on inputs that stand for so many `columns`, and have no gaps."""

    columns: int
    trees: int = 40

    def classify(self, codes: Integers) -> Floats:
        sizes = np.bincount(codes, self.weights)
        # A leaf must fit in a class.
        leaf = max(round(min(self._leaf_rows, len(codes) / len(sizes) / 4)), 1)
        total = self._grown(ExtraTreeClassifier, "predict_proba", codes, leaf)
        # This is as if one more tree had made the blind guess.
        return self._logs((total + sizes / len(codes)) / (self.trees + 1))

    def regress(self, values: Floats) -> Floats:
        leaf = max(round(self._leaf_rows), 2)
        return self._grown(ExtraTreeRegressor, "predict", values, leaf) / self.trees

    @property
    def _leaf_rows(self) -> float:
        """Few columns need large leaves to average out noise."""
        return float(math.sqrt(len(self.train)) / self.columns**1.5)

    def _grown(self, kind: Any, method: str, y: Any, leaf: int) -> Floats:
        """The trees' summed predictions. One is grown at a time: many classes make each large."""
        train, held_out = (np.ascontiguousarray(x, np.float32) for x in (self.train, self.held_out))
        tree = kind(
            min_samples_leaf=leaf,
            max_features=min(train.shape[1], 4 + math.isqrt(train.shape[1])),
            random_state=np.random.RandomState(self.seed),
        )
        total = 0.0
        with fitting_quietly(), config_context(skip_parameter_validation=True):
            for _ in range(self.trees):
                tree.fit(train, y, self.weights, check_input=False)
                total += getattr(tree, method)(held_out, check_input=False)
                self.split_gains[:] += tree.tree_.compute_feature_importances(normalize=False)
        return np.asarray(total)
