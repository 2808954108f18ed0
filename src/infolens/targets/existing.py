"""The outputs of a user's existing model, read from one column as predictions of a target."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from infolens.core.arrays import Floats
from infolens.core.errors import InputError
from infolens.core.options import option
from infolens.targets import metrics
from infolens.targets.base import Target
from infolens.targets.metrics import Measurement

_OF_ANSWERS = ("accuracy", "balanced_accuracy", "f1")
_OF_RANKINGS = ("auc", "average_precision")
_SURE = 1e-15


@dataclass(frozen=True, eq=False)
class Existing:
    """The `cells` as `predictions`, with their `reading` in words.

    Classes have no ranking and scores have no threshold, so some allow `only` a few metrics.
    """

    cells: pd.Series
    predictions: Floats
    reading: str
    only: tuple[str, ...] = ()

    def measure(self, target: Target) -> dict[str, Measurement]:
        found = target.metrics(self.predictions)
        return {name: each for name, each in found.items() if not self.only or name in self.only}


def read_existing(cells: pd.Series, target: Target) -> Existing:
    """Numbers for a number, and for classes the predicted ones or, of two, a score for either."""
    if len(target.names) > 1:
        raise InputError(f"{option('baseline')} is one column, so it needs a single target.")
    if cells.empty:
        raise InputError(f"{option('baseline')} takes predictions, but {cells.name!r} is empty.")
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    numeric = bool(np.isfinite(numbers).all())
    if (classes := target.classes) is None:
        if not numeric:
            raise _unfit(cells, ~np.isfinite(numbers), "numbers")
        return Existing(cells, numbers[:, np.newaxis], "predictions of the target")
    whole = numeric and cells.dtype.kind != "b" and not (numbers % 1).any()
    codes = pd.Index(classes).get_indexer((cells.astype("int64") if whole else cells).astype(str))
    if (codes >= 0).all():
        return Existing(cells, np.eye(len(classes))[codes], "predicted classes", _OF_ANSWERS)
    if not numeric or len(classes) > 2:
        raise _unfit(cells, codes < 0, "the target's classes" + ", or scores" * (len(classes) == 2))
    return _scores(cells, numbers, target, classes)


def _scores(cells: pd.Series, scores: Floats, target: Target, classes: tuple[str, ...]) -> Existing:
    """They are taken to be for the class that they rank higher."""
    second = target.values == 1
    favoured = int(second.all() or not second.any() or metrics.auc(scores, second).value >= 0.5)
    name, side = classes[favoured], np.eye(2)[favoured]
    if np.isin(scores, (0, 1)).all():
        return Existing(cells, np.outer(scores - 0.5, side), f"flags of {name!r}", _OF_ANSWERS)
    if scores.min() >= 0 and scores.max() <= 1:
        odds = logit(scores.clip(_SURE, 1 - _SURE))
        return Existing(cells, np.outer(odds, side), f"probabilities of {name!r}")
    ranks = pd.Series(scores).rank(pct=True).to_numpy()
    return Existing(cells, np.outer(ranks, side), f"scores for {name!r}", _OF_RANKINGS)


def _unfit(cells: pd.Series, unfit: Floats, needed: str) -> InputError:
    cell = cells[unfit.astype(bool)].tolist()[0]
    return InputError(f"{option('baseline')} takes {needed}, but {cells.name!r} holds {cell!r}.")
