"""How good the models of images got, and what each of them costs."""

from typing import Any

from infolens.analysis.images.details import ImageDetails
from infolens.analysis.images.models import Models, PretrainedModel, ScratchModel
from infolens.analysis.modelling import EvaluatedModel
from infolens.core.notes import counted
from infolens.report.document import Paragraph, Section, TextTable
from infolens.report.metrics import (
    estimate_json,
    leading,
    metric_phrase,
    metrics_json,
)
from infolens.report.scores import Scores
from infolens.report.text import number

_TERMS = (
    "A backbone is a network that was pretrained on other images. Frozen, only a new head learns "
    "your labels, which is quick enough to cross-validate. Fine-tuning and training from scratch "
    "get one split. Two models are ranked on the images that both held out."
)


def early_figure(model: EvaluatedModel) -> str:
    """The line that a user sees while the analysis goes on."""
    phrase = metric_phrase(*leading(model.held_out.metrics))
    images = counted(len(model.held_out.rows), "held-out image")
    return f"So far, as a first estimate on {images}: {phrase}, from {model.name}."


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


def comparison_section(details: ImageDetails, scores: Scores) -> Section:
    """The models side by side."""
    costs = "weights (M)", "multiplications (M)"
    header = "model", scores.title, "bits", "95% interval", "held out", *costs
    rows = [_row(model, details, scores) for model in details.models.ranked]
    caption = "Weights, and the multiplications for one image, are in millions."
    table = TextTable(header, rows, caption, highlight=[0])
    return Section("From scratch or pretrained?", [Paragraph(_TERMS), table], in_terminal=True)


def _row(model: EvaluatedModel, details: ImageDetails, scores: Scores) -> tuple[str, ...]:
    information, costs = model.information, (number(None), number(None))
    if isinstance(model, ScratchModel) and model is not scores.headline.model:
        information = details.rough_information  # The mean of its seeds, as in its ranking.
    if isinstance(model, PretrainedModel):
        costs = number(model.parameters / 1e6, 1), number(model.multiplications / 1e6, 0)
    return (
        model.name,
        scores.text(model.held_out.metrics),
        scores.bits(information),
        scores.bits_span(information),
        f"{len(model.held_out.rows):,}",
        *costs,
    )
