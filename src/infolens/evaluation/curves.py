"""Usable information against the number of training examples, and the online code length."""

from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Array
from infolens.core.progress import Progress, tracked
from infolens.core.units import nats_per
from infolens.data.sampling import stratified_order
from infolens.data.splits import Fold
from infolens.evaluation.engine import HeldOut, Learner, judge
from infolens.evaluation.intervals import Estimate
from infolens.targets.base import Target

_HALVINGS = 3
_FEWEST_EXAMPLES = 16


@dataclass(frozen=True)
class Curve:
    """Held-out information, in bits, after training on each of the nested `sizes`.

    `errors` are the shares of wrong answers at those sizes, or the mean absolute errors.
    `last_gain` is what the last doubling added, with an interval that may reach below zero.
    `blind_code` sends the training labels without the inputs. `online_code` sends them in blocks,
    each with the help of a model trained on the blocks before it (Voita and Titov 2020).
    """

    sizes: tuple[int, ...]
    information: tuple[Estimate, ...]
    errors: tuple[float, ...]
    last_gain: Estimate | None
    blind_code: float
    online_code: float


def information_curve(
    learner: Learner,
    fold: Fold,
    target: Target,
    groups: Array | None,
    random_state: int,
    progress: Progress,
) -> tuple[Curve, HeldOut]:
    """The curve, and the held-out predictions of the model that had all the training rows."""
    training, per_bit = target.take(fold.train), nats_per("bits")
    order = fold.train[stratified_order(training.strata(), np.random.default_rng(random_state))]
    halves = (len(order) >> halvings for halvings in range(_HALVINGS, 0, -1))
    sizes = [*(size for size in halves if size >= _FEWEST_EXAMPLES), len(order)]
    points, saved, guess = [], 0.0, training.blind_guess()
    for size, end in zip(tracked(sizes, "Learning curve", progress), [*sizes[1:], 0], strict=True):
        block = order[size:end]
        both = learner(Fold(order[:size], np.concatenate([fold.held_out, block])))
        predictions, ahead = np.split(both, [len(fold.held_out)])
        points.append(judge(predictions, fold.held_out, guess, target, groups))
        if len(block):
            saved += float(judge(ahead, block, guess, target).pointwise.sum())
    blind = len(order) * training.entropy()
    curve = Curve(
        sizes=tuple(sizes),
        information=tuple(point.information / per_bit for point in points),
        errors=tuple(point.error for point in points),
        last_gain=points[-1].lead(points[-2]) / per_bit if len(points) > 1 else None,
        blind_code=blind / per_bit,
        online_code=(blind - saved) / per_bit,
    )
    return curve, points[-1]
