"""An audit's warnings at the head of a report, for images and tables alike."""

from dataclasses import replace
from typing import Any

from infolens.analysis.audit.findings import Audit, Issue
from infolens.analysis.diagnosis import Diagnosis
from infolens.report.diagnosis import labels_and_answers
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


def with_warnings(document: Document, audit: Audit, checked: str) -> Document:
    """The warnings go first, and a figure that they undermine is no longer the headline.

    `checked` names what the audit looked for.
    """
    alerts = [Alert(_TITLES[w.kind], w.message, w.remedy) for w in audit.warnings]
    verdict = replace(document.verdict, alerts=alerts)
    if undermined := any(warning.undermines for warning in audit.warnings):
        doubted = f"With the data as it stands, and so not to be trusted: {verdict.headline}"
        verdict = replace(
            verdict,
            headline="Do not rely on these figures yet: they are probably too good.",
            sentences=[doubted, *verdict.sentences],
            tone="caution",
        )
    if (answers := verdict.answers) is None:
        verdict = replace(verdict, sentences=[*verdict.sentences, *audit.questions])
        return replace(document, verdict=verdict)
    warnings = "the warning above" if len(alerts) == 1 else "the warnings above"
    if undermined:
        trust = f"No, because of {warnings}."
        answers = replace(answers, next_step=f"Deal with {warnings}, and run the analysis again.")
    elif alerts:
        trust = f"Yes: it already allows for {warnings}. Your own training needs the same care."
    else:
        trust = f"The checks for {checked} found nothing wrong."
    answers = replace(answers, trust=" ".join([trust, answers.trust, *audit.questions]).strip())
    return replace(document, verdict=replace(verdict, answers=answers))


def verdict_text(verdict: Verdict) -> str:
    """The whole verdict as one paragraph."""
    alerts = [f"Warning. {a.title}: {a.finding} {a.remedy}" for a in verdict.alerts]
    answers = map(" ".join, verdict.answers.by_question()) if verdict.answers else ()
    return " ".join([*alerts, verdict.headline, *verdict.sentences, *answers])


def suspect_issues(diagnosis: Diagnosis) -> list[Issue]:
    """An issue for each suspect label, the most doubtful first."""
    suspects = diagnosis.examples[diagnosis.examples["suspect"]]
    labels, answers = labels_and_answers(suspects, _cell)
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
