"""The ranking of a column's representations, in words, on the page and in JSON."""

from typing import Any

from infolens.analysis.contents.ranking import Candidate, Ranking
from infolens.core.units import nats_per
from infolens.evaluation.intervals import Estimate
from infolens.report.charts import Dot, dot_chart
from infolens.report.document import Section, TextTable
from infolens.report.metrics import (
    TITLES,
    estimate_json,
    leading,
    metric_phrase,
    metric_text,
    metrics_json,
)
from infolens.report.text import interval, joined, number

_MODEL = "kernel ridge"


def best_representation(ranking: Ranking) -> str:
    """The answer to "What should the model see?"."""
    best, worst = ranking.best, ranking.candidates[-1]
    text = f"{best.name}: {best.summary}."
    if best is worst:
        return text
    name, metric = leading(best.held_out.metrics)
    text += (
        f" One {_MODEL} model gets {metric_phrase(name, metric)} from it, and "
        f"{metric_text(name, worst.held_out.metrics[name].value)} from the worst, {worst.name}."
    )
    return text + (f" It ties with {joined(ties)}." if (ties := ranking.ties(best)) else "")


def ranking_section(ranking: Ranking, alone: bool = True) -> Section:
    """A table and a chart of the candidates, for a column that is `alone` or one of a table's."""
    name, _ = leading(ranking.best.held_out.metrics)
    bits = [_bits(candidate) for candidate in ranking.candidates]
    rows = [
        [
            each.name,
            number(found.value),
            interval(found.low, found.high),
            metric_text(name, each.held_out.metrics[name].value),
            each.summary,
        ]
        for each, found in zip(ranking.candidates, bits, strict=True)
    ]
    header = "representation", "information (bits)", "95% interval", TITLES[name], "what it is"
    used = "the first"
    if ranking.best is not ranking.candidates[0]:
        used = f"{ranking.best.name}, the usual choice, which the first does not clearly beat"
    caption = f"One {_MODEL} model learnt each, on the same folds. The headline uses {used}."
    dots = [
        Dot(each.name, found.value, (found.low, found.high), each is ranking.best)
        for each, found in zip(ranking.candidates, bits, strict=True)
    ]
    chart = dot_chart(
        {"": dots}, "usable information (bits)", "Lines are 95% intervals.", from_zero=True
    )
    title = "Representations" if alone else f"Representations of {ranking.column}"
    return Section(title, [TextTable(header, rows, caption, [0]), chart], in_terminal=alone)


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
