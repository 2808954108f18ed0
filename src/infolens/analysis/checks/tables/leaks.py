"""Leaks: ways in which a table gives its target away that will not be there in use."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.stats import binom, spearmanr

from infolens.analysis.checks.tables.cues import AuditedTable, share_of, worth
from infolens.analysis.checks.tables.formulas import find_formula
from infolens.columns.survey import blocks
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.findings import DataWarning, Question
from infolens.core.options import option
from infolens.evaluation.engine import HeldOut

_EASY_SHARE = 0.9
_FAIRLY_EASY_SHARE = 0.5
_VALUES_FOR_A_CODE = 2
_MOST_EXPLAINING_COLUMNS = 100
_MOST_EXPLAINING_VALUES = 5
_GAP_SUSPECTS = 5
_GAP_SHARE = 0.25
_PURE = 0.97
_GOOD_PART = 0.2
_MOST_OF_A_CLASS = 0.65
_BY_CHANCE = 1e-9
_ORDER_SHARE = 0.5
_SORTED = 0.7
_MOST_IDENTIFIERS = 5
_MOST_OF_IT = 0.8
_NOTABLE_SHARE = 0.2


def column_leaks(table: AuditedTable, determining: Sequence[int]) -> Iterator[DataWarning]:
    """A warning for each of the columns that all but determine the target alone.

    Where the other columns do nearly as well, a measurement that does so only shows an easy task.
    The more columns do so, the less it takes to believe that.
    """
    if not determining:
        return
    columns, target = table.data.columns, _name(table)
    others = table.judge_columns(table.halves[0], without=np.array(determining))
    enough = _EASY_SHARE if len(determining) == 1 else _FAIRLY_EASY_SHARE
    easy = table.target.discrete and (share_of(others) > enough or len(determining) > 3)
    for position in determining:
        if not easy or _is_code(table, position):
            name = columns.name(position)
            yield _leak(f"{target} all but follows from {name} alone.", [name], target)


def formula_leaks(table: AuditedTable, known: Integers) -> Iterator[DataWarning]:
    """A warning if the target is a sum, a difference, a product or a ratio of other columns."""
    if found := find_formula(table, known):
        formula, held_out = found
        names, target = [*map(table.data.columns.name, formula.positions)], _name(table)
        message = f"{target} all but follows from {formula.text(names)}: {worth(held_out)}."
        yield _leak(message, names, target)


def gap_leaks(table: AuditedTable, determining: Sequence[int]) -> Iterator[DataWarning]:
    """A warning for each column whose being missing gives the target away."""
    columns, strata, target = table.data.columns, table.target.strata(), _name(table)
    classes = strata if table.target.discrete else (strata > np.median(strata)) * 1
    for position in _most_telling_gaps(table):
        gaps, name = np.isnan(columns.values([position])[0]), columns.name(position)
        held_out = table.judge_cue(gaps.astype(float))
        share = share_of(held_out)
        marks = any(_marks(side, classes) for side in (gaps, ~gaps))
        telling = share >= _GAP_SHARE or (share > 0 and marks)
        if telling and not _are_structural(gaps, table, determining):
            message = f"Whether {name} is missing gives {target} away: {worth(held_out)}."
            yield _leak(message, [name], target)


def order_leaks(table: AuditedTable, in_time: bool) -> Iterator[DataWarning]:
    """A warning if the rows' order, or an identifier, gives the target away.

    Rows that lie `in_time` order may follow a trend, which is for the check of drift to judge.
    """
    data, target = table.data, _name(table)
    along, apart = [], []
    for position in np.flatnonzero(data.columns.identifier & ~data.columns.featured)[
        :_MOST_IDENTIFIERS
    ]:
        name = data.columns.name(position)
        if (order := _order_of(data.features.iloc[:, position])) is None:
            continue
        if (np.diff(order) >= 0).all() or (np.diff(order) <= 0).all():
            along.append(name)
        elif share_of(held_out := table.judge_cue(order)) >= _ORDER_SHARE:
            apart.append((name, held_out))
    unharmed = "The figures here use neither identifiers nor the order of the rows."
    for name, held_out in apart:
        message = f"The identifier {name} gives {target} away: {worth(held_out)}. {unharmed}"
        remedy = f"Keep {name} away from your own model, and check how the rows were collected."
        yield DataWarning("leak", message, (name,), remedy, undermines=False)
    if in_time or share_of(held_out := table.judge_cue(data.rows * 1.0)) < _ORDER_SHARE:
        return
    if not _is_a_series(table, share_of(held_out)):
        cue = "".join(["The order of the rows", *(f", and with it {name}," for name in along[:1])])
        message = f"{cue} gives {target} away: {worth(held_out)}. {unharmed}"
        remedy = (
            "Shuffle the rows before you split them, and keep row numbers away from your model. "
            f"If the order is that of time, name a column of it with {option('time')}."
        )
        yield DataWarning("leak", message, tuple(along), remedy, undermines=False)


def dominance_questions(table: AuditedTable, best: HeldOut) -> Iterator[Question]:
    """A mild question, if one column holds most of the information that the models found."""
    if len(table.leading) < 2 or share_of(best) < _NOTABLE_SHARE:
        return
    columns = table.data.columns
    alone = {p: table.judge_cue(columns.values([p])[0]) for p in table.leading[:3]}
    most = [p for p in alone if alone[p].information.value > _MOST_OF_IT * best.information.value]
    if len(most) == 1:
        message = (
            f"One column, {columns.name(most[0])}, holds most of this information. Is it known at "
            f"the time of predicting? If not, leave it out with {option('drop')}."
        )
        yield Question("known-later", message, (columns.name(most[0]),), decisive=True)


def _name(table: AuditedTable) -> str:
    return table.target.names[0]


def _leak(message: str, names: Sequence[str], target: str) -> DataWarning:
    remedy = (
        f"Check that {' and '.join(names)} {'is' if len(names) == 1 else 'are'} known before "
        f"{target} is. If not, run again with {option('drop', list(names))}."
    )
    return DataWarning("leak", message, tuple(names), remedy)


def _is_code(table: AuditedTable, position: int) -> bool:
    """Whether a column may spell the classes in another way, and is no measurement or count."""
    columns = table.data.columns
    values = len(np.unique(columns.values([position])))
    return (
        bool(columns.categorical[position]) or values <= _VALUES_FOR_A_CODE * table.target.outputs
    )


def _are_structural(gaps: Booleans, table: AuditedTable, determining: Sequence[int]) -> bool:
    """Whether a complete column says where the gaps are, as "no garage" does for a garage's age."""
    others = table.leading[~np.isin(table.leading, determining)][:_MOST_EXPLAINING_COLUMNS]
    return any(
        len(values := np.unique(column[side])) <= _MOST_EXPLAINING_VALUES
        and not np.isin(column[~side], values).any()
        for column in table.data.columns.values(others)
        if not np.isnan(column).any()
        for side in (gaps, ~gaps)
    )


