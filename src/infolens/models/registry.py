"""The table of families. A new family is one subclass of `Family` and one entry in `FAMILIES`."""

from typing import Any

from infolens.core.errors import InputError, check_choice
from infolens.models.base import Family
from infolens.models.naming import by_name
from infolens.models.networks import LockstepNetwork, Network
from infolens.models.tabular import Blend, LinearFamily, TreeFamily
from infolens.networks.architectures import Conv, Dense, ResNet
from infolens.networks.schedules import Schedule

# The networks' settings were chosen on the tuning tasks of benchmarks/recommendation.py.
# docs/methods/images.md gives the reasons.
FAMILIES: dict[str, Family] = {
    "dense": Network(
        design=Dense((64,), ("relu",)), schedule=Schedule(2e-3, epochs=5, one_cycle=True)
    ),
    "conv": Network(
        design=Conv((16, 16), (5, 3), (False, True), head=(64,), dropout=0.1, strided=True),
        schedule=Schedule(4e-3, epochs=6, batch_size=32, one_cycle=True),
        takes="images",
        omi_model="conv",
    ),
    "resnet": LockstepNetwork(
        design=ResNet(8, (2, 2)),
        schedule=Schedule(1e-2, epochs=9, one_cycle=True),
        takes="images",
        omi_model="conv",
        head_start=0.15,
    ),
    "linear": LinearFamily(),
    "tree": TreeFamily(),
    "blend": Blend(),
}

_USERS_SCHEDULE = Schedule(3e-3, epochs=5, batch_size=32, one_cycle=True)


def resolve_families(wanted: Any) -> dict[str, Family]:
    """The families for names, and for functions that build the user's own network."""
    return {name: _family(entry) for name, entry in by_name(wanted, "family").items()}


def _family(entry: Any) -> Family:
    if isinstance(entry, str):
        check_choice("family", entry, FAMILIES)
        return FAMILIES[entry]
    if not callable(entry) or hasattr(entry, "state_dict"):
        raise InputError(
            f"A {type(entry).__name__} cannot be a family. Give a name, or a function that builds "
            "a new torch.nn.Module from (input_shape, outputs)."
        )
    return Network(design=entry, schedule=_USERS_SCHEDULE)
