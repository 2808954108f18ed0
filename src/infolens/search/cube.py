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


class _NumberAxis:
    """One coordinate. Each value on a grid owns a cell of it, the end values included."""

    width = 1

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

    def __init__(self, distribution: CategoricalDistribution) -> None:
        self.distribution = distribution
        self.width = len(distribution.choices)

    def encode(self, values: Floats) -> Floats:
        return np.eye(self.width).take(values.astype(int), axis=0)

    def decode(self, coordinates: Floats) -> Floats:
        return np.asarray(coordinates.argmax(axis=1), dtype=float)


class Cube:
    """A search space laid out on the unit cube. A uniform point is a uniform draw from it."""

    def __init__(self, space: Mapping[str, BaseDistribution]) -> None:
        self._axes: list[tuple[str, _NumberAxis | _ChoiceAxis, slice]] = []
        self.dimensions = 0
        for name, distribution in space.items():
            axis: _NumberAxis | _ChoiceAxis
            if isinstance(distribution, CategoricalDistribution):
                axis = _ChoiceAxis(distribution)
            else:
                assert isinstance(distribution, FloatDistribution | IntDistribution)
                axis = _NumberAxis(distribution)
            self._axes.append((name, axis, slice(self.dimensions, self.dimensions + axis.width)))
            self.dimensions += axis.width
        self.continuous = np.array(
            [axis.continuous for _, axis, _ in self._axes for _ in range(axis.width)]
        )

    def encode(self, settings: list[Parameters]) -> Floats:
        """The points (n, dimensions) of n settings of the parameters."""
        points = np.empty((len(settings), self.dimensions))
        for name, axis, columns in self._axes:
            values = [axis.distribution.to_internal_repr(setting[name]) for setting in settings]
            points[:, columns] = axis.encode(np.array(values, dtype=float))
        return points

    def decode(self, point: Floats) -> Parameters:
        """The setting in whose cell `point` lies."""
        return {
            name: axis.distribution.to_external_repr(float(axis.decode(point[None, columns])[0]))
            for name, axis, columns in self._axes
        }

    def snap(self, points: Floats) -> Floats:
        """Move `points` (n, dimensions) to the nearest ones that stand for real settings."""
        return np.hstack(
            [axis.encode(axis.decode(points[:, columns])) for _, axis, columns in self._axes]
        )
