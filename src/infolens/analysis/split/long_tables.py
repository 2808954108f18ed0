"""What the search for the split needs of a long table's sample: its entities, whole."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from infolens.analysis.split.entities import name_signs, repeated_levels
from infolens.columns.typed import read_columns
from infolens.data.dataset import Roles
from infolens.data.scan.plan import Grouped, Request


def sample_request(roles: Roles, task: str | None, least_rows: int, seed: int) -> Request:
    """How to sample a long table without hiding its entities, as a draw of single rows would."""
    return Request(roles, task, least_rows, seed, name_signs, _grouped_by)


def _grouped_by(frame: pd.DataFrame, column: str, targets: Sequence[str]) -> Grouped:
    frame = frame.dropna(subset=list(targets))
    if column not in frame or frame.empty:
        return ""
    labels = np.array([pd.factorize(frame[name])[0] for name in targets], float)
    columns = read_columns(frame.drop(columns=list(targets)))
    for levels in repeated_levels(columns, labels, seed=0):
        if columns.name(levels.position) == column:
            return "entities" if levels.is_entity else "groups"
    return ""
