"""What should be fixed in the labels."""

from typing import Any

from infolens.analysis.diagnosis import Diagnosis
from infolens.analysis.findings import Findings
from infolens.analysis.modelling import Details
from infolens.core.notes import counted

_OF_LABELS = ("conflicting-labels", "label-spellings")


def what_to_fix(findings: Findings[Details]) -> str:
    """The answer to "What should be fixed?"."""
    if (diagnosis := findings.diagnosis) is None:
        return "The labels could not be checked, and the notes say why."
    checked, suspects = f"{len(diagnosis.examples):,} that were checked", diagnosis.suspects
    if suspects:
        found = f"Of the {checked}, {counted(suspects, 'label is', 'labels are')} probably wrong"
        return f"{found}: see “Hard examples” on the page. {wrong_in_all(diagnosis)}".strip()
    other = "other " * any(warning.kind in _OF_LABELS for warning in findings.audit.warnings)
    none = f"Of the {checked}, no {other}label is clearly wrong."
    if diagnosis.shown.empty:
        return none
    where = "Wrong ones would be among the “Hard examples” on the page."
    return f"{none} {where} {wrong_in_all(diagnosis)}".strip()


def wrong_in_all(diagnosis: Diagnosis) -> str:
    """A sentence to follow the number of suspects, if the share of wrong labels was estimated."""
    if (share := diagnosis.wrong_share) is None:
        return ""
    beyond = round(share * len(diagnosis.examples)) > diagnosis.suspects
    opening = "With those that cannot be singled out, an" if beyond else "An"
    return f"{opening} estimated {share:.1%} of the labels are wrong."


def labels_json(diagnosis: Diagnosis | None) -> dict[str, Any] | None:
    """The JSON's `wrong_labels`."""
    if diagnosis is None:
        return None
    return {
        "checked": len(diagnosis.examples),
        "suspects": diagnosis.suspects,
        "estimated_share": diagnosis.wrong_share,
    }
