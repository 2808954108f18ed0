"""Fine-tuning: training all of a backbone's weights, with a new head, on the user's labels."""

import copy
from functools import partial

import torch
from torch import Tensor, nn

from infolens.backbones.backbone import Backbone
from infolens.backbones.text import TextEncoder
from infolens.core.arrays import Integers
from infolens.core.progress import Progress, silent
from infolens.networks.examples import Examples
from infolens.networks.fallback import on_device_or_cpu
from infolens.networks.schedules import Schedule
from infolens.networks.training import train

_BATCH_SIZE = 16
# Batch normalisation makes a network tolerate large steps. Transformers forget with such steps.
_RATE_WITH_BATCH_NORM, _RATE_WITHOUT = 3e-4, 3e-5
# The learning rate of the head, times the number of features that it sums.
_HEAD_RATE = 1.0
_TEXT_RATE = (
    768 * 5e-5
)  # The same for a text encoder: BERT's usual rate, and more for narrower ones.


def fine_tune(
    backbone: Backbone | TextEncoder,
    examples: Examples,
    rows: Integers,
    epochs: int,
    seed: int,
    progress: Progress = silent,
) -> nn.Module:
    """A copy of the backbone with a linear head, trained on `rows`."""
    build = partial(with_head, backbone, examples.outputs)
    schedule = Schedule(_rate(backbone), epochs, batch_size=_BATCH_SIZE, one_cycle=True)
    on_step = partial(progress, f"Fine-tuning {backbone.name}")

    def run(device: torch.device) -> nn.Module:
        served = copy.copy(examples)
        served.device = device
        return train(build, served, rows, schedule, seed, on_step=on_step).network

    return on_device_or_cpu(examples.device, run)


def with_head(backbone: Backbone | TextEncoder, outputs: int) -> nn.Module:
    """A copy of the backbone, followed by an untrained linear head."""
    features = backbone.features
    head = _Head(features, outputs, gain=_HEAD_RATE / features / _rate(backbone))
    network = copy.deepcopy(backbone.network).requires_grad_(True)
    if isinstance(
        backbone, TextEncoder
    ):  # Most weights are of words that brief training never meets.
        network.model.get_input_embeddings().requires_grad_(False)
    return nn.Sequential(network, head)


def _rate(backbone: Backbone | TextEncoder) -> float:
    if isinstance(backbone, TextEncoder):
        return _TEXT_RATE / backbone.features
    normalised = any(isinstance(layer, nn.BatchNorm2d) for layer in backbone.network.modules())
    return _RATE_WITH_BATCH_NORM if normalised else _RATE_WITHOUT


class _Head(nn.Module):
    """A linear layer that starts at zero, so that no random head spoils the pretrained weights.

    Adam's steps do not depend on the size of the gradient, so multiplying the outputs by `gain`
    makes the head learn that many times as fast as the backbone.
    """

    gain: Tensor

    def __init__(self, features: int, outputs: int, gain: float) -> None:
        super().__init__()
        self.standardise = nn.BatchNorm1d(features, eps=1e-3, affine=False)
        self.linear = nn.Linear(features, outputs)
        self.register_buffer("gain", torch.tensor(gain))  # It is saved with the weights.
        nn.init.zeros_(self.linear.weight)
        nn.init.zeros_(self.linear.bias)

    def forward(self, embeddings: Tensor) -> Tensor:
        outputs: Tensor = self.gain * self.linear(self.standardise(embeddings))
        return outputs
