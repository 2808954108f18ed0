"""The result of `select`, as a document and as JSON."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from infolens.analysis.tables.selection import TableSelection
from infolens.core.notes import counted
from infolens.core.options import option
from infolens.report.document import (
    Answers,
    Block,
    Document,
    Finding,
    Paragraph,
    Section,
    Summary,
    TextTable,
    Verdict,
)
from infolens.report.summary import bar
from infolens.report.tables.wording import left_out, table_extent
from infolens.report.text import number, quantity, task_of

_SELECTION_ROWS = 500


def selection_document(selection: TableSelection, out: Path | None = None) -> Document:
    """The columns that one method selected. They were written to `out`, if that is given."""
    steps = selection.selected
    rows = [
        (f"{i}", step.name, number(step.gain, 4) if abs(step.gain) < 100 else quantity(step.gain))
        for i, step in enumerate(steps[:_SELECTION_ROWS], start=1)
    ]
    header = ("step", "column", f"gain ({selection.gain_unit})")
    blocks: list[Block] = [TextTable(header, rows, terminal_rows=len(rows))]
    if rest := left_out(len(steps), len(rows)):
        blocks.append(Paragraph(rest.strip()))
    return Document(
        title=selection.name,
        subtitle=f"{table_extent(selection.samples, selection.columns)}; "
        + task_of(selection.task, selection.targets),
        verdict=_verdict(selection, out),
        sections=[Section("In the order of selection", blocks, True)] if steps else [],
        notes=selection.notes,
    )


def _verdict(selection: TableSelection, out: Path | None) -> Verdict:
    if not (count := len(selection.selected)):
        step = f"Ask for a number with {option('n_features')} to get the best ones anyway."
        headline = "No column does better than random probes."
        return Verdict(headline, tone="caution", answers=Answers("", step))
    headline = f"Selected {count:,} of {counted(selection.columns, 'column')}."
    counts = {"Selected": count, "All": selection.columns}
    bars = [bar(label, f"{n:,}", n, selection.columns) for label, n in counts.items()]
    use = f"train on {out}" if out else f"write these with {option('out', 'selected.csv')}"
    step = (
        "Run infolens analyze on the whole table to learn how good a model gets, and what the "
        f"other columns add together. If that is little, {use}."
    )
    scope = f"They were chosen by {option('method', selection.method)}."
    return Verdict(
        headline,
        answers=Answers("", step),
        findings=[
            Finding("remark", "No model", "The gains below are no model's held-out score."),
            Finding("remark", "Not checked", "Subtler leakage. infolens analyze looks for it."),
        ],
        summary=Summary(headline, scope, "Columns", bars),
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
