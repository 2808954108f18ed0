"""Arrays of images: their shape, their scale, and passing them through steps in batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from infolens.core.arrays import Array, Floats, off_device, white_level
from infolens.core.errors import InputError
from infolens.representations.steps import Step, in_precision

_BATCH_VALUES = 2**21  # 8 MB in single precision, which stays in the processor's cache


def as_images(images: ArrayLike) -> Array:
    """A view of shape (n, height, width, channels). Grey images may lack the last axis."""
    try:
        array = np.asarray(off_device(images))
    except ValueError as error:
        raise InputError("The images differ in size. Resize them to one size first.") from error
    if array.ndim not in (3, 4) or array.size == 0 or array.dtype.kind not in "biuf":
        raise InputError(
            "Images must be a numeric array of shape (n, height, width, channels), "
            f"not {array.dtype} of shape {array.shape}."
        )
    if array.dtype.kind == "f" and not np.isfinite([array.min(), array.max()]).all():
        raise InputError("The images hold NaN or infinite values. Replace or drop them first.")
    return array if array.ndim == 4 else array[..., np.newaxis]


def precision(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Doubles stay doubles. All else is computed in the single precision that networks use."""
    return np.dtype(np.float64 if dtype == np.float64 else np.float32)


@dataclass(frozen=True)
class Batches:
    """Images as floats with white at 1, after `steps`, a few at a time and as often as asked.

    Vectors of floats, of shape (rows, features), are served in the same way.
    """

    images: Array
    steps: Sequence[Step] = ()

    def __len__(self) -> int:
        return len(self.images)

    @property
    def are_images(self) -> bool:
        return self.images.ndim == 4

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one image after the steps."""
        return self.first().shape

    def first(self) -> Floats:
        """The first image after the steps."""
        image: Floats = next(iter(Batches(self.images[:1], self.steps)))[0]
        return image

    def then(self, steps: Sequence[Step]) -> "Batches":
        """The same images after further steps."""
        return Batches(self.images, [*self.steps, *steps])

    def __iter__(self) -> Iterator[Floats]:
        return self.batches()

    def batches(self, times_larger: int = 1) -> Iterator[Floats]:
        """Each batch is a new array, which the caller may change."""
        dtype, white = precision(self.images.dtype), white_level(self.images.dtype)
        steps = [in_precision(step, dtype) for step in self.steps]
        size = max(1, times_larger * _BATCH_VALUES // self.images[0].size)
        for start in range(0, len(self.images), size):
            batch = np.divide(self.images[start : start + size], white, dtype=dtype)
            for step in steps:
                batch = step.forward(batch)
            yield batch

    def joined(self, out: Floats | None = None) -> Floats:
        """All the batches in one array, which is `out` if that is given."""
        shape = (len(self), *self.shape)
        whole = np.empty(shape, precision(self.images.dtype)) if out is None else out
        start = 0
        for batch in self:
            whole[start : start + len(batch)] = batch
            start += len(batch)
        return whole
