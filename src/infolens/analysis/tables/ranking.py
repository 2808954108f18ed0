"""What each column of a table tells alone, without a model."""

import numpy as np
import pandas as pd

from infolens.analysis.tables.labelled import Labelled
from infolens.analysis.tables.sample import ranking_rows
from infolens.core.notes import Note
from infolens.core.progress import Progress
from infolens.information.measures.ranking import rank_columns


def rank_alone(
    data: Labelled, model_rows: int, users_order: pd.Index, seed: int, progress: Progress
) -> tuple[pd.DataFrame, list[Note]]:
    """The columns, best first. Those that cannot be counted come last, in the `users_order`."""
    columns = data.columns
    rows, notes = ranking_rows(data, model_rows, seed)
    target = rows.target.weighted(None).as_column().without_empty_classes()
    ranking = rank_columns(
        rows.columns, target, random_state=seed, progress=progress, groups=rows.groups
    )
    for position in np.flatnonzero(columns.featured & columns.identifier).tolist():
        ranking.table.loc[position, "type"] = columns.kind(position).name
    places = users_order.get_indexer(rows.features.columns)
    last = np.where(columns.usable, -1, places)[ranking.table.index]
    # The table's own notes name the columns that are set aside, and in the user's order.
    own = [note for note in ranking.notes if note not in rows.columns.notes]
    return ranking.table.iloc[np.argsort(last, kind="stable")], [*own, *notes]
