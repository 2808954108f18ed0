"""The OMI paper's Bayesian optimiser, behind Optuna's sampler interface."""

# ruff: noqa: E402
from collections.abc import Callable
from typing import Any
from zlib import crc32

import numpy as np
from scipy.spatial.distance import pdist, squareform

from infolens.core.extras import require

require("optuna", "GPHedgeSampler")

from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.search_space import intersection_search_space
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from infolens.core.arrays import Floats
from infolens.studies.search.sampler.acquisition import hedge_probabilities
from infolens.studies.search.sampler.cube import Cube, Parameters, quantile
from infolens.studies.search.sampler.hedge import nominate
from infolens.studies.search.sampler.surrogate import Surrogate, fit_kernel

INITIAL_POINTS = 10
_WITHOUT_A_VALUE = (TrialState.FAIL, TrialState.PRUNED)
_NOMINEES = "gp_hedge:nominees"


class GPHedgeSampler(BaseSampler):
    """An Optuna sampler that hedges among three acquisition functions on a Gaussian process.

    Until 10 trials are complete it draws a random Latin hypercube. After that, expected
    improvement, probability of improvement and the lower confidence bound each nominate a point,
    and one is picked by how good its earlier nominees now look [1]. Trials that are still running
    count as having reached the best value so far (the minimum constant liar [2]). Where
    neighbouring trials fail, as by returning NaN, or are pruned, they count as the worst so far.

    Parameters that only some trials have are drawn at random. The study has one objective.

    Parameters
    ----------
    allowed : callable, optional
        Takes a dict of parameters and says whether they are worth a trial. The Gaussian process
        proposes only allowed settings; random draws are not filtered.
    random_state : int, default 0
        With the study's history, this fixes every suggestion. The sampler keeps no state of its
        own, so a resumed study goes on as if it had not stopped.

    References
    ----------
    [1] Hoffman, Brochu and de Freitas, "Portfolio Allocation for Bayesian Optimization", 2011.

    [2] Chevalier and Ginsbourger, "Fast Computation of the Multi-points Expected Improvement
    with Applications in Batch Selection", 2013.
    """

    def __init__(
        self, *, allowed: Callable[[Parameters], bool] | None = None, random_state: int = 0
    ) -> None:
        self._allowed = allowed
        self._random_state = random_state
        self._last_fit: tuple[bytes, Any] = (b"", None)

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        """The parameters that vary and that every complete trial has."""
        self._raise_error_if_multi_objective(study)
        shared = intersection_search_space(study.get_trials(deepcopy=False))
        return {name: values for name, values in shared.items() if not values.single()}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> Parameters:
        """The next setting of `search_space`, or nothing where a random draw is called for."""
        others = [
            other
            for other in study.get_trials(deepcopy=False)
            if all(other.distributions.get(name) == search_space[name] for name in search_space)
        ]
        complete = [other for other in others if other.state == TrialState.COMPLETE]
        failed = [other for other in others if other.state in _WITHOUT_A_VALUE]
        running = [other for other in others if other.state == TrialState.RUNNING]
        if not search_space or len(complete) < INITIAL_POINTS:
            return {}

        cube = self._cube(search_space)
        finished = complete + failed
        points = cube.encode([other.params for other in finished + running])
        sign = 1 if study.direction == StudyDirection.MINIMIZE else -1
        values = _below_worst(sign * np.array([other.value for other in complete]))
        kernel = self._kernel(points[: len(complete)], values, cube)
        if failed:
            values = np.append(values, _failure_values(kernel, points[: len(finished)], values))
            kernel = fit_kernel(points[: len(finished)], values, cube.length_scales)
        lies = np.full(len(running), values.min())
        surrogate = Surrogate.fit(kernel, points, np.append(values, lies))

        def allowed(point: Floats) -> bool:
            return self._allowed is None or self._allowed(cube.decode(point))

        rng = np.random.default_rng([self._random_state, trial.number])
        nominees = [cube.decode(point) for point in nominate(surrogate, values, cube, allowed, rng)]
        if not nominees:
            return {}
        # Optuna's own samplers also keep their notes this way: it has no public setter.
        study._storage.set_trial_system_attr(trial._trial_id, _NOMINEES, nominees)
        rounds = [
            cube.encode(earlier)
            for other in finished
            if (earlier := other.system_attrs.get(_NOMINEES))
        ]
        return nominees[
            rng.choice(len(nominees), p=hedge_probabilities(surrogate, np.array(rounds)))
        ]

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        """A random draw. Trials 0 to 9, 10 to 19 and so on have one in each tenth of the range."""
        hypercube, row = divmod(trial.number, INITIAL_POINTS)
        rng = np.random.default_rng([self._random_state, hypercube, crc32(param_name.encode())])
        shares = (rng.permutation(INITIAL_POINTS) + rng.random(INITIAL_POINTS)) / INITIAL_POINTS
        return quantile(param_distribution, shares[row])

    def _cube(self, space: dict[str, BaseDistribution]) -> Cube:
        return Cube(space)

    def _kernel(self, points: Floats, values: Floats, cube: Cube) -> Any:
        """The kernel for these observations. Lies do not shape it, so a batch shares one fit."""
        observations = points.tobytes() + values.tobytes()
        seen, kernel = self._last_fit
        if seen != observations:
            kernel = fit_kernel(points, values, cube.length_scales)
            self._last_fit = observations, kernel
        return kernel


def _failure_values(kernel: Any, points: Floats, values: Floats) -> Floats:
    """Values for the failed trials, whose `points` follow those of the trials with `values`.

    A failure whose nearest neighbour failed too marks a bad region, and gets the worst value, 0.
    A lone one may be an accident, so it gets the value that the process expects there.
    """
    successes = len(values)
    surrogate = Surrogate.fit(kernel, points[:successes], values)
    expected, _ = surrogate.predict(points[successes:])
    distances = squareform(pdist(points))
    np.fill_diagonal(distances, np.inf)
    is_lone = distances[successes:].argmin(axis=1) < successes
    return np.where(is_lone, expected, 0.0)


def _below_worst(values: Floats) -> Floats:
    """Standard deviations from the worst value, with infinities clipped to the finite range.

    Far from its data the process returns to 0. Were that the mean value, the corners of the cube,
    which are the farthest from everything, would draw many of the trials.
    """
    finite = values[np.isfinite(values)]
    if len(finite) == 0:
        return np.zeros(len(values))
    values = np.clip(values, finite.min(), finite.max())
    return np.asarray((values - values.max()) / (values.std() or 1.0))
