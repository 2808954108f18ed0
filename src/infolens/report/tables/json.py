"""The JSON documents of `analyze` and `select` for tables."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd

from infolens.analysis.tables.findings import TableFindings, Usable
from infolens.analysis.tables.selection import TableSelection
from infolens.analysis.tables.verdicts import ColumnVerdict
from infolens.evaluation.intervals import Estimate
from infolens.report.diagnosis import diagnosis_json
from infolens.report.metrics import confusion_json, metrics_json
from infolens.report.tables.columns import reason, select_command

_FORMAT = 1


def table_json(findings: TableFindings) -> dict[str, Any]:
    """The findings, for `report.strict_json.json_text`."""
    return {
        "format": _FORMAT,
        "kind": "table",
        "name": findings.name,
        "unit": "bits",
        "task": {
            "type": findings.target.task,
            "targets": findings.target.names,
            "samples": findings.samples,
            "classes": findings.target.outputs if findings.target.discrete else None,
            "target_entropy": findings.target_entropy,
            **_usable(findings.best),
            "model": findings.model,
            "confusion": confusion_json(findings.held_out),
            "blind_error": findings.blind_error,
            "error_bounds": findings.bounds and asdict(findings.bounds),
        },
        "held_out": {
            "samples": len(findings.held_out_rows),
            "folds": findings.folds,
            "all_columns": _usable(findings.all_columns),
            "selected_columns": _usable(findings.selected_columns),
        },
        "essential": {
            "columns": [step.name for step in findings.selected],
            **_estimate(findings.selected_columns.information),
            "metrics": metrics_json(findings.selected_columns.metrics),
            "command": select_command(findings),
        },
        "features": list(map(_feature, _records(findings.features), findings.verdicts)),
        "selected": [
            {**asdict(step), "folds": folds}
            for step, folds in zip(findings.selected, findings.agreement, strict=True)
        ],
        "gain_curve": [
            {"columns": p.columns, **_estimate(p.information), "metrics": metrics_json(p.metrics)}
            for p in findings.curve
        ],
        "leaks": list(findings.leaks),
        "redundancy": {
            "names": list(findings.redundancy.names),
            "shared": findings.redundancy.shared.tolist(),
        },
        "interactions": [asdict(pair) for pair in findings.interactions],
        "tree": [asdict(branch) for branch in findings.tree],
        **diagnosis_json(findings.diagnosis),
        "notes": [asdict(note) for note in findings.notes],
    }


def selection_json(selection: TableSelection) -> dict[str, Any]:
    """The selection, for `report.strict_json.json_text`. Its `unit` is that of the gains."""
    return {
        "format": _FORMAT,
        "kind": "selection",
        "name": selection.name,
        "unit": selection.gain_unit,
        "task": {
            "type": selection.task,
            "targets": selection.targets,
            "samples": selection.samples,
        },
        "method": selection.method,
        "selected": [asdict(step) for step in selection.selected],
        "notes": [asdict(note) for note in selection.notes],
    }


def _records(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """`to_dict("records")` converts cell by cell, which is slow for 100,000 rows."""
    names = table.columns.tolist()
    for row in zip(*(table[name].tolist() for name in names), strict=True):
        yield dict(zip(names, row, strict=True))


def _feature(ranking: dict[str, Any], column: ColumnVerdict) -> dict[str, Any]:
    verdict = {"verdict": column.verdict, "because": column.because, "reason": reason(column)}
    if not column.parts:
        return ranking | verdict
    parts = [{"name": name, "share": share} for name, share in column.parts.items()]
    return ranking | verdict | {"parts": parts, "words": column.words}


def _estimate(estimate: Estimate) -> dict[str, Any]:
    return {"information": estimate.value, "interval": [estimate.low, estimate.high]}


def _usable(usable: Usable) -> dict[str, Any]:
    return {
        **_estimate(usable.information),
        "error": usable.error,
        "metrics": metrics_json(usable.metrics),
    }
