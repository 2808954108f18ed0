"""Every column of a table, scored and ranked by what it alone tells about the target."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from infolens.columns.repeats import repeated_rows
from infolens.columns.typed import Columns, ColumnTypes, read_columns
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.notes import Note, warn_of
from infolens.core.progress import Progress, silent
from infolens.core.units import Unit, nats_per
from infolens.information.measures.blockwise import by_blocks
from infolens.information.measures.estimators.neighbours import information_ceiling
from infolens.information.measures.features import FeatureScorer
from infolens.information.measures.information import DETERMINISTIC
from infolens.information.measures.targets import read_target, reading_notes, target_codes
from infolens.targets.base import Target
from infolens.targets.classes import Classes

_SEARCHED_CELLS = 2 * 10**7
_SPARSE_SHARE = 0.05
_TARGET_BINS = 16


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
        If a column is set aside as an identifier, or determines a numeric target; if rows are
        copies of others, and so count once; and if y is read as quantities although it could
        hold class codes.
    """
    divisor = nats_per(unit)
    columns = read_columns(X, types=types)
    target = read_target(y, columns.rows, task)
    told = reading_notes(target) + columns.identifier_notes
    columns, target, _, repeats = _without_repeats(columns, target)
    nats, notes = score_columns(columns, target, n_jobs=n_jobs)
    warn_of(told + repeats + notes)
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
    binned = _too_costly_to_search(columns) & scorer.is_numeric
    by_blocks(scorer.information, columns, ~binned, nats, "Scoring columns", n_jobs, progress)
    if binned.any():
        codes = target_codes(target, _TARGET_BINS)
        classes = Classes(target.names, codes, levels=tuple(map(str, range(codes.max() + 1))))
        score = FeatureScorer(classes).information
        by_blocks(score, columns, binned, nats, "Scoring sparse columns", n_jobs, progress)
    ceiling = information_ceiling(scorer.outcomes) if scorer.is_numeric else np.inf
    how = f"nearly all zeros, so scored against {_TARGET_BINS} quantile bins of the target"
    return nats, (
        *columns.notes_on(~columns.discrete & (nats >= ceiling), "deterministic", DETERMINISTIC),
        *columns.notes_on(binned & columns.usable, "binned", how),
    )


def _too_costly_to_search(columns: Columns) -> Booleans:
    """The emptiest columns of a large sparse table, since a numeric target's search reads zeros."""
    if not columns.is_sparse or columns.rows * len(columns) <= _SEARCHED_CELLS:
        return np.zeros(len(columns), bool)
    return np.asarray(np.diff(columns.matrix.indptr) < _SPARSE_SHARE * columns.rows)


def rank_columns(
    columns: Columns,
    target: Target,
    *,
    unit: Unit = "bits",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = silent,
    groups: Integers | None = None,
) -> ColumnRanking:
    """`rank_features` for callers that show progress and notes themselves, and may have groups."""
    divisor = nats_per(unit)
    columns, target, groups, repeats = _without_repeats(columns, target, groups)
    nats, notes = score_columns(columns, target, n_jobs=n_jobs, progress=progress)
    scorer = FeatureScorer(target, random_state, groups)
    evidence = np.tile([0.0, 1.0], (len(columns), 1))
    by_blocks(
        scorer.evidence, columns, columns.usable, evidence, "Testing columns", n_jobs, progress
    )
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
    return ColumnRanking(table, columns.notes + repeats + notes)


def _without_repeats(
    columns: Columns, target: Target, groups: Integers | None = None
) -> tuple[Columns, Target, Integers | None, tuple[Note, ...]]:
    if (repeats := repeated_rows(columns, target)) is None:
        return columns, target, groups, ()
    kept = repeats.kept
    groups = None if groups is None else groups[kept]
    return columns.take_rows(kept), target.take(kept), groups, (repeats.note,)
