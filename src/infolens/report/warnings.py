"""An audit's warnings at the head of a report, for images and tables alike."""

from dataclasses import asdict, replace
from typing import Any

from infolens.analysis.diagnosis import Diagnosis
from infolens.core.findings import Audit, Issue
from infolens.report.analysis.hard_examples import labels_and_answers
from infolens.report.document import Alert, Answers, Document, Verdict
from infolens.report.text import joined

_TITLES = {
    "near-duplicates": "Near copies",
    "conflicting-labels": "Conflicting labels",
    "shortcut": "Shortcut",
    "leak": "Leak",
    "drift": "Drift",
    "repeated-rows": "Repeated rows",
    "repeated-entities": "Repeated entities",
    "synthetic-rows": "Synthetic rows",
    "shift": "Distribution shift",
    "label-spellings": "Label spellings",
}


def with_warnings(document: Document, audit: Audit, checked: str) -> Document:
    """The warnings go first, and a figure that they undermine is no longer the headline.

    `checked` names what the audit looked for.
    """
    alerts = [Alert(_TITLES[w.kind], w.message, w.remedy) for w in audit.warnings]
    verdict = replace(document.verdict, alerts=alerts)
    assert verdict.answers is not None
    answers = _heeding(verdict.answers, audit, checked, sure=verdict.tone == "finding")
    if any(warning.undermines for warning in audit.warnings):
        doubted = f"Taken at face value, {verdict.headline[0].lower()}{verdict.headline[1:]}"
        verdict = replace(
            verdict,
            headline="Do not rely on these figures: they are probably too good.",
            sentences=[doubted, *verdict.sentences],
            tone="caution",
        )
    elif any(question.decisive for question in audit.questions):
        verdict = replace(verdict, tone="caution")
    return replace(document, verdict=replace(verdict, answers=answers))


def _heeding(answers: Answers, audit: Audit, checked: str, *, sure: bool) -> Answers:
    """The `answers` in the light of the audit. They are `sure` if nothing else casts doubt."""
    warnings = "the warning above" if len(audit.warnings) == 1 else "the warnings above"
    asked = [question.message for question in audit.questions]
    opening = "Yes." if sure and not asked else "Only with care."
    if grave := [warning for warning in audit.warnings if warning.undermines]:
        faults = joined(list(dict.fromkeys(f"the {warning.kind}" for warning in grave)))
        trust = f"No. Because of {faults} above, a model will probably do worse in use."
        steps = [grave[0].remedy]
        if len(grave) > 1:
            steps.append("Deal with the other warnings too.")
        if grave[0].kind == "shortcut":  # The other remedies already ask for another run.
            steps.append("Then run the analysis again.")
        answers = replace(answers, next_step=" ".join(steps), command=None)
    elif audit.warnings:
        trust = (
            f"{opening} It was measured so that the faults in {warnings} cannot inflate it. Your "
            "own training needs the same care."
        )
    else:
        trust = f"{opening} The checks for {checked} found nothing wrong."
    if audit.warnings:
        answers = replace(answers, fixes=f"Deal with {warnings}. {answers.fixes}".strip())
    return replace(answers, trust=" ".join(filter(None, [trust, answers.trust, *asked])))


def verdict_text(verdict: Verdict) -> str:
    """The whole verdict as one paragraph."""
    alerts = [f"Warning. {a.title}: {a.finding} {a.remedy}" for a in verdict.alerts]
    answers = map(" ".join, verdict.answers.by_question()) if verdict.answers else ()
    return " ".join([*alerts, verdict.headline, *verdict.sentences, *answers])


def suspect_issues(diagnosis: Diagnosis) -> list[Issue]:
    """An issue for each suspect label, the most doubtful first."""
    suspects = diagnosis.examples[diagnosis.examples["suspect"]]
    labels, answers = labels_and_answers(suspects)
    return [
        Issue(example, "suspect-label", None, f"labelled {label}, but predicted as {answer}")
        for example, label, answer in zip(suspects["example"], labels, answers, strict=True)
    ]


def warnings_json(audit: Audit) -> list[dict[str, Any]]:
    """Each warning's `kind`, `message`, `subjects` and `remedy`."""
    return [
        {"kind": w.kind, "message": w.message, "subjects": w.subjects, "remedy": w.remedy}
        for w in audit.warnings
    ]


def questions_json(audit: Audit) -> list[dict[str, Any]]:
    """Each question's `kind`, `message`, `subjects`, and whether it is `decisive`."""
    return [asdict(question) for question in audit.questions]
