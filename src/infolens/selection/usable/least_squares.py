"""A linear model that can be fitted again without any one unit at almost no cost."""

from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Booleans, Floats, Integers


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """Ridge regression on centred inputs. It is a `Predictor`.

    It predicts the held-out rows from all its inputs, and then again without each of the `omitted`
    sets of inputs. `products` holds the weighted products of the training inputs, XᵀWX, and
    `weighed` is WX.
    """

    weighed: Floats
    products: Floats
    held_out: Floats
    omitted: list[Booleans]

    @property
    def queries(self) -> int:
        return len(self.held_out) * (1 + len(self.omitted))

    def classify(self, codes: Integers) -> Floats:
        """The first Newton step of logistic regression. Calibration finds the step's length."""
        indicators = codes[:, np.newaxis] == np.arange(codes.max() + 1)
        shares = indicators.mean(axis=0)
        return np.asarray(np.log(shares) + self._fitted(indicators / shares))

    def regress(self, values: Floats) -> Floats:
        return np.asarray(values.mean() + self._fitted(values[:, np.newaxis])[:, 0])

    def _fitted(self, y: Floats) -> Floats:
        width = len(self.products)
        inverse = np.linalg.inv(self.products + max(width / 10, 1) * np.eye(width))
        slopes = inverse @ (self.weighed.T @ (y - y.mean(axis=0)))
        # The slopes under the constraint that some of them are zero.
        refits = [
            slopes - inverse[:, own] @ np.linalg.solve(inverse[np.ix_(own, own)], slopes[own])
            for own in self.omitted
        ]
        fitted = self.held_out @ np.hstack([slopes, *refits])
        return np.vstack(np.hsplit(fitted, 1 + len(refits)))
