"""Probes: the small, quickly trained models that stand for a family."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from infolens.core.arrays import Floats
from infolens.core.errors import InputError, check_choice
from infolens.networks.architectures import Architecture, Conv, Dense, ResNet
from infolens.networks.schedules import Schedule
from infolens.scoring.estimators import linear_predictions, tree_predictions
from infolens.scoring.naming import by_name
from infolens.scoring.omi.score import Model
from infolens.scoring.problems import Problem

_USUAL_ROWS = 1600


class Predict(Protocol):
    """Learns from the training rows of `values`, and gives logits or numbers for the held-out.

    `length` scales how long a network trains. For a `team` of several candidates, `values` has
    their channels one after another, and each held-out row gets a row of results from each.
    """

    def __call__(
        self,
        values: Floats,
        problem: Problem,
        seed: int,
        *,
        length: float,
        device: str,
        team: int = 1,
    ) -> Floats: ...


@dataclass(frozen=True)
class Probe:
    """A family's model, what it needs, and which form of OMI speaks for it.

    `head_start` is how far a candidate can lead the baseline here and still not in full training,
    as a share of what the baseline has learnt, or of what it has left to learn if that is less.
    """

    predict: Predict
    omi_model: Model = "linear"
    needs_images: bool = False
    needs_torch: bool = False
    largest_team: int = 1
    head_start: float = 0


def length_for(problem: Problem) -> float:
    """The factor on epochs that, within limits, gives every training set as many steps."""
    return min(max(_USUAL_ROWS / len(problem.train), 2 / 3), 3 / 2)


def _network(design: Architecture | Callable[..., Any], schedule: Schedule, **traits: Any) -> Probe:
    convolutional = isinstance(design, Conv | ResNet)
    predict = partial(_network_predictions, design, replace(schedule, one_cycle=True))
    omi_model: Model = "conv" if convolutional else "linear"
    return Probe(predict, omi_model, needs_images=convolutional, needs_torch=True, **traits)


def _network_predictions(*arguments: Any, **options: Any) -> Floats:
    from infolens.scoring.short_training import network_predictions  # This loads PyTorch.

    return network_predictions(*arguments, **options)


# Chosen on the tuning tasks of benchmarks/recommendation.py. docs/methods.md gives the reasons.
PROBES = {
    "dense": _network(Dense((64,), ("relu",)), Schedule(2e-3, epochs=5)),
    "conv": _network(
        Conv((16, 16), (5, 3), (False, True), head=(64,), dropout=0.1, strided=True),
        Schedule(4e-3, epochs=6, batch_size=32),
    ),
    "resnet": _network(
        ResNet(8, (2, 2)), Schedule(1e-2, epochs=9), largest_team=4, head_start=0.15
    ),
    "linear": Probe(linear_predictions),
    "tree": Probe(tree_predictions),
}


def resolve_families(wanted: Any, problem: Problem) -> dict[str, Probe]:
    """The probes for names, and for functions that build the user's own network."""
    if wanted is None:
        wanted = ("dense", "conv") if problem.has_images else ("linear", "dense", "tree")
    return {name: _probe(entry) for name, entry in by_name(wanted, "family").items()}


def _probe(entry: Any) -> Probe:
    if isinstance(entry, str):
        check_choice("family", entry, PROBES)
        return PROBES[entry]
    if not callable(entry) or hasattr(entry, "state_dict"):
        raise InputError(
            f"A {type(entry).__name__} cannot be a family. Give a name, or a function that builds "
            "a new torch.nn.Module from (input_shape, outputs)."
        )
    return _network(entry, Schedule(3e-3, epochs=5, batch_size=32))
