"""A table's constructed features, with a check on rows that their fit has not seen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from infolens.analysis.tables.labelled import Labelled
from infolens.columns.repeats import repeated_rows
from infolens.core.arrays import Floats
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.progress import Progress, silent
from infolens.data.splits import fold_rows
from infolens.evaluation.metrics import with_interval
from infolens.information.projection.transformer import MMIProjection, encoded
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
    interval of the held-out figure. A `grouped` check holds out whole groups.
    """

    metric: str
    neighbours: int
    rows: int
    held_out: float
    fitted: float
    baseline: float
    clear: bool
    interval: tuple[float, float]
    grouped: bool = False


@dataclass(frozen=True, eq=False)
class ProjectedTable:
    """The `features` of every labelled row, and the `correlations` of the columns with them."""

    name: str
    model: MMIProjection
    features: pd.DataFrame
    target: Target
    correlations: pd.DataFrame
    check: Check
    notes: tuple[Note, ...]


def project_table(
    name: str, data: Labelled, model: MMIProjection, progress: Progress = silent
) -> ProjectedTable:
    """Check a copy of `model` on a quarter of the rows, and then fit another on them all."""
    try:
        progress(_STAGE, 0, 2)
        fitted = clone(model).fit(data.features, data.target)
        progress(_STAGE, 1, 2)
        repeats = repeated_rows(data.columns, data.target)
        distinct = data if repeats is None else data.take(repeats.kept)
        check = _check(distinct.sample(_MOST_CHECKED_ROWS, model.random_state), model)
        progress(_STAGE, 2, 2)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    values = fitted.transform(data.features)
    stem = "mmi_feature" if data.target.names[0].startswith("feature_") else "feature"
    features = pd.DataFrame(values, columns=[f"{stem}_{at + 1}" for at in range(values.shape[1])])
    notes = [*data.notes, *fitted.notes_]
    if len(distinct) > _MOST_CHECKED_ROWS:
        sample = f"used {_MOST_CHECKED_ROWS:,} of the {counted(len(distinct), 'row')}"
        notes.append(Note("sampled", "held-out check", sample))
    correlations = _correlations(fitted, data.features, features)
    return ProjectedTable(
        name, fitted, features, data.target, correlations, check, tuple(dict.fromkeys(notes))
    )


def _check(data: Labelled, model: MMIProjection) -> Check:
    folds = fold_rows(data.target, _FOLDS, groups=data.groups, random_state=model.random_state)
    train, test = (data.take(rows) for rows in folds[0])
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
    return Check(
        metric=name,
        neighbours=count,
        rows=len(test),
        held_out=measured.value,
        fitted=float(judge.score(seen, y_seen)),
        baseline=baseline,
        clear=bool(leads.mean() > 2 * leads.std() / np.sqrt(len(leads))),
        interval=with_interval(name, measured, test.groups).interval,
        grouped=data.groups is not None,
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
