"""What `infolens project` says of a table's constructed features."""

from pathlib import Path

from infolens.analysis.tables.projection import Check, ProjectedTable
from infolens.core.notes import counted
from infolens.core.options import option
from infolens.evaluation.metrics import Metric
from infolens.report.document import (
    Answers,
    Block,
    Document,
    KeyFigure,
    Section,
    TextTable,
    Verdict,
)
from infolens.report.figures import save_chart
from infolens.report.metrics import (
    against_blind,
    leaves_doubt,
    metric_figure,
    metric_phrase,
    metric_text,
)
from infolens.report.page import write_page
from infolens.report.projection.charts import projection_chart
from infolens.report.text import number

_LEADING_COLUMNS = 4
_OVERFIT_GAP = 0.15
_BOTTLENECK_TERMS = (
    "A bit is the information in one fair yes-or-no answer. The features keep few bits about the "
    "columns (compression), and as many as they can about the target (relevance)."
)


def projection_json(result: ProjectedTable) -> dict[str, object]:
    """The result as the document that `--json` prints."""
    model, check, plane = result.model, result.check, result.model.information_plane_
    return {
        "format": 1,
        "kind": "projection",
        "name": result.name,
        "unit": "bits",
        "task": {
            "type": result.target.task,
            "targets": result.target.names,
            "samples": len(result.target),
        },
        "mapping": model.mapping,
        "dims": model.n_components,
        "features": [
            {"name": name, "correlations": column.to_dict()}
            for name, column in result.correlations.items()
        ],
        "held_out": {
            "metric": check.metric,
            "score": check.held_out,
            "baseline": check.baseline,
            "samples": check.rows,
            "neighbours": check.neighbours,
        },
        "bottleneck": None
        if plane is None
        else {
            "beta": model.beta,
            "compression": model.compression_,
            "relevance": model.relevance_,
            "plane": plane.to_dict("records"),
        },
        "notes": result.notes,
    }


def projection_document(result: ProjectedTable) -> Document:
    """The result for the terminal and for a page."""
    model, check = result.model, result.check
    figures = [metric_figure({check.metric: _metric(check)})]
    if model.beta is not None:
        figures += [
            KeyFigure(
                "Compression",
                f"{number(model.compression_)} bits",
                "kept about the columns, at most",
            ),
            KeyFigure(
                "Relevance",
                f"{number(model.relevance_)} bits",
                "kept about the target, on fitted rows",
            ),
        ]
    blocks: list[Block] = [projection_chart(result), _leading_columns(result)]
    return Document(
        f"{result.name}: {result.target.names[0]}",
        _verdict(result),
        f"{counted(len(result.target), 'row')}, {model.mapping} mapping",
        figures,
        [Section("Constructed features", blocks, in_terminal=True)],
        result.notes,
    )


def write_plot(result: ProjectedTable, path: Path) -> None:
    """Write the plot as PNG or SVG, or the whole result as a page, as the suffix says."""
    if path.suffix.lower() == ".html":
        write_page(projection_document(result), path)
    else:
        save_chart(projection_chart(result), path)


def _leading_columns(result: ProjectedTable) -> TextTable:
    rows = []
    for feature, column in result.correlations.items():
        leading = column.sort_values(key=abs, ascending=False)[:_LEADING_COLUMNS]
        rows += [[feature, name, number(value)] for name, value in leading.items()]
    caption = "The columns that each feature follows most closely. With --json, all are listed."
    return TextTable(["feature", "column", "correlation"], rows, caption)


def _verdict(result: ProjectedTable) -> Verdict:
    check, features = result.check, counted(result.model.n_components, "new feature")
    metric = _metric(check)
    reached = metric_phrase(check.metric, metric)
    headline = f"From {features}, {result.target.names[0]} is predicted with {reached}"
    if not check.clear:
        headline += ", which is not clearly better than the baseline"
    overfitted = check.fitted - check.held_out > _OVERFIT_GAP
    sure = check.clear and not overfitted and not leaves_doubt(metric)
    answers = Answers(
        quality=f"A simple model, which follows the {counted(check.neighbours, 'nearest row')} in "
        f"the new features, gets {reached}. {against_blind(check.metric, metric)} A model on all "
        "the columns may get more.",
        trust=_trust(check, sure=sure, overfitted=overfitted),
        next_step=_next_step(check, overfitted=overfitted),
        term="" if result.model.beta is None else _BOTTLENECK_TERMS,
    )
    made = "Each new feature is a mix of the table's columns, made to tell most about the target."
    return Verdict(f"{headline}.", [made], "finding" if sure else "caution", answers=answers)


def _trust(check: Check, *, sure: bool, overfitted: bool) -> str:
    sentences = [
        "Yes, if the table is sound." if sure else "Only with care.",
        f"It comes from {counted(check.rows, 'row')} that were held out while the features were "
        "constructed for this check.",
    ]
    if overfitted:
        sentences.append(
            f"Fitted rows score {metric_text(check.metric, check.fitted)}, so the plot and the "
            "written features look better than new rows will."
        )
    return " ".join(
        [*sentences, "Leakage and drift were not looked for; infolens analyze does that."]
    )


def _next_step(check: Check, *, overfitted: bool) -> str:
    if overfitted:
        return "Keep fewer columns with infolens select, or add rows, and construct features again."
    if not check.clear:
        return (
            "Run infolens analyze to see whether all the columns predict the target. If they do, "
            f"try more features with {option('n_components')}, or {option('mapping', 'rbf')}."
        )
    return (
        "Run infolens analyze to see what all the columns give. If these features come close to "
        f"that, train on them: {option('out', 'features.csv')} writes them to a file. If not, try "
        f"more of them with {option('n_components')}."
    )


def _metric(check: Check) -> Metric:
    return Metric(check.held_out, check.interval, check.baseline)
