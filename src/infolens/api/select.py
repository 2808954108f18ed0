"""The work of `infolens select`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from infolens.analysis.split.long_tables import sample_request
from infolens.analysis.tables.selection import select_columns
from infolens.api.loading import ReadingOptions, load_table
from infolens.api.output import CommandOutput
from infolens.core.files import guarding_inputs
from infolens.core.progress import Progress
from infolens.core.threads import default_threads
from infolens.data.dataset import Roles
from infolens.data.tables.copying import copy_columns
from infolens.data.tables.writing import check_table_output
from infolens.kinds.declared import declared_dataset
from infolens.kinds.registry import AskedKinds, read_kinds
from infolens.report.tables.selection import selection_document, selection_json


def select(
    path: Path,
    target: Sequence[str] | None,
    *,
    task: str | None,
    kinds: AskedKinds,
    group: str | None,
    time: str | None,
    weight: str | None,
    drop: Sequence[str],
    out: Path | None,
    reading: ReadingOptions,
    random_state: int,
    progress: Progress,
    **options: Any,
) -> CommandOutput:
    """Select columns of the table at `path`, and copy them with the target to `out`.

    The `options` are those of `select_columns`.
    """
    check_table_output(out)
    roles = Roles.asked(target, drop, group=group, time=time, weight=weight)
    request = sample_request(roles, task, 0, random_state)
    with guarding_inputs(out):
        table = load_table(path, reading, progress, request=request)
    data = declared_dataset(table, roles, task, read_kinds(kinds))
    selection = select_columns(
        data, **options, random_state=random_state, n_jobs=default_threads(), progress=progress
    )
    written = []
    if out is not None:
        copy_columns(table, selection.kept, out, progress)
        written.append(out)
    return CommandOutput(selection_document(selection, out), selection_json(selection), written)
