"""The keys that a table adds to the JSON of `analyze`."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from infolens.analysis.findings import Findings
from infolens.analysis.tables.details import TableDetails
from infolens.analysis.tables.members import MemberResult
from infolens.analysis.tables.usable import Usable
from infolens.analysis.tables.verdicts import ColumnVerdict
from infolens.report.contents.ranking import ranking_json
from infolens.report.metrics import estimate_json, metrics_json
from infolens.report.tables.additions import additions_json
from infolens.report.tables.columns import reason, select_command


def table_json(findings: Findings[TableDetails], options: Mapping[str, Any]) -> dict[str, Any]:
    """What was found about the columns."""
    details = findings.details
    steps = {
        step.name: {"gain": step.gain, "folds": folds}
        for step, folds in zip(details.selected, details.agreement, strict=True)
    }
    features = map(_feature, _records(details.features), details.verdicts)
    return {
        "essential": {
            "columns": list(steps),
            **usable_json(details.essential),
            "command": select_command(findings, options),
        },
        "features": [feature | steps.get(feature["name"], {}) for feature in features],
        "additions": additions_json(details.additions),
        "representations": [each for r in details.rankings for each in ranking_json(r)] or None,
        "gain_curve": [{"columns": p.columns, **usable_json(p)} for p in details.curve],
        "members": list(map(_member, details.members)),
        "redundancy": details.redundancy,
        "interactions": [asdict(pair) for pair in details.interactions],
        "tree": [asdict(branch) for branch in details.tree],
    }


def usable_json(usable: Usable) -> dict[str, Any]:
    """The `information`, `interval` and `metrics` of some columns."""
    return {**estimate_json(usable.information), "metrics": metrics_json(usable.metrics)}


def _member(member: MemberResult) -> dict[str, Any]:
    figures = {**estimate_json(member.information), "metrics": metrics_json(member.metrics)}
    return {"name": member.name, "weight": member.weight, **figures}


def _records(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """`to_dict("records")` converts cell by cell, which is slow for 100,000 rows."""
    names = table.columns.tolist()
    for row in zip(*(table[name].tolist() for name in names), strict=True):
        yield dict(zip(names, row, strict=True))


def _feature(ranking: dict[str, Any], column: ColumnVerdict) -> dict[str, Any]:
    verdict: dict[str, Any] = {
        "kind": column.kind,
        "verdict": column.verdict,
        "because": column.because,
        "reason": reason(column),
    }
    if column.alone is not None:
        verdict["alone"] = usable_json(column.alone)
    if not column.parts:
        return ranking | verdict
    parts = [{"name": name, "share": share} for name, share in column.parts.items()]
    return ranking | verdict | {"parts": parts, "words": column.words}
