"""A network as a probe: a few epochs of one-cycle Adam, then its held-out predictions."""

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

from infolens.core.arrays import Floats
from infolens.networks.architectures import Architecture
from infolens.networks.examples import Examples, choose_device
from infolens.networks.lockstep import side_by_side
from infolens.networks.modules import Shape, build_network
from infolens.networks.schedules import Schedule
from infolens.networks.training import predict, train
from infolens.scoring.naming import UnusableError, raised
from infolens.scoring.problems import Problem

_FEWEST_STEPS = 60


def network_predictions(
    design: Architecture | Callable[..., Any],
    schedule: Schedule,
    values: Floats,
    problem: Problem,
    seed: int,
    *,
    length: float,
    device: str,
    team: int = 1,
) -> Floats:
    """Train a built-in architecture, or the network that a user's function builds."""
    if values.shape[1:3] == (1, 1) and callable(design):
        values = values.reshape(len(values), -1)
    examples = Examples(values, problem.target, problem.train, choose_device(device), team)
    schedule = replace(schedule, epochs=_epochs(schedule, len(problem.train), length))
    afterwards = ExitStack()

    def build() -> nn.Module:
        if callable(design):
            return _UsersNetwork(design, examples.input_shape, examples.outputs, afterwards)
        network = build_network(design, examples.input_shape, examples.outputs)
        return network if team == 1 else side_by_side(network, team)

    try:
        with afterwards:
            network = train(build, examples, problem.train, schedule, seed).network
            outputs = predict(network, examples, problem.held_out).float().cpu().numpy()
    except UnusableError:
        raise
    except Exception as error:
        if not callable(design):
            raise
        raise raised(error) from error
    if not np.isfinite(outputs).all():
        raise UnusableError("it gave NaN or infinite outputs")
    return outputs if examples.scale is None else examples.scale.restore(outputs)


def _epochs(schedule: Schedule, rows: int, length: float) -> int:
    """A tiny set needs more epochs than usual to learn at all."""
    fewest = _FEWEST_STEPS * min(length, 2) / math.ceil(rows / schedule.batch_size)
    return math.ceil(max(schedule.epochs * length, fewest))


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
        result = self.network(batch.contiguous())
        if not isinstance(result, torch.Tensor):
            raise UnusableError(f"it gave a {type(result).__name__}, not a tensor")
        if result.shape != (expected := (len(batch), self.outputs)):
            raise UnusableError(f"it gave shape {tuple(result.shape)}, where {expected} is needed")
        return result
