"""From an architecture to a PyTorch module on batches of (n, channels, height, width)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import nn

from infolens.networks.architectures import SMALLEST_SIDE, Architecture, Conv, Dense, ResNet

Shape = tuple[int, ...]

_ACTIVATIONS = {"relu": nn.ReLU, "elu": nn.ELU, "tanh": nn.Tanh, "sigmoid": nn.Sigmoid}


def build_network(architecture: Architecture, input_shape: Shape, outputs: int) -> nn.Module:
    """An untrained network for inputs of shape (channels, height, width)."""
    match architecture:
        case Dense(widths, activations, dropout):
            return _head(math.prod(input_shape), widths, activations, dropout, outputs)
        case Conv():
            return _conv(architecture, input_shape, outputs)
        case ResNet():
            return _resnet(architecture, input_shape, outputs)


@dataclass(frozen=True)
class Footprint:
    """A network's weights, and the values and multiplications that one example costs it."""

    parameters: int
    activations: int
    multiplications: int


def footprint(architecture: Architecture, input_shape: Shape, outputs: int) -> Footprint:
    """Measure a network without allocating it."""
    activations, multiplications = [], []

    def count(layer: nn.Module, inputs: object, output: torch.Tensor) -> None:
        if isinstance(layer, nn.Conv2d | nn.Linear):
            activations.append(output.numel())
            multiplications.append(output.numel() * math.prod(layer.weight.shape[1:]))

    with torch.device("meta"):
        network = build_network(architecture, input_shape, outputs).eval()
        for layer in network.modules():
            layer.register_forward_hook(count)
        network(torch.empty(1, *input_shape))
    parameters = sum(weights.numel() for weights in network.parameters())
    return Footprint(parameters, sum(activations), sum(multiplications))


def _head(
    inputs: int, widths: Sequence[int], activations: Sequence[str], dropout: float, outputs: int
) -> nn.Sequential:
    layers: list[nn.Module] = [_FlattenPixels()]
    for width, activation in zip(widths, activations, strict=True):
        layers += [nn.Linear(inputs, width), _ACTIVATIONS[activation](), nn.Dropout(dropout)]
        inputs = width
    return nn.Sequential(*layers, nn.Linear(inputs, outputs))


def _conv(design: Conv, input_shape: Shape, outputs: int) -> nn.Module:
    channels, *sides = input_shape
    layers: list[nn.Module] = []
    for filters, kernel, pooled in zip(design.filters, design.kernels, design.pooled, strict=True):
        stride, sides = _halved(sides) if design.strided and not layers else ((1, 1), sides)
        layers.append(nn.Conv2d(channels, filters, kernel, stride, padding=kernel // 2))
        if pooled:  # before the ReLU, which then has a quarter of the work for the same result
            stride, sides = _halved(sides)
            layers.append(nn.MaxPool2d(stride, ceil_mode=True))
        layers.append(nn.ReLU())
        channels = filters
    activations = ["relu"] * len(design.head)
    head = _head(channels * math.prod(sides), design.head, activations, design.dropout, outputs)
    return nn.Sequential(*layers, nn.Dropout(design.dropout), head)


def _resnet(design: ResNet, input_shape: Shape, outputs: int) -> nn.Module:
    channels, *sides = input_shape
    stride, sides = _halved(sides)
    layers = [*_normalised_conv(channels, design.filters, design.kernel, stride), nn.ReLU()]
    channels = design.filters
    for index, convolutions in enumerate(design.convolutions):
        stride, sides = _halved(sides) if index else ((1, 1), sides)
        filters = design.filters * 2**index
        layers.append(_ResidualBlock(channels, filters, convolutions, design.kernel, stride))
        channels = filters
    pooling = [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    return nn.Sequential(*layers, *pooling, nn.Linear(channels, outputs))


def _halved(sides: Sequence[int]) -> tuple[tuple[int, int], list[int]]:
    """The stride that halves each side that is long enough, and the sides that it leaves."""
    down, across = (2 if side > SMALLEST_SIDE else 1 for side in sides)
    return (down, across), [math.ceil(sides[0] / down), math.ceil(sides[1] / across)]


def _normalised_conv(
    channels: int, filters: int, kernel: int, stride: tuple[int, int] = (1, 1)
) -> list[nn.Module]:
    convolution = nn.Conv2d(channels, filters, kernel, stride, padding=kernel // 2, bias=False)
    return [convolution, nn.BatchNorm2d(filters)]


class _ResidualBlock(nn.Module):
    def __init__(
        self, channels: int, filters: int, convolutions: int, kernel: int, stride: tuple[int, int]
    ) -> None:
        super().__init__()
        layers = _normalised_conv(channels, filters, kernel, stride)
        for _ in range(convolutions - 1):
            layers += [nn.ReLU(), *_normalised_conv(filters, filters, kernel)]
        self.residual = nn.Sequential(*layers)
        projection = [] if channels == filters else _normalised_conv(channels, filters, 1)
        self.shortcut = nn.Sequential(*projection)
        self.stride = stride

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        # Slicing stands in for the shortcut's stride: on several CPU threads, the backward pass of
        # a strided 1×1 convolution with few channels corrupts memory (seen in PyTorch 2.13).
        down, across = self.stride
        return torch.relu(self.shortcut(x[..., ::down, ::across]) + self.residual(x))


class _FlattenPixels(nn.Module):
    """Flattens with the channels last, which is how batches lie in memory."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x.movedim(1, -1).flatten(1)
