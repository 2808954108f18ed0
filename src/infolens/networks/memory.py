"""What to tell the user when a network runs out of memory."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from infolens.core.errors import InputError
from infolens.core.options import option

# On the CPU and on MPS, PyTorch raises a plain RuntimeError, which only these words tell apart.
_ALLOCATION_FAILURES = ("out of memory", "can't allocate memory", "not enough memory")


@contextmanager
def advice_on_memory(device: torch.device) -> Iterator[None]:
    """Turn a lack of memory in this block into an `InputError` that says what to do."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        known = isinstance(error, MemoryError | torch.OutOfMemoryError)
        if not known and not any(words in str(error) for words in _ALLOCATION_FAILURES):
            raise
        remedies = "Close other programs that use it, or give smaller images"
        if device.type != "cpu":
            remedies += f", or use {option('device', 'cpu')}"
        raise InputError(f"The device {device} ran out of memory. {remedies}.") from error
