"""The first screen of a budget: what the cheaper files save, and what a model gets from them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from infolens.analysis.budget.findings import BudgetFindings
from infolens.core.notes import counted
from infolens.report.budget.verdict import share_kept, unseen_detail
from infolens.report.budget.wording import file_size
from infolens.report.document import Document, Finding
from infolens.report.metrics import leading, metric_phrase
from infolens.report.summary import interval_text, metric_summary, split_findings


def with_summary(document: Document, findings: BudgetFindings) -> Document:
    """The `document`, which has heeded the warnings, with the figure and its bars."""
    verdict, original, chosen = document.verdict, findings.original, findings.recommended
    name, metric = leading(chosen.metrics)
    values = {} if chosen is original else {"New files": metric.value}
    values |= {"Originals": original.metrics[name].value, "Baseline": metric.blind}
    where = f"on {counted(findings.held_out, 'held-out image')}"
    scope = (
        f"A quick model gets {metric_phrase(name, metric)}: {interval_text(name, metric, where)}"
    )
    hangs = any(question.decisive for question in findings.audit.questions)
    summary = metric_summary(verdict.headline, scope, name, values, conditional=hangs)
    return replace(document, verdict=replace(verdict, summary=summary))


def budget_findings(findings: BudgetFindings) -> Iterator[Finding]:
    """The lines that follow those of the audit."""
    chosen, before = findings.recommended, file_size(findings.original.bytes)
    yield from split_findings(findings.notes)
    if chosen.setting is None:
        yield Finding("remark", "Size", f"An image takes {before}.")
        return
    yield Finding(
        "remark", "Size", f"An image takes {file_size(chosen.bytes)}, in place of {before}."
    )
    level: Literal["doubt", "remark"] = "doubt" if chosen.kept.low < findings.keep else "remark"
    yield Finding(
        level, "Information", f"The aim is {100 * findings.keep:g}%, and {share_kept(findings)}"
    )
    if detail := unseen_detail(findings, chosen.setting):
        line = f"This holds for a model that sees {max(findings.judge_shape):,} pixels."
        yield Finding("doubt", "Limit", line, detail)
