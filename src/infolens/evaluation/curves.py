"""The learning curve, in bits and in each metric, and the online code length."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Array, Floats
from infolens.core.progress import Progress, tracked
from infolens.core.units import nats_per
from infolens.data.sampling import stratified_order
from infolens.data.splits import Fold
from infolens.evaluation.engine import HeldOut, Learner, cross_validate, judge
from infolens.evaluation.intervals import Estimate, margin_of_mean
from infolens.evaluation.metrics import Metric
from infolens.targets.base import Target

_HALVINGS = 3
_FEWEST_EXAMPLES = 16
_ENOUGH_HELD_OUT, _ENOUGH_OUTPUTS = 4000, 200_000


@dataclass(frozen=True)
class Curve:
    """Held-out information, in bits, and metrics after training on each of the nested `sizes`.

    Attributes
    ----------
    last_gain : Estimate or None
        The bits that the last doubling added. The interval may reach below zero.
    start : int
        The point from which a trend is read: two doublings before the last, if there are so many.
    margins : mapping
        For each metric, half the 95% interval of its change since that point.
    blind_code, online_code : float
        The bits that send one fold's training labels without the inputs, and in blocks, each with
        the help of a model trained on the blocks before it (Voita and Titov 2020).
    """

    sizes: tuple[int, ...]
    information: tuple[Estimate, ...]
    metrics: tuple[Mapping[str, Metric], ...]
    last_gain: Estimate | None
    start: int
    margins: Mapping[str, float]
    blind_code: float
    online_code: float


def learning_curve(
    learner: Learner,
    folds: Sequence[Fold],
    target: Target,
    groups: Array | None,
    random_state: int,
    progress: Progress,
) -> Curve:
    """Each fold learns from nested samples. In a long set, a few folds are precise enough."""
    held_before = np.cumsum([0, *(len(fold.held_out) for fold in folds[:-1])])
    enough = min(_ENOUGH_HELD_OUT, _ENOUGH_OUTPUTS / target.outputs)
    rng, per_bit = np.random.default_rng(random_state), nats_per("bits")
    folds = [
        Fold(train[stratified_order(target.take(train).strata(), rng)], held_out)
        for train, held_out in folds[: int((held_before < enough).sum())]
    ]
    order, training = folds[0].train, target.take(folds[0].train)
    halvings = [h for h in range(_HALVINGS, 0, -1) if len(order) >> h >= _FEWEST_EXAMPLES]
    saved: list[float] = []

    def point(halving: int) -> HeldOut:
        """The first fold's model also predicts the rows that it gets next, for the online code."""
        smaller = [Fold(train[: max(len(train) >> halving, 1)], rows) for train, rows in folds]
        block = order[len(order) >> halving : len(order) >> max(halving - 1, 0)]

        def learn(fold: Fold) -> Floats:
            if fold is not smaller[0] or not len(block):
                return learner(fold)
            both = learner(Fold(fold.train, np.concatenate([fold.held_out, block])))
            predictions, ahead = np.split(both, [len(fold.held_out)])
            saved.append(float(judge(ahead, block, training.blind_guess(), target).pointwise.sum()))
            return predictions

        return cross_validate(learn, smaller, target, groups)

    points = list(map(point, tracked([*halvings, 0], "Learning curve", progress)))
    start, blind = max(len(points) - 3, 0), len(order) * training.entropy()
    first, last = points[start].measurements, points[-1].measurements
    return Curve(
        sizes=tuple(len(order) >> halving for halving in (*halvings, 0)),
        information=tuple(each.information / per_bit for each in points),
        metrics=tuple(each.metrics for each in points),
        last_gain=points[-1].lead(points[-2]) / per_bit if halvings else None,
        start=start,
        margins={
            name: margin_of_mean(last[name].influence - first[name].influence, points[-1].groups)
            for name in last
        },
        blind_code=blind / per_bit,
        online_code=(blind - sum(saved)) / per_bit,
    )
