"""One candidate with one family, trained again and again to look into the data."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from infolens.core.arrays import Floats, Integers
from infolens.core.display import showing
from infolens.core.errors import InputError
from infolens.core.extras import require
from infolens.core.notes import warn_of
from infolens.core.progress import Progress
from infolens.core.units import Unit
from infolens.measures.targets import reading_notes
from infolens.scoring.candidates import Encoder, resolve_candidates
from infolens.scoring.codes import blind_guess
from infolens.scoring.examples import Learner, example_table, out_of_fold
from infolens.scoring.naming import UnusableError
from infolens.scoring.probes import Probe, length_for, resolve_families
from infolens.scoring.problems import Problem, problem_from_arrays

# One model is trained here and not dozens, so it can afford to train for longer than in a race.
_LENGTH = 2


def make_learner(
    problem: Problem, encode: Encoder, probe: Probe, device: str, random_state: int
) -> Learner:
    """A learner that fits the candidate anew each time. With fewer rows it takes as many steps."""

    def learn(train: Integers, queries: Integers) -> Floats:
        divided = replace(problem, train=train, held_out=queries)
        length = _LENGTH * length_for(problem) * max(len(problem.train) / len(train), 1)
        values = encode(divided).joined()
        return probe.predict(values, divided, random_state, length=length, device=device)

    return learn


def rank_examples(
    X: Any,
    y: Any,
    *,
    representation: Any = None,
    family: Any = None,
    task: str | None = None,
    groups: Any = None,
    device: str = "auto",
    unit: Unit = "bits",
    random_state: int = 0,
    progress: Progress | bool = True,
) -> pd.DataFrame:
    """Every example's pointwise usable information, out of fold, hardest first.

    Parameters
    ----------
    X : array of shape (n, height, width, channels) or (n, features), or DataFrame
    y : array-like of shape (n,) or (n, targets)
    representation, family : optional
        One of each, as in `compare_representations`, which describes the other parameters too.
        By default "rgb" with "conv" for images, and "standardised" with "tree" for tables.

    Returns
    -------
    DataFrame
        `row`, the position in `X`; `label` and `predicted`; `information`, in `unit`, which is
        below zero where the input points away from the label; and `suspect`, for a likely mistake.

    Warns
    -----
    InfolensWarning
        If columns are encoded or set aside, or the images or labels could be read another way.

    References
    ----------
    Ethayarajh, Choi and Swayamdipta 2022, "Understanding dataset difficulty with V-usable
    information".
    """
    problem, notes = problem_from_arrays(X, y, task, groups, random_state)
    usual = ("rgb", "conv") if problem.has_images else ("standardised", "tree")
    wanted = usual[0] if representation is None else representation
    candidates, encoding = resolve_candidates([wanted], problem)
    ((name, encode),) = candidates.items()
    # The other notes tell of the split, which the folds replace.
    reading = [note for note in notes if note.subject == "images"]
    warn_of([*reading, *reading_notes(problem.target), *encoding])
    ((model, probe),) = resolve_families([family or usual[1]], problem).items()
    if probe.needs_torch:
        require("torch", "Training networks")
    learner = make_learner(problem, encode, probe, device, random_state)
    try:
        with showing(progress) as tell:
            predictions = out_of_fold(learner, problem.target, problem.groups, random_state, tell)
    except UnusableError as error:
        raise InputError(f"{model} on {name} failed: {error}.") from error
    rows = np.arange(len(problem.target))
    return example_table(predictions, blind_guess(problem.target), problem.target, rows, unit)
