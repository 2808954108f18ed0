"""Inputs and targets as tensors, and the device that they are served to."""

import numpy as np
import torch

from infolens.core.arrays import Floats, Integers
from infolens.core.errors import InputError
from infolens.targets.base import Target


def choose_device(name: str = "auto") -> torch.device:
    """The named device. "auto" is CUDA or MPS where there is one, else the CPU.

    Where no GPU's number is given, it is PyTorch's current one.
    """
    if name in ("auto", "cuda") and torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    if name == "auto":
        return torch.device("mps" if torch.backends.mps.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (AssertionError, ImportError, RuntimeError) as error:
        raise InputError(
            f"PyTorch cannot use the device {name!r} here. Choose auto, cpu, cuda or mps."
        ) from error


def channels_first(batch: torch.Tensor) -> torch.Tensor:
    """A copy of `batch` whose channels come first in memory, as PyTorch lays them out by default.

    `contiguous` would not do. It returns a batch of one channel as it is, and from those strides
    a convolution makes outputs with the channels last.
    """
    return batch.clone(memory_format=torch.contiguous_format)


def as_tensor(values: Floats) -> torch.Tensor:
    """`values` in main memory, in single precision. Bytes stay bytes, which take less memory."""
    stored = np.uint8 if values.dtype == np.uint8 else np.float32
    return torch.from_numpy(np.require(values, stored, ["C", "W"]))


def as_batch(values: torch.Tensor, device: torch.device) -> torch.Tensor:
    """A batch with the channels first, though last in memory, where convolutions are faster."""
    batch = values.to(device).float().movedim(-1, 1)
    # On MPS, that layout crashes the backward pass of batch normalisation (PyTorch PR 188371).
    return channels_first(batch) if device.type == "mps" else batch


class Examples:
    """Vectors or (height, width, channels) images with their targets, served a batch at a time.

    They stay in main memory, so a small accelerator can train on a large set. For networks in
    lockstep, the channels are those of so many `copies`, and each target is served as often.
    """

    def __init__(
        self,
        values: Floats,
        target: Target,
        training_rows: Integers,
        device: torch.device,
        copies: int = 1,
    ) -> None:
        self.device, self.copies = device, copies
        self._values = as_tensor(values)
        self.input_shape = (values.shape[-1] // copies, *values.shape[1:-1])
        self.outputs, self.scale = target.outputs, target.take(training_rows).scale()
        self._loss = getattr(torch.nn.functional, target.loss)
        wanted = self.scale.standardise(target.values) if self.scale else target.values
        labels = torch.tensor(wanted)
        self._targets = labels.float() if labels.is_floating_point() else labels
        self._weights = None if target.weights is None else torch.tensor(target.weights).float()

    def inputs(self, rows: torch.Tensor) -> torch.Tensor:
        """Some rows, as a network takes them."""
        return as_batch(self._values.index_select(0, rows), self.device)

    def loss(self, outputs: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        """The target's own mean loss of a network's `outputs` for `rows`, each by its weight."""
        rows = rows.repeat_interleave(self.copies)
        targets = self._targets[rows].to(self.device)
        if self._weights is None:
            loss: torch.Tensor = self._loss(outputs, targets)
            return loss
        losses: torch.Tensor = self._loss(outputs, targets, reduction="none")
        return (losses.reshape(len(rows), -1) * self._weights[rows, None].to(self.device)).mean()
