"""The headline's model against the predictions or scores of a model that is already in use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infolens.analysis.headline import Headline
from infolens.columns.typed import read_columns
from infolens.core.arrays import Array, Floats
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.sampling import sample_rows
from infolens.data.splits import Fold, fold_rows
from infolens.evaluation.engine import HeldOut, cross_validate
from infolens.evaluation.intervals import sampling_noise
from infolens.evaluation.metrics import Metric, Ranged, direction, with_interval
from infolens.evaluation.significance import clearly_better
from infolens.models.base import Training
from infolens.models.tabular import Blend
from infolens.targets.base import Target
from infolens.targets.existing import Existing, read_existing

_FEWEST_ROWS = 20
_MOST_ROWS, _FOLDS, _MOST_COLUMNS = 5000, 3, 12
_LEAST_GAIN = 0.005


@dataclass(frozen=True)
class BaselineComparison:
    """The `metrics` of the `column`, the `gain` over it, and the columns that it `lacks`."""

    column: str
    examples: int
    metrics: Mapping[str, Metric]
    gain: Mapping[str, Ranged]
    lacks: tuple[str, ...]


def compare_with_baseline(
    cells: pd.Series, headline: Headline, columns: pd.DataFrame, random_state: int
) -> tuple[BaselineComparison, list[Note]]:
    """`cells` and the other `columns`, the likeliest first, have a row for each held-out one."""
    held_out, name = headline.held_out, str(cells.name)
    rows = np.flatnonzero(cells.notna())
    if len(rows) < _FEWEST_ROWS:
        raise InputError(
            f"{option('baseline')} needs predictions of at least {_FEWEST_ROWS} held-out examples, "
            f"and {name!r} has {len(rows)}."
        )
    target = held_out.target.take(rows)
    groups = None if held_out.groups is None else held_out.groups[rows]
    existing = read_existing(cells.iloc[rows], target)
    ours, theirs = held_out.measure(rows), existing.measure(target)
    metrics, gain = {}, {}
    for metric in (metric for metric in headline.metrics if metric in ours and metric in theirs):
        bias = abs(headline.metrics[metric].value - held_out.metrics[metric].value)
        lead = direction(metric) * (ours[metric].value - theirs[metric].value) - bias
        margin = sampling_noise(ours[metric].influence - theirs[metric].influence, groups).margin()
        metrics[metric] = with_interval(metric, theirs[metric], groups)
        gain[metric] = Ranged(lead, (lead - margin, lead + margin))
    lacks = _lacking(existing, columns.iloc[rows, :_MOST_COLUMNS], target, groups, random_state)
    message = f"read as {existing.reading}"
    if missing := len(cells) - len(rows):
        message += f"; {counted(missing, 'example')} without one left out of the comparison"
    comparison = BaselineComparison(name, len(rows), metrics, gain, tuple(lacks))
    return comparison, [Note("baseline", name, message)]


def _lacking(
    existing: Existing, columns: pd.DataFrame, target: Target, groups: Array | None, seed: int
) -> Sequence[str]:
    """The columns that clearly improve a quick model of the `existing` outputs, the best first."""
    rows = sample_rows(target, _MOST_ROWS, random_state=seed)
    target, groups = target.take(rows), None if groups is None else groups[rows]
    folds = fold_rows(target, _FOLDS, groups=groups, random_state=seed)
    own = pd.DataFrame({"existing": existing.cells.to_numpy()[rows]})

    def beside(other: pd.Series | None = None) -> HeldOut:
        frame = own if other is None else own.assign(other=other.array[rows])
        typed, blend = read_columns(frame), Blend(quick=True)

        def learner(fold: Fold) -> Floats:
            return blend.predict(typed, target, fold, Training(seed))

        return cross_validate(learner, folds, target, groups)

    alone, tried = beside(), columns.shape[1]
    joined = {str(name): beside(column) for name, column in columns.items()}
    clear = [n for n in joined if clearly_better(joined[n], alone, least=_LEAST_GAIN, tried=tried)]
    return sorted(clear, key=lambda name: -joined[name].information.value)
