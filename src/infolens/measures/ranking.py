"""Every column of a table, scored and ranked by what it alone tells about the target."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from infolens.columns.typed import Columns, ColumnTypes, read_columns
from infolens.core.arrays import Floats
from infolens.core.notes import Note, warn_of
from infolens.core.progress import Progress, silent
from infolens.core.units import Unit, nats_per
from infolens.measures.estimators.neighbours import information_ceiling
from infolens.measures.features import FeatureScorer, by_blocks
from infolens.measures.information import DETERMINISTIC
from infolens.measures.targets import read_target, reading_notes
from infolens.targets.base import Target


@dataclass(frozen=True, eq=False)
class ColumnRanking:
    """The `table` of `rank_features`, and `notes` on what was set aside or is deterministic."""

    table: pd.DataFrame
    notes: tuple[Note, ...]


def feature_information(
    X: Any,
    y: Any,
    *,
    task: str | None = None,
    types: ColumnTypes = None,
    unit: Unit = "bits",
    n_jobs: int | None = None,
) -> Floats:
    """Estimate the mutual information of each column with the target.

    This is a ``score_func`` for scikit-learn's ``SelectKBest``.

    Parameters
    ----------
    X : array-like, DataFrame or sparse matrix of shape (rows, columns)
        Numbers, text, categories, booleans and dates, with or without missing values.
    y : array-like of shape (rows,)
        Classes or numbers, matched to X by position.
    task : {"classification", "regression"}, optional
        Inferred from y by default.
    types : {"discrete", "continuous"} or dict, optional
        The type of all columns, or of some by name or position. A column with a given type is
        never set aside as an identifier.
    unit : {"bits", "nats"}
    n_jobs : int, optional
        Threads; -1 uses every core. The result does not depend on it.

    Returns
    -------
    ndarray of shape (columns,)
        In `unit`. Constants and identifiers score 0.

    Warns
    -----
    InfolensWarning
        If a column is set aside as an identifier, or determines a numeric target; and if
        y is read as quantities although it could hold class codes.
    """
    divisor = nats_per(unit)
    columns = read_columns(X, types=types)
    target = read_target(y, columns.rows, task)
    nats, notes = score_columns(columns, target, n_jobs=n_jobs)
    warn_of(reading_notes(target) + columns.identifier_notes + notes)
    return nats / divisor


def rank_features(
    X: Any,
    y: Any,
    *,
    task: str | None = None,
    types: ColumnTypes = None,
    unit: Unit = "bits",
    random_state: int = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Rank the columns by their mutual information with the target, and test each for chance.

    Parameters
    ----------
    X, y, task, types, unit, n_jobs
        As in `feature_information`.
    random_state : int
        Seeds the probes behind the p-values. The other figures use no random numbers.

    Returns
    -------
    DataFrame
        One row a column, best first, indexed by the column's position in X. ``attrs["task"]``
        tells how y was read.

        - ``name``, and ``type``: discrete, continuous, constant or identifier.
        - ``information``: in `unit`, which ``attrs["unit"]`` records.
        - ``share``: information over H(y). For a numeric target it is 1 − exp(−2·nats), the R² of
          a Gaussian pair with this information.
        - ``gain_ratio``: Quinlan's information over the column's own entropy, with continuous
          values cut at their quartiles.
        - ``p_value``: the chance of so much dependence if the column were independent of y.
        - ``q_value``: keeping the columns with q ≤ α holds the false-discovery rate to α.

    References
    ----------
    Quinlan, "C4.5: Programs for Machine Learning", 1993.
    Benjamini and Hochberg, "Controlling the false discovery rate", 1995.
    """
    columns = read_columns(X, types=types)
    target = read_target(y, columns.rows, task)
    ranking = rank_columns(columns, target, unit=unit, random_state=random_state, n_jobs=n_jobs)
    warn_of(reading_notes(target))
    warn_of(note for note in ranking.notes if note not in columns.constant_notes)
    return ranking.table


def score_columns(
    columns: Columns, target: Target, *, n_jobs: int | None = None, progress: Progress = silent
) -> tuple[Floats, tuple[Note, ...]]:
    """Each column's information in nats, and a note on those that determine a numeric target."""
    scorer, nats = FeatureScorer(target), np.zeros(len(columns))
    by_blocks(scorer.information, columns, nats, "Scoring columns", n_jobs, progress)
    ceiling = information_ceiling(scorer.outcomes) if scorer.is_numeric else np.inf
    return nats, columns.notes_on(
        ~columns.discrete & (nats >= ceiling), "deterministic", DETERMINISTIC
    )


def rank_columns(
    columns: Columns,
    target: Target,
    *,
    unit: Unit = "bits",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = silent,
) -> ColumnRanking:
    """`rank_features` for callers that show progress and notes themselves."""
    divisor = nats_per(unit)
    nats, notes = score_columns(columns, target, n_jobs=n_jobs, progress=progress)
    scorer, evidence = FeatureScorer(target, random_state), np.tile([0.0, 1.0], (len(columns), 1))
    by_blocks(scorer.evidence, columns, evidence, "Testing columns", n_jobs, progress)
    ratios, p_values = evidence.T
    q_values = np.ones(len(columns))
    q_values[columns.usable] = false_discovery_control(p_values[columns.usable])
    kinds = [columns.constant, columns.identifier, columns.discrete]
    table = pd.DataFrame(
        {
            "name": columns.names,
            "type": np.select(kinds, ["constant", "identifier", "discrete"], "continuous"),
            "information": nats / divisor,
            "share": -np.expm1(-2 * nats) if scorer.is_numeric else nats / scorer.entropy,
            "gain_ratio": ratios,
            "p_value": p_values,
            "q_value": q_values,
        }
    ).iloc[np.lexsort((p_values, ~columns.usable, -nats))]
    table.attrs.update(unit=unit, task=target.task)
    return ColumnRanking(table, columns.notes + notes)
