"""How good the models of images got, and what each of them costs."""

from typing import Any

from infolens.analysis.images.models import Models, PretrainedModel
from infolens.analysis.modelling import EvaluatedModel
from infolens.report.document import Block, Paragraph, Section, TextTable
from infolens.report.metrics import (
    TITLES,
    estimate_json,
    leading,
    metric_phrase,
    metric_text,
    metrics_json,
)
from infolens.report.text import interval, number

_TERMS = (
    "A backbone is a network that was pretrained on other images. Frozen, only a new head learns "
    "your labels, which is quick enough to cross-validate. Fine-tuning and training from scratch "
    "get one split. Two models are ranked on the images that both held out."
)


def early_figure(model: EvaluatedModel) -> str:
    """The line that a user sees while the analysis goes on."""
    phrase = metric_phrase(*leading(model.held_out.metrics))
    return f"So far: {phrase} and {number(model.information.value)} bits, from {model.name}."


def backbones_json(models: Models) -> list[dict[str, Any]]:
    """Each pretrained model, in the order in which it ran."""
    return [
        {
            "name": " + ".join(model.backbones),
            "mode": model.mode,
            "size": model.side,
            **estimate_json(model.information),
            "metrics": metrics_json(model.held_out.metrics),
            "parameters": model.parameters,
            "multiplications": model.multiplications,
        }
        for model in models.pretrained
    ]


def comparison_sections(models: Models) -> list[Section]:
    """The models side by side, if any is pretrained."""
    if not models.pretrained:
        return []
    ranked = models.ranked
    metric, _ = leading(ranked[0].held_out.metrics)
    scores = TITLES[metric], "bits", "95% interval", "held out"
    header = ("model", *scores, "weights", "multiplications")
    caption = "Weights, and the multiplications for one image, are in millions."
    blocks: list[Block] = [
        Paragraph(_TERMS),
        TextTable(header, [_row(model, metric) for model in ranked], caption, highlight=[0]),
    ]
    return [Section("From scratch or pretrained?", blocks, in_terminal=True)]


def _row(model: EvaluatedModel, metric: str) -> tuple[str, ...]:
    information, measured = model.information, model.held_out.metrics.get(metric)
    costs = number(None), number(None)
    if isinstance(model, PretrainedModel):
        costs = number(model.parameters / 1e6, 1), number(model.multiplications / 1e6, 0)
    return (
        model.name,
        number(None) if measured is None else metric_text(metric, measured.value),
        number(information.value),
        interval(information.low, information.high),
        f"{len(model.held_out.rows):,}",
        *costs,
    )
