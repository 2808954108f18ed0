"""What the order of the rows and identifiers tell. The models see neither."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from infolens.analysis.checks.tables.cues import MOST, AuditedTable, worth
from infolens.core.arrays import Floats
from infolens.core.findings import DataWarning
from infolens.core.notes import Note
from infolens.evaluation.significance import clearly_better

_MOST_IDENTIFIERS = 5


def order_notes(table: AuditedTable) -> Iterator[Note]:
    """A note if the rows are sorted by the target, or nearly so."""
    if clearly_better(table.judge_cue(table.data.rows * 1.0), least=MOST):
        message = (
            "follows the order of the rows. The models here do not see that order; in your own "
            "training, keep row numbers out and do not split by position"
        )
        yield Note("row-order", table.target.names[0], message)


def identifier_leaks(table: AuditedTable) -> Iterator[DataWarning]:
    """A warning for each identifier that gives the target away, and does not just count rows."""
    data, target = table.data, table.target.names[0]
    identifiers = np.flatnonzero(data.columns.identifier & ~data.columns.featured)
    for position in identifiers[:_MOST_IDENTIFIERS]:
        order = _order_of(data.features.iloc[:, position])
        if order is None or (np.diff(order) >= 0).all() or (np.diff(order) <= 0).all():
            continue
        if clearly_better(held_out := table.judge_cue(order), least=MOST, tried=len(identifiers)):
            name = data.columns.name(position)
            message = (
                f"The identifier {name} gives {target} away: {worth(held_out)}. The figures here "
                "do not use it."
            )
            remedy = f"Keep {name} away from your own model, and check how the rows were collected."
            yield DataWarning("leak", message, (name,), remedy, undermines=False)


def _order_of(identifier: pd.Series) -> Floats | None:
    """Each row's place when sorted by the identifier. Names and sentences have no such order."""
    if identifier.dtype.kind == "O":
        identifier = identifier.astype(str).fillna("")
        if identifier.str.contains(r"\s.*\s").mean() > 0.1:
            return None
        # Padding puts "row 9" before "row 10".
        identifier = identifier.str.replace(r"\d+", lambda digits: digits[0].zfill(20), regex=True)
    return np.asarray(identifier.rank(na_option="bottom"), float)