def _is_a_series(table: AuditedTable, share: float) -> bool:
    """Whether a number rises and falls along the rows, and the columns tell that `share` too."""
    if table.target.discrete:
        return False
    if abs(spearmanr(table.data.rows, table.target.strata()).statistic) > _SORTED:
        return False
    return share_of(table.judge_columns(table.halves[0])) > _EASY_SHARE * share


def _most_telling_gaps(table: AuditedTable) -> Integers:
    """The columns whose share of gaps differs most between the target's strata."""
    columns, strata = table.data.columns, table.target.strata()
    members = pd.get_dummies(strata, dtype=float).to_numpy()
    members = members / np.sqrt(members.sum(axis=0))
    scores = np.zeros(len(columns))
    for part in blocks(table.leading, columns.rows):
        gaps = np.isnan(columns.values(part))
        if (some := gaps.any(axis=1) & ~gaps.all(axis=1)).any():
            centred = gaps[some] - gaps[some].mean(axis=1, keepdims=True)
            scores[part[some]] = np.square(centred @ members).sum(axis=1) / centred.var(axis=1)
    best = np.argsort(-scores, kind="stable")[:_GAP_SUSPECTS]
    return np.asarray(best[scores[best] > 0])


def _marks(rows: Booleans, classes: Integers) -> bool:
    """Whether `rows` single out one class: most of it, or a good part and next to nothing else."""
    counts, sizes = np.bincount(classes[rows]), np.bincount(classes)
    own = counts.argmax()
    prior = sizes[own] / len(classes)
    precision, recall = counts[own] / rows.sum(), counts[own] / sizes[own]
    pure = precision >= _PURE and recall >= _GOOD_PART and prior < 0.7
    nearly = min(precision, recall) >= _MOST_OF_A_CLASS and prior < 0.25
    return bool((pure or nearly) and binom.sf(counts[own] - 1, rows.sum(), prior) < _BY_CHANCE)


def _order_of(identifier: pd.Series) -> Floats | None:
    """Each row's place when sorted by the identifier. Names and sentences have no such order."""
    if identifier.dtype.kind == "O":
        identifier = identifier.astype(str).fillna("")
        if identifier.str.contains(r"\s.*\s").mean() > 0.1:
            return None
        # Padding puts "row 9" before "row 10".
        identifier = identifier.str.replace(r"\d+", lambda digits: digits[0].zfill(20), regex=True)
    return np.asarray(identifier.rank(na_option="bottom"), float)
