"""A search's result as a document and as JSON."""

from dataclasses import asdict
from typing import Any

from infolens.report.document import Block, Document, KeyFigure, Section
from infolens.report.metrics import metric_figure
from infolens.report.study.charts import cost_chart, score_chart, spread_chart
from infolens.report.study.tables import agreements_table, cheap_networks_table, winners_table
from infolens.report.study.verdict import best_metrics, study_verdict
from infolens.report.text import number
from infolens.studies.search.model_files import BEST_MODEL
from infolens.studies.search.study.results import SearchResult, Winner


def study_document(search: SearchResult) -> Document:
    """The terminal's report, and the study's page."""
    best = search.winners[0].trial
    failed = sum(trial.failure is not None for trial in search.finished)
    sections = [
        Section("The best networks", [winners_table(search)], True),
        Section("Loss against size", [cost_chart(search), cheap_networks_table(search)]),
        Section("The spread of losses", [spread_chart(search)]),
    ]
    if search.agreements:
        charts = [score_chart(search, "information"), score_chart(search, "omi")]
        blocks: list[Block] = [agreements_table(search), *charts]
        sections.append(Section("Were the scores right?", blocks, folded=True))
    cost = f"{number(best.multiplications, 0)} multiplications for one image"
    return Document(
        title=f"Architecture search on {search.name}",
        subtitle=search.task,
        verdict=study_verdict(search),
        figures=[
            metric_figure(best_metrics(search)),
            KeyFigure("Its parameters", number(best.parameter_count, 0), cost),
            KeyFigure("Networks tried", f"{len(search.finished):,}", f"{failed or 'none'} failed"),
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
