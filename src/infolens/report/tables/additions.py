"""What a table's texts, images and sounds add to its other columns."""

from collections.abc import Sequence
from typing import Any

from infolens.analysis.tables.additions import Addition
from infolens.analysis.tables.details import TableDetails
from infolens.core.notes import joined
from infolens.report.document import Section, TextTable
from infolens.report.metrics import estimate_json, metrics_json
from infolens.report.scores import Scores
from infolens.report.tables.column_sets import score_of
from infolens.report.text import interval, number


def what_is_added(details: TableDetails, scores: Scores) -> str:
    """A sentence on the first of the additions, if there is one."""
    if not details.additions:
        return ""
    first = details.additions[0]
    gain, s = first.information, "s" * (len(first.columns) == 1)
    amount = f"{number(gain.value)} bits" if gain.low > 0 else "nothing clear"
    if gain.high < 0:
        amount = f"nothing, and distract{s} the models"
    return (
        f"To the other columns, {joined(first.columns)} add{s} {amount} "
        f"(95% interval {interval(gain.low, gain.high)} bits): {scores.title} goes from "
        f"{_without(first, details, scores)} to "
        f"{scores.text(details.all_columns.metrics)}."
    )


def additions_section(details: TableDetails, scores: Scores) -> Section:
    """A table, or no block if there are no such columns."""
    rows = [
        [
            joined(each.columns),
            number(each.information.value),
            interval(each.information.low, each.information.high),
            _without(each, details, scores),
        ]
        for each in details.additions
    ]
    header = "column", "adds (bits)", "95% interval", f"{scores.title} without it"
    caption = (
        "The same models were fitted without each, on the same folds. With all the columns, "
        f"{scores.title} is {scores.text(details.all_columns.metrics)}."
    )
    blocks = [TextTable(header, rows, caption)] if rows else []
    return Section("What texts, images and sounds add", blocks, in_terminal=True)


def _without(added: Addition, details: TableDetails, scores: Scores) -> str:
    return scores.text(score_of(details, set(details.modelled) - set(added.columns)).metrics)


def additions_json(additions: Sequence[Addition]) -> list[dict[str, Any]]:
    """The JSON's `additions`."""
    return [
        {
            "columns": each.columns,
            **estimate_json(each.information),
            "without": metrics_json(each.without.metrics),
        }
        for each in additions
    ]
