"""The brief training of a network, and its held-out predictions."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.parameter import is_lazy

from infolens.core.arrays import Floats, Integers
from infolens.core.errors import InputError
from infolens.data.splits import Fold
from infolens.models.base import Training
from infolens.models.naming import UnusableError, raised
from infolens.networks.architectures import Architecture
from infolens.networks.examples import Examples, channels_first, choose_device
from infolens.networks.lockstep import side_by_side
from infolens.networks.memory import advice_on_memory
from infolens.networks.modules import Shape, build_network
from infolens.networks.schedules import Schedule
from infolens.networks.training import predict, train
from infolens.targets.base import Target

_FEWEST_STEPS = 60


def train_briefly(
    design: Architecture | Callable[..., Any],
    schedule: Schedule,
    inputs: Floats,
    target: Target,
    fold: Fold,
    training: Training,
    copies: int = 1,
) -> Floats:
    """Train a built-in architecture, or the network that a user's function builds.

    For several `copies` in lockstep, `inputs` holds their channels one after another, and each
    held-out row gets a row of predictions from each copy.
    """
    examples = Examples(inputs, target, fold.train, choose_device(training.device), copies)
    schedule = brief_schedule(schedule, len(fold.train), training.length)
    afterwards = ExitStack()

    def build() -> nn.Module:
        if callable(design):
            return _UsersNetwork(design, examples.input_shape, examples.outputs, afterwards)
        network = build_network(design, examples.input_shape, examples.outputs)
        return network if copies == 1 else side_by_side(network, copies)

    try:
        with advice_on_memory(examples.device), afterwards:
            network = train(build, examples, fold.train, schedule, training.seed).network
            return predictions_of(network, examples, fold.held_out)
    except (InputError, UnusableError):
        raise
    except Exception as error:
        if not callable(design):
            raise
        raise raised(error) from error


def predictions_of(network: nn.Module, examples: Examples, rows: Integers) -> Floats:
    """Logits, or numbers in the target's units."""
    outputs = predict(network, examples, rows).float().cpu().numpy()
    if not np.isfinite(outputs).all():
        raise UnusableError("it gave NaN or infinite outputs")
    return outputs if examples.scale is None else examples.scale.restore(outputs)


def brief_schedule(schedule: Schedule, rows: int, length: float) -> Schedule:
    """`length` times the epochs. A tiny set needs more epochs than usual to learn at all."""
    fewest = _FEWEST_STEPS * min(length, 2) / math.ceil(rows / schedule.batch_size)
    return replace(schedule, epochs=math.ceil(max(schedule.epochs * length, fewest)))


class _UsersNetwork(nn.Module):
    """Gives the user's module contiguous batches, as it would get elsewhere, and checks it."""

    def __init__(self, build: Any, input_shape: Shape, outputs: int, afterwards: ExitStack) -> None:
        super().__init__()
        self.network, self.outputs = build(input_shape, outputs), outputs
        if not isinstance(self.network, nn.Module):
            raise UnusableError(f"it built a {type(self.network).__name__}, not a torch.nn.Module")
        # A function may reuse one backbone. Left trained, it would know the next held-out rows.
        weights = {key: w for key, w in self.network.state_dict().items() if not is_lazy(w)}
        afterwards.callback(self.network.load_state_dict, deepcopy(weights), strict=False)

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        result = self.network(channels_first(batch))
        if not isinstance(result, torch.Tensor):
            raise UnusableError(f"it gave a {type(result).__name__}, not a tensor")
        if result.shape != (expected := (len(batch), self.outputs)):
            raise UnusableError(f"it gave shape {tuple(result.shape)}, where {expected} is needed")
        return result
