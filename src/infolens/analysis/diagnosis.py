"""A look into the data with one model: the learning curve, hard examples and hard classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infolens.core.progress import Progress
from infolens.scoring.codes import blind_guess
from infolens.scoring.curves import Curve, information_curve
from infolens.scoring.examples import Learner, class_difficulty, example_table, out_of_fold
from infolens.scoring.problems import Problem


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """What one `model` shows, in bits. `examples` holds `every_row`, or else the held-out ones."""

    model: str
    curve: Curve
    examples: pd.DataFrame
    classes: pd.DataFrame | None
    every_row: bool


def diagnose(
    model: str,
    learner: Learner,
    problem: Problem,
    names: Sequence[object],
    *,
    every_row: bool,
    random_state: int,
    progress: Progress,
) -> Diagnosis:
    """Train `learner` on growing shares of the data and, for `every_row`, once a fold."""
    target = problem.target
    curve, predictions = information_curve(learner, problem, random_state, progress)
    rows, guess = problem.held_out, blind_guess(target.take(problem.train))
    if every_row:
        predictions = out_of_fold(learner, target, problem.groups, random_state, progress)
        rows, guess = np.arange(len(target)), blind_guess(target)
    examples = example_table(predictions, guess, target.take(rows), rows, "bits")
    examples.insert(0, "example", [names[row] for row in examples["row"]])
    classes = None if target.classes is None else class_difficulty(examples)
    return Diagnosis(model, curve, examples, classes, every_row)
