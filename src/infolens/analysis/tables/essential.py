"""What the analysis says of the essential columns: their gain curve, and every column's verdict."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from infolens.analysis.tables.additions import Addition
from infolens.analysis.tables.usable import TableModels, Usable
from infolens.analysis.tables.verdicts import ColumnVerdict, column_verdicts
from infolens.core.arrays import Integers
from infolens.core.progress import Progress
from infolens.models.inputs import TrainingTable
from infolens.models.members import quick_trees
from infolens.selection.problem import SelectionProblem
from infolens.selection.usable.method import DISCOVERY_RATE, Ordering

_CURVE_COUNTS = (1, 2, 3, 5, 8, 12, 20, 50)
_MOST_TRIED_ALONE = 10
_LEAST_PART = 0.02
_WORDS = 10


def gain_curve(models: TableModels, ordering: Ordering, progress: Progress) -> list[Usable]:
    """What the first 1, 2, 3, 5, ... essential columns tell, short of them all. It is not quick."""
    counts = [
        count for count in _CURVE_COUNTS if count < ordering.count and not models.effort.quick
    ]
    sizes = [len(ordering.first(count)) for count in counts]
    return list(map(Usable.of, sizes, models.judge_first(counts, progress)))


def judge_columns(
    problem: SelectionProblem,
    ordering: Ordering,
    models: TableModels,
    ranking: pd.DataFrame,
    additions: Sequence[Addition],
) -> tuple[ColumnVerdict, ...]:
    """The verdict on each column of the `ranking`, in its order."""
    columns, essential = problem.columns, ordering.first(ordering.count)
    with_parts = np.flatnonzero(columns.featured).tolist()
    relevant = ordering.relevant.copy()
    # Counting sees neither an hour nor a word, so models have to say whether those tell anything.
    unsettled = [at for at in with_parts if at not in essential and not relevant[at]]
    labels = [at for at in with_parts if columns.categorical[at] and columns.modelled.sum() > 1]
    tried = list(dict.fromkeys([*labels[:_MOST_TRIED_ALONE], *unsettled[:_MOST_TRIED_ALONE]]))
    alone = {position: _alone(models, position) for position in tried}
    for position, usable in alone.items():
        relevant[position] |= usable.information.low > 0
    significant = (ranking["q_value"].sort_index() <= DISCOVERY_RATE).to_numpy()
    verdicts = column_verdicts(problem, ordering, relevant, significant)
    for position in alone.keys() & labels:
        verdicts[position] = replace(verdicts[position], alone=alone[position])
    if carried := np.intersect1d(with_parts, essential).astype(int).tolist():
        for position, (parts, words) in zip(
            carried, _carriers(models, essential, carried), strict=True
        ):
            verdicts[position] = replace(verdicts[position], parts=parts, words=words)
    helpful = [a.columns[0] for a in additions if len(a.columns) == 1 and a.information.low > 0]
    return tuple(verdicts[position].heeding(helpful) for position in ranking.index.tolist())


def _alone(models: TableModels, position: int) -> Usable:
    return Usable.of(1, models.judge(lambda _: np.array([position]), quick=True))


def _carriers(
    models: TableModels, essential: Integers, positions: list[int]
) -> list[tuple[dict[str, float], tuple[str, ...]]]:
    """For each date or text: its parts' shares of what trees gain from it, and its words."""
    data, fold = models.data, models.folds[-1]
    known = data.target.take(fold.train)
    table = TrainingTable.of(data.columns.take(essential).take_rows(fold.train), known)
    _, split_gains = quick_trees(table.coded, known, models.random_state)
    owners, words = essential[table.coded.owners], table.telling_words
    found = []
    for position in positions:
        gains = pd.Series(split_gains, table.coded.parts)[owners == position]
        whole = data.columns.kind(position).whole
        gains = gains.groupby(level=0).sum().rename({"": whole}).sort_values(ascending=False)
        shares = gains / (gains.sum() or 1)
        own = words[essential[table.parts.word_owners[words]] == position][:_WORDS]
        telling = (
            tuple(table.parts.vocabulary[own]) if shares.get("words", 0) >= _LEAST_PART else ()
        )
        found.append((shares[shares >= _LEAST_PART].to_dict(), telling))
    return found
