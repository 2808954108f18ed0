"""An audit's warnings at the head of a report, for images and tables alike."""

from dataclasses import asdict, replace
from typing import Any

from infolens.analysis.diagnosis import Diagnosis
from infolens.core.findings import Audit, Issue
from infolens.core.notes import joined
from infolens.core.options import option
from infolens.report.analysis.hard_examples import labels_and_answers
from infolens.report.document import Alert, Answers, Document, Finding, Verdict
from infolens.report.findings import WARNING_TITLES, audit_findings

_CONSEQUENCES = {
    "label-spellings": "a class has several spellings",
    "shift": "the test set is not like the training data",
}


def with_warnings(document: Document, audit: Audit, checked: str) -> Document:
    """The warnings go first, and a figure that they undermine is no longer the headline.

    `checked` names what the audit looked for.
    """
    alerts = [Alert(WARNING_TITLES[w.kind], w.message, w.remedy) for w in audit.warnings]
    lines = [*audit_findings(audit), *document.verdict.findings]
    if not audit.warnings:
        lines.append(Finding("remark", "Checked", f"Nothing found in the checks for {checked}."))
    verdict = replace(document.verdict, alerts=alerts, findings=lines)
    assert verdict.answers is not None
    answers = _heeding(verdict.answers, audit, checked, sure=verdict.tone == "finding")
    if grave := audit.undermining:
        doubted = f"Taken at face value, {verdict.headline[0].lower()}{verdict.headline[1:]}"
        kinds = sorted((warning.kind for warning in grave), key=_CONSEQUENCES.__contains__)
        why = _CONSEQUENCES.get(kinds[0], "they are probably too good")
        verdict = replace(
            verdict,
            headline=f"Do not rely on these figures: {why}.",
            sentences=[doubted, *verdict.sentences],
            tone="caution",
        )
    elif any(question.decisive for question in audit.questions):
        verdict = replace(verdict, tone="caution")
    return replace(document, verdict=replace(verdict, answers=answers))


def _heeding(answers: Answers, audit: Audit, checked: str, *, sure: bool) -> Answers:
    """The `answers` in the light of the audit. They are `sure` if nothing else casts doubt."""
    warnings = "the warning above" if len(audit.warnings) == 1 else "the warnings above"
    found = f"The checks for {checked} found nothing wrong."
    if faults := list(
        dict.fromkeys(WARNING_TITLES[warning.kind].lower() for warning in audit.warnings)
    ):
        found = f"The data was checked for {checked}. See {warnings} ({joined(faults)})."
    if audit.undermining:
        opening, answers = "No.", _mending(answers, audit)
    elif sure and not any(question.decisive for question in audit.questions):
        opening = "Yes, as far as the data can show."
    else:
        opening = "Only with care."
        if any(question.decisive for question in audit.questions):
            step = f"{answers.next_step[0].lower()}{answers.next_step[1:]}"
            answers = replace(answers, next_step=f"{_settling(audit)} Then {step}")
    if audit.warnings:
        of_the_split = {w.kind for w in audit.warnings} <= {"repeated-entities", "drift"}
        fix = "Use this split in your own training." if of_the_split else f"Deal with {warnings}."
        answers = replace(answers, fixes=f"{fix} {answers.fixes}".strip())
        if not audit.undermining and any(w.kind != "shift" for w in audit.warnings):
            found += " The figure is guarded against that, and your own training must be too."
    asked = [question.message for question in audit.questions]
    return replace(answers, trust=" ".join(filter(None, [opening, found, answers.trust, *asked])))


def _settling(audit: Audit) -> str:
    if {question.kind for question in audit.questions if question.decisive} == {"known-later"}:
        return f"Leave out any column that is not known by then, with {option('drop')}."
    return "Settle the open question."


def _mending(answers: Answers, audit: Audit) -> Answers:
    """The next step is to mend the first fault. All the leaking columns go at once."""
    first, *others = audit.undermining
    steps = [first.remedy]
    if leaks := audit.blamed("leak"):
        advice = f"Not {joined(leaks)}, unless you know better. Run again to choose among the rest."
        answers = replace(answers, input=advice)
        if first.kind == "leak" and len(leaks) > len(first.subjects):
            steps = [f"Run again without the leaking columns, with {option('drop', leaks)}."]
            others = [warning for warning in others if warning.kind != "leak"]
    if others:
        steps.append("Deal with the other warnings too.")
    if first.kind == "shortcut":  # The other remedies already ask for another run.
        steps.append("Then run the analysis again.")
    return replace(answers, next_step=" ".join(steps), command=None)


def verdict_text(verdict: Verdict) -> str:
    """The whole verdict as one paragraph."""
    alerts = [f"Warning. {a.title}: {a.finding} {a.remedy}" for a in verdict.alerts]
    sentences = [*alerts, verdict.headline, *verdict.sentences]
    if (answers := verdict.answers) is not None:
        sentences += [*map(" ".join, answers.by_question()), "What next?", answers.next_step]
    return " ".join(sentences)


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
