"""The image analysis as JSON."""

from typing import Any

from infolens.analysis.images.findings import ImageFindings
from infolens.report.diagnosis import diagnosis_json
from infolens.report.images.models import backbones_json
from infolens.report.metrics import confusion_json, metrics_json


def image_json(findings: ImageFindings) -> dict[str, Any]:
    """The JSON document."""
    target, rankings = findings.target, findings.comparison.rankings
    model = findings.model
    return {
        "format": 1,
        "kind": "images",
        "name": findings.name,
        "unit": "bits",
        "score": findings.comparison.score,
        "task": {
            "type": target.task,
            "targets": target.names,
            "samples": len(target),
            "classes": target.outputs if target.discrete else None,
            "image_shape": findings.shape,
            "target_entropy": findings.target_entropy,
            "information": findings.information.value,
            "interval": [findings.information.low, findings.information.high],
            "learnable": findings.learnable,
            "model": None if model is None else model.name,
            "metrics": {} if model is None else metrics_json(model.held_out.metrics),
            "confusion": None if model is None else confusion_json(model.held_out),
        },
        "backbones": backbones_json(findings),
        "recommended": {family: ranking.recommended for family, ranking in rankings.items()},
        "representations": [
            {
                "name": placing.name,
                "family": family,
                "rank": rank,
                "information": placing.information.value,
                "interval": [placing.information.low, placing.information.high],
                "tied_with": placing.tied_with,
                "omi": placing.omi.score,
                "omi_information": placing.omi.information,
                "omi_entropy": placing.omi.entropy,
            }
            for family, ranking in rankings.items()
            for rank, placing in enumerate(ranking.placings, start=1)
        ],
        **diagnosis_json(findings.diagnosis),
        "notes": findings.notes,
    }
