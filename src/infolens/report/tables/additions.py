"""What a table's texts, images and sounds add to its other columns."""

from collections.abc import Sequence
from typing import Any

from infolens.analysis.tables.additions import Addition
from infolens.analysis.tables.details import TableDetails
from infolens.report.document import Section, TextTable
from infolens.report.metrics import TITLES, estimate_json, leading, metric_text, metrics_json
from infolens.report.text import interval, joined, number


def what_is_added(details: TableDetails) -> str:
    """A sentence on the first of the additions, if there is one."""
    if not details.additions:
        return ""
    first, (name, whole) = details.additions[0], leading(details.all_columns.metrics)
    gain, adds = first.information, "adds" if len(first.columns) == 1 else "add"
    amount = f"{number(gain.value)} bits" if gain.low > 0 else "nothing clear"
    return (
        f"To the other columns, {joined(first.columns)} {adds} {amount} "
        f"(95% interval {interval(gain.low, gain.high)} bits): {TITLES[name]} goes from "
        f"{metric_text(name, first.without.metrics[name].value)} to "
        f"{metric_text(name, whole.value)}."
    )


def additions_section(details: TableDetails) -> Section:
    """A table, or no block if there are no such columns."""
    name, whole = leading(details.all_columns.metrics)
    rows = [
        [
            joined(each.columns),
            number(each.information.value),
            interval(each.information.low, each.information.high),
            metric_text(name, each.without.metrics[name].value),
        ]
        for each in details.additions
    ]
    header = "column", "adds (bits)", "95% interval", f"{TITLES[name]} without it"
    caption = (
        "The same models were fitted without each, on the same folds. With all the columns, "
        f"{TITLES[name]} is {metric_text(name, whole.value)}."
    )
    blocks = [TextTable(header, rows, caption)] if rows else []
    return Section("What texts, images and sounds add", blocks, in_terminal=True)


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
