"""An analysis as JSON, which has the same keys for every kind of data."""

from typing import Any

from infolens.analysis.headline import Headline
from infolens.report.analysis.decisions import decisions_json
from infolens.report.analysis.diagnosis import labels_json
from infolens.report.analysis.document import PRESENTERS
from infolens.report.analysis.more_data import learning_curve_json
from infolens.report.analysis.new_data import new_data_json
from infolens.report.analysis.other_columns import other_columns_json
from infolens.report.analysis.presenter import Presenter
from infolens.report.analysis.split import split_json
from infolens.report.document import Verdict
from infolens.report.metrics import confusion_json, estimate_json, metrics_json
from infolens.report.warnings import questions_json, verdict_text, warnings_json

_FORMAT = 2


def analysis_json(presenter: Presenter, verdict: Verdict) -> dict[str, Any]:
    """The findings, for `report.strict_json.json_text`."""
    findings, target = presenter.findings, presenter.findings.target
    headline = findings.headline
    classes = None if headline is None else headline.held_out.difficulty("bits")
    return {
        "format": _FORMAT,
        "kind": presenter.kind,
        "name": findings.name,
        "unit": "bits",
        "verdict": verdict_text(verdict),
        "task": {
            "type": target.task,
            "targets": target.names,
            "samples": findings.samples,
            "classes": target.outputs if target.discrete else None,
            "image_shape": None,
            "target_entropy": findings.target_entropy,
            **estimate_json(findings.information),
            "learnable": findings.learnable,
            **_model_json(headline),
            **split_json(findings),
            **presenter.task_json(),
        },
        "held_out": headline and _held_out_json(headline) | presenter.held_out_json(),
        "test": new_data_json(findings.test),
        "warnings": warnings_json(findings.audit),
        "questions": questions_json(findings.audit),
        **{key: None for each in PRESENTERS.values() for key in each.json_keys},
        **presenter.json(),
        **decisions_json(findings.decisions),
        "learning_curve": learning_curve_json(findings),
        "wrong_labels": labels_json(findings.diagnosis),
        "other_columns": other_columns_json(presenter),
        "class_difficulty": None if classes is None else classes.to_dict("records"),
        "notes": findings.notes,
    }


def _model_json(headline: Headline | None) -> dict[str, Any]:
    return {
        "model": headline and headline.model.name,
        "metrics": {} if headline is None else metrics_json(headline.metrics),
        "selection_bias": headline and headline.selection_bias,
        "confusion": headline and confusion_json(headline.held_out),
        "error_bounds": headline and headline.bounds,
    }


def _held_out_json(headline: Headline) -> dict[str, Any]:
    held_out = headline.held_out
    return {"samples": len(held_out.rows), "folds": int(held_out.folds.max()), "all_columns": None}
