"""A test set in the report: its own figure, the shift, and the warning about them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from infolens.analysis.findings import Findings
from infolens.analysis.modelling import Details
from infolens.analysis.new_data.findings import NewDataFindings, ShiftFindings
from infolens.core.notes import counted
from infolens.evaluation.metrics import Metric
from infolens.report.document import (
    Block,
    Gallery,
    KeyFigure,
    Paragraph,
    Picture,
    Section,
    TextTable,
    Verdict,
)
from infolens.report.metrics import (
    TITLES,
    leading,
    metric_phrase,
    metric_span,
    metric_text,
    metrics_json,
)


def with_test_figure(verdict: Verdict, findings: Findings[Details]) -> Verdict:
    """The verdict with the test set's figure beside the headline's."""
    if (test := findings.test) is None or verdict.answers is None:
        return verdict
    examples = counted(test.samples, f"test {findings.noun}")
    if figures := test.metrics or test.estimated:
        name, metric = leading(figures)
        phrase, span = metric_phrase(name, metric), metric_span(name, metric)
        if test.metrics:
            brief = f"On the test set it has {phrase}."
            told = f"On {examples}, which had no part in any choice, it has {phrase} ({span})."
        else:
            brief = f"On the test set, expect {phrase}."
            told = f"On the {examples}, which have no labels, expect {phrase} ({span})."
    elif test.is_too_far:
        brief, told = "", "The test set lies too far outside the training data for an estimate."
    else:
        return verdict
    answers = replace(verdict.answers, quality=f"{verdict.answers.quality} {told}")
    return replace(verdict, sentences=[*filter(None, [brief]), *verdict.sentences], answers=answers)


def new_data_figures(test: NewDataFindings | None) -> list[KeyFigure]:
    if test is None or not (figures := test.metrics or test.estimated):
        return []
    name, metric = leading(figures)
    label = f"{'Test' if test.metrics else 'Estimated test'} {TITLES[name]}"
    return [
        KeyFigure(
            label, metric_text(name, metric.value), f"95% interval {metric_span(name, metric)}"
        )
    ]


def new_data_section(findings: Findings[Details]) -> Section:
    test, headline = findings.test, findings.headline
    if test is None or headline is None:
        return Section("The test set", [])
    blocks = [*_metric_blocks(test, headline.metrics), *_shift_blocks(test.shift, findings.noun)]
    return Section("The test set", blocks)


def new_data_json(test: NewDataFindings | None) -> dict[str, Any] | None:
    if test is None:
        return None
    shift = test.shift
    return {
        "samples": test.samples,
        "copies": test.copies,
        "metrics": test.metrics and metrics_json(test.metrics),
        "estimated": test.estimated and metrics_json(test.estimated),
        "shift": shift
        and {
            "auc": shift.auc.value,
            "interval": shift.auc.interval,
            "columns": [column.name for column in shift.columns],
            "examples": [name for name, _ in shift.typical],
        },
    }


def _metric_blocks(test: NewDataFindings, headline: Mapping[str, Metric]) -> Iterator[Block]:
    offered = {"test": test.metrics, "estimated without its labels": test.estimated}
    if not (shown := {title: figures for title, figures in offered.items() if figures}):
        return

    def cell(name: str, figures: Mapping[str, Metric]) -> str:
        if (metric := figures.get(name)) is None:
            return "–"
        return f"{metric_text(name, metric.value)} ({metric_span(name, metric)})"

    rows = [
        [TITLES[name], *(cell(name, each) for each in (headline, *shown.values()))]
        for name in headline
    ]
    caption = (
        f"The model that is refitted on all the training data, on {test.name}, with 95% intervals."
    )
    if test.estimated:
        caption += (
            " The estimate uses no test label. It holds if only the inputs have shifted, and the "
            "same input still has the same label."
        )
    yield TextTable(("metric", "headline", *shown), rows, caption, highlight=[0])


def _shift_blocks(shift: ShiftFindings | None, noun: str) -> Iterator[Block]:
    if shift is None:
        return
    auc = f"an AUC of {shift.auc.value:.2f}, where 0.5 is chance"
    if not shift.is_significant:
        yield Paragraph(f"No shift was found: a classifier of training and test {noun}s has {auc}.")
        return
    yield Paragraph(
        f"The inputs have shifted: a classifier of training and test {noun}s has {auc}."
    )
    if shift.columns:
        caption = "The columns that differ most."
        yield TextTable(("column", "training", "test"), shift.columns, caption)
    caption = f"The test {noun}s that are least like the training data."
    pictures = [
        Picture(x.picture, name, photograph=True, sound=x.sound)
        for name, x in shift.typical
        if not isinstance(x, str)
    ]
    if pictures:
        yield Gallery(pictures, caption)
    elif shift.typical:
        yield TextTable((noun, "input"), [list(map(str, each)) for each in shift.typical], caption)
