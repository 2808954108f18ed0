"""How good the models got, and what each of them costs."""

from typing import Any

from infolens.analysis.images.findings import ImageFindings
from infolens.analysis.images.models import JudgedModel, PretrainedModel
from infolens.core.notes import counted
from infolens.report.document import Block, Paragraph, Section, TextTable
from infolens.report.metrics import (
    TITLES,
    leading,
    metric_blocks,
    metric_phrase,
    metric_text,
    metrics_json,
)
from infolens.report.text import interval, number

_VISIBLE_LUCK = 0.005  # In bits, which are shown with two decimals.
_TERMS = (
    "A backbone is a network that was pretrained on other images. Frozen, it stays as it is, and "
    "only a new last layer learns your labels. Fine-tuned, all of it is trained briefly on them. "
    "All the models learnt from the same images, and were judged on the same held-out ones."
)


def early_figure(model: PretrainedModel) -> str:
    """The line that a user sees while the analysis goes on."""
    phrase = metric_phrase(*leading(model.held_out.metrics))
    return f"So far: {phrase} and {number(model.information.value)} bits, from {model.name}."


def model_sections(findings: ImageFindings) -> list[Section]:
    """The models side by side, and all the metrics of the best one."""
    if findings.model is None:
        return []
    held_out = findings.model.held_out
    judged = f"{findings.model.name}, on {counted(len(held_out.rows), 'held-out image')}."
    if findings.models.luck >= _VISIBLE_LUCK:
        judged += (
            f" It scored {number(findings.model.information.value)} bits. The best of several "
            "models owes a little to luck, and the top of the report allows for that: it gives "
            f"{number(findings.information.value)}."
        )
    metrics = Section("The best model", [Paragraph(f"This is {judged}"), *metric_blocks(held_out)])
    return [_comparison_section(findings), metrics] if findings.models.pretrained else [metrics]


def backbones_json(findings: ImageFindings) -> list[dict[str, Any]]:
    """Each pretrained model, in the order in which it ran."""
    return [
        {
            "name": " + ".join(model.backbones),
            "mode": model.mode,
            "size": model.side,
            "information": model.information.value,
            "interval": [model.information.low, model.information.high],
            "metrics": metrics_json(model.held_out.metrics),
            "parameters": model.parameters,
            "multiplications": model.multiplications,
        }
        for model in findings.models.pretrained
    ]


def _comparison_section(findings: ImageFindings) -> Section:
    ranked = findings.models.ranked
    metric, _ = leading(ranked[0].held_out.metrics)
    header = ("model", TITLES[metric], "bits", "95% interval", "weights", "multiplications")
    caption = "Weights, and the multiplications for one image, are in millions."
    if findings.models.luck >= _VISIBLE_LUCK:
        caption += " The top of the report allows for luck, so it gives fewer bits than this table."
    blocks: list[Block] = [
        Paragraph(_TERMS),
        TextTable(header, [_row(model, metric) for model in ranked], caption, highlight=[0]),
    ]
    return Section("From scratch or pretrained?", blocks, in_terminal=True)


def _row(model: JudgedModel, metric: str) -> tuple[str, ...]:
    information = model.information
    costs = number(None), number(None)
    if isinstance(model, PretrainedModel):
        costs = number(model.parameters / 1e6, 1), number(model.multiplications / 1e6, 0)
    return (
        model.name,
        metric_text(metric, model.held_out.metrics[metric].value),
        number(information.value),
        interval(information.low, information.high),
        *costs,
    )
