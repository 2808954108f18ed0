"""scikit-learn's linear models and trees, each holding the inputs of one fold.

They are `Predictor`s: a target asks them to classify or to regress, as its kind requires.
"""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from infolens.core.arrays import Booleans, Floats, Integers
from infolens.datasets.splits import fold_rows
from infolens.scoring.engine import judge
from infolens.targets.classes import Classes

MANY_CLASSES_WARNING = "The number of unique classes"
"""How scikit-learn's doubt about small classes starts. The task is settled by then."""

_FOREST_TREES = 40
_BOOSTING_ROUNDS = (16, 80)


@dataclass(frozen=True, eq=False)
class _Estimator:
    """`train` and `held_out` are the inputs, of shape (rows, inputs)."""

    train: Floats
    held_out: Floats
    seed: int

    @property
    def queries(self) -> int:
        return len(self.held_out)

    def _log_probabilities(self, model: Any, codes: Integers) -> Floats:
        # An input on which the solver is slow to converge is one that is hard to learn from.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            warnings.filterwarnings("ignore", MANY_CLASSES_WARNING)
            return self._logs(model.fit(self.train, codes).predict_proba(self.held_out))

    def _logs(self, probabilities: Floats) -> Floats:
        """A tenth of a row is added to each class, so that none is ever ruled out."""
        return np.asarray(np.log(probabilities + 0.1 / len(self.train)))


@dataclass(frozen=True, eq=False)
class Linear(_Estimator):
    """Logistic or ridge regression. Of several `penalties`, the training rows choose one."""

    penalties: Sequence[float]
    iterations: int = 100

    def classify(self, codes: Integers) -> Floats:
        penalty, *others = self.penalties
        if others:
            penalty = max(self.penalties, key=lambda penalty: self._validated(penalty, codes))
        model = LogisticRegression(C=1 / penalty, max_iter=self.iterations)
        return self._log_probabilities(model, codes)

    def regress(self, values: Floats) -> Floats:
        model = RidgeCV(self.penalties) if len(self.penalties) > 1 else Ridge(self.penalties[0])
        return np.asarray(model.fit(self.train.astype(np.float64), values).predict(self.held_out))

    def _validated(self, penalty: float, codes: Integers) -> float:
        """The information that one penalty gets on a quarter of the training rows."""
        target = Classes(("class",), codes, levels=tuple(map(str, range(codes.max() + 1))))
        fit, check = fold_rows(target, 4, random_state=self.seed)[0]
        model = Linear(self.train[fit], self.train[check], self.seed, [penalty], self.iterations)
        known = target.take(fit)
        held_out = judge(known.predict_with(model), check, known.blind_guess(), target)
        return float(held_out.pointwise.mean())


@dataclass(frozen=True, eq=False)
class Forest(_Estimator):
    """Extremely randomised trees on inputs that stand for so many `columns`, and have no gaps."""

    columns: int

    def classify(self, codes: Integers) -> Floats:
        sizes = np.bincount(codes)
        # A leaf must fit in a class.
        leaf = max(round(min(self._leaf_rows, len(codes) / len(sizes) / 4)), 1)
        total = self._grown(ExtraTreeClassifier, "predict_proba", codes, leaf)
        # This is as if one more tree had made the blind guess.
        return self._logs((total + sizes / len(codes)) / (_FOREST_TREES + 1))

    def regress(self, values: Floats) -> Floats:
        leaf = max(round(self._leaf_rows), 2)
        return self._grown(ExtraTreeRegressor, "predict", values, leaf) / _FOREST_TREES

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
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", MANY_CLASSES_WARNING)
            for _ in range(_FOREST_TREES):
                tree.fit(train, y, check_input=False)
                total += getattr(tree, method)(held_out, check_input=False)
        return np.asarray(total)


@dataclass(frozen=True, eq=False)
class Boosting(_Estimator):
    """Gradient-boosted trees, which take gaps and the `categorical` inputs' codes as they are.

    Each round grows a tree for every class, so the rounds follow from a budget of `trees`.
    """

    trees: int
    categorical: Booleans | None = None

    def classify(self, codes: Integers) -> Floats:
        model = HistGradientBoostingClassifier(**self._settings(int(codes.max()) + 1))
        return self._log_probabilities(model, codes)

    def regress(self, values: Floats) -> Floats:
        model = HistGradientBoostingRegressor(**self._settings(1))
        return np.asarray(model.fit(self.train, values).predict(self.held_out))

    def _settings(self, classes: int) -> dict[str, Any]:
        rows, inputs = self.train.shape
        rounds = int(np.clip(self.trees // classes, *_BOOSTING_ROUNDS))
        has_codes = self.categorical is not None and self.categorical.any()
        return {
            "learning_rate": min(12 / rounds, 0.4),
            "max_iter": rounds,
            "max_leaf_nodes": int(np.clip(rows // 200, 6, 31)),
            "min_samples_leaf": min(20, rows // 10 + 1),
            "max_bins": 255 if has_codes or inputs < 50 else 31,
            "l2_regularization": 1.0,
            "categorical_features": self.categorical,
            "early_stopping": False,
            "random_state": self.seed,
        }
