"""A table's constructed features, with a check on rows that their fit has not seen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from infolens.analysis.tables.labelled import Labelled, label_table
from infolens.analysis.tables.ordering import selection_problem
from infolens.analysis.tables.own_split import under_its_split
from infolens.core.arrays import Floats
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.progress import Progress, silent
from infolens.data.dataset import Dataset
from infolens.evaluation.metrics import with_interval
from infolens.information.projection.transformer import MMIProjection, encoded
from infolens.models.threads import fitting_in_threads
from infolens.selection.suspects import leak_notes
from infolens.targets import metrics
from infolens.targets.base import Target

_FOLDS = 4
_NEIGHBOURS = 15
_MOST_CHECKED_ROWS = 20_000
_STAGE = "Constructing features"


@dataclass(frozen=True)
class Check:
    """Accuracy or R² of nearest `neighbours` on held-out `rows`, on fitted rows, and by guessing.

    The lead over guessing is `clear` if it exceeds two standard errors, and `interval` is the 95%
    interval of the held-out figure. The `split` is "random", "grouped" or "forward".
    """

    metric: str
    neighbours: int
    rows: int
    held_out: float
    fitted: float
    baseline: float
    clear: bool
    interval: tuple[float, float]
    split: str = "random"


@dataclass(frozen=True, eq=False)
class ProjectedTable:
    """The `features` of every labelled row, and the `correlations` of the `inputs` with them."""

    name: str
    model: MMIProjection
    inputs: list[str]
    features: pd.DataFrame
    target: Target
    correlations: pd.DataFrame
    check: Check
    notes: tuple[Note, ...]


def project_table(
    whole: Dataset, model: MMIProjection, progress: Progress = silent
) -> ProjectedTable:
    """Fit a copy of `model` on the rows that `analyze` would use, and check one under its split."""
    name, table, seed = whole.name, label_table(whole), model.random_state
    progress(_STAGE, 0, 2)
    with fitting_in_threads(None):
        data = under_its_split(whole, table, seed)[0]
    # The output has the columns in the user's order.
    data = data.with_columns(np.argsort(table.features.columns.get_indexer(data.features.columns)))
    try:
        fitted = clone(model).fit(data.features, data.target)
        progress(_STAGE, 1, 2)
        distinct = data if data.repeats is None else data.take(data.repeats.kept)
        checked = distinct.sample(_MOST_CHECKED_ROWS, seed)
        check = _check(checked, model)
        progress(_STAGE, 2, 2)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    inputs = table.features[data.features.columns]
    values = fitted.transform(inputs)
    stem = "mmi_feature" if data.target.names[0].startswith("feature_") else "feature"
    features = pd.DataFrame(values, columns=[f"{stem}_{at + 1}" for at in range(values.shape[1])])
    leaks = leak_notes(selection_problem(checked, seed).for_counting)
    notes = list(dict.fromkeys([*leaks, *data.notes, *fitted.notes_]))
    if len(distinct) > _MOST_CHECKED_ROWS:
        sample = f"used {_MOST_CHECKED_ROWS:,} of the {counted(len(distinct), 'row')}"
        notes.append(Note("sampled", "held-out check", sample))
    correlations = _correlations(fitted, inputs, features)
    return ProjectedTable(
        name,
        fitted,
        list(inputs),
        features,
        table.target,
        correlations,
        check,
        tuple(notes),
    )


def _check(data: Labelled, model: MMIProjection) -> Check:
    folds = data.folds(_FOLDS, model.random_state)
    train, test = (data.take(rows) for rows in folds[0 if data.time is None else -1])
    if len(test) < 2:
        raise InputError(f"{counted(len(data), 'row')} leave too few to hold out. Pass more rows.")
    fitted = clone(model).fit(train.features, train.target)
    seen, unseen = fitted.transform(train.features), fitted.transform(test.features)
    y_seen, y_unseen = train.target.values.ravel(), test.target.values.ravel()
    discrete = data.target.discrete
    # A class needs rows enough to win a vote.
    count = min(_NEIGHBOURS, max(len(train) // (2 * max(data.target.outputs, 2)), 1))
    judge = (KNeighborsClassifier if discrete else KNeighborsRegressor)(count).fit(seen, y_seen)
    predicted = judge.predict(unseen)
    if discrete:
        guessed = y_unseen == np.bincount(y_seen).argmax()
        baseline, leads = float(guessed.mean()), (predicted == y_unseen).astype(float) - guessed
        name, measured = "accuracy", metrics.accuracy(predicted, y_unseen)
    else:
        baseline, leads = 0.0, (y_unseen - y_unseen.mean()) ** 2 - (y_unseen - predicted) ** 2
        name, measured = "r2", metrics.r2(predicted, y_unseen)
    split = "random" if data.groups is None else "grouped"
    return Check(
        metric=name,
        neighbours=count,
        rows=len(test),
        held_out=measured.value,
        fitted=float(judge.score(seen, y_seen)),
        baseline=baseline,
        clear=bool(leads.mean() > 2 * leads.std() / np.sqrt(len(leads))),
        interval=with_interval(name, measured, test.groups).interval,
        split=split if data.time is None else "forward",
    )


def _correlations(model: MMIProjection, X: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    """Unlike weights, correlations stay readable for collinear columns and for an RBF map."""
    columns, values = _unit_length(encoded(model, X)), _unit_length(features.to_numpy())
    table = pd.DataFrame(columns.T @ values, model.encoded_names_, features.columns)
    return table[columns.any(axis=0)]


def _unit_length(matrix: Floats) -> Floats:
    centred = matrix - matrix.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    return np.asarray(centred / np.where(lengths > 0, lengths, 1))
