"""Leaks: ways in which a table gives its target away that will not be there in use."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from infolens.analysis.checks.tables.cues import MOST, AuditedTable, share_of, worth
from infolens.analysis.checks.tables.formulas import find_formula
from infolens.analysis.checks.tables.relatives import is_entity, with_repeaters
from infolens.columns.survey import blocks
from infolens.core.arrays import Booleans, Integers
from infolens.core.findings import DataWarning
from infolens.core.notes import joined
from infolens.core.options import option
from infolens.evaluation.significance import LEAST_EFFECT, clearly_better
from infolens.selection.suspects import NEARLY_ALL
from infolens.targets.classes import Classes

_SUSPECTS = 5
_FEW_VALUES = 5
_GAP_EFFECT = 0.25
_STRONG = 0.8
_EASY = 0.9


def leaks_of(table: AuditedTable, determining: Sequence[int]) -> list[DataWarning]:
    """Each column is blamed once. Its missing values go first, as the more exact finding."""
    found = list(_gap_leaks(table, determining))

    def blamed() -> list[int]:
        return [table.data.columns.position(name) for leak in found for name in leak.subjects]

    if left := [position for position in determining if position not in blamed()]:
        found += _determining_leaks(table, left)
    elif not found and table.target.discrete:
        found += _outstanding_leaks(table)
    return [*found, *_formula_leaks(table, np.array([*blamed(), *determining], np.int64))]


def _determining_leaks(table: AuditedTable, determining: list[int]) -> Iterator[DataWarning]:
    """The columns that all but determine the target alone.

    Where the other columns do nearly as well, a measurement that does so only shows an easy task.
    The more columns do so, the less it takes to believe that.
    """
    if entities := [position for position in determining if is_entity(table, position)]:
        # A patient's height names the patient too, but an ID does so without fail.
        yield _entity(table, max(entities, key=lambda at: table.data.columns.categorical[at]))
        return
    if table.target.discrete:
        others = table.judge_columns(table.halves[0], without=np.array(determining))
        if len(determining) > 3 or share_of(others) > (_EASY if len(determining) == 1 else MOST):
            determining = [position for position in determining if _is_code(table, position)]
    if determining:
        names = " and from ".join(map(table.data.columns.name, determining))
        yield _leak(
            table,
            f"{_target(table)} can be predicted almost exactly from {names} alone.",
            determining,
        )


def _outstanding_leaks(table: AuditedTable) -> Iterator[DataWarning]:
    """Columns that tell nearly all about the classes, and over twice what all the others do."""
    columns, suspects = table.data.columns, table.leading[:_SUSPECTS].tolist()
    alone = {at: table.judge_cue(columns.values([at])[0]) for at in suspects}
    strong = [at for at in suspects if clearly_better(alone[at], least=_STRONG, tried=len(columns))]
    if not strong or not len(rest := np.setdiff1d(table.leading, with_repeaters(table, strong))):
        return
    best = max(strong, key=lambda at: share_of(alone[at]))
    others = table.judge_columns(table.halves[0], without=np.setdiff1d(table.leading, rest))
    if clearly_better(alone[best], others, least=MOST * share_of(alone[best])):
        message = (
            f"{columns.name(best)} alone gives {_target(table)} away: {worth(alone[best])}. "
            f"The unrelated columns together tell only {share_of(others):.0%}."
        )
        yield _leak(table, message, [best], strong)


def _formula_leaks(table: AuditedTable, known: Integers) -> Iterator[DataWarning]:
    """A warning if the target is a sum, a difference, a product or a ratio of other columns."""
    if found := find_formula(table, known):
        formula, held_out = found
        text = formula.text([*map(table.data.columns.name, formula.positions)])
        message = (
            f"{_target(table)} can be predicted almost exactly from {text}: {worth(held_out)}."
        )
        yield _leak(table, message, formula.positions.tolist())


def _gap_leaks(table: AuditedTable, determining: Sequence[int]) -> Iterator[DataWarning]:
    """A warning for each set of columns whose being missing gives the target away."""
    columns = table.data.columns
    for first, *alike in _most_telling_gaps(table):
        gaps = np.isnan(columns.values([first])[0])
        if _marks_a_class(table, gaps) and not _are_structural(gaps, table, determining):
            told = worth(table.judge_cue(gaps * 1.0))
            message = f"Whether {columns.name(first)} is missing gives {_target(table)} away: "
            yield _leak(table, f"{message}{told}.", [first], alike)


def _target(table: AuditedTable) -> str:
    return table.target.names[0]


def _leak(
    table: AuditedTable, finding: str, named: list[int], alike: Sequence[int] = ()
) -> DataWarning:
    """The `finding` has `named` some columns. Those that repeat them are dropped with them."""
    positions = with_repeaters(table, [*named, *alike])
    names = [*map(table.data.columns.name, positions)]
    if repeaters := names[len(named) :]:
        finding += f" The same information is in {joined(repeaters)}."
    remedy = (
        f"Check that {joined(names)} {'is' if len(names) == 1 else 'are'} known before "
        f"{_target(table)} is. If not, run again with {option('drop', names)}."
    )
    return DataWarning("leak", finding, tuple(names), remedy)


def _entity(table: AuditedTable, position: int) -> DataWarning:
    name = table.data.columns.name(position)
    message = (
        f"Rows with the same {name} share their {_target(table)} and other columns, so a model "
        "can score by recognising them."
    )
    remedy = (
        f"Run again with {option('group', name)}. Leaving the column out is no remedy, since the "
        "other columns identify the same rows."
    )
    return DataWarning("repeated-entities", message, (name,), remedy)


def _is_code(table: AuditedTable, position: int) -> bool:
    """Whether a column may spell the classes in another way, and is no measurement or count."""
    columns = table.data.columns
    values = len(np.unique(columns.values([position])))
    return bool(columns.categorical[position]) or values <= 2 * table.target.outputs


def _most_telling_gaps(table: AuditedTable) -> list[list[int]]:
    """The columns whose missing values differ most between the target's strata.

    Columns that are missing in the same rows come as one list.
    """
    columns, strata = table.data.columns, table.target.strata()
    members = pd.get_dummies(strata, dtype=float).to_numpy()
    members = members / np.sqrt(members.sum(axis=0))
    alike: dict[bytes, list[int]] = {}
    scores: dict[bytes, float] = {}
    for part in blocks(table.leading, columns.rows):
        gaps = np.isnan(columns.values(part))
        some = gaps.any(axis=1) & ~gaps.all(axis=1)
        for position, own in zip(part[some].tolist(), gaps[some], strict=True):
            alike.setdefault(pattern := np.packbits(own).tobytes(), []).append(position)
            scores[pattern] = np.square((own - own.mean()) @ members).sum() / own.var()
    return [alike[key] for key in sorted(scores, key=lambda key: -scores[key])[:_SUSPECTS]]


def _marks_a_class(table: AuditedTable, gaps: Booleans) -> bool:
    """Whether the `gaps` clearly tell one class, or the upper half of a number, from the rest.

    Values are often missing more in one class. It takes a large effect to be suspicious, unless
    the rows with a value, or those without, hold next to nothing but that class.
    """
    strata = table.target.strata()
    classes = strata if table.target.discrete else (strata > np.median(strata)) * 1
    shares = np.bincount(classes) / len(classes)
    excess = np.bincount(classes, gaps - gaps.mean())
    own = classes == np.argmax(excess**2 / np.maximum(shares * (1 - shares), 1e-12))
    if own.all():
        return False
    pure = any(
        members[side].mean() <= (1 - NEARLY_ALL) * members.mean()
        for side in (gaps, ~gaps)
        for members in (own, ~own)
        if members.mean() > _GAP_EFFECT  # A rare class is absent from many sets of rows.
    )
    marked = Classes(table.target.names, own * 1, levels=("other", "own"))
    held_out = replace(table, data=replace(table.data, target=marked)).judge_cue(gaps * 1.0)
    least = LEAST_EFFECT if pure else _GAP_EFFECT
    return clearly_better(held_out, least=least, tried=len(table.leading) * len(shares))


def _are_structural(gaps: Booleans, table: AuditedTable, determining: Sequence[int]) -> bool:
    """Whether a complete column says where the gaps are, as "no garage" does for a garage's age."""
    columns, others = table.data.columns, np.setdiff1d(table.leading, determining)
    return any(
        len(values := np.unique(column[side])) <= _FEW_VALUES
        and not np.isin(column[~side], values).any()
        for part in blocks(others, columns.rows)
        for column in columns.values(part)
        if not np.isnan(column).any()
        for side in (gaps, ~gaps)
    )
