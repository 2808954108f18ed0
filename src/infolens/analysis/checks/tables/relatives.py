"""What the other columns say about a suspected one: which repeat it, and if it names entities."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from infolens.analysis.checks.tables.cues import MOST, AuditedTable
from infolens.columns.binning import level_codes
from infolens.data.splits import fold_rows
from infolens.evaluation.significance import clearly_better
from infolens.selection.suspects import follows, neighbours

_MOST_COLUMNS = 200
_FEWEST_ENTITIES = 20
_ALIKE = 0.9


def with_repeaters(table: AuditedTable, suspects: Sequence[int]) -> list[int]:
    """The `suspects`, and the columns that follow from one of them or rise and fall with it."""
    found = [other for at in suspects for other in (*_following(table, at), *_alike(table, at))]
    return list(dict.fromkeys([*suspects, *found]))


def is_entity(table: AuditedTable, position: int) -> bool:
    """Whether a column's many values recur, fix other columns, and say nothing of new values."""
    columns = table.data.columns
    codes = level_codes(columns.values([position])[0])
    fewest = max(_FEWEST_ENTITIES, 2 * table.target.outputs)
    if not fewest < codes.max() < len(codes) / 2 or not list(_following(table, position)):
        return False
    if columns.categorical[position]:
        return True
    folds = fold_rows(table.target, 2, groups=codes, random_state=table.random_state)
    return not clearly_better(table.judge_cue(codes * 1.0, folds), least=MOST)


def _following(table: AuditedTable, position: int) -> Iterator[int]:
    columns = table.data.columns
    rows = np.random.default_rng(table.random_state).permutation(columns.rows)
    groups = None if table.data.groups is None else table.data.groups[rows]
    pairs = neighbours(columns.values([position])[0][rows], columns.discrete[position], groups)
    for other in table.leading[:_MOST_COLUMNS].tolist():
        codes = level_codes(columns.values([other])[0][rows]) * 1.0
        if other != position and follows(codes, columns.discrete[other], pairs):
            yield other


def _alike(table: AuditedTable, position: int) -> list[int]:
    """Ranks are compared within the target's strata, since every good column goes with a leak."""
    columns, leading = table.data.columns, table.leading[:_MOST_COLUMNS]
    if columns.categorical[position]:
        return []
    numeric = leading[~columns.categorical[leading]]
    ranks = pd.DataFrame(columns.values([position, *numeric]).T).rank()
    within = ranks - ranks.groupby(table.target.strata()).transform("mean")
    own, *others = within.fillna(0).to_numpy().T
    return [
        at
        for at, other in zip(numeric.tolist(), others, strict=True)
        if abs(own @ other) > _ALIKE * np.linalg.norm(own) * np.linalg.norm(other) + 1
    ]
