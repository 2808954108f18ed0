"""The checks of a table for which a report can answer."""

from collections.abc import Mapping
from typing import Any

from infolens.analysis.findings import Findings
from infolens.analysis.tables.details import TableDetails
from infolens.core.notes import joined

_KINDS = {
    "groups": {"repeated-entities", "groups"},
    "drift": {"drift", "time"},
    "repeated rows": {"repeated-rows", "near-duplicates", "conflicting-labels"},
    "synthetic rows": {"synthetic-rows"},
}


def checks_text(findings: Findings[TableDetails], options: Mapping[str, Any]) -> str:
    """Those that led to a warning, and those that ran and found nothing at all.

    A check does not run where the user has chosen the split. One that led to a question or a note
    has found something, though too little for a warning.
    """
    audit, split = findings.audit, findings.split.kind
    warned = {warning.kind for warning in audit.warnings}
    unclear: set[str] = {each.kind for each in audit.questions}
    unclear.update((each.kind for each in audit.issues), (each.kind for each in findings.notes))
    if "group" in options or split == "grouped":
        unclear.add("groups")
    if "time" in options or split in ("forward", "given"):
        unclear.add("time")
    names = [name for name, kinds in _KINDS.items() if kinds & warned or not kinds & unclear]
    return joined(["leakage", *names])
