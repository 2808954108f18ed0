"""Whether a frozen backbone runs in bfloat16, which has float32's range and a third of its digits.

It is two or three times as fast where the hardware has instructions for it, and slower elsewhere.
Its rounding depends on the machine and on the shape of the batch. That is harmless noise in an
analysis, but a prediction must depend on neither, so models predict `in_float32`.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from infolens.core.cluster.spreading import current_session

if TYPE_CHECKING:
    import torch

_FLOAT32_ONLY = ContextVar("float32 only", default=False)
_AMPERE = (8, 0)
# Those whose embeddings were measured to stay the same. Some do not, such as wav2vec2's.
_TOLERANT_ARCHITECTURES = frozenset({"bert", "dinov2", "resnet", "whisper"})


@contextmanager
def in_float32() -> Iterator[None]:
    """Within this block, and in the tasks that it starts, no backbone runs in bfloat16."""
    token = _FLOAT32_ONLY.set(True)
    try:
        yield
    finally:
        _FLOAT32_ONLY.reset(token)


def uses_bfloat16(architecture: str, device: str) -> bool:
    """Whether a backbone of this `architecture` runs in bfloat16 on the named `device` just now.

    A cluster has one precision, or else a model could learn which worker embedded an example.
    """
    if _FLOAT32_ONLY.get() or architecture not in _TOLERANT_ARCHITECTURES:
        return False
    session = current_session()
    return set(session.ask_all(_gains, device)) == {True} if session else _gains(device)


def gains_from_bfloat16(device: torch.device) -> bool:
    """Whether the `device` has instructions for bfloat16, and PyTorch has kernels that use them."""
    import torch

    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= _AMPERE
    # The kernels are oneDNN's, which the builds for Apple's processors lack.
    if device.type != "cpu" or not torch.backends.mkldnn.is_available():  # type: ignore[no-untyped-call]
        return False
    # An older PyTorch does not tell. Every processor with AMX has AVX-512's, and "bf16" is Arm's.
    has = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    return bool(has.get("avx512_bf16") or has.get("bf16"))


def _gains(device: str) -> bool:
    from infolens.networks.examples import choose_device

    return gains_from_bfloat16(choose_device(device))
