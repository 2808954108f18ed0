"""Which networks a pair tries next.

A batch is a function of the seed and of the batches before it, and of nothing else. So a search
tries the same networks however many workers it has, and however often it is stopped or extended.
"""

import math
from collections.abc import Callable, Sequence
from zlib import crc32

import numpy as np
import optuna
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler, RandomSampler, TPESampler
from optuna.trial import TrialState

from infolens.core.errors import InputError
from infolens.studies.search.sampler.cube import Cube, Parameters
from infolens.studies.search.sampler.gp_hedge import INITIAL_POINTS, GPHedgeSampler
from infolens.studies.search.spaces import SPACES, conditions
from infolens.studies.search.study.journal import as_optuna_trial, quiet_optuna
from infolens.studies.search.study.records import Trial

BATCH = 6
_TRIES = 20  # for the sampler to find a network that fits, before random draws take over
_MOST_DRAWS = 500
_LOSS_FLOOR = 1e-3

Allowed = Callable[[Parameters], bool]


class _NetworkSampler(GPHedgeSampler):
    """Knows that settings which differ only in absent layers are the same network."""

    def _cube(self, space: dict[str, BaseDistribution]) -> Cube:
        return Cube(space, conditions(space))


SAMPLERS: dict[str, Callable[[int, Allowed], BaseSampler]] = {
    "gp-hedge": lambda seed, allowed: _NetworkSampler(allowed=allowed, random_state=seed),
    "tpe": lambda seed, allowed: TPESampler(seed=seed),
    "random": lambda seed, allowed: RandomSampler(seed=seed),
}


def batch_of(number: int) -> range:
    """The trial numbers in the same batch as `number`: the first 10, and then 6 at a time."""
    if number < INITIAL_POINTS:
        return range(INITIAL_POINTS)
    start = number - (number - INITIAL_POINTS) % BATCH
    return range(start, start + BATCH)


def seed_for(seed: int, family: str, number: int) -> int:
    """The candidate is left out, so that all candidates start from the very same networks."""
    return int(np.random.SeedSequence([seed, crc32(family.encode()), number]).generate_state(1)[0])


def propose(
    family: str, history: Sequence[Trial], count: int, sampler: str, seed: int, allowed: Allowed
) -> list[tuple[Parameters, Parameters]]:
    """`count` allowed settings to follow `history`, each with the sampler's notes on it."""
    seed = seed_for(seed, family, len(history))
    chosen, fallback = SAMPLERS[sampler](seed, allowed), RandomSampler(seed)
    with quiet_optuna():
        study = optuna.create_study()
    # On a log scale the penalty does not flatten the differences among good networks.
    study.add_trials(
        as_optuna_trial(trial, math.log(trial.validation_loss + _LOSS_FLOOR)) for trial in history
    )
    for _ in range(count):
        for draw in range(_MOST_DRAWS):
            study.sampler = chosen if draw < _TRIES else fallback
            asked = study.ask(SPACES[family].distributions)
            if allowed(asked.params):
                break
            study.tell(asked, state=TrialState.FAIL)
        else:
            raise InputError(
                f"None of {_MOST_DRAWS} {family} networks is small enough for these images. "
                "Use smaller images, or search other families."
            )
    running = study.get_trials(states=[TrialState.RUNNING])
    return [(trial.params, trial.system_attrs) for trial in running]
