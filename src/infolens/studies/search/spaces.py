"""The search space of each family, and the check that a network is worth a trial.

Every trial draws every parameter. Those of layers beyond its depth have no effect.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from infolens.networks.architectures import ACTIVATIONS, Architecture, Conv, Dense, ResNet
from infolens.networks.modules import footprint
from infolens.networks.schedules import Schedule
from infolens.studies.search.sampler.cube import Conditions, Parameters

MOST_BYTES = 2 * 2**30
MOST_MULTIPLICATIONS_A_PIXEL = 8000
_FEWEST_PIXELS = 32 * 32  # Smaller images get the budget of this size.


@dataclass(frozen=True)
class Space:
    """A family's parameters, and the architecture that a setting of them stands for."""

    distributions: dict[str, BaseDistribution]
    architecture: Callable[[Parameters], Architecture]


def _layers(most: int, **each: BaseDistribution) -> dict[str, BaseDistribution]:
    """A depth of up to `most`, a learning rate, and `each` parameter for every layer."""
    numbered = {f"{name}_{layer}": each[name] for layer in range(1, most + 1) for name in each}
    rate = FloatDistribution(1e-4, 2e-2, log=True)
    return {"learning_rate": rate, "depth": IntDistribution(1, most), **numbered}


def conditions(names: Collection[str]) -> Conditions:
    """The depth from which each of the parameters with these `names` has an effect."""
    layers = {name: ("depth", int(name[-1])) for name in names if name[-1].isdigit()}
    return layers | ({"head_width": ("head_depth", 1)} if "head_width" in names else {})


def _dense(p: Parameters) -> Dense:
    layers = range(1, p["depth"] + 1)
    return Dense(
        widths=tuple(p[f"width_{layer}"] for layer in layers),
        activations=tuple(p[f"activation_{layer}"] for layer in layers),
    )


def _conv(p: Parameters) -> Conv:
    layers = range(1, p["depth"] + 1)
    return Conv(
        filters=tuple(p[f"filters_{layer}"] for layer in layers),
        kernels=tuple(p[f"kernel_{layer}"] for layer in layers),
        pooled=tuple(p[f"pooled_{layer}"] for layer in layers),
        head=(p["head_width"],) * p["head_depth"],
    )


def _resnet(p: Parameters) -> ResNet:
    convolutions = tuple(p[f"convolutions_{block}"] for block in range(1, p["depth"] + 1))
    return ResNet(p["filters"], convolutions, p["kernel"])


SPACES = {
    "dense": Space(
        _layers(
            3,
            width=IntDistribution(16, 512, log=True),
            activation=CategoricalDistribution(ACTIVATIONS),
        ),
        _dense,
    ),
    "conv": Space(
        _layers(
            4,
            filters=IntDistribution(8, 64, log=True),
            kernel=IntDistribution(3, 7, step=2),
            pooled=CategoricalDistribution((False, True)),
        )
        | {"head_depth": IntDistribution(0, 2), "head_width": IntDistribution(16, 256, log=True)},
        _conv,
    ),
    "resnet": Space(
        _layers(4, convolutions=IntDistribution(1, 3))
        | {"filters": IntDistribution(4, 32, log=True), "kernel": IntDistribution(3, 5, step=2)},
        _resnet,
    ),
}


@lru_cache(maxsize=4096)
def fits(architecture: Architecture, shape: tuple[int, ...], outputs: int, pixels: int) -> bool:
    """Whether a network on inputs of `shape`, from images of so many `pixels`, is affordable.

    The limits are fixed, not this machine's, so that a study means the same wherever it runs.
    """
    size = footprint(architecture, shape, outputs)
    # A weight also has a gradient, Adam's two moments and the best epoch's copy. A layer's output
    # is kept before and after its activation, and has a gradient.
    floats = 5 * size.parameters + 3 * Schedule.batch_size * size.activations
    budget = MOST_MULTIPLICATIONS_A_PIXEL * max(pixels, _FEWEST_PIXELS)
    return 4 * floats <= MOST_BYTES and size.multiplications <= budget
