"""The one training loop: Adam, on the target's own loss."""

import copy
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import nn

from infolens.core.arrays import Floats, Integers
from infolens.networks.examples import Examples, as_batch, as_tensor
from infolens.networks.fallback import on_device_or_cpu
from infolens.networks.schedules import Schedule

_PREDICTION_BATCH = 128


class DivergedError(ArithmeticError):
    """Training never reached a finite loss."""


@dataclass(frozen=True)
class Trained:
    """A network with its best weights, and the validation loss after each epoch, if watched."""

    network: nn.Module
    validation_losses: tuple[float, ...]


def train(
    build: Callable[[], nn.Module],
    examples: Examples,
    rows: Integers,
    schedule: Schedule,
    seed: int,
    validation_rows: Integers | None = None,
    on_step: Callable[[int, int], None] = lambda done, total: None,
) -> Trained:
    """Train a new network on `rows`. The seed fixes its weights, batches and dropout.

    With `validation_rows`, training stops when the schedule's patience runs out and the best
    epoch's weights are kept. The caller's random state is left as it was. `on_step` hears how
    many of all the steps are done.
    """
    keep_freed_memory()
    device = examples.device
    with _seeded(seed, device), torch.enable_grad():
        network = build().to(device)
        optimiser = torch.optim.Adam(network.parameters(), fused=True)
        # A generator of its own gives every candidate the same batches.
        shuffler = torch.Generator().manual_seed(seed)
        batches = math.ceil(len(rows) / schedule.batch_size)
        losses: list[float] = []
        best_epoch, best_weights = 0, None
        for epoch in range(schedule.epochs):
            network.train()
            order = torch.as_tensor(rows)[torch.randperm(len(rows), generator=shuffler)]
            for step, batch in enumerate(order.tensor_split(batches), start=epoch * batches):
                elapsed = (step + 0.5) / (schedule.epochs * batches)
                optimiser.param_groups[0]["lr"] = schedule.rate_at(elapsed)
                optimiser.zero_grad()
                loss = examples.loss(network(examples.inputs(batch)), batch)
                loss.backward()  # type: ignore[no-untyped-call]
                optimiser.step()
                on_step(step + 1, schedule.epochs * batches)
            if validation_rows is None:
                continue
            losses.append(mean_loss(network, examples, validation_rows))
            if not math.isfinite(losses[-1]):
                break
            if losses[-1] <= min(losses):
                best_epoch, best_weights = epoch, copy.deepcopy(network.state_dict())
            elif epoch - best_epoch > schedule.patience:
                break
    if best_weights is not None:
        network.load_state_dict(best_weights)
    elif losses:
        raise DivergedError("the loss was not finite after the first epoch")
    return Trained(network.eval(), tuple(filter(math.isfinite, losses)))


def predict(network: nn.Module, examples: Examples, rows: Integers) -> torch.Tensor:
    """The logits, or the standardised numeric predictions, of shape (rows, outputs)."""
    network.eval()
    with torch.no_grad():
        batches = torch.split(torch.as_tensor(rows), _PREDICTION_BATCH)
        return torch.cat([network(examples.inputs(batch)) for batch in batches])


def outputs_of(network: nn.Module, inputs: Floats) -> Floats:
    """`predict` for inputs without labels, on the device where the network is."""

    @torch.no_grad()
    def run(device: torch.device) -> torch.Tensor:
        network.to(device)
        batches = torch.split(as_tensor(inputs), _PREDICTION_BATCH)
        return torch.cat([network(as_batch(batch, device)) for batch in batches])

    return on_device_or_cpu(next(network.parameters()).device, run).float().numpy(force=True)


def mean_loss(network: nn.Module, examples: Examples, rows: Integers) -> float:
    """The loss on `rows`: nats for classes, and for numbers L1 in units of the target's spread."""
    return float(examples.loss(predict(network, examples, rows), torch.as_tensor(rows)))


@contextmanager
def _seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed the CPU and `device` for a block. `torch.manual_seed` would reseed every other GPU."""
    devices = [] if device.type == "cpu" else [device.index or 0]
    with torch.random.fork_rng(devices, device_type=device.type):
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            torch.cuda.default_generators[devices[0]].manual_seed(seed)
        elif devices:
            torch.get_device_module(device).manual_seed(seed)
        yield


def keep_freed_memory() -> None:
    """Stop glibc from handing each batch's buffers back to the kernel, which doubles CPU time.

    Freeing one block of just under 32 MB raises its thresholds to that size (see mallopt(3)).
    """
    torch.empty(31 * 2**20, dtype=torch.uint8)
