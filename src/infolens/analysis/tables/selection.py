"""The columns that one method selects from a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from infolens.analysis.tables.labelled import label_table
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.core.progress import Progress, silent
from infolens.datasets.tables.reading import Table, find_column
from infolens.selection.selector import FeatureSelector, fit_quietly


@dataclass(frozen=True)
class SelectedColumn:
    """A selected column, and the method's criterion at the step that chose it."""

    name: str
    gain: float


@dataclass(frozen=True)
class TableSelection:
    """`selected` is in the order chosen. `kept` holds them and the target in the table's order."""

    name: str
    target: str
    task: str
    samples: int
    columns: int
    method: str
    gain_unit: str
    selected: tuple[SelectedColumn, ...]
    kept: tuple[str, ...]
    notes: tuple[Note, ...]


def select_columns(
    table: Table,
    target: str | None = None,
    *,
    method: str = "jmi",
    count: int | None = None,
    keep: Sequence[str] = (),
    task: str | None = None,
    n_jobs: int | None = None,
    random_state: int = 0,
    progress: Progress = silent,
) -> TableSelection:
    """Select `count` columns, led by those in `keep`; by default all that beat random probes."""
    data = label_table(table, target, task)
    label = data.target.names[0]
    names = [name for name in (find_column(table.frame, name) for name in keep) if name != label]
    if count is not None and count < len(set(names)):
        raise InputError(
            f"{option('n_features')} is {count}, and counts the columns of {option('keep')} too. "
            "Raise it."
        )
    selector = FeatureSelector(
        method,
        "auto" if count is None else count,
        keep=names,
        task=data.target.task,
        n_jobs=n_jobs,
        random_state=random_state,
    )
    fit_quietly(selector, data.features, data.target, progress)
    chosen = list(data.features.columns[selector.selected_])
    return TableSelection(
        name=table.name,
        target=label,
        task=data.target.task,
        samples=len(data),
        columns=len(data.columns),
        method=method,
        gain_unit=selector.gain_unit_,
        selected=tuple(map(SelectedColumn, chosen, selector.gains_.tolist())),
        kept=tuple(table.frame.columns[table.frame.columns.isin([*chosen, label])]),
        notes=tuple(dict.fromkeys([*data.notes, *selector.notes_])),
    )
