"""One full training: a candidate, an architecture and a seed in; losses and a model out."""

from dataclasses import dataclass
from functools import partial

from torch import nn

from infolens.kinds.image.sets import ImageSet
from infolens.networks.architectures import Architecture
from infolens.networks.examples import Examples, choose_device
from infolens.networks.modules import build_network
from infolens.networks.schedules import Schedule
from infolens.networks.training import mean_loss, train
from infolens.representations.transformer import Representation
from infolens.targets.base import TargetScale


@dataclass(frozen=True)
class Outcome:
    """The best epoch's network, on the CPU, with all that it needs to predict, and its losses."""

    network: nn.Module
    representation: Representation
    scale: TargetScale | None
    validation_loss: float
    test_loss: float
    epochs: int


def run_experiment(
    data: ImageSet,
    candidate: str,
    architecture: Architecture,
    schedule: Schedule,
    seed: int,
    device: str = "auto",
) -> Outcome:
    """Train on the training rows, stop on the validation rows, then measure the test rows once."""
    split = data.split
    representation = Representation(candidate).fit(data.images[split.train])
    values = representation.transform(data.images)
    examples = Examples(values, data.target, split.train, choose_device(device))
    build = partial(build_network, architecture, examples.input_shape, examples.outputs)
    trained = train(build, examples, split.train, schedule, seed, split.validation)
    test_loss = mean_loss(trained.network, examples, split.test)
    losses = trained.validation_losses
    return Outcome(
        trained.network.cpu(), representation, examples.scale, min(losses), test_loss, len(losses)
    )
