"""Information is computed in nats and converted once, on its way to the user."""

import math
from typing import Literal

from infolens.core.errors import check_choice

Unit = Literal["bits", "nats"]

_NATS = {"bits": math.log(2), "nats": 1.0}


def nats_per(unit: Unit) -> float:
    """The divisor that turns nats into `unit`."""
    check_choice("unit", unit, _NATS)
    return _NATS[unit]
