"""The first screen of a budget: what the cheaper files save, and what a model gets from them."""

from collections.abc import Iterator
from dataclasses import replace

from infolens.analysis.budget.findings import BudgetFindings
from infolens.report.budget.verdict import unseen_detail
from infolens.report.budget.wording import percent
from infolens.report.document import Document, Finding
from infolens.report.metrics import leading, metric_phrase
from infolens.report.summary import interval_text, metric_summary


def with_summary(document: Document, findings: BudgetFindings) -> Document:
    """The `document`, which has heeded the warnings, with the figure and its bars."""
    verdict, original, chosen = document.verdict, findings.original, findings.recommended
    name, metric = leading(chosen.metrics)
    values = {} if chosen is original else {"New files": metric.value}
    values |= {"Originals": original.metrics[name].value, "Baseline": metric.blind}
    where = f"on held-out images ({findings.split} split)"
    scope = (
        f"A quick model gets {metric_phrase(name, metric)}: {interval_text(name, metric, where)}"
    )
    hangs = any(question.decisive for question in findings.audit.questions)
    summary = metric_summary(verdict.headline, scope, name, values, conditional=hangs)
    return replace(document, verdict=replace(verdict, summary=summary))


def budget_findings(findings: BudgetFindings) -> Iterator[Finding]:
    """The lines that follow those of the audit."""
    chosen = findings.recommended
    if chosen.setting is None:
        return
    line = (
        f"{percent(chosen.kept.value)} of it is kept, against an aim of {100 * findings.keep:g}%."
    )
    if chosen.kept.low < findings.keep:
        line += f" The interval reaches down to {percent(chosen.kept.low)}."
        yield Finding("doubt", "Usable information", line)
    else:
        yield Finding("remark", "Usable information", line)
    if detail := unseen_detail(findings, chosen.setting):
        line = "This holds for a model whose input is {}x{} pixels.".format(*findings.judge_shape)
        yield Finding("doubt", "Limit", line, detail)
