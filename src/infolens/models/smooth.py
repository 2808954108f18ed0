"""A smooth model: a network with one hidden layer, fitted by L-BFGS.

Trees approximate a smooth function by steps, and a linear model cannot bend. Where the noise is
low, this beats both by far. The penalty on each input is the length of all its weights (a group
lasso), so the network learns to ignore the inputs that tell nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.state import stored
from infolens.models.estimators import Coefficients, SeededEstimator, row_products

_UNITS = 24
_ROUNDING = 0.01  # makes the group lasso smooth at zero
_DAMPING = 0.05  # of the penalty: directions with less variance than this are not whitened

_Loss = Callable[[Array], tuple[Array, Array]]
"""Each row's loss and its gradient, given outputs of shape (outputs, rows)."""


@stored("smooth-network")
@dataclass(frozen=True, eq=False)
class SmoothNetwork:
    """Hidden units with their `slopes` and `biases`. The `head` sees the inputs and the units."""

    slopes: Floats
    biases: Floats
    head: Coefficients

    def predict(self, inputs: Floats) -> Floats:
        units = np.tanh(row_products(inputs, self.slopes) + self.biases)
        return self.head.predict(np.hstack([inputs, units]))


@dataclass(frozen=True, eq=False)
class Network(SeededEstimator):
    """The mean of so many `copies` of a network on standardised inputs, each from its own start."""

    penalty: float
    iterations: int
    copies: int = 1

    def classify(self, codes: Integers) -> SmoothNetwork:
        indicators = (codes == np.arange(codes.max() + 1)[:, np.newaxis]).astype(np.float32)

        def loss(logits: Array) -> tuple[Array, Array]:
            logits = logits - logits.max(axis=0)
            odds = np.exp(logits)
            total = odds.sum(axis=0)
            return np.log(total) - (logits * indicators).sum(axis=0), odds / total - indicators

        return self._fitted(loss, np.log(indicators.mean(axis=1)), self.floor)

    def regress(self, values: Floats) -> SmoothNetwork:
        wanted = values.astype(np.float32)

        def loss(outputs: Array) -> tuple[Array, Array]:
            errors = outputs - wanted
            return errors[0] ** 2 / 2, errors

        return self._fitted(loss, values.mean(keepdims=True), None)

    def _fitted(self, loss: _Loss, baseline: Floats, floor: float | None) -> SmoothNetwork:
        """The copies' units stand side by side in one wider network."""
        rng = np.random.default_rng(self.seed)
        layers = [self._trained(loss, baseline, rng) for _ in range(self.copies)]
        hidden = np.vstack([first[:_UNITS] for first, _ in layers]).T
        direct = np.mean([first[_UNITS:] for first, _ in layers], axis=0).T
        onward = np.hstack([second for _, second in layers]).T / self.copies
        slopes = np.ascontiguousarray(np.vstack([direct[:-1], onward]))
        head = Coefficients(slopes, direct[-1].copy(), floor)
        return SmoothNetwork(hidden[:-1].copy(), hidden[-1].copy(), head)

    def _trained(
        self, loss: _Loss, baseline: Floats, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """The weights from the inputs and a 1 to the units and the outputs, and from the units."""
        whitening, outputs = self._whitening, len(baseline)
        width = len(whitening)
        slopes = rng.normal(0, 0.5 / width**0.5, (_UNITS, width))
        slopes[:, -1] = rng.normal(0, 0.5, _UNITS)
        direct = np.column_stack([np.zeros((outputs, width - 1)), baseline])
        first = np.vstack([slopes @ np.linalg.inv(whitening), direct])
        start = np.append(first, rng.normal(0, 0.1, (outputs, _UNITS)))

        def layers(weights: Floats) -> tuple[Floats, Floats]:
            return weights[: first.size].reshape(-1, width), weights[first.size :].reshape(
                -1, _UNITS
            )

        def cost(weights: Floats) -> tuple[float, Floats]:
            total, gradient = self._error(loss, *layers(weights.astype(np.float32)))
            size, pull = self._size(*layers(weights))
            rows = len(self.train)
            return (total + self.penalty * size) / rows, (gradient + self.penalty * pull) / rows

        limits = {"maxiter": self.iterations, "ftol": 1e-7, "gtol": 1e-7}
        found, onward = layers(minimize(cost, start, jac=True, method="L-BFGS-B", options=limits).x)
        return found @ whitening, onward

    def _error(self, loss: _Loss, first: Array, second: Array) -> tuple[float, Array]:
        """The summed loss and its gradient. One array holds the sums, and then their gradients."""
        sums = first @ self._inputs
        units = np.tanh(sums[:_UNITS], out=sums[:_UNITS])
        losses, errors = loss(sums[_UNITS:] + second @ units)
        if self.weights is not None:
            losses *= self.weights
            errors *= self.weights
        by_second = errors @ units.T
        np.subtract(1, np.square(units, out=units), out=units)
        units *= second.T @ errors if len(second) > 1 else second.T * errors
        sums[_UNITS:] = errors
        return float(losses.sum(dtype=float)), np.append(sums @ self._inputs.T, by_second)

    def _size(self, first: Floats, second: Floats) -> tuple[float, Floats]:
        """What is penalised, and its gradient. The biases are free."""
        to_inputs = self._whitening[:, :-1]
        slopes = first @ to_inputs
        lengths = np.sqrt((slopes**2).sum(axis=0) + _ROUNDING)
        size = lengths.sum() + (second**2).sum() / 2
        return float(size), np.append(slopes / lengths @ to_inputs.T, second)

    @cached_property
    def _whitening(self) -> Floats:
        """L-BFGS needs far fewer steps on inputs that are not correlated."""
        variances, axes = np.linalg.eigh(self.train.T @ self.train / len(self.train))
        whitening = np.eye(len(axes) + 1)
        whitening[:-1, :-1] = (axes / np.sqrt(variances.clip(0) + _DAMPING * self.penalty)).T
        return whitening

    @cached_property
    def _inputs(self) -> Array:
        """The whitened inputs and a 1, of shape (inputs + 1, rows)."""
        inputs = np.column_stack([self.train, np.ones(len(self.train))])
        return np.asarray(self._whitening @ inputs.T, np.float32)
