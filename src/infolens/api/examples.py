"""`rank_examples`: which examples are hard, and which look mislabelled."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from infolens.analysis.modelling import Run, best_of
from infolens.analysis.pipeline import find_split
from infolens.analysis.tables.modelling import TableModelling
from infolens.analysis.tables.own_split import inferred_notes
from infolens.core.display import showing
from infolens.core.errors import InputError
from infolens.core.extras import require
from infolens.core.notes import Note, counted, warn_of
from infolens.core.progress import Progress
from infolens.core.threads import default_threads
from infolens.core.units import Unit, nats_per
from infolens.data.dataset import Dataset
from infolens.data.splits import fold_rows
from infolens.data.tables.reading import table_from_frame
from infolens.evaluation.engine import FOLDS, HeldOut, cross_validate
from infolens.information.measures.targets import reading_notes
from infolens.models.naming import UnusableError
from infolens.models.registry import resolve_families
from infolens.studies.ranking.candidates import resolve_candidates
from infolens.studies.ranking.learners import make_learner
from infolens.studies.ranking.problems import Problem, problem_from_arrays

# The other notes on a problem tell of its split, which the folds replace.
_READING_KINDS = ("channel-order", "pixel-scale")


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
        Images get "rgb" and "conv" by default. A table gets the models that `analyze` uses, so
        the result is that of ``analyze(table, time="none").examples``. Where only one of the two
        is given for a table, the other is "standardised" or "tree".

    Returns
    -------
    DataFrame
        `row`, the position in `X`; `label` and `predicted`; `information`, in `unit`, which is
        below zero where the input points away from the label; `suspect`, for a likely mistake;
        the `fold` that held it out; and `p_CLASS`, the held-out probability of each class.

    Warns
    -----
    InfolensWarning
        If columns are encoded or set aside, or the images or labels could be read another way.

    References
    ----------
    Ethayarajh, Choi and Swayamdipta 2022, "Understanding dataset difficulty with V-usable
    information".
    """
    nats_per(unit)
    problem, notes = problem_from_arrays(X, y, task, groups, random_state)
    warn_of([*(n for n in notes if n.kind in _READING_KINDS), *reading_notes(problem.target)])
    with showing(progress) as tell:
        if np.ndim(problem.inputs) == 2 and representation is None and family in (None, "blend"):
            examples, told = _of_table(problem, unit, random_state, tell)
        else:
            judged, told = _judge_with(problem, representation, family, device, random_state, tell)
            examples = judged.examples(unit)
    warn_of(told)
    return examples


def _of_table(
    problem: Problem, unit: Unit, random_state: int, progress: Progress
) -> tuple[pd.DataFrame, list[Note]]:
    table = Dataset.of_table(table_from_frame(pd.DataFrame(problem.inputs), "X"))
    # Forward folds would leave the earliest rows unranked.
    roles = replace(table.roles, declined=("time",))
    data = replace(table, target=problem.target, groups=problem.groups, roles=roles)
    run = Run(every_example=True, random_state=random_state, progress=progress)
    modelling = TableModelling(data, run, n_jobs=default_threads())
    with modelling.threads():
        split = find_split(data, modelling)
        best = best_of(modelling.evaluate())
    assert best is not None
    examples = best.held_out.examples(unit)
    examples["row"] = modelling.sample.positions[examples["row"]]
    notes = [note for note in modelling.notes if note.kind != "groups"]
    notes += inferred_notes(split.audit)
    if unranked := len(data) - len(examples):
        why = "they are interpolated from others, as by SMOTE, or copy a row of another group"
        notes.append(Note("unranked", counted(unranked, "row"), f"not ranked, since {why}"))
    return examples, notes


def _judge_with(
    problem: Problem,
    representation: Any,
    family: Any,
    device: str,
    random_state: int,
    progress: Progress,
) -> tuple[HeldOut, list[Note]]:
    usual = ("rgb", "conv") if problem.has_images else ("standardised", "tree")
    wanted = usual[0] if representation is None else representation
    candidates, notes = resolve_candidates([wanted], problem)
    ((name, candidate),) = candidates.items()
    ((title, model),) = resolve_families([family or usual[1]]).items()
    if model.needs_torch:
        require("torch", "Training networks")
    learner = make_learner(problem, candidate, model, device, random_state)
    folds = fold_rows(problem.target, FOLDS, groups=problem.groups, random_state=random_state)
    try:
        return cross_validate(learner, folds, problem.target, problem.groups, progress), notes
    except UnusableError as error:
        raise InputError(f"{title} on {name} failed: {error}.") from error
