"""The ranking of a column's representations, in words, on the page and in JSON."""

from typing import Any

from infolens.analysis.contents.ranking import Candidate, Ranking
from infolens.core.notes import joined
from infolens.core.units import nats_per
from infolens.evaluation.intervals import Estimate
from infolens.report.charts import Dot, dot_chart
from infolens.report.document import Section, TextTable
from infolens.report.metrics import (
    estimate_json,
    metrics_json,
)
from infolens.report.scores import Scores

_MODEL = "kernel ridge"


def best_representation(ranking: Ranking, scores: Scores) -> str:
    """The answer to "What should the model see?", for a column that is alone."""
    best, worst = ranking.best, ranking.candidates[-1]
    text = f"{best.name}: {best.summary}."
    if ties := ranking.ties(best):
        text += f" It ties with {joined(ties)}."
    if worst.name not in (best.name, *ties):
        text += f" The worst, {worst.name}, gives {scores.phrase(worst.held_out.metrics)}."
    return text


def ranking_section(ranking: Ranking, scores: Scores, alone: bool = True) -> Section:
    """A table and a chart of the candidates, for a column that is `alone` or one of a table's."""
    runs = [each.held_out for each in ranking.candidates]
    if ranking.best_is_headline:  # Fitted once more, it may differ in its last digits.
        runs[ranking.candidates.index(ranking.best)] = scores.headline.held_out
    bits = [run.information / nats_per("bits") for run in runs]
    rows = [
        [each.name, scores.bits(own), scores.bits_span(own), scores.text(run.metrics), each.summary]
        for each, run, own in zip(ranking.candidates, runs, bits, strict=True)
    ]
    title = scores.title if ranking.best_is_headline else f"{scores.title} of {_MODEL} alone"
    header = "representation", "bits", "95% interval", title, "what it is"
    used = "the first"
    if ranking.best is not ranking.candidates[0]:
        used = f"{ranking.best.name}, the usual choice, which the first does not clearly beat"
    user = "The headline" if alone else "Any model that reads this column"
    caption = f"One {_MODEL} model learnt each alone, on the same folds. {user} uses {used}."
    dots = [
        Dot(each.name, found.value, (found.low, found.high), each is ranking.best)
        for each, found in zip(ranking.candidates, map(scores.information, bits), strict=True)
    ]
    chart = dot_chart(
        {"": dots}, "usable information (bits)", "Lines are 95% intervals.", from_zero=True
    )
    title = "Representations" if alone else f"Representations of {ranking.column}"
    table = TextTable(header, rows, caption, [ranking.candidates.index(ranking.best)])
    return Section(title, [table, chart], in_terminal=alone)


def ranking_json(ranking: Ranking) -> list[dict[str, Any]]:
    """The candidates, best first, with the keys that those of images have."""
    return [
        {
            "name": each.name,
            "column": ranking.column,
            "family": _MODEL,
            "rank": rank,
            "used": each is ranking.best,
            **estimate_json(_bits(each)),
            "metrics": metrics_json(each.held_out.metrics),
            "tied_with": ranking.ties(each),
        }
        for rank, each in enumerate(ranking.candidates, start=1)
    ]


def _bits(candidate: Candidate) -> Estimate:
    return candidate.held_out.information / nats_per("bits")
