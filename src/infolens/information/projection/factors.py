"""Scaling factors: one weight for each column, on the unit sphere, that maximise MI."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.information.projection.ascent import climb, draw
from infolens.information.projection.parzen import shannon_information
from infolens.information.projection.target_window import WindowedTarget

BANDWIDTH = 0.2
_RATE = 0.1
_BATCH = 384


@dataclass(frozen=True, eq=False)
class ScalingMap:
    """Φ_j = s X_j, with one factor s for all the columns of `matrix` that share an owner."""

    matrix: Floats
    owners: Integers

    def __len__(self) -> int:
        return int(self.owners.max()) + 1

    @cached_property
    def _variances(self) -> Floats:
        return np.asarray(self.matrix.var(axis=0, dtype=np.float64))

    def features(self, gains: Floats, rows: Integers) -> Floats:
        return self.matrix[rows] * gains[self.owners].astype(self.matrix.dtype)

    def pull_back(self, force: Floats, rows: Integers) -> Floats:
        return self._by_owner(np.einsum("ij,ij->j", self.matrix[rows], force))

    def compression(self, gains: Floats) -> tuple[float, Floats]:
        """Σ ½ log(1 + s² var X_j), the capacity of parallel Gaussian channels."""
        each = gains[self.owners]
        powers = each**2 * self._variances
        slopes = each * self._variances / (1 + powers)
        return float(np.log1p(powers).sum() / 2), self._by_owner(slopes)

    def _by_owner(self, slopes: Floats) -> Floats:
        return np.asarray(np.bincount(self.owners, slopes), np.float64)

    def take(self, owners: Integers) -> "ScalingMap":
        """The encoder of the given owners alone, who are numbered in that order."""
        places = np.full(len(self), -1)
        places[owners] = np.arange(len(owners))
        kept = places[self.owners] >= 0
        return ScalingMap(self.matrix[:, kept], places[self.owners[kept]])


def fit_factors(
    encoder: ScalingMap,
    labels: WindowedTarget,
    factors: Floats,
    steps: int,
    rng: np.random.Generator,
) -> Floats:
    """Climb from `factors` to those that keep most Shannon MI, with Σ s² = 1 and s ≥ 0."""

    def gradient(factors: Floats) -> Floats:
        rows = draw(len(labels), _BATCH, rng)
        _, force = shannon_information(encoder.features(factors, rows), labels[rows], BANDWIDTH)
        slope = encoder.pull_back(force, rows)
        return np.asarray(slope - factors * (factors @ slope))

    return climb(on_sphere(factors), gradient, np.linspace(_RATE, _RATE / 5, steps), on_sphere)


def on_sphere(factors: Floats) -> Floats:
    """Scale to unit length. A factor's sign changes no distance, so it is dropped."""
    return np.abs(factors) / (np.linalg.norm(factors) or 1)
