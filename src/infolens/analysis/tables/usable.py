"""Usable information of a table's columns, by cross-validation. Everything here is in nats.

Selection runs anew on each fold's training rows, so it never sees the rows that judge it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from infolens.analysis.tables.design import make_design
from infolens.analysis.tables.labelled import Labelled
from infolens.analysis.tables.models import Learner, claims
from infolens.core.arrays import Floats, Integers
from infolens.core.notes import Note
from infolens.core.progress import Progress, tracked
from infolens.datasets.splits import fold_rows
from infolens.scoring.codes import (
    blind_guess,
    calibrated,
    information_ceiling,
    pointwise_information,
)
from infolens.scoring.intervals import Estimate, sampling_noise
from infolens.selection.choosing import Selection, choose
from infolens.selection.methods.table import METHODS
from infolens.selection.problem import SelectionProblem
from infolens.targets.base import Target

FOLDS = 5
MOST_MODEL_COLUMNS = 500


@dataclass(frozen=True, eq=False)
class Fold:
    """Training and test rows, and the columns that the training rows alone put forward.

    `selected` is in the order chosen. `everything` is every usable column or, in a wide table,
    the selected and the most informative ones.
    """

    train: Integers
    test: Integers
    selected: Integers
    everything: Integers


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What models that never saw a row say about it.

    Attributes
    ----------
    rows : ndarray of shape (n,)
        Positions in the table.
    target : Target
        The labels of those rows.
    predictions : ndarray of shape (n, classes) or (n, 1)
        Calibrated log probabilities, or numbers in the target's units.
    information : Estimate
        The nats that a prediction saves against the blind guess, with their 95% interval.
    """

    rows: Integers
    target: Target
    predictions: Floats
    information: Estimate

    @property
    def error(self) -> float:
        """The share of wrong classes, or the mean absolute error."""
        return error_of(self.predictions, self.target)


def error_of(predictions: Floats, target: Target) -> float:
    """The share of wrong classes, or the mean absolute error."""
    if target.classes is not None:
        return float((predictions.argmax(axis=-1) != target.values).mean())
    return float(np.abs(target.values - predictions).mean())


def select_relevant(problem: SelectionProblem) -> Selection:
    """JMI's automatic selection, among no more relevant columns than the models take."""
    jmi, found = METHODS["jmi"], 0

    def strongest(problem: SelectionProblem, candidates: Integers) -> Integers:
        nonlocal found
        relevant = jmi.relevant(problem, candidates)
        found = len(relevant)
        order = np.argsort(-problem.relevance[relevant], kind="stable")
        return np.sort(relevant[order[:MOST_MODEL_COLUMNS]])

    selection = choose(problem, replace(jmi, relevant=strongest), None, ())
    if found <= MOST_MODEL_COLUMNS:
        return selection
    message = f"{found:,} columns beat random probes; the {MOST_MODEL_COLUMNS} strongest were tried"
    notes = (
        Note("automatic-count", n.subject, message) if n.subject == "automatic count" else n
        for n in selection.notes
    )
    return replace(selection, notes=tuple(notes))


def make_folds(
    data: Labelled, random_state: int, progress: Progress, n_jobs: int | None = None
) -> list[Fold]:
    """Split the rows, and select columns in each training part."""
    splits = fold_rows(data.target, FOLDS, groups=data.groups, random_state=random_state)
    usable, folds = np.flatnonzero(data.columns.usable), []
    for train, test in tracked(splits, "Selecting columns in each fold", progress):
        target = data.target.take(train).without_empty_classes()
        problem = SelectionProblem(
            data.columns.take_rows(train), target, None, random_state, n_jobs
        )
        selected = select_relevant(problem).positions
        others = np.setdiff1d(usable, selected)
        strongest = others[np.argsort(-problem.relevance[others], kind="stable")]
        everything = np.sort(np.concatenate([selected, strongest])[:MOST_MODEL_COLUMNS])
        folds.append(Fold(train, test, selected, everything))
    return folds


def cross_validate(
    data: Labelled,
    folds: Sequence[Fold],
    learners: tuple[Learner, ...],
    random_state: int,
    progress: Progress,
    columns: Sequence[Integers],
    stage: str,
) -> HeldOut:
    """Predict the test rows of `folds`, each from its own `columns`, by a blend of `learners`."""
    moves = np.zeros((len(data), len(blind_guess(data.target)), len(learners)))
    for fold, positions in tracked(list(zip(folds, columns, strict=True)), stage, progress):
        if len(positions):
            design, rows = make_design(data, np.sort(positions)), (fold.train, fold.test)
            moves[fold.test] = claims(learners, design, data.target, rows, random_state)
    tested = np.sort(np.concatenate([fold.test for fold in folds]))
    target, groups = data.target.take(tested), None if data.groups is None else data.groups[tested]
    # Against the frequencies of these very rows, what is saved is H(y) less the code length.
    guess = blind_guess(target)
    blend = guess + _blended(moves[tested], guess, target)
    saved = pointwise_information(blend, guess, target)
    ceiling = information_ceiling(target)
    estimate = Estimate.around(float(saved.mean()), sampling_noise(saved, groups), ceiling)
    return HeldOut(data.rows[tested], target, calibrated(blend, guess, target), estimate)


def _blended(moves: Floats, guess: Floats, target: Target) -> Floats:
    """Each row's moves, averaged with weights that were fitted to other rows."""
    blend, part = np.empty(moves.shape[:2]), np.arange(len(target)) % FOLDS
    for held in range(FOLDS):
        others = np.flatnonzero(part != held)
        weights = _blend_weights(moves[others], guess, target.take(others))
        blend[part == held] = moves[part == held] @ weights
    return blend


def _blend_weights(moves: Floats, guess: Floats, target: Target) -> Floats:
    """The shares of the learners that code `target` best. Calibration sets their total later."""
    rows, count = np.arange(len(target)), moves.shape[-1]
    scale = max(float(np.abs(target.values - guess).mean()), 1e-300) if not target.classes else 1.0

    def cost(weights: Floats) -> tuple[float, Floats]:
        blend = guess + moves @ weights
        if target.classes is None:
            errors = (blend - target.values) / scale
            value, slope = np.abs(errors).mean(), np.sign(errors) / scale
        else:
            logs = log_softmax(blend, axis=1)
            value, slope = -logs[rows, target.values].mean(), np.exp(logs)
            slope[rows, target.values] -= 1
        return float(value), np.tensordot(slope, moves) / len(rows)

    even = np.full(count, 1 / count)
    found = minimize(cost, even, jac=True, bounds=[(0, 4)] * count, options={"maxiter": 20}).x
    return np.asarray(found / found.sum() if found.any() else even)
