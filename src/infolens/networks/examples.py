"""Inputs and targets as tensors, and the device that they are served to."""

from dataclasses import dataclass

import numpy as np
import torch

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.errors import InputError
from infolens.datasets.targets import Target


def choose_device(name: str = "auto") -> torch.device:
    """The named device. "auto" is CUDA or MPS where there is one, else the CPU."""
    if name == "auto":
        mps = torch.backends.mps.is_available()
        return torch.device("cuda" if torch.cuda.is_available() else "mps" if mps else "cpu")
    try:
        return torch.zeros(1, device=name).device
    except (AssertionError, ImportError, RuntimeError) as error:
        raise InputError(
            f"PyTorch cannot use the device {name!r} here. Choose auto, cpu, cuda or mps."
        ) from error


@dataclass(frozen=True)
class TargetScale:
    """Numeric targets are learnt as (y − centre) / spread, so guessing the centre costs 1."""

    centre: Floats
    spread: Floats

    @classmethod
    def fit(cls, values: Floats) -> "TargetScale":
        """The median of each column, and the mean absolute deviation from it."""
        centre = np.median(values, axis=0)
        spread = np.abs(values - centre).mean(axis=0)
        return cls(centre, np.where(spread > 0, spread, 1.0))

    def restore(self, outputs: Array) -> Floats:
        """A network's outputs in the targets' own units."""
        return np.asarray(outputs * self.spread + self.centre)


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
        self._values = torch.from_numpy(np.require(values, np.float32, ["C", "W"]))
        self.input_shape = (values.shape[-1] // copies, *values.shape[1:-1])
        self.scale: TargetScale | None = None
        if target.classes is not None:
            self.outputs = len(target.classes)
            self._targets = torch.tensor(target.values)
        else:
            self.outputs = target.values.shape[1]
            self.scale = TargetScale.fit(target.values[training_rows])
            standardised = (target.values - self.scale.centre) / self.scale.spread
            self._targets = torch.tensor(standardised, dtype=torch.float32)

    def inputs(self, rows: torch.Tensor) -> torch.Tensor:
        """A batch with the channels first, though last in memory, where convolutions are faster."""
        batch = self._values.index_select(0, rows).to(self.device).movedim(-1, 1)
        # On MPS, that layout crashes the backward pass of batch normalisation (PyTorch PR 188371).
        return batch.contiguous() if self.device.type == "mps" else batch

    def targets(self, rows: torch.Tensor) -> torch.Tensor:
        """Class codes, or standardised numbers."""
        return self._targets[rows.repeat_interleave(self.copies)].to(self.device)
