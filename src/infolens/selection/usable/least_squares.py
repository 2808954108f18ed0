"""A linear model that can be fitted again without any one unit at almost no cost."""

from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Booleans, Floats, Integers


@dataclass(frozen=True, eq=False)
class Omissions:
    """Rows' `inputs` as they are, and then again without each of the `omitted` sets of inputs."""

    inputs: Floats
    omitted: list[Booleans]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.inputs) * (1 + len(self.omitted)), self.inputs.shape[1]


@dataclass(frozen=True, eq=False)
class _Solution:
    """The `slopes` from all the inputs, with the `inverse` of their penalised products."""

    inverse: Floats
    slopes: Floats
    intercepts: Floats

    def predict(self, inputs: Omissions) -> Floats:
        inverse, slopes = self.inverse, self.slopes
        # The slopes under the constraint that some of them are zero.
        refits = [
            slopes - inverse[:, own] @ np.linalg.solve(inverse[np.ix_(own, own)], slopes[own])
            for own in inputs.omitted
        ]
        fitted = inputs.inputs @ np.column_stack([slopes, *refits])
        stacked = np.vstack(np.hsplit(fitted, 1 + len(refits))) + self.intercepts
        return np.asarray(stacked[:, 0] if slopes.ndim == 1 else stacked)


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """An `Estimator`: ridge regression on centred inputs, whose models take `Omissions`.

    `products` holds the weighted products of the training inputs, XᵀWX, and `weighed` is WX.
    """

    weighed: Floats
    products: Floats

    def classify(self, codes: Integers) -> _Solution:
        """The first Newton step of logistic regression. Calibration finds the step's length."""
        indicators = codes[:, np.newaxis] == np.arange(codes.max() + 1)
        shares = indicators.mean(axis=0)
        return self._solved(indicators / shares, np.log(shares))

    def regress(self, values: Floats) -> _Solution:
        return self._solved(values, values.mean(keepdims=True))

    def _solved(self, y: Floats, intercepts: Floats) -> _Solution:
        width = len(self.products)
        inverse = np.linalg.inv(self.products + max(width / 10, 1) * np.eye(width))
        return _Solution(inverse, inverse @ (self.weighed.T @ (y - y.mean(axis=0))), intercepts)
