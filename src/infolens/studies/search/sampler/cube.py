"""Optuna's parameters as points of the unit cube, where the Gaussian process works."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from infolens.core.arrays import Floats

Parameters = dict[str, Any]
Conditions = Mapping[str, tuple[str, int]]
"""Parameters that have an effect only where another, an integer, has at least some value."""


class _NumberAxis:
    """One coordinate. Each value on a grid owns a cell of it, the end values included."""

    width = 1
    length_scale = 0.3

    def __init__(self, distribution: FloatDistribution | IntDistribution) -> None:
        self.distribution = distribution
        self.continuous = distribution.step is None
        half_step = (distribution.step or 0) / 2
        self.start = self._warp(distribution.low - half_step)
        self.length = self._warp(distribution.high + half_step) - self.start

    def _warp(self, values: Any) -> Any:
        return np.log(values) if self.distribution.log else values

    def encode(self, values: Floats) -> Floats:
        return np.asarray((self._warp(values) - self.start) / self.length)[:, None]

    def decode(self, coordinates: Floats) -> Floats:
        low, high, step = self.distribution.low, self.distribution.high, self.distribution.step
        values = self.start + coordinates[:, 0] * self.length
        if self.distribution.log:
            values = np.exp(values)
        if step is not None:
            values = low + np.round((values - low) / step) * step
        return np.asarray(np.clip(values, low, high))


class _ChoiceAxis:
    """One coordinate a choice, so that no two choices are closer than any others."""

    continuous = False
    length_scale = 0.75  # Choices lie √2 apart, yet what holds for one mostly holds for the others.

    def __init__(self, distribution: CategoricalDistribution) -> None:
        self.distribution = distribution
        self.width = len(distribution.choices)

    def encode(self, values: Floats) -> Floats:
        return np.eye(self.width).take(values.astype(int), axis=0)

    def decode(self, coordinates: Floats) -> Floats:
        return np.asarray(coordinates.argmax(axis=1), dtype=float)


class Cube:
    """A search space laid out on the unit cube. A uniform point is a uniform draw from it.

    Settings that differ only in parameters which the `conditions` switch off share one point.

    Attributes
    ----------
    dimensions : int
    widths : list of int
        How many coordinates each parameter has.
    continuous, length_scales : ndarray of shape (dimensions,)
        Whether a coordinate has no grid, and how far along it a loss is expected to stay alike.
    """

    def __init__(
        self, space: Mapping[str, BaseDistribution], conditions: Conditions | None = None
    ) -> None:
        self._conditions = conditions or {}
        self._axes: dict[str, tuple[_NumberAxis | _ChoiceAxis, slice]] = {}
        self.dimensions = 0
        for name, distribution in space.items():
            axis: _NumberAxis | _ChoiceAxis
            if isinstance(distribution, CategoricalDistribution):
                axis = _ChoiceAxis(distribution)
            else:
                assert isinstance(distribution, FloatDistribution | IntDistribution)
                axis = _NumberAxis(distribution)
            self._axes[name] = axis, slice(self.dimensions, self.dimensions + axis.width)
            self.dimensions += axis.width
        axes = [axis for axis, _ in self._axes.values()]
        self.widths = [axis.width for axis in axes]
        self.continuous = np.repeat([axis.continuous for axis in axes], self.widths)
        # Distances grow with the root of the number of parameters, so the length scales do too.
        scales = [axis.length_scale * np.sqrt(len(axes)) for axis in axes]
        self.length_scales = np.repeat(scales, self.widths)

    def encode(self, settings: list[Parameters]) -> Floats:
        """The points (n, dimensions) of n settings of the parameters."""
        points = np.empty((len(settings), self.dimensions))
        for name, (axis, columns) in self._axes.items():
            values = [axis.distribution.to_internal_repr(setting[name]) for setting in settings]
            points[:, columns] = axis.encode(np.array(values, dtype=float))
        return self._centre_idle(points)

    def decode(self, point: Floats) -> Parameters:
        """The setting in whose cell `point` lies."""
        return {
            name: axis.distribution.to_external_repr(float(axis.decode(point[None, columns])[0]))
            for name, (axis, columns) in self._axes.items()
        }

    def snap(self, points: Floats) -> Floats:
        """Move `points` (n, dimensions) to the nearest ones that stand for real settings."""
        axes = self._axes.values()
        return self._centre_idle(
            np.hstack([axis.encode(axis.decode(points[:, columns])) for axis, columns in axes])
        )

    def _centre_idle(self, points: Floats) -> Floats:
        """Put each parameter that has no effect at the mean of its values."""
        for name, (switch, least) in self._conditions.items():
            axis, columns = self._axes[switch]
            is_idle = axis.decode(points[:, columns]) < least
            axis, columns = self._axes[name]
            points[is_idle, columns] = 1 / max(axis.width, 2)
        return points


def quantile(distribution: BaseDistribution, share: float) -> Any:
    """The value below which this `share`, in [0, 1), of a parameter's random draws lies."""
    if isinstance(distribution, CategoricalDistribution):
        return distribution.choices[int(share * len(distribution.choices))]
    return Cube({"only": distribution}).decode(np.array([share]))["only"]
