"""Networks as families: a few epochs of one-cycle Adam. PyTorch loads only when one trains."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from infolens.core.arrays import Floats
from infolens.data.splits import Fold
from infolens.models.base import Family, Input, Training
from infolens.models.naming import UnusableError
from infolens.networks.architectures import Architecture
from infolens.networks.schedules import Schedule
from infolens.representations.pixels import Batches
from infolens.targets.base import Fitted, Target

_USUAL_ROWS = 1600
_MOST_IN_LOCKSTEP = 4
_MOST_VALUES_IN_LOCKSTEP = 200_000_000  # 0.8 GB: four candidates at the default sample and size


def length_for(training_rows: int) -> float:
    """The factor on the epochs that gives any training set as many steps as a usual one gets.

    It stays between two thirds and one and a half, so that huge and tiny sets get sensible epochs.
    """
    return min(max(_USUAL_ROWS / training_rows, 2 / 3), 3 / 2)


@dataclass(frozen=True, kw_only=True)
class Network(Family):
    """A built-in architecture, or a user's function of (input_shape, outputs) that builds one."""

    design: Architecture | Callable[..., Any]
    schedule: Schedule
    takes: Input = "arrays"
    needs_torch: bool = True

    def fit(self, inputs: Floats, target: Target, training: Training) -> Fitted:
        from infolens.models.training import fit_built_in, fit_own

        if callable(self.design):
            return fit_own(self.design, self.schedule, inputs, target, training)
        return fit_built_in(self.design, self.schedule, inputs, target, training)


@dataclass(frozen=True, kw_only=True)
class LockstepNetwork(Network):
    """A ResNet, of which several copies train at once, each on a view of its own."""

    design: Architecture

    def predict_each(
        self, views: Mapping[str, Batches], target: Target, fold: Fold, training: Training
    ) -> Iterator[tuple[str, Floats | UnusableError]]:
        from infolens.models.training import predict_in_lockstep

        for names in lockstep_batches(views):
            inputs, copies = _joined_channels([views[name] for name in names]), len(names)
            try:
                outputs = predict_in_lockstep(
                    self.design, self.schedule, inputs, target, fold, training, copies
                )
            except UnusableError as error:
                yield from ((name, error) for name in names)
            else:
                yield from ((name, outputs[copy::copies]) for copy, name in enumerate(names))
            del inputs  # It is freed before the next is made.


def lockstep_batches(views: Mapping[str, Batches]) -> Iterator[list[str]]:
    """Every name once, in lists of views that share one shape. Large views go alone."""
    by_shape = defaultdict(list)
    for name, view in views.items():
        by_shape[len(view), *view.shape].append(name)
    for shape, names in by_shape.items():
        size = min(_MOST_IN_LOCKSTEP, max(_MOST_VALUES_IN_LOCKSTEP // prod(shape), 1))
        yield from (names[start : start + size] for start in range(0, len(names), size))


def _joined_channels(views: Sequence[Batches]) -> Floats:
    """One array, with the views' channels one after another."""
    *sides, channels = views[0].shape
    whole = np.empty((len(views[0]), *sides, len(views) * channels), np.float32)
    for view, part in zip(views, np.split(whole, len(views), axis=-1), strict=True):
        view.joined(out=part)
    return whole
