"""The invertible steps that every representation is made of.

Each acts on a batch of shape (n, height, width, channels). `forward` keeps to operations that
NumPy arrays and PyTorch tensors share, so one definition serves both.
"""

from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np

from infolens.core.arrays import Array
from infolens.core.state import stored
from infolens.representations.long_sides import FastCosines, SparseSums


class Step(Protocol):
    """A frozen dataclass of arrays that maps batches of images, and maps them back."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def forward(self, x: Array) -> Array: ...

    def inverse(self, x: Array) -> Array: ...


@stored("step-scale")
@dataclass(frozen=True)
class Scale:
    """(x − offset) / divisor, each one number, one a channel or one a coefficient."""

    offset: Array
    divisor: Array

    def forward(self, x: Array) -> Array:
        x = x - self.offset
        x /= self.divisor
        return x

    def inverse(self, x: Array) -> Array:
        return np.asarray(x * self.divisor + self.offset)


@stored("step-mix")
@dataclass(frozen=True)
class Mix:
    """One matrix on the channels of every pixel."""

    matrix: Array

    def forward(self, x: Array) -> Array:
        return (x.reshape(-1, x.shape[-1]) @ self.matrix.T).reshape(*x.shape[:-1], -1)

    def inverse(self, x: Array) -> Array:
        return Mix(np.linalg.inv(self.matrix)).forward(x)


@stored("step-mix-each")
@dataclass(frozen=True)
class MixEach:
    """A matrix of its own on the channels at each position: (height, width, c, c)."""

    matrices: Array

    def forward(self, x: Array) -> Array:
        by_position = self.matrices @ x.swapaxes(0, 1).swapaxes(1, 2).swapaxes(2, 3)
        return by_position.swapaxes(2, 3).swapaxes(1, 2).swapaxes(0, 1)

    def inverse(self, x: Array) -> Array:
        return MixEach(np.linalg.inv(self.matrices)).forward(x)


@stored("step-separable")
@dataclass(frozen=True)
class Separable:
    """vertical · image · horizontalᵀ in each channel. `inverse` needs orthonormal columns."""

    vertical: Array
    horizontal: Array

    def forward(self, x: Array) -> Array:
        n, height, width, channels = x.shape
        x = self.vertical @ x.reshape(n, height, width * channels)
        # With the width last, the whole batch is one matrix product.
        x = x.reshape(-1, width, channels).swapaxes(1, 2).reshape(-1, width) @ self.horizontal.T
        return x.reshape(n, len(self.vertical), channels, len(self.horizontal)).swapaxes(2, 3)

    def inverse(self, x: Array) -> Array:
        return Separable(self.vertical.T, self.horizontal.T).forward(x)


@stored("step-stack-tiles")
@dataclass(frozen=True)
class StackTiles:
    """Each square tile of the given `side` becomes one pixel with side² times the channels."""

    side: Array

    def forward(self, x: Array) -> Array:
        side = int(self.side)
        n, height, width, channels = x.shape
        tiles = x.reshape(n, height // side, side, width // side, side * channels).swapaxes(2, 3)
        return tiles.reshape(n, height // side, width // side, side * side * channels)

    def inverse(self, x: Array) -> Array:
        side = int(self.side)
        n, rows, columns, _ = x.shape
        tiles = x.reshape(n, rows, columns, side, -1).swapaxes(2, 3)
        return tiles.reshape(n, rows * side, columns * side, -1)


@stored("step-reorder")
@dataclass(frozen=True)
class Reorder:
    """Position i of the flattened result takes the pixel at `order[i]`."""

    order: Array

    def forward(self, x: Array) -> Array:
        return x.reshape(len(x), len(self.order), x.shape[-1])[:, self.order].reshape(x.shape)

    def inverse(self, x: Array) -> Array:
        return Reorder(np.argsort(self.order)).forward(x)


@stored("step-power-law")
@dataclass(frozen=True)
class PowerLaw:
    """x to a `power` above the `knee`, and below it the tangent there, as sRGB and Lab have."""

    power: Array
    knee: Array

    def forward(self, x: Array) -> Array:
        above = x.clip(min=self.knee)
        slope = self.power * self.knee ** (self.power - 1)
        curved: Array = above**self.power + (x - above) * slope
        return curved

    def inverse(self, x: Array) -> Array:
        return PowerLaw(1 / self.power, self.knee**self.power).forward(x)


# These names and each step's field names are part of the saved format.
STEPS: dict[str, type[Any]] = {
    "Scale": Scale,
    "Mix": Mix,
    "MixEach": MixEach,
    "Separable": Separable,
    "StackTiles": StackTiles,
    "Reorder": Reorder,
    "Curve": PowerLaw,
    "FastCosines": FastCosines,
    "SparseSums": SparseSums,
}

AnyStep = TypeVar("AnyStep", bound=Step)


def arrays_of(step: Step) -> dict[str, Array]:
    """The arrays that define a step, by field name."""
    return {field.name: np.asarray(getattr(step, field.name)) for field in fields(step)}


def in_precision(step: AnyStep, dtype: np.dtype[Any]) -> AnyStep:
    """The same step with its floats as `dtype`, so that single precision stays single."""
    floats = {name: array for name, array in arrays_of(step).items() if array.dtype.kind == "f"}
    return replace(step, **{name: array.astype(dtype) for name, array in floats.items()})
