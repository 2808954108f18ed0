"""The CPU as a stand-in for a device that cannot run a network."""

from collections.abc import Callable
from typing import TypeVar

import torch

from infolens.networks.memory import advice_on_memory

_Result = TypeVar("_Result")


def on_device_or_cpu(device: torch.device, work: Callable[[torch.device], _Result]) -> _Result:
    """`work` on `device`, or on the CPU if that lacks one of the model's operators, as MPS can."""
    try:
        with advice_on_memory(device):
            return work(device)
    except NotImplementedError:
        if device.type == "cpu":
            raise
    return on_device_or_cpu(torch.device("cpu"), work)
