"""The losses against which a search's networks are measured."""

import numpy as np

from infolens.core.units import nats_per
from infolens.kinds.image.sets import ImageSet

LOSS_UNITS = {"classification": "nats", "regression": "relative L1"}
"""The tasks that a search can take, each with the unit of its losses."""

SHOWN_UNITS = {"classification": "bits", "regression": "relative error"}
"""The units in which people are shown the losses, since every other report speaks in bits."""

_PENALTY_FACTOR = 10


def shown_loss(task: str, loss: float | None) -> float:
    """A `loss` in the task's `SHOWN_UNITS`, or NaN if there is none."""
    if loss is None:
        return np.nan
    return loss / nats_per("bits") if LOSS_UNITS[task] == "nats" else loss


def guess_loss(data: ImageSet) -> float:
    """The test loss of ignoring the images, and giving the blind guess of the training rows."""
    return data.target.take(data.split.train).blind_loss(data.target.take(data.split.test))


def penalty_loss(data: ImageSet) -> float:
    """The loss given to a failed trial: ten times that of a network whose outputs are all 0.

    Such a network loses ln K on K classes, and 1 on standardised numbers.
    """
    target, scale = data.target, data.target.scale()
    outputs = np.zeros((len(target), target.outputs))
    loss, _ = target.loss_and_gradient(scale.restore(outputs) if scale else outputs)
    return _PENALTY_FACTOR * loss / len(target.names)
