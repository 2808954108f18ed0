"""One round of Bayesian optimisation: each acquisition nominates a point of the cube."""

from collections.abc import Callable
from itertools import islice

import numpy as np
from scipy.spatial.distance import cdist

from infolens.core.arrays import Booleans, Floats
from infolens.studies.search.sampler.acquisition import climb, portfolio
from infolens.studies.search.sampler.cube import Cube
from infolens.studies.search.sampler.surrogate import Surrogate

SAMPLES = 1000  # of each kind: anywhere in the cube, and near the best points
STARTS = 3
LEADERS = 5


def nominate(
    surrogate: Surrogate,
    values: Floats,
    cube: Cube,
    allowed: Callable[[Floats], bool],
    rng: np.random.Generator,
) -> Floats:
    """The best new, `allowed` point by each acquisition, (3, d); or (0, d) if none is found.

    Sampling settles the discrete coordinates, and L-BFGS then refines the continuous ones.
    `values` are those seen at the surrogate's first points; the rest are pending.
    """

    def is_new(points: Floats) -> Booleans:
        return np.asarray(cdist(points, surrogate.points).min(axis=1) > 1e-6)

    leaders = surrogate.points[np.argsort(values, kind="stable")[:LEADERS]]
    anywhere = rng.random((SAMPLES, cube.dimensions))
    samples = cube.snap(np.vstack([anywhere, _mutants(leaders, cube, rng)]))
    samples = samples[is_new(samples)]
    if len(samples) == 0:
        return samples
    posterior = surrogate.predict(samples)

    nominees = []
    for acquisition in portfolio(values):
        ranked = samples[np.argsort(-acquisition(*posterior)[0])]
        starts = list(islice(filter(allowed, ranked), STARTS))
        if not starts:
            return samples[:0]
        peaks = [climb(acquisition, surrogate, start, cube.continuous) for start in starts]
        finalists = np.array([starts[0], *(p for p in peaks if is_new(p[None])[0] and allowed(p))])
        nominees.append(finalists[np.argmax(acquisition(*surrogate.predict(finalists))[0])])
    return np.array(nominees)


def _mutants(leaders: Floats, cube: Cube, rng: np.random.Generator) -> Floats:
    """Leaders with a few parameters nudged or drawn anew. Uniform samples would miss them."""
    points = leaders[rng.integers(len(leaders), size=SAMPLES)]
    parameters = len(cube.widths)
    # All of a choice's coordinates share one lot, or the old choice would nearly always prevail.
    lots = np.repeat(rng.random((SAMPLES, parameters)), cube.widths, axis=1)
    chance = max(0.2, 1 / (parameters + 1))
    nudged = np.clip(points + rng.normal(0, 0.1, points.shape), 0, 1)
    return np.select([lots < chance, lots < 2 * chance], [rng.random(points.shape), nudged], points)
