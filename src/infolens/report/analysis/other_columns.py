"""The columns of a label file that the model of the files did not see."""

from typing import Any

from infolens.analysis.other_columns import OtherColumns
from infolens.core.units import nats_per
from infolens.report.analysis.presenter import Presenter
from infolens.report.commands import analysis_again, command_line
from infolens.report.document import Block, Code, Paragraph, Section
from infolens.report.metrics import estimate_json, leading, metric_phrase, metrics_json
from infolens.report.tables.wording import names_text

_NAMES_SHOWN = 6
_KEPT_OPTIONS = "data", "task", "metric", "group", "time", "weight", "drop", "encoding", "backbones"


def what_others_tell(others: OtherColumns | None) -> str:
    """A sentence for the verdict, if they tell anything."""
    if others is None or not others.tell:
        return ""
    return (
        f"The label file's other columns ({names_text(others.names, _NAMES_SHOWN)}) were not "
        f"used. Alone they give {metric_phrase(*leading(others.held_out.metrics))}."
    )


def other_columns_section(presenter: Presenter) -> Section:
    """What they tell, and how to use them."""
    others, blocks = presenter.findings.other_columns, list[Block]()
    if others is not None and others.tell:
        advice = "If they will be known when the model predicts, use them beside the files."
        command = others.table and analysis_again(_options(others, presenter))
        how = (
            "" if command else " Analyse one table that has them and a column of the files' paths."
        )
        blocks = [Paragraph(f"{what_others_tell(others)} {advice}{how}")]
        blocks += [Code(command, "This analyses the files and all the columns.")] if command else []
    elif others is not None:
        names = names_text(others.names, _NAMES_SHOWN)
        blocks = [Paragraph(f"Alone, these tell nothing clear about the label: {names}.")]
    tell = others is not None and others.tell
    return Section("The label file's other columns", blocks, in_terminal=tell, folded=not tell)


def other_columns_json(presenter: Presenter) -> dict[str, Any] | None:
    """The JSON's `other_columns`."""
    if (others := presenter.findings.other_columns) is None:
        return None
    return {
        "columns": others.names,
        **estimate_json(others.held_out.information / nats_per("bits")),
        "metrics": metrics_json(others.held_out.metrics),
        "command": command_line("analyze", _options(others, presenter)) if others.table else None,
    }


def _options(others: OtherColumns, presenter: Presenter) -> dict[str, Any]:
    kept = {name: presenter.options[name] for name in _KEPT_OPTIONS if name in presenter.options}
    table = {"sheet": others.table, "target": list(presenter.findings.target.names)}
    return kept | table
