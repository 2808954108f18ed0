"""Drift: later rows follow other rules than earlier ones, so random folds promise too much."""

import re
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import rankdata

from infolens.analysis.checks.tables.cues import AuditedTable
from infolens.core.arrays import Floats
from infolens.core.findings import Audit, DataWarning, Question
from infolens.core.options import option
from infolens.data.splits import Fold, fold_rows
from infolens.evaluation.engine import HeldOut
from infolens.targets.base import Target

_FEWEST_ROWS = 200
_MOST_DATES = 2
_MOST_TREND_COLUMNS = 40
_CLEAR_LOSS = 0.15  # of the information for classes, or of the error for numbers
_LEAST_LOSS = 0.03  # of all there is to know
_LEAST_ERROR = 0.02  # of a blind guess's
_BIRTH = re.compile(r"birth|born|(^|[\W_])dob($|[\W_])", re.IGNORECASE)
_ALIKE_NEIGHBOURS = 0.7
_STEADY_COLUMN = 0.8
_STEADY_TARGET = 0.25


@dataclass(frozen=True, eq=False)
class _Comparison:
    """The later rows as predicted from `random` other rows, and from as many earlier ones.

    `target` is that of all the rows, since the later ones may have a single class.
    """

    random: HeldOut
    forward: HeldOut
    target: Target

    @property
    def differs(self) -> bool:
        # Calibration on the later rows would mend a part of the drift, which no user can do.
        random, forward = (
            replace(h, predictions=h.uncalibrated) for h in (self.random, self.forward)
        )
        lead, target = random.lead(forward), self.target
        found = self.random.information.value if target.discrete else len(target.names)
        large = lead.value > _CLEAR_LOSS * found and target.share(lead.value) > _LEAST_LOSS
        if not target.discrete:  # An error that is next to nothing may double by chance.
            blind = target.error(target.blind_guess())
            large = large and forward.error - random.error > _LEAST_ERROR * blind
        # Twice the usual margin allows for the luck of training, which the interval leaves out.
        return large and lead.low > lead.value / 2

    def __str__(self) -> str:
        name = next(iter(self.random.metrics))
        title = {"mae": "mean absolute error", "auc": "AUC"}.get(name, "accuracy")
        random, forward = (
            _figure(name, h.metrics[name].value) for h in (self.random, self.forward)
        )
        return (
            f"On the later half, a quick model's {title} is {random} when it learns from random "
            f"rows, but {forward} when it learns from earlier rows alone. That model is much "
            "weaker than the headline's, so neither figure is the one to expect in use."
        )


def date_columns(table: AuditedTable) -> list[int]:
    """The columns that may tell when each row arose. A date of birth does not."""
    columns, types = table.data.columns, table.data.features.dtypes
    dates = [at for at, dtype in enumerate(types) if dtype.kind == "M" and not columns.constant[at]]
    return [at for at in dates if not _BIRTH.search(columns.name(at))][:_MOST_DATES]


def audit_drift(table: AuditedTable) -> Audit:
    """Compare random and forward folds along each date column or, without any, along the rows."""
    data = table.data
    if len(data) < _FEWEST_ROWS:
        return Audit()
    if not (dates := date_columns(table)):
        return _audit_row_order(table)
    for position in dates:
        name, comparison = data.columns.name(position), _compare(table, position)
        if comparison is not None and comparison.differs:
            message = f"By {name}, later rows follow other rules than earlier ones. {comparison}"
            remedy = (
                "If the model is to predict the future, run again with "
                f"{option('time', name)}. That run gives the figure to expect."
            )
            return Audit([DataWarning("drift", message, (name,), remedy)])
    return Audit()


def _audit_row_order(table: AuditedTable) -> Audit:
    comparison = _compare(table, None)
    if comparison is None or not comparison.differs:
        return Audit()
    if _comes_in_runs(table):
        question = (
            "Similar rows come in runs, as if from one place or person, and later runs are hard to "
            f"predict from the others. {comparison} Will the model meet new places or people "
            f"in use? If so, name a column of them with {option('group')}."
        )
        return Audit(questions=[Question("groups", question, decisive=True)])
    message = f"The second half of the rows follows other rules than the first. {comparison}"
    remedy = (
        "If the rows are in order of time and the model is to predict the future, name a column "
        f"of dates or row numbers with {option('time')}. That run gives the figure to expect."
    )
    return Audit([DataWarning("drift", message, (), remedy)])


def _compare(table: AuditedTable, date: int | None) -> _Comparison | None:
    """Both models are judged on some of the later half of the rows, and learn from equally many."""
    data, rng = table.data, np.random.default_rng(table.random_state)
    time = data.rows * 1.0 if date is None else data.columns.values([date])[0]
    if np.isfinite(time).sum() < _FEWEST_ROWS:
        return None
    cut = np.nanquantile(time, 0.5, method="lower")
    earlier, later = np.flatnonzero(time <= cut), np.flatnonzero(time > cut)
    if len(later) < _FEWEST_ROWS / 5:
        return None
    groups = np.arange(len(data)) if data.groups is None else data.groups
    if len(np.unique(groups[later])) < 2:
        return None
    halves = fold_rows(
        data.target.take(later),
        2,
        groups=None if data.groups is None else groups[later],
        random_state=table.random_state,
    )
    recent, held_out = (later[rows] for rows in halves[0])
    earlier = earlier[~np.isin(groups[earlier], groups[held_out])]
    if len(earlier) < max(len(recent), _FEWEST_ROWS / 3):
        return None
    mixed = np.concatenate([rng.permutation(earlier)[len(recent) :], recent])
    random = table.judge_columns(Fold(mixed, held_out))
    # Later dates lie beyond all that this model has seen, and it would take a season for a trend.
    forward = table.judge_columns(
        Fold(earlier, held_out), None if date is None else np.array([date])
    )
    return _Comparison(replace(random, forward=True), replace(forward, forward=True), data.target)


def _comes_in_runs(table: AuditedTable) -> bool:
    """Whether neighbouring rows are alike although nothing moves steadily, as it would in time."""
    data = table.data
    values = data.columns.values(table.leading[:_MOST_TREND_COLUMNS])
    ranks = rankdata(np.nan_to_num(values, nan=-np.inf), axis=1)
    # Codes follow the order in which values first appear, and so always seem to move.
    ordered = ~data.columns.categorical[table.leading[:_MOST_TREND_COLUMNS]]
    position = np.arange(len(data), dtype=float)
    steady = _correlations(ranks[ordered], position).max(initial=0) > _STEADY_COLUMN
    target = rankdata(data.target.strata())[np.newaxis]
    trend = not data.target.discrete and _correlations(target, position)[0] > _STEADY_TARGET
    if steady or trend:
        return False
    return bool(_correlations(ranks[:, 1:], ranks[:, :-1]).max() > _ALIKE_NEIGHBOURS)


def _correlations(a: Floats, b: Floats) -> Floats:
    """The size of the correlation along the last axis."""
    a, b = (x - x.mean(axis=-1, keepdims=True) for x in (a, b))
    lengths = np.linalg.norm(a, axis=-1) * np.linalg.norm(b, axis=-1)
    return np.asarray(np.abs((a * b).sum(axis=-1)) / np.maximum(lengths, 1e-12))


def _figure(metric: str, value: float) -> str:
    if metric == "mae":
        return f"{value:,.0f}" if 1000 <= value < 1e15 else f"{value:.3g}"
    return f"{value:.1%}" if metric == "accuracy" else f"{value:.3f}"
