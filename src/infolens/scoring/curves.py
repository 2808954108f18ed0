"""Usable information against the number of training examples, and the online code length."""

from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Floats
from infolens.core.progress import Progress, tracked
from infolens.core.units import nats_per
from infolens.datasets.sampling import stratified_order
from infolens.scoring.codes import (
    blind_guess,
    information_ceiling,
    pointwise_information,
    target_entropy,
)
from infolens.scoring.examples import Learner
from infolens.scoring.intervals import Estimate, sampling_noise
from infolens.scoring.problems import Problem

_HALVINGS = 3
_FEWEST_EXAMPLES = 16


@dataclass(frozen=True)
class Curve:
    """Held-out information, in bits, after training on each of the nested `sizes`.

    `last_gain` is what the last doubling added, with an interval that may reach below zero.
    `blind_code` sends the training labels without the inputs. `online_code` sends them in blocks,
    each with the help of a model trained on the blocks before it (Voita and Titov 2020).
    """

    sizes: tuple[int, ...]
    information: tuple[Estimate, ...]
    last_gain: Estimate | None
    blind_code: float
    online_code: float


def information_curve(
    learner: Learner, problem: Problem, random_state: int, progress: Progress
) -> tuple[Curve, Floats]:
    """The curve, and the held-out predictions of the model that had all the training rows."""
    target, held_out, per_bit = problem.target, problem.held_out, nats_per("bits")
    training = target.take(problem.train)
    order = problem.train[stratified_order(training.strata(), np.random.default_rng(random_state))]
    halves = (len(order) >> halvings for halvings in range(_HALVINGS, 0, -1))
    sizes = [*(size for size in halves if size >= _FEWEST_EXAMPLES), len(order)]
    guess = blind_guess(training)
    gains, saved = [], 0.0
    for size, end in zip(tracked(sizes, "Learning curve", progress), [*sizes[1:], 0], strict=True):
        block = order[size:end]
        both = learner(order[:size], np.concatenate([held_out, block]))
        predictions, ahead = np.split(both, [len(held_out)])
        gains.append(pointwise_information(predictions, guess, target.take(held_out)))
        if len(block):
            saved += float(pointwise_information(ahead, guess, target.take(block)).sum())

    groups = problem.held_out_groups
    ceiling = information_ceiling(target)
    estimates = (Estimate.around(g.mean(), sampling_noise(g, groups), ceiling) for g in gains)
    last_gain = None
    if len(gains) > 1:
        step = gains[-1] - gains[-2]
        mean, margin = float(step.mean()), sampling_noise(step, groups).margin()
        last_gain = Estimate(mean, mean - margin, mean + margin) / per_bit
    blind = len(order) * target_entropy(training)
    curve = Curve(
        sizes=tuple(sizes),
        information=tuple(estimate / per_bit for estimate in estimates),
        last_gain=last_gain,
        blind_code=blind / per_bit,
        online_code=(blind - saved) / per_bit,
    )
    return curve, predictions
