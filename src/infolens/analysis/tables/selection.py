"""The columns that one method selects from a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from infolens.analysis.tables.labelled import Labelled, label_table
from infolens.analysis.tables.own_split import under_its_split
from infolens.analysis.text.encoders import TextEncoders
from infolens.core.errors import check_choice
from infolens.core.notes import Note
from infolens.core.options import given, refuse_options
from infolens.core.progress import Progress, silent
from infolens.data.dataset import Dataset
from infolens.data.new_examples import set_test_apart
from infolens.data.tables.reading import find_column
from infolens.models.threads import fitting_in_threads
from infolens.selection.blanket.selector import MarkovBlanketSelector, blanket_quietly
from infolens.selection.choosing import Selection
from infolens.selection.selector import METHOD_NAMES, FeatureSelector, fit_quietly
from infolens.selection.together import with_companions


@dataclass(frozen=True)
class SelectedColumn:
    """A selected column, and the method's criterion at the step that chose it."""

    name: str
    gain: float


@dataclass(frozen=True)
class TableSelection:
    """`selected` is in the order chosen. `kept` is all that is written, in the table's order."""

    name: str
    targets: tuple[str, ...]
    task: str
    samples: int
    columns: int
    method: str
    gain_unit: str
    selected: tuple[SelectedColumn, ...]
    kept: tuple[str, ...]
    notes: tuple[Note, ...]


def select_columns(
    whole: Dataset,
    *,
    method: str = "usable",
    count: int | None = None,
    keep: Sequence[str] = (),
    together: Sequence[Any] = (),
    backbones: Any = None,
    n_jobs: int | None = None,
    random_state: int = 0,
    progress: Progress = silent,
) -> TableSelection:
    """Select `count` columns, led by those in `keep`. By default the method decides how many."""
    check_choice("method", method, [*METHOD_NAMES, "blanket"])
    table = whole.table
    assert table is not None
    training = set_test_apart(whole)[0]
    data = label_table(training, together)
    encoders = TextEncoders(backbones, None, progress)
    if method == "usable":
        data = encoders.given_to(data, whole.kinds)
    else:
        refuse_options(given(backbones=backbones), f"the method {method}, which trains no model")
    with fitting_in_threads(n_jobs):
        data, splitting = under_its_split(training, data, random_state)
    # A model of the reduced table needs these again, so they are written beside the selection.
    roles = [whole.roles.group, whole.roles.time, whole.roles.weight, whole.roles.split]
    asked = dict.fromkeys(find_column(table.frame, name) for name in keep)
    names = [name for name in asked if name in data.features.columns]
    if method == "blanket":
        refuse_options(given(n_features=count), "a Markov blanket, which has a size of its own")
        selection, unit = _blanket(data, names, random_state), "bits"
    else:
        selector = FeatureSelector(
            method,
            "auto" if count is None else count,
            keep=names,
            together=[data.features.columns[members] for members in data.together],
            n_jobs=n_jobs,
            random_state=random_state,
        )
        fit_quietly(selector, data.columns, data.target, progress, data.groups, data.time)
        selection = Selection(selector.selected_, selector.gains_, selector.notes_, ())
        unit = selector.gain_unit_
    chosen, header = list(data.features.columns[selection.positions]), table.frame.columns
    eligible = data.columns.modelled if method == "usable" else data.columns.usable
    return TableSelection(
        name=table.name,
        targets=data.target.names,
        task=data.target.task,
        samples=len(data) if table.scan is None else table.scan.labelled,
        columns=len({*chosen, *data.features.columns[eligible]}),
        method=method,
        gain_unit=unit,
        selected=tuple(map(SelectedColumn, chosen, selection.gains.tolist())),
        kept=tuple(header[header.isin([*chosen, *asked, *roles, *splitting, *data.target.names])]),
        notes=tuple(dict.fromkeys([*data.notes, *encoders.failures, *selection.notes])),
    )


def _blanket(data: Labelled, keep: list[str], random_state: int) -> Selection:
    """The columns to `keep`, and then the Markov blanket."""
    selector = MarkovBlanketSelector(random_state=random_state)
    found = blanket_quietly(selector, data.columns, data.target, data.groups, data.time)
    gains = dict.fromkeys(map(data.columns.position, keep), 0.0)
    gains.update(zip(found.positions.tolist(), found.gains.tolist(), strict=True))
    found = replace(found, positions=np.array([*gains], int), gains=np.array([*gains.values()]))
    return with_companions(found, data.together, None)
