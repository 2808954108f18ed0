"""An audit's warnings at the head of a report, for images and tables alike."""

from dataclasses import replace
from typing import Any

from infolens.analysis.audit.findings import Audit, Issue
from infolens.analysis.diagnosis import Diagnosis
from infolens.report.document import Alert, Document, Verdict
from infolens.report.text import quantity

_TITLES = {
    "near-duplicates": "Near copies",
    "conflicting-labels": "Conflicting labels",
    "shortcut": "Shortcut",
    "leak": "Leak",
    "drift": "Drift",
    "repeated-rows": "Repeated rows",
}


def with_warnings(document: Document, audit: Audit) -> Document:
    """The warnings go first, and a figure that they undermine is no longer the headline."""
    verdict = document.verdict
    alerts = [Alert(_TITLES[w.kind], w.message, w.remedy) for w in audit.warnings]
    sentences = [*verdict.sentences, *audit.questions]
    if any(warning.undermines for warning in audit.warnings):
        headline = "Do not rely on these figures yet: they are probably too good."
        doubted = f"With the data as it stands, and so not to be trusted: {verdict.headline}"
        verdict = Verdict(headline, [doubted, *sentences], "caution")
    else:
        verdict = replace(verdict, sentences=sentences)
    return replace(document, verdict=replace(verdict, alerts=alerts))


def verdict_text(verdict: Verdict) -> str:
    """The whole verdict as one paragraph."""
    alerts = [f"Warning. {a.title}: {a.finding} {a.remedy}" for a in verdict.alerts]
    return " ".join([*alerts, verdict.headline, *verdict.sentences])


def suspect_issues(diagnosis: Diagnosis) -> list[Issue]:
    """An issue for each suspect label, the most doubtful first."""
    suspects = diagnosis.examples[diagnosis.examples["suspect"]]
    labels, answers = (
        [", ".join(map(_cell, row)) for row in suspects.filter(regex=f"^{kind}").to_numpy()]
        for kind in ("label", "predicted")
    )
    return [
        Issue(example, "suspect-label", None, f"labelled {label}, but predicted as {answer}")
        for example, label, answer in zip(suspects["example"], labels, answers, strict=True)
    ]


def _cell(value: object) -> str:
    return quantity(value) if isinstance(value, float) else str(value)


def warnings_json(audit: Audit) -> list[dict[str, Any]]:
    """Each warning's `kind`, `message`, `subjects` and `remedy`."""
    return [
        {"kind": w.kind, "message": w.message, "subjects": w.subjects, "remedy": w.remedy}
        for w in audit.warnings
    ]
