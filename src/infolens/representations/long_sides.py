"""Steps for images whose sides are too long for a matrix of side × side.

Each acts along one `axis` of a batch: 1 for the height, and 2 for the width.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from infolens.core.arrays import Array
from infolens.core.state import stored


@stored("step-fast-cosines")
@dataclass(frozen=True)
class FastCosines:
    """The orthonormal type-II cosine transform by FFT or, if `backward`, its inverse.

    With N positions, coefficient k is Re(w[k] · Σ x[n] · exp(−2πi · kn / 2N)), where w[k] is
    exp(−iπk / 2N) times the factor that makes the transform orthonormal. The sum is an FFT of
    length 2N. `real` and `imaginary` are the parts of w.
    """

    axis: Array
    real: Array
    imaginary: Array
    backward: Array

    @classmethod
    def along(cls, axis: int, size: int, *, backward: bool = False) -> "FastCosines":
        """The transform of an `axis` that has this `size`."""
        k = np.arange(size)
        w = np.sqrt(np.where(k == 0, 1, 2) / size) * np.exp(-0.5j * np.pi * k / size)
        return cls(np.array(axis), w.real, w.imag, np.array(backward))

    def forward(self, x: Array) -> Array:
        axis, size, w = int(self.axis), len(self.real), self.real + 1j * self.imaginary
        x = x.swapaxes(axis, -1)
        if self.backward:
            spectrum = _fft(x * w, 2 * size)[..., :size]
        else:
            spectrum = _fft(x, 2 * size)[..., :size] * w
        coefficients: Array = spectrum.real.swapaxes(axis, -1)
        return coefficients

    def inverse(self, x: Array) -> Array:
        return FastCosines(self.axis, self.real, self.imaginary, ~self.backward).forward(x)


@stored("step-sparse-sums")
@dataclass(frozen=True)
class SparseSums:
    """Output i is the sum of the inputs at `positions[i]`, each times its entry in `weights[i]`.

    That is a sparse matrix. `inverse` needs its columns to be orthonormal.
    """

    axis: Array
    positions: Array
    weights: Array

    @classmethod
    def along(cls, axis: int, matrix: csr_array) -> "SparseSums":
        """The step that multiplies an `axis` by `matrix`."""
        counts = np.diff(matrix.indptr)
        filled = np.arange(counts.max()) < counts[:, np.newaxis]
        positions, weights = np.zeros(filled.shape, np.int64), np.zeros(filled.shape)
        positions[filled], weights[filled] = matrix.indices, matrix.data
        return cls(np.array(axis), positions, weights)

    def forward(self, x: Array) -> Array:
        terms = x.swapaxes(int(self.axis), -1)[..., self.positions]
        sums: Array = (terms * self.weights).sum(-1).swapaxes(int(self.axis), -1)
        return sums

    def inverse(self, x: Array) -> Array:
        outputs = np.indices(self.positions.shape)[0]
        transposed = csr_array((self.weights.ravel(), (self.positions.ravel(), outputs.ravel())))
        transposed.eliminate_zeros()
        return SparseSums.along(int(self.axis), transposed).forward(x).astype(x.dtype)


def _fft(x: Any, length: int) -> Any:
    """The FFT along the last axis, which NumPy and PyTorch keep in a module each."""
    if isinstance(x, np.ndarray):
        return np.fft.fft(x, length)
    import torch

    return torch.fft.fft(x, length)
