"""A *cue* is a property of an example that should say nothing about its label.

A cue may give away one class among many, and then tells little about the label as a whole. So it
is asked one yes/no question at a time: is this image a rose, or in the top fifth of the angles?
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.units import nats_per
from infolens.data.splits import Fold, fold_rows
from infolens.evaluation.engine import FOLDS, HeldOut, cross_validate
from infolens.targets.base import Target
from infolens.targets.classes import Classes

_FEWEST_ROWS = 8
_LEAST_SHARE = 0.1
# By chance alone, held-out predictions save more than k nats in all with probability below e^−k.
_LEAST_NATS_SAVED = math.log(100_000)


@dataclass(frozen=True)
class Telling:
    """A cue tells so many `bits` of the `entropy` of whether an example belongs to `subject`."""

    subject: str
    bits: float
    entropy: float

    @property
    def share(self) -> float:
        return self.bits / self.entropy

    def __str__(self) -> str:
        return (
            f"tells {self.bits:.2f} bits about the label, or {self.share:.0%} of what it takes to "
            f"tell {self.subject!r} from the rest"
        )


def questions(target: Target) -> dict[str, Booleans]:
    """Which rows belong to each class, label or range of numbers that has enough on both sides."""
    return {
        name: np.isin(np.arange(len(target)), rows)
        for name, rows in target.subsets().items()
        if _FEWEST_ROWS <= len(rows) <= len(target) - _FEWEST_ROWS
    }


def measure(
    subject: str,
    belongs: Booleans,
    predict: Callable[[Target, Fold], Floats],
    groups: Integers | None,
    random_state: int,
) -> Telling | None:
    """What a cue tells about who `belongs`, if that is much and clear.

    `predict` learns the labels of a fold's training rows, and predicts its held-out rows.
    """
    if groups is not None and len(np.unique(groups[belongs])) < 2:
        return None  # What marks out a single group cannot be tried on any other.
    answers = Classes((subject,), belongs.astype(np.int64), levels=("no", "yes"))
    held_out = cross_validate(
        lambda fold: predict(answers.take(fold.train), fold),
        fold_rows(answers, FOLDS, groups=groups, random_state=random_state),
        answers,
        groups,
    )
    if not _is_clear(held_out, groups):
        return None
    bit = nats_per("bits")
    return Telling(subject, held_out.information.value / bit, answers.entropy() / bit)


def could_tell(information: float, belongs: Booleans) -> bool:
    """Whether so many nats a row, which held-out predictions would not reach, are of interest."""
    answers = Classes(("",), belongs.astype(np.int64), levels=("no", "yes"))
    return answers.share(information) >= _LEAST_SHARE


def _is_clear(held_out: HeldOut, groups: Integers | None) -> bool:
    information = held_out.information
    draws = len(held_out.rows) if groups is None else len(np.unique(groups))
    # The rows of a group may all be one piece of evidence. Few groups must then agree closely.
    unlikely = information.value * len(held_out.rows) > _LEAST_NATS_SAVED
    agreed = information.low > 0 or information.value * draws > _LEAST_NATS_SAVED
    return unlikely and agreed and held_out.target.share(information.value) >= _LEAST_SHARE
