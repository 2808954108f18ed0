"""What constructed features are worth, in plain words."""

from collections.abc import Iterator
from pathlib import Path

from infolens.analysis.tables.projection import Check, ProjectedTable
from infolens.core.notes import counted
from infolens.core.options import option
from infolens.evaluation.metrics import Metric
from infolens.report.document import Answers, Finding, Verdict
from infolens.report.metrics import against_blind, leaves_doubt, metric_phrase
from infolens.report.summary import WIDE_INTERVAL, interval_text, metric_summary
from infolens.report.text import number

_OVERFIT_GAP = 0.15
_AFTER_A_LEAK = "Remove any column that is not known at prediction time, and run this again."
_BOTTLENECK_TERMS = (
    "A bit is the information in one fair yes-or-no answer. The features keep few bits about the "
    "columns (compression), and as many as they can about the target (relevance)."
)


def held_out_metric(check: Check) -> Metric:
    return Metric(check.held_out, check.interval, check.baseline)


def projection_verdict(result: ProjectedTable, out: Path | None) -> Verdict:
    """The features were written to `out`, if that is given."""
    check, features = result.check, counted(result.model.n_components, "new feature")
    metric = held_out_metric(check)
    reached = metric_phrase(check.metric, metric)
    headline = f"From {features}, {result.target.names[0]} is predicted with {reached}."
    doubts = [*_leaks(result), *_doubts(check)]
    answers = Answers(
        quality="Each new feature is a mix of the columns, made to tell most about the target. "
        f"A simple model, which follows the {counted(check.neighbours, 'nearest row')} in "
        f"the new features, gets {reached}. {against_blind(check.metric, metric)} A model on all "
        "the columns may get more.",
        trust=f"{'Only with care.' if doubts else 'Yes, if the table is sound.'} It comes from "
        f"{counted(check.rows, 'row')} that were held out while the features were constructed for "
        "this check.",
        next_step=_next_step(check, out) if not any(_leaks(result)) else _AFTER_A_LEAK,
        term="" if result.model.beta is None else _BOTTLENECK_TERMS,
    )
    values = {
        "Held-out rows": check.held_out,
        "Fitted rows": check.fitted,
        "Baseline": metric.blind,
    }
    where = f"by nearest neighbours on {counted(check.rows, 'held-out row')} ({check.split} split)"
    return Verdict(
        headline,
        tone="caution" if doubts else "finding",
        answers=answers,
        findings=[*doubts, *_remarks(result)],
        summary=metric_summary(
            headline, interval_text(check.metric, metric, where), check.metric, values
        ),
    )


def _is_overfitted(check: Check) -> bool:
    return check.fitted - check.held_out > _OVERFIT_GAP


def _leaks(result: ProjectedTable) -> Iterator[Finding]:
    if names := [note.subject for note in result.notes if note.kind == "leak"]:
        yield Finding("doubt", "Leakage", f"The target all but follows from {', '.join(names)}.")


def _doubts(check: Check) -> Iterator[Finding]:
    if not check.clear:
        how = "below" if check.held_out < check.baseline else "not clearly better than"
        yield Finding("doubt", "Little evidence", f"That is {how} the baseline.")
    elif leaves_doubt(held_out_metric(check)):
        yield Finding("doubt", "Little evidence", WIDE_INTERVAL)
    if _is_overfitted(check):
        line = "The plot and the written features look better than new rows will."
        yield Finding("doubt", "Overfitting", line)


def _remarks(result: ProjectedTable) -> Iterator[Finding]:
    if (model := result.model).beta is not None:
        line = (
            f"Compression is at most {number(model.compression_)} bits. Relevance is "
            f"{number(model.relevance_)} bits, on fitted rows."
        )
        yield Finding("remark", "Bottleneck", line, [_BOTTLENECK_TERMS])
    yield Finding("remark", "Limit", "A model on all the columns may get more.")
    yield Finding("remark", "Not checked", "Subtler leakage. infolens analyze looks for it.")


def _next_step(check: Check, out: Path | None) -> str:
    if _is_overfitted(check):
        return "Keep fewer columns with infolens select, or add rows, and construct features again."
    if not check.clear:
        return (
            "Run infolens analyze to see whether all the columns predict the target. If they do, "
            f"try more features with {option('n_components')}, or {option('mapping', 'rbf')}."
        )
    use = f"write them with {option('out', 'features.csv')}" if out is None else f"train on {out}"
    return (
        "Run infolens analyze to see what all the columns give. If these features come close, "
        f"{use}. If not, try more with {option('n_components')}."
    )
