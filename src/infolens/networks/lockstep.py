"""Copies of one ResNet as a single wide network, so that they train in lockstep.

A narrow network fills neither a processor's vector lanes nor its threads. Side by side, the copies
share each call and nothing else. Up to rounding, each learns what it would have learnt alone.
"""

import torch
from torch import nn


def side_by_side(network: nn.Module, copies: int) -> nn.Module:
    """Widen an untrained `network`, in place, to take the copies' inputs one after another.

    A batch of shape (n, copies × channels, height, width) gives (n × copies, outputs). Like a
    ResNet, the network must have no dropout, and no bias in its convolutions.
    """
    match network:
        case nn.Conv2d():
            network.weight = nn.Parameter(network.weight.detach().repeat(copies, 1, 1, 1))
            network.groups = copies
        case nn.BatchNorm2d():
            return nn.BatchNorm2d(copies * network.num_features)
        case nn.Linear():
            return _Linears(network, copies)
    for name, layer in network.named_children():
        setattr(network, name, side_by_side(layer, copies))
    return network


class _Linears(nn.Module):
    def __init__(self, layer: nn.Linear, copies: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(layer.weight.detach().repeat(copies, 1, 1))
        self.bias = nn.Parameter(layer.bias.detach().repeat(copies, 1))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        features = x.reshape(len(x), len(self.weight), -1)
        return (torch.einsum("nci,coi->nco", features, self.weight) + self.bias).flatten(0, 1)
