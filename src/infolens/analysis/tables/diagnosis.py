"""A table's hard examples and learning curve, from the models that measured its information."""

import numpy as np

from infolens.analysis.diagnosis import Diagnosis
from infolens.analysis.tables.design import make_design
from infolens.analysis.tables.labelled import Labelled
from infolens.analysis.tables.models import QUICK, claims
from infolens.analysis.tables.usable import Fold, HeldOut
from infolens.core.arrays import Floats, Integers
from infolens.core.progress import Progress
from infolens.scoring.codes import blind_guess
from infolens.scoring.curves import information_curve
from infolens.scoring.examples import class_difficulty, example_table
from infolens.scoring.problems import Problem


def diagnose_table(
    data: Labelled, fold: Fold, held_out: HeldOut, random_state: int, progress: Progress
) -> Diagnosis:
    """The examples come from the `held_out` predictions, and the curve from one `fold`."""
    target = data.target
    design = make_design(data, np.sort(fold.selected if len(fold.selected) else fold.everything))

    def learner(train: Integers, queries: Integers) -> Floats:
        moves = claims(QUICK, design, target, (train, queries), random_state)
        return np.asarray(blind_guess(target.take(train)) + moves.mean(axis=-1))

    problem = Problem(data.features, target, data.groups, fold.train, fold.test)
    curve, _ = information_curve(learner, problem, random_state, progress)
    examples = example_table(held_out.predictions, blind_guess(target), target, data.rows, "bits")
    examples.insert(0, "example", examples["row"] + 1)
    classes = None if target.classes is None else class_difficulty(examples)
    return Diagnosis("a linear model and a forest", curve, examples, classes, every_row=True)
