"""Logistic and ridge regression, by scikit-learn, and what all estimators share.

An `Estimator` holds the inputs of training rows. A target asks it to classify or to regress, as its
task requires, and gets a fitted model of plain arrays.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV

from infolens.core.arrays import Floats, Integers
from infolens.core.state import stored
from infolens.data.splits import fold_rows
from infolens.models.threads import fitting_quietly
from infolens.targets.classes import Classes


@dataclass(frozen=True, eq=False)
class SeededEstimator:
    """`train` holds the inputs, of shape (rows, inputs), and `weights` how much each row counts."""

    train: Floats
    seed: int
    weights: Floats | None = field(default=None, kw_only=True)

    @property
    def floor(self) -> float:
        """A tenth of a row is added to each class's probability, so that none is ever ruled out."""
        return float(0.1 / self.train.shape[0])


@dataclass(frozen=True, eq=False)
class TreeEstimator(SeededEstimator):
    """Trees, which also tell how much their splits on each input gained on the training rows."""

    @cached_property
    def split_gains(self) -> Floats:
        """The sum over all that this estimator has been taught."""
        return np.zeros(self.train.shape[1])


def row_products(inputs: Any, slopes: Floats) -> Floats:
    """`inputs @ slopes`. A product for each row is rounded alike in a batch of any size."""
    if sparse.issparse(inputs):
        return np.asarray(inputs @ slopes)
    return np.asarray(np.ascontiguousarray(inputs)[:, np.newaxis] @ slopes)[:, 0]


@stored("linear")
@dataclass(frozen=True, eq=False)
class Coefficients:
    """`slopes` of shape (inputs, outputs). A classifier has a `floor` for its probabilities."""

    slopes: Floats
    intercepts: Floats
    floor: float | None = None

    def predict(self, inputs: Any) -> Floats:
        scores = row_products(inputs, self.slopes) + self.intercepts
        if self.floor is None:
            return np.asarray(scores[:, 0])
        return np.asarray(np.log(softmax(scores, axis=1) + self.floor))


@dataclass(frozen=True, eq=False)
class Discriminant(SeededEstimator):
    """Linear discriminant analysis, with a `penalty` on the covariance within the classes.

    It takes one pass where logistic regression takes fifty, and needs fewer rows of each class.
    """

    penalty: float

    def classify(self, codes: Integers) -> Coefficients:
        rows, width = self.train.shape
        weights = np.ones(rows) if self.weights is None else self.weights
        sizes = np.bincount(codes, weights)
        means = sparse.csr_array((weights / sizes[codes], (codes, np.arange(rows)))) @ self.train
        within = self.train - means[codes]
        scatter = (within.T * weights) @ within + self.penalty * np.eye(width)
        slopes = np.linalg.solve(scatter / max(rows - len(sizes), 1), means.T)
        intercepts = np.log(sizes) - (slopes * means.T).sum(axis=0) / 2
        return Coefficients(np.ascontiguousarray(slopes), intercepts, self.floor)

    def regress(self, values: Floats) -> Coefficients:
        return Linear(self.train, self.seed, [self.penalty], weights=self.weights).regress(values)


@dataclass(frozen=True, eq=False)
class Linear(SeededEstimator):
    """Logistic or ridge regression. Of several `penalties`, the training rows choose one.

    With a single penalty, the inputs may be sparse.
    """

    penalties: Sequence[float]
    iterations: int = 100

    def classify(self, codes: Integers) -> Coefficients:
        penalty, *others = self.penalties
        if others:
            penalty = max(self.penalties, key=lambda penalty: self._validated(penalty, codes))
        model = LogisticRegression(C=1 / penalty, max_iter=self.iterations)
        with fitting_quietly():
            model.fit(self.train, codes, self.weights)
        slopes, intercepts = model.coef_, model.intercept_
        if len(slopes) == 1:  # Of two classes, the first has a logit of zero.
            slopes, intercepts = np.pad(slopes, ((1, 0), (0, 0))), np.pad(intercepts, (1, 0))
        return Coefficients(np.ascontiguousarray(slopes.T), intercepts, self.floor)

    def regress(self, values: Floats) -> Coefficients:
        model = RidgeCV(self.penalties) if len(self.penalties) > 1 else Ridge(self.penalties[0])
        model.fit(self.train.astype(np.float64), values, self.weights)
        return Coefficients(model.coef_.reshape(-1, 1), np.atleast_1d(model.intercept_))

    def _validated(self, penalty: float, codes: Integers) -> float:
        """The information that one penalty gets on a quarter of the training rows."""
        target = Classes(("class",), codes, levels=tuple(map(str, range(codes.max() + 1))))
        fit, check = fold_rows(target, 4, random_state=self.seed)[0]
        known, labels = target.take(fit), target.take(check)
        model = known.fit(Linear(self.train[fit], self.seed, [penalty], self.iterations))
        guess = known.blind_guess()
        calibrated = labels.calibrated(model.predict(self.train[check]), guess)
        return float(labels.pointwise_information(calibrated, guess).mean())
