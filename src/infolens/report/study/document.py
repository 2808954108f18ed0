"""A search's result as a document and as JSON."""

from dataclasses import asdict
from typing import Any

from infolens.core.notes import counted
from infolens.core.options import option
from infolens.report.document import Code, Document, KeyFigure, Section, Verdict
from infolens.report.metrics import TITLES
from infolens.report.study.charts import cost_chart, score_chart, spread_chart
from infolens.report.study.tables import (
    agreements_table,
    cheap_networks_table,
    layers_text,
    leading_metric,
    metric_cell,
    winners_table,
)
from infolens.report.text import number
from infolens.search.model_files import BEST_MODEL
from infolens.search.study.results import SearchResult, Winner

_LOSSES = {
    "classification": "Losses are negative log-likelihoods in nats.",
    "regression": "Losses are L1, relative to that of guessing the training median.",
}

_FEW_TEST_ROWS = 100


def study_document(search: SearchResult) -> Document:
    """The terminal's report, and the study's page."""
    best, unit = search.winners[0].trial, search.loss_unit
    metric = leading_metric(search)
    failed = sum(trial.failure is not None for trial in search.finished)
    sections = [
        Section("The best networks", [winners_table(search)], True),
        Section("Loss against size", [cost_chart(search), cheap_networks_table(search)]),
        Section("The spread of losses", [spread_chart(search)]),
    ]
    if search.agreements:
        charts = [score_chart(search, "information"), score_chart(search, "omi")]
        sections.append(
            Section("Were the scores right?", [agreements_table(search), *charts], True)
        )
    sections.append(Section("Using the best model", [_usage(search)], True))
    return Document(
        title=f"Architecture search on {search.name}",
        subtitle=f"{search.task.capitalize()}. {_LOSSES[search.task]}",
        verdict=_verdict(search),
        figures=[
            KeyFigure(f"Test {TITLES[metric]}", metric_cell(best, metric), "of the best model"),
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
        "metrics": trial.metrics,
        "parameters": trial.parameter_count,
        "multiplications": trial.multiplications,
        "architecture": winner.architecture,
        "learning_rate": trial.parameters["learning_rate"],
        "information": score and score.information,
        "omi": score and score.omi,
        "model": search.folder / trial.model_file,
    }


def _verdict(search: SearchResult) -> Verdict:
    best = search.winners[0]
    rate = best.trial.parameters["learning_rate"]
    metric = leading_metric(search)
    sentences = [
        f"Its {TITLES[metric]} on the test rows is {metric_cell(best.trial, metric)}, for "
        f"{best.trial.parameter_count:,} parameters and {best.trial.multiplications:,} "
        "multiplications an image.",
        f"That figure rests on {counted(search.test_rows, 'test image')}, which did not choose the "
        f"model{', and so few leave much in doubt' if search.test_rows < _FEW_TEST_ROWS else ''}. "
        "A search does not look for shortcuts, so run infolens analyze before you trust it.",
        f"Next, load the saved model with the lines below, or raise {option('trials')} to go on.",
        f"The model has {layers_text(best.architecture)}, and a learning rate of {rate:.2g}.",
    ]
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


def _usage(search: SearchResult) -> Code:
    lines = [
        "import infolens as il",
        f"model = il.load_model({str(search.folder)!r})",
        "model.predict(images)  # an array, or a list of files",
    ]
    return Code("\n".join(lines))
