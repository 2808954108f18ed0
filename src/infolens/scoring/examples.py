"""Pointwise usable information: which examples are hard, and which look mislabelled."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.progress import Progress, tracked
from infolens.core.units import Unit, nats_per
from infolens.datasets.splits import fold_rows
from infolens.scoring.codes import calibrated, pointwise_information
from infolens.targets.base import Target

Learner = Callable[[Integers, Integers], Floats]
"""Trains on the first rows, and gives logits or numbers for the second."""

_FOLDS = 5
_SUSPECT_ODDS = 20
_SUSPECT_ERRORS = 6  # mean errors: a Laplace density leaves one row in 400 further out


def out_of_fold(
    learner: Learner, target: Target, groups: Array | None, random_state: int, progress: Progress
) -> Floats:
    """Every row's prediction, from a model that never saw the row or its group."""
    folds = fold_rows(target, _FOLDS, groups=groups, random_state=random_state)
    parts = [learner(*fold) for fold in tracked(folds, "Judging every example", progress)]
    return np.concatenate(parts)[np.argsort(np.concatenate([held_out for _, held_out in folds]))]


def example_table(
    predictions: Floats, guess: Floats, target: Target, rows: Integers, unit: Unit
) -> pd.DataFrame:
    """The examples at `rows`, hardest first. `target` and `predictions` are those of the rows."""
    moved = calibrated(predictions, guess, target)
    columns: dict[str, Array] = {}
    if target.classes is not None:
        classes = np.array(target.classes, dtype=object)
        own, likeliest = moved[np.arange(len(moved)), target.values], moved.max(axis=1)
        columns = {"label": classes[target.values], "predicted": classes[moved.argmax(axis=1)]}
        # The label must also be less likely than it is blind, or every rare class would qualify.
        suspect = (likeliest > np.log(0.5)) & (likeliest - own > np.log(_SUSPECT_ODDS))
        suspect &= own < guess[target.values]
    else:
        for position, name in enumerate(target.names):
            suffix = f" {name}" if len(target.names) > 1 else ""
            columns[f"label{suffix}"] = target.values[:, position]
            columns[f"predicted{suffix}"] = moved[:, position]
        errors = np.abs(target.values - moved)
        suspect = (errors > _SUSPECT_ERRORS * errors.mean(axis=0)).any(axis=1)
    information = pointwise_information(predictions, guess, target) / nats_per(unit)
    table = pd.DataFrame({"row": rows, **columns, "information": information, "suspect": suspect})
    return table.sort_values("information", kind="stable", ignore_index=True)


def class_difficulty(examples: pd.DataFrame) -> pd.DataFrame:
    """For each class, hardest first: its examples, their mean information and the share right."""
    right = examples.assign(right=examples["label"] == examples["predicted"])
    classes = right.groupby("label", as_index=False).agg(
        examples=("row", "size"), information=("information", "mean"), accuracy=("right", "mean")
    )
    return classes.sort_values("information", kind="stable", ignore_index=True)
