"""The search for orthonormal directions, under a window that narrows from round to round."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from infolens.core.arrays import Floats, Integers
from infolens.core.units import nats_per
from infolens.information.projection.ascent import along_constraint, climb, draw, orthonormal
from infolens.information.projection.batches import BatchSampler
from infolens.information.projection.mixture import assign_gaussians, mixture_potentials
from infolens.information.projection.parzen import (
    channel_noise,
    quadratic_information,
    shannon_information,
)
from infolens.information.projection.starts import starts
from infolens.information.projection.target_window import WindowedTarget


class Round(NamedTuple):
    """Steps up one objective. The bandwidth and the rates are for one dimension."""

    objective: str
    bandwidth: float
    steps: int
    batch: int
    rates: tuple[float, float]


class Checkpoint(NamedTuple):
    """The directions after a round at some bandwidth."""

    objective: str
    bandwidth: float
    steps: int
    directions: Floats


def _rounds(
    objective: str, bandwidths: list[float], steps: int, batch: int, rates: tuple[float, float]
) -> list[Round]:
    edges = np.linspace(*rates, len(bandwidths) + 1)
    return [
        Round(objective, bandwidth, steps, batch, (edges[at], edges[at + 1]))
        for at, bandwidth in enumerate(bandwidths)
    ]


# Every start makes the approach, and the best of them goes on to the finish. Both are
# listed with and without the refinement by Shannon MI.
_ANNEALING = _rounds("quadratic", [0.8, 0.45, 0.25], 20, 256, (0.25, 0.15))
_APPROACH = {
    True: _ANNEALING + _rounds("shannon", [0.18, 0.09], 20, 256, (0.25, 0.15)),
    False: _ANNEALING + _rounds("quadratic", [0.2], 20, 256, (0.15, 0.1)),
}
_FINISH = {
    True: _rounds("shannon", [0.06] * 4, 50, 512, (0.04, 0)),
    False: _rounds("quadratic", [0.2] * 4, 50, 512, (0.12, 0)),
}
_BRIEF_FINISH = {
    refine: [plan._replace(steps=plan.steps // 4) for plan in plans]
    for refine, plans in _FINISH.items()
}
_ROWS_FOR_A_NEIGHBOUR = 80
_WIDEST_FLOOR = 0.5
_SCORING_ROWS = 1000
_MOMENT_ROWS = 20_000
_MIXTURE_ROWS = 4000


@dataclass(frozen=True, eq=False)
class DirectionSearch:
    """Looks for `dims` informative directions in a whitened `basis` of shape (rows, axes)."""

    basis: Floats
    labels: WindowedTarget
    dims: int
    density: str
    refine: bool
    rng: np.random.Generator

    def run(self, tries: int, brief: bool = False) -> tuple[str, list[Checkpoint]]:
        """The best of `tries` starts, and its path from there to the summit."""
        rows = self._batch(_MOMENT_ROWS)
        guesses = starts(self.basis[rows], self.labels[rows].groups(), self.dims, self.rng)
        paths = [
            (name, list(self._follow(Checkpoint("start", math.nan, 0, guess), _APPROACH)))
            for name, guess in islice(guesses, tries)
        ]
        sample = self._batch(_SCORING_ROWS)
        name, path = max(paths, key=lambda named: self._score(named[1][-1].directions, sample))
        finish = _BRIEF_FINISH if brief else _FINISH
        return name, path[:-1] + list(self._follow(path[-1], finish))

    def history(self, start: str, path: list[Checkpoint]) -> pd.DataFrame:
        """Each checkpoint's quadratic and Shannon MI (bits), on the same rows and bandwidths."""
        sample = draw(len(self.basis), _SCORING_ROWS, self.rng)  # with the classes' true shares
        nats = np.array([self._shannon(point.directions, sample) for point in path])
        columns = {
            "start": start,
            "step": [point.steps for point in path],
            "objective": [point.objective for point in path],
            "bandwidth": [point.bandwidth for point in path],
            "quadratic_mi": [self._quadratic(point.directions, sample) for point in path],
            "information": nats.clip(0) / nats_per("bits"),
        }
        return pd.DataFrame(columns)

    def _follow(self, point: Checkpoint, plans: dict[bool, list[Round]]) -> Iterator[Checkpoint]:
        yield point
        for plan in plans[self.refine]:
            directions = self._climb(point.directions.astype(self.basis.dtype), plan)
            steps = point.steps + plan.steps
            point = Checkpoint(plan.objective, self._bandwidth(plan), steps, directions)
            yield point

    def _climb(self, directions: Floats, plan: Round) -> Floats:
        bandwidth = self._bandwidth(plan)
        rates = np.linspace(*plan.rates, plan.steps) * math.sqrt(self.dims)
        if plan.objective == "quadratic" and self.density == "mixture":
            return self._climb_mixture(directions, bandwidth, rates)

        def gradient(directions: Floats) -> Floats:
            rows = self._batch(plan.batch)
            batch, labels = self.basis[rows], self.labels[rows]
            features = batch @ directions
            if plan.objective == "quadratic":
                _, force = quadratic_information(features, labels, bandwidth)
            else:
                noise = channel_noise(features, bandwidth, self.rng)
                _, force = shannon_information(features, labels, bandwidth, noise)
            return along_constraint(batch.T @ force, directions)

        return climb(directions, gradient, rates, orthonormal)

    def _climb_mixture(self, directions: Floats, bandwidth: float, rates: Floats) -> Floats:
        """The cost is linear in the rows, so one large batch serves the whole round."""
        rows = self._batch(_MIXTURE_ROWS)
        batch, classes = self.basis[rows], self.labels[rows].groups()
        gaussians = assign_gaussians(batch @ directions, classes, int(self.rng.integers(2**31)))

        def gradient(directions: Floats) -> Floats:
            force = mixture_potentials(batch @ directions, classes, gaussians, bandwidth).force
            return along_constraint(batch.T @ force, directions)

        return climb(directions, gradient, rates, orthonormal)

    def _score(self, directions: Floats, rows: Integers) -> float:
        return (self._shannon if self.refine else self._quadratic)(directions, rows)

    def _quadratic(self, directions: Floats, rows: Integers) -> float:
        bandwidth = self._bandwidth(_FINISH[False][-1])
        features = self._project(directions, rows)
        return quadratic_information(features, self.labels[rows], bandwidth)[0]

    def _shannon(self, directions: Floats, rows: Integers) -> float:
        bandwidth = self._bandwidth(_APPROACH[True][-1])
        return shannon_information(self._project(directions, rows), self.labels[rows], bandwidth)[0]

    def _project(self, directions: Floats, rows: Integers) -> Floats:
        return self.basis[rows] @ directions.astype(self.basis.dtype)

    def _bandwidth(self, plan: Round) -> float:
        """Distances grow as the root of the dimension, and the window with them.

        Shannon MI needs neighbours inside the window. Those recede as rows^(−1/dims), which
        starts to tell beyond three dimensions.
        """
        recession = max(1 / 3 - 1 / self.dims, 0) if plan.objective == "shannon" else 0
        widening = math.sqrt(self.dims) * math.pow(_ROWS_FOR_A_NEIGHBOUR, recession)
        return max(plan.bandwidth * widening, self._least_bandwidth)

    @cached_property
    def _least_bandwidth(self) -> float:
        """With few rows for each axis, a narrower window would reward heaping up those very rows.

        Rows of the commonest label do not count, and a faint axis counts as its variance.
        """
        rows = len(self.labels) - self.labels.commonest_count()
        axes = np.linalg.norm(self.basis) ** 2 / len(self.basis)
        return min(float(axes / max(rows, 1)), _WIDEST_FLOOR)

    @cached_property
    def _batch(self) -> BatchSampler:
        return BatchSampler(self.labels, self.rng)
