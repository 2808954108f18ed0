"""One round of Bayesian optimisation: each acquisition nominates a point of the cube."""

from collections.abc import Callable
from itertools import islice

import numpy as np
from scipy.spatial.distance import cdist

from infolens.core.arrays import Booleans, Floats
from infolens.search.acquisition import PORTFOLIO, climb
from infolens.search.cube import Cube
from infolens.search.surrogate import Surrogate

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
    `values` are those seen at the surrogate's points.
    """

    def is_new(points: Floats) -> Booleans:
        return np.asarray(cdist(points, surrogate.points).min(axis=1) > 1e-6)

    leaders = surrogate.points[np.argsort(values, kind="stable")[:LEADERS]]
    anywhere = rng.random((SAMPLES, cube.dimensions))
    samples = cube.snap(np.vstack([anywhere, _mutants(leaders, rng)]))
    samples = samples[is_new(samples)]
    if len(samples) == 0:
        return samples
    best, posterior = float(values.min()), surrogate.predict(samples)

    nominees = []
    for acquisition in PORTFOLIO:
        ranked = samples[np.argsort(-acquisition(*posterior, best)[0])]
        starts = list(islice(filter(allowed, ranked), STARTS))
        if not starts:
            return samples[:0]
        peaks = [climb(acquisition, surrogate, best, start, cube.continuous) for start in starts]
        finalists = np.array([starts[0], *(p for p in peaks if is_new(p[None])[0] and allowed(p))])
        nominees.append(finalists[np.argmax(acquisition(*surrogate.predict(finalists), best)[0])])
    return np.array(nominees)


def _mutants(leaders: Floats, rng: np.random.Generator) -> Floats:
    """Leaders with a few coordinates changed: in many dimensions, uniform samples miss them."""
    points = leaders[rng.integers(len(leaders), size=SAMPLES)]
    changed = rng.random(points.shape) < max(0.25, 1 / points.shape[1])
    reach = rng.choice([0.1, 1.0], size=(SAMPLES, 1))
    moved = np.clip(points + reach * rng.uniform(-1, 1, points.shape), 0, 1)
    return np.where(changed, moved, points)
