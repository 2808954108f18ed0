"""The brief training of a built-in network, or of the user's own."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.parameter import is_lazy

from infolens.core.arrays import Floats, Integers
from infolens.core.errors import InputError
from infolens.data.splits import Fold
from infolens.models.base import Training
from infolens.models.fitted_networks import BuiltInNetwork, predictions_of
from infolens.models.naming import UnusableError, raised
from infolens.networks.architectures import Architecture
from infolens.networks.examples import Examples, channels_first, choose_device
from infolens.networks.lockstep import side_by_side
from infolens.networks.memory import advice_on_memory
from infolens.networks.modules import Shape, build_network
from infolens.networks.schedules import Schedule
from infolens.networks.training import train
from infolens.targets.base import Target, TargetScale

_FEWEST_STEPS = 60


def fit_built_in(
    design: Architecture, schedule: Schedule, inputs: Floats, target: Target, training: Training
) -> BuiltInNetwork:
    """Train a built-in architecture on all of `inputs`."""
    rows = np.arange(len(target))
    examples = Examples(inputs, target, rows, choose_device(training.device))
    shape, outputs = examples.input_shape, examples.outputs
    build = partial(build_network, design, shape, outputs)
    network = _trained(build, examples, rows, schedule, training)
    return BuiltInNetwork.of(
        network, outputs, examples.scale, architecture=design, input_shape=shape
    )


def predict_in_lockstep(
    design: Architecture,
    schedule: Schedule,
    inputs: Floats,
    target: Target,
    fold: Fold,
    training: Training,
    copies: int,
) -> Floats:
    """Train `copies` of a network, whose channels `inputs` holds one after another.

    Each held-out row gets a row of predictions from each copy.
    """
    examples = Examples(inputs, target, fold.train, choose_device(training.device), copies)

    def build() -> nn.Module:
        network = build_network(design, examples.input_shape, examples.outputs)
        return network if copies == 1 else side_by_side(network, copies)

    network = _trained(build, examples, fold.train, schedule, training)
    return predictions_of(network, inputs[fold.held_out], examples.scale)


@dataclass(frozen=True, eq=False)
class OwnNetwork:
    """The user's module, which holds its trained `weights` only while it predicts."""

    network: nn.Module
    weights: Mapping[str, Any]
    scale: TargetScale | None

    def predict(self, inputs: Floats) -> Floats:
        with _running_users_code(), _weights_restored(self.network):
            self.network.load_state_dict(self.weights)
            return predictions_of(self.network, inputs, self.scale)


def fit_own(
    design: Callable[..., Any],
    schedule: Schedule,
    inputs: Floats,
    target: Target,
    training: Training,
) -> OwnNetwork:
    """Train the network that a user's function builds on all of `inputs`."""
    rows = np.arange(len(target))
    examples = Examples(inputs, target, rows, choose_device(training.device))
    with _running_users_code(), ExitStack() as afterwards:

        def build() -> nn.Module:
            network = _UsersNetwork(design, examples.input_shape, examples.outputs)
            afterwards.enter_context(_weights_restored(network))
            return network

        network = _trained(build, examples, rows, schedule, training)
        return OwnNetwork(network, deepcopy(network.state_dict()), examples.scale)


def brief_schedule(schedule: Schedule, rows: int, length: float) -> Schedule:
    """`length` times the epochs. A tiny set needs more epochs than usual to learn at all."""
    fewest = _FEWEST_STEPS * min(length, 2) / math.ceil(rows / schedule.batch_size)
    return replace(schedule, epochs=math.ceil(max(schedule.epochs * length, fewest)))


def _trained(
    build: Callable[[], nn.Module],
    examples: Examples,
    rows: Integers,
    schedule: Schedule,
    training: Training,
) -> nn.Module:
    schedule = brief_schedule(schedule, len(rows), training.length)
    with advice_on_memory(examples.device):
        return train(build, examples, rows, schedule, training.seed).network


@contextmanager
def _running_users_code() -> Iterator[None]:
    try:
        yield
    except (InputError, UnusableError):
        raise
    except Exception as error:
        raise raised(error) from error


@contextmanager
def _weights_restored(network: nn.Module) -> Iterator[None]:
    """A function may reuse one backbone. Left trained, it would know the next held-out rows."""
    weights = deepcopy({key: w for key, w in network.state_dict().items() if not is_lazy(w)})
    try:
        yield
    finally:
        network.load_state_dict(weights, strict=False)


class _UsersNetwork(nn.Module):
    """Gives the user's module contiguous batches, as it would get elsewhere, and checks it."""

    def __init__(self, build: Any, input_shape: Shape, outputs: int) -> None:
        super().__init__()
        self.network, self.outputs = build(input_shape, outputs), outputs
        if not isinstance(self.network, nn.Module):
            raise UnusableError(f"it built a {type(self.network).__name__}, not a torch.nn.Module")

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        result = self.network(channels_first(batch))
        if not isinstance(result, torch.Tensor):
            raise UnusableError(f"it gave a {type(result).__name__}, not a tensor")
        if result.shape != (expected := (len(batch), self.outputs)):
            raise UnusableError(f"it gave shape {tuple(result.shape)}, where {expected} is needed")
        return result
