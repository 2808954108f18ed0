"""How long, and how fast, a network learns."""

from dataclasses import dataclass

_WARM_UP = 0.25


@dataclass(frozen=True)
class Schedule:
    """By default the paper's: a constant rate, 30 epochs at most, and a patience of 7.

    With `one_cycle`, the rate climbs to `learning_rate` and then falls to zero. That gets the
    most out of a few epochs, and leaves little of the last batches' noise in the weights.
    """

    learning_rate: float
    epochs: int = 30
    patience: int = 7
    batch_size: int = 64
    one_cycle: bool = False

    def rate_at(self, elapsed: float) -> float:
        """The learning rate when this share of the steps has passed."""
        if not self.one_cycle:
            return self.learning_rate
        return self.learning_rate * min(elapsed / _WARM_UP, (1 - elapsed) / (1 - _WARM_UP))
