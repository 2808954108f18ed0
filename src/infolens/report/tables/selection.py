"""The result of `select`, as a document and as JSON."""

from dataclasses import asdict
from typing import Any

from infolens.analysis.tables.selection import TableSelection
from infolens.core.notes import counted
from infolens.core.options import option
from infolens.report.document import Document, Section, TextTable, Verdict
from infolens.report.tables.wording import left_out
from infolens.report.text import number, quantity, task_of

_SELECTION_ROWS = 500


def selection_document(selection: TableSelection) -> Document:
    """The columns that one method selected."""
    steps = selection.selected
    rows = [
        (f"{i}", step.name, number(step.gain, 4) if abs(step.gain) < 100 else quantity(step.gain))
        for i, step in enumerate(steps[:_SELECTION_ROWS], start=1)
    ]
    header = ("step", "column", f"gain ({selection.gain_unit})")
    table = TextTable(
        header, rows, left_out(len(steps), len(rows)).strip(), terminal_rows=len(rows)
    )
    advice = (
        "These gains are no model's score. To learn how good a model gets, and whether a column "
        "leaks the target, run infolens analyze on the table."
    )
    verdict = Verdict(
        f"Selected {len(steps):,} of {counted(selection.columns, 'column')}.", [advice]
    )
    if not steps:
        advice = f"Ask for a number with {option('n_features')} to get the best ones anyway."
        verdict = Verdict("No column does better than random probes.", [advice], "caution")
    return Document(
        title=selection.name,
        subtitle=f"{counted(selection.samples, 'row')} and {counted(selection.columns, 'column')}; "
        + task_of(selection.task, selection.targets),
        verdict=verdict,
        sections=[Section(f"Selected by {selection.method}", [table], True)] if steps else [],
        notes=selection.notes,
    )


def selection_json(selection: TableSelection) -> dict[str, Any]:
    """The selection, for `report.strict_json.json_text`. Its `unit` is that of the gains."""
    return {
        "format": 1,
        "kind": "selection",
        "name": selection.name,
        "unit": selection.gain_unit,
        "task": {
            "type": selection.task,
            "targets": selection.targets,
            "samples": selection.samples,
        },
        "method": selection.method,
        "selected": [asdict(step) for step in selection.selected],
        "notes": [asdict(note) for note in selection.notes],
    }
