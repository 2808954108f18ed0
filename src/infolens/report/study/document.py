"""A search's result as a document and as JSON."""

from dataclasses import asdict
from typing import Any

from infolens.core.notes import counted
from infolens.networks.architectures import Architecture, Conv, Dense, ResNet
from infolens.report.document import Code, Document, KeyFigure, Section, TextTable, Verdict
from infolens.report.study.charts import score_chart, spread_chart
from infolens.report.text import number
from infolens.search.model_files import BEST_MODEL
from infolens.search.study.results import SearchResult, Winner

_LOSSES = {
    "classification": "Losses are negative log-likelihoods in nats.",
    "regression": "Losses are L1, relative to that of guessing the training median.",
}


def study_document(search: SearchResult) -> Document:
    """The terminal's report, and the study's page."""
    best, unit = search.winners[0].trial, search.loss_unit
    failed = sum(trial.failure is not None for trial in search.finished)
    sections = [
        Section("The best networks", [_winners(search)], True),
        Section("The spread of losses", [spread_chart(search)]),
    ]
    if search.agreements:
        charts = [score_chart(search, "information"), score_chart(search, "omi")]
        sections.append(Section("Were the scores right?", [_agreements(search), *charts], True))
    sections.append(Section("Using the best model", [_usage(search)], True))
    return Document(
        title=f"Architecture search on {search.name}",
        subtitle=f"{search.task.capitalize()}. {_LOSSES[search.task]}",
        verdict=_verdict(search),
        figures=[
            KeyFigure("Test loss", number(best.test_loss, 3), f"{unit}, of the best model"),
            KeyFigure(
                "Validation loss", number(best.validation_loss, 3), f"{unit}, which chose it"
            ),
            KeyFigure("Trials", f"{len(search.finished):,}", f"{failed or 'none'} failed"),
        ],
        sections=sections,
        notes=search.notes,
    )


def study_json(search: SearchResult) -> dict[str, Any]:
    """The JSON document."""
    winners = [_winner_json(search, winner) for winner in search.winners]
    return {
        "format": 1,
        "kind": "search",
        "unit": "bits",
        "loss_unit": search.loss_unit,
        "task": {"type": search.task},
        "study": search.folder,
        "best": winners[0] | {"model": search.folder / BEST_MODEL},
        "results": winners,
        "agreement": search.agreements,
        "trials": [
            {key: value for key, value in asdict(trial).items() if key != "sampler_notes"}
            for trial in search.finished
        ],
        "notes": search.notes,
    }


def _winner_json(search: SearchResult, winner: Winner) -> dict[str, Any]:
    trial, score = winner.trial, winner.score
    return {
        "name": trial.name,
        "family": trial.family,
        "number": trial.number,
        "validation_loss": trial.validation_loss,
        "test_loss": trial.test_loss,
        "architecture": winner.architecture,
        "learning_rate": trial.parameters["learning_rate"],
        "information": score and score.information,
        "omi": score and score.omi,
        "model": search.folder / trial.model_file,
    }


def _verdict(search: SearchResult) -> Verdict:
    best = search.winners[0]
    rate = best.trial.parameters["learning_rate"]
    sentences = [f"It has {_layers(best.architecture)}, and a learning rate of {rate:.2g}."]
    for agreement in search.agreements:
        favourite = f"For {agreement.family} networks, scoring favoured {agreement.favourite}"
        if agreement.favourite == agreement.lowest:
            sentences.append(f"{favourite}, which did reach the lowest test loss.")
        else:
            excess = f"{agreement.regret:.1%} above that of {agreement.lowest}"
            sentences.append(f"{favourite}, whose test loss was {excess}.")
    headline = f"The best model is a {best.trial.family} network on {best.trial.name}."
    if best.trial.test_loss is not None and best.trial.test_loss < search.guess_loss:
        return Verdict(headline, sentences)
    guess = f"{number(search.guess_loss, 3)} {search.loss_unit}"
    warning = f"On the test rows it is no better than ignoring the images, which loses {guess}."
    return Verdict(headline, [warning, *sentences], "caution")


def _winners(search: SearchResult) -> TextTable:
    header = ["candidate", "family", "validation", "test", "rate", "network"]
    rows = [
        [
            winner.trial.name,
            winner.trial.family,
            number(winner.trial.validation_loss, 3),
            number(winner.trial.test_loss, 3),
            f"{winner.trial.parameters['learning_rate']:.1e}",
            _layers(winner.architecture),
        ]
        for winner in search.winners
    ]
    caption = f"Losses in {search.loss_unit}. The validation loss chose each network and the order."
    return TextTable(header, rows, caption, highlight=[0])


def _agreements(search: SearchResult) -> TextTable:
    header = ["family", "scored highest", "lowest test loss", "regret", "ρ usable", "ρ OMI"]
    rows = [
        [a.family, a.favourite, a.lowest, f"{a.regret:.1%}", number(a.usable), number(a.omi)]
        for a in search.agreements
    ]
    caption = (
        "Regret is how much higher the test loss of the highest-scored candidate is than the "
        "lowest. The rank correlation ρ is 1 where a higher score always meant a lower loss; it "
        "needs three candidates."
    )
    return TextTable(header, rows, caption)


def _usage(search: SearchResult) -> Code:
    lines = [
        "import infolens as il",
        f"model = il.load_model({str(search.folder)!r})",
        "model.predict(images)  # an array, or a list of files",
    ]
    return Code("\n".join(lines))


def _layers(architecture: Architecture) -> str:
    """An architecture in words."""
    match architecture:
        case Dense(widths, activations):
            layers = (f"{w} {name}" for w, name in zip(widths, activations, strict=True))
            return f"{counted(len(widths), 'layer')} ({', '.join(layers)})"
        case Conv(filters, kernels, pooled, head):
            layers = (
                f"{count} of {side}×{side}{' pooled' if pool else ''}"
                for count, side, pool in zip(filters, kernels, pooled, strict=True)
            )
            dense = f", then {counted(len(head), 'dense layer')} of {head[0]}" if head else ""
            return f"{counted(len(filters), 'convolution')} ({', '.join(layers)}){dense}"
        case ResNet(filters, convolutions, side):
            depths = "+".join(map(str, convolutions))
            blocks = counted(len(convolutions), "block")
            return f"{blocks} ({depths} convolutions of {side}×{side}), from {filters} filters"
