"""An audit in a few lines: one for each kind of finding, with the full text behind it."""

import re
from collections.abc import Sequence

from infolens.core.findings import Audit, DataWarning, Question
from infolens.report.document import Finding
from infolens.report.tables.wording import names_text
from infolens.report.text import shortened

WARNING_TITLES = {
    "near-duplicates": "Near copies",
    "conflicting-labels": "Conflicting labels",
    "shortcut": "Shortcut",
    "leak": "Leakage",
    "drift": "Drift",
    "repeated-rows": "Repeated rows",
    "repeated-entities": "Grouped examples",
    "synthetic-rows": "Synthetic rows",
    "shift": "Distribution shift",
    "label-spellings": "Label spellings",
}
_LONGEST_LINE, _SHORTEST_CLAUSE = 160, 20
_NAMES_SHOWN = 3


def audit_findings(audit: Audit) -> list[Finding]:
    """The gravest come first."""
    kinds = dict.fromkeys(warning.kind for warning in (*audit.undermining, *audit.warnings))
    warnings = [_merged([w for w in audit.warnings if w.kind == kind]) for kind in kinds]
    # The warning of leakage already asks when its columns are known.
    questions = [q for q in audit.questions if q.kind != "known-later" or not audit.blamed("leak")]
    questions.sort(key=lambda question: not question.decisive)
    return [*warnings, _asked(questions)] if questions else warnings


def _merged(warnings: Sequence[DataWarning]) -> Finding:
    remedies = " ".join(dict.fromkeys(warning.remedy for warning in warnings))
    return Finding(
        "fault" if any(warning.undermines for warning in warnings) else "warning",
        WARNING_TITLES[warnings[0].kind],
        _line([f"{_first_clause(w.message, w.subjects)}." for w in warnings]),
        [*(warning.message for warning in warnings), f"What to do: {remedies}"],
    )


def _line(sentences: Sequence[str]) -> str:
    """The first sentence, the second if there is room, and how many more there are."""
    distinct = list(dict.fromkeys(sentences))
    shown = distinct[: 2 if len(" ".join(distinct[:2])) <= _LONGEST_LINE else 1]
    more = len(distinct) - len(shown)
    return " ".join(shown) + f" And {more} more." * bool(more)


def _first_clause(message: str, names: Sequence[str]) -> str:
    """A message opens with what was found. The `names` in it may hold punctuation of their own."""
    stops = re.finditer(r"[.:] |, (so |which |or \d)|\.$", _masked(message, names))
    end = next((stop.start() for stop in stops if stop.start() >= _SHORTEST_CLAUSE), len(message))
    return shortened(message[:end].removesuffix("."), _LONGEST_LINE)


def _asked(questions: Sequence[Question]) -> Finding:
    """Beside questions on which the figure hangs, the others show only on a tap."""
    details, decisive = [q.message for q in questions], [q for q in questions if q.decisive]
    shown = decisive or questions
    line, plural = _line(list(map(_in_brief, shown))), "s" * (len(shown) > 1)
    if decisive:
        return Finding("doubt", f"Open question{plural}", line, details)
    return Finding("remark", f"Question{plural}", line, details)


def _in_brief(question: Question) -> str:
    if question.kind == "known-later":
        names = question.subjects
        verb = "Is" if len(names) == 1 else "Are"
        line = f"{verb} {names_text(names, _NAMES_SHOWN)} known at the time of predicting?"
    else:
        asked = re.search(r"(?:^|(?<=\. ))[^.]*\?", _masked(question.message, question.subjects))
        line = question.message[slice(*asked.span())] if asked else question.message
    return shortened(line, _LONGEST_LINE)


def _masked(message: str, names: Sequence[str]) -> str:
    for name in names:
        if re.search(r"\w", name):
            message = message.replace(name, "_" * len(name))
    return message
