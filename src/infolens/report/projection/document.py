"""What `infolens project` says of a table's constructed features."""

from pathlib import Path

from infolens.analysis.tables.projection import Check, ProjectedTable
from infolens.core.notes import counted
from infolens.report.document import Block, Document, KeyFigure, Section, TextTable, Verdict
from infolens.report.figures import save_chart
from infolens.report.page import write_page
from infolens.report.projection.charts import projection_chart
from infolens.report.text import number

_LEADING_COLUMNS = 4
_OVERFIT_GAP = 0.15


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
    name = "Accuracy" if check.metric == "accuracy" else "R²"
    figures = [KeyFigure(name, _score(check, check.held_out), counted(check.rows, "held-out row"))]
    if model.beta is not None:
        figures += [
            KeyFigure("Compression", f"{number(model.compression_)} bits", "I(X;Φ), at most"),
            KeyFigure("Relevance", f"{number(model.relevance_)} bits", "I(Φ;Y), on fitted rows"),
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
    caption = "The columns that each feature follows most closely."
    return TextTable(["feature", "column", "correlation"], rows, caption)


def _verdict(result: ProjectedTable) -> Verdict:
    check, features = result.check, counted(result.model.n_components, "feature")
    score, baseline = _score(check, check.held_out), _score(check, check.baseline)
    reached = f"{score} accuracy" if check.metric == "accuracy" else f"an R² of {score}"
    guess = "the commonest class" if check.metric == "accuracy" else "the mean"
    opening = f"From {features}, {result.target.names[0]} is predicted"
    headline = f"{opening} with {reached}."
    if not check.clear:
        headline = f"{opening} with {reached}, which is not clearly better than guessing."
    sentences = [
        f"That is for {counted(check.neighbours, 'nearest neighbour')}, on rows held out of a "
        f"separate fit. Always guessing {guess} gives {baseline}."
    ]
    overfitted = check.fitted - check.held_out > _OVERFIT_GAP
    if overfitted:
        sentences.append(
            f"Fitted rows score {_score(check, check.fitted)}, so the plot and the written "
            "features look better than new rows will. Select columns first, or add rows."
        )
    doubtful = overfitted or not check.clear
    return Verdict(headline, sentences, "caution" if doubtful else "finding")


def _score(check: Check, value: float) -> str:
    return f"{value:.1%}" if check.metric == "accuracy" else number(value)
