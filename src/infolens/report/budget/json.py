"""The budget as JSON."""

from dataclasses import asdict
from typing import Any

from infolens.analysis.budget.findings import BudgetFindings, JudgedSetting
from infolens.report.budget.snippet import setting_snippet
from infolens.report.document import Verdict
from infolens.report.metrics import metrics_json
from infolens.report.warnings import verdict_text, warnings_json


def budget_json(findings: BudgetFindings, verdict: Verdict) -> dict[str, Any]:
    """The JSON document. Its `settings` are the originals, and then the others, cheapest first."""
    target, chosen = findings.target, findings.recommended
    return {
        "format": 1,
        "kind": "budget",
        "name": findings.name,
        "unit": "bits",
        "keep": findings.keep,
        "task": {
            "type": target.task,
            "targets": target.names,
            "samples": len(target),
            "held_out": findings.held_out,
            "model": findings.judge,
            "image_shape": findings.judge_shape,
        },
        "conclusion": findings.conclusion,
        "verdict": verdict_text(verdict),
        "warnings": warnings_json(findings.audit),
        "recommended": _setting_json(findings, chosen),
        "settings": [_setting_json(findings, e) for e in (findings.original, *findings.tried)],
        "snippet": chosen.setting and setting_snippet(findings, chosen.setting).text,
        "notes": findings.notes,
    }


def _setting_json(findings: BudgetFindings, judged: JudgedSetting) -> dict[str, Any]:
    return asdict(judged.setting or findings.native) | {
        "original": judged is findings.original,
        "bytes": judged.bytes,
        "information": judged.information.value,
        "interval": [judged.information.low, judged.information.high],
        "kept": judged.kept.value,
        "kept_interval": [judged.kept.low, judged.kept.high],
        "metrics": metrics_json(judged.metrics),
        "frontier": judged in findings.frontier,
    }
