"""What a network looks like, as plain data that needs no PyTorch.

Convolutions are padded, and a side is halved only while it is longer than `SMALLEST_SIDE`.
Every architecture therefore fits every image and every candidate.
"""

from dataclasses import dataclass
from typing import ClassVar

from infolens.core.state import stored

SMALLEST_SIDE = 4
ACTIVATIONS = ("relu", "elu", "tanh", "sigmoid")


@stored("dense")
@dataclass(frozen=True)
class Dense:
    """Fully connected layers, each with a width and an activation."""

    family: ClassVar[str] = "dense"
    widths: tuple[int, ...]
    activations: tuple[str, ...]
    dropout: float = 0.2


@stored("conv")
@dataclass(frozen=True)
class Conv:
    """Convolutions, each with filters, an odd kernel and optional max pooling; then a head.

    If `strided`, the first convolution halves the sides, at a quarter of the cost of pooling.
    """

    family: ClassVar[str] = "conv"
    filters: tuple[int, ...]
    kernels: tuple[int, ...]
    pooled: tuple[bool, ...]
    head: tuple[int, ...] = ()
    dropout: float = 0.2
    strided: bool = False


@stored("resnet")
@dataclass(frozen=True)
class ResNet:
    """A strided stem, residual blocks with so many `convolutions` each, and global pooling.

    Each block after the first halves the sides and doubles the filters.
    """

    family: ClassVar[str] = "resnet"
    filters: int
    convolutions: tuple[int, ...]
    kernel: int = 3


Architecture = Dense | Conv | ResNet

ARCHITECTURES: dict[str, type[Architecture]] = {kind.family: kind for kind in (Dense, Conv, ResNet)}
