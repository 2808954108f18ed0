"""A look into the data with one model: the learning curve, hard examples and hard classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from infolens.core.arrays import Integers
from infolens.evaluation.curves import Curve
from infolens.evaluation.engine import HeldOut


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """What one `model` shows, in bits. `examples` holds `every_row`, or else the held-out ones."""

    model: str
    curve: Curve
    examples: pd.DataFrame
    classes: pd.DataFrame | None
    every_row: bool

    @property
    def suspects(self) -> int:
        """How many of the examples probably have a wrong label."""
        return int(self.examples["suspect"].sum())


def diagnose(
    model: str,
    curve: Curve,
    held_out: HeldOut,
    names: Sequence[object],
    positions: Integers,
    *,
    every_row: bool,
) -> Diagnosis:
    """`names` and `positions` give each analysed row's name, and its row in the user's data."""
    examples = held_out.examples("bits")
    examples.insert(0, "example", [names[row] for row in examples["row"]])
    examples["row"] = positions[examples["row"]]
    return Diagnosis(model, curve, examples, held_out.difficulty("bits"), every_row)
