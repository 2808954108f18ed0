"""The work of `infolens select`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from infolens.analysis.tables.selection import select_columns
from infolens.api.loading import ReadingOptions, load_table
from infolens.api.output import CommandOutput
from infolens.core.files import guarding_inputs
from infolens.core.progress import Progress
from infolens.core.threads import default_threads
from infolens.data.dataset import Roles
from infolens.data.tables.writing import check_table_output, copy_columns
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
    progress: Progress,
    **options: Any,
) -> CommandOutput:
    """Select columns of the table at `path`, and copy them with the target to `out`.

    The `options` are those of `select_columns`.
    """
    check_table_output(out)
    with guarding_inputs(out):
        table = load_table(path, reading, progress)
    roles = Roles.asked(target, drop, group=group, time=time, weight=weight)
    data = declared_dataset(table, roles, task, read_kinds(kinds))
    selection = select_columns(data, **options, n_jobs=default_threads(), progress=progress)
    written = []
    if out is not None:
        copy_columns(table, selection.kept, out)
        written.append(out)
    return CommandOutput(selection_document(selection, out), selection_json(selection), written)
