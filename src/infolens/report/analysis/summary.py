"""The first screen of an analysis: the figure, what to compare it with, and what was found."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from infolens.analysis.findings import Findings
from infolens.analysis.headline import Headline
from infolens.analysis.modelling import Details
from infolens.core.findings import Audit, Question
from infolens.core.notes import counted
from infolens.evaluation.metrics import Metric
from infolens.report.analysis.diagnosis import what_to_fix
from infolens.report.analysis.more_data import more_data_advice
from infolens.report.analysis.other_columns import what_others_tell
from infolens.report.analysis.presenter import Presenter
from infolens.report.analysis.split import flattery
from infolens.report.analysis.verdict import thin_evidence
from infolens.report.document import Document, Finding, Summary, Verdict
from infolens.report.metrics import leading, metric_phrase
from infolens.report.summary import bar, interval_text, metric_summary
from infolens.report.text import bit_decimals, interval, number, shortened


def with_summary(document: Document, presenter: Presenter) -> Document:
    """The `document`, which has heeded the warnings, with the figure and its bars."""
    findings, verdict = presenter.findings, document.verdict
    if (headline := findings.headline) is None:
        return replace(document, verdict=replace(verdict, summary=_rough(verdict, findings)))
    name, metric = leading(headline.metrics)
    scope = interval_text(name, metric, _split(findings))
    title, condition = verdict.headline, ""
    if findings.audit.undermining or not findings.learnable:
        scope = f"At face value, {metric_phrase(name, metric)}: {scope}"
    else:
        condition = _condition(findings.audit)
        title = f"A model reaches {metric_phrase(name, metric)}{condition}."
        scope = f"{scope} {presenter.advice()}".strip()
    values = _compared(findings, headline)
    summary = metric_summary(title, scope, name, values, conditional=bool(condition))
    return replace(document, verdict=replace(verdict, summary=summary))


def _rough(verdict: Verdict, findings: Findings[Details]) -> Summary:
    """Without a model there are only bits to show."""
    bits, decimals = findings.information, bit_decimals(findings.target)
    scope = (
        f"A linear estimate finds {number(bits.value, decimals)} bits about the label: 95% "
        f"interval {interval(bits.low, bits.high, decimals)}, {_split(findings)}."
    )
    ceiling = {"All there is to know": findings.target_entropy} if findings.target.discrete else {}
    values = {"Linear estimate": bits.value, **ceiling, "Baseline": 0.0}
    full = max(values.values())
    bars = [bar(label, number(value, decimals), value, full) for label, value in values.items()]
    return Summary(verdict.headline, scope, "Bits (higher is better)", bars)


def _condition(audit: Audit) -> str:
    """What follows a figure that hangs on a question."""
    match [question for question in audit.questions if question.decisive]:
        case []:
            return ""
        case [Question(kind="known-later", subjects=[column])]:
            return f", if {shortened(column, 40)} is known at the time of predicting"
        case [Question(kind="known-later")]:
            return ", if its strongest columns are known at the time of predicting"
    return ", but that hangs on an open question"


def _split(findings: Findings[Details]) -> str:
    """The examples for which the figure holds."""
    split = findings.split
    column = shortened(split.column or "group", 40)
    return {
        "random": f"on held-out {findings.noun}s (random split)",
        "grouped": f"for a new {column} (grouped split)",
        "forward": f"on later {findings.noun}s, by {column} (forward split)",
        "given": "on the given split",
    }[split.kind]


def _compared(findings: Findings[Details], headline: Headline) -> dict[str, float]:
    name, metric = leading(headline.metrics)
    test, random, theirs = findings.test, findings.on_random_folds, findings.decisions.baseline
    others: dict[str, Mapping[str, Metric] | None] = {
        "Random folds": random.metrics if random else None,
        "Test set": test.metrics if test else None,
        "Test set, estimated": test.estimated if test and not test.metrics else None,
        "Your model": theirs.metrics if theirs else None,
    }
    own = {"grouped": "Grouped split", "forward": "Forward split"}.get(findings.split.kind)
    return {
        own if own and random else "Held out" if test else "Best model": metric.value,
        **{label: each[name].value for label, each in others.items() if each and name in each},
        "Baseline": metric.blind,
    }


def further_findings(presenter: Presenter) -> Iterator[Finding]:
    """The lines that follow those of the audit."""
    findings = presenter.findings
    if (headline := findings.headline) is None:
        yield Finding("doubt", "No model", "This is no accuracy, and a network usually gets more.")
        return
    for doubt in thin_evidence(findings, headline):
        yield Finding("doubt", "Little evidence", doubt)
    if line := flattery(findings):
        yield Finding("remark", "Split", line)
    diagnosis = None if findings.audit.blamed("leak") else findings.diagnosis
    if diagnosis is not None and diagnosis.suspects:
        line = f"{counted(diagnosis.suspects, 'label is', 'labels are')} probably wrong."
        yield Finding("remark", "Suspect labels", line, [what_to_fix(findings)])
    if caveats := presenter.caveats():
        yield Finding("remark", "Limit", caveats[0], caveats[1:])
    if told := what_others_tell(findings.other_columns):
        line = "The label file's other columns also predict the label."
        yield Finding("remark", "Unused columns", line, [told])
    if (ahead := findings.decisions.forecast) is not None and ahead.goal is not None:
        yield Finding("remark", "Goal", more_data_advice(findings))
