"""What `infolens project` says of a table's constructed features."""

from pathlib import Path

from infolens.analysis.tables.projection import ProjectedTable
from infolens.core.notes import counted
from infolens.report.document import (
    Block,
    Document,
    KeyFigure,
    Section,
    TextTable,
)
from infolens.report.metrics import (
    metric_figure,
)
from infolens.report.projection.charts import projection_chart
from infolens.report.projection.verdict import held_out_metric, projection_verdict
from infolens.report.text import number, task_of

_LEADING_COLUMNS = 4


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


def projection_document(result: ProjectedTable, out: Path | None = None) -> Document:
    """The result for the terminal and for a page. The features were written to `out`, if any."""
    model, check = result.model, result.check
    figures = [metric_figure({check.metric: held_out_metric(check)})]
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
        result.name,
        projection_verdict(result, out),
        f"{counted(len(result.target), 'row')}, {model.mapping} mapping; "
        + task_of(result.target.task, result.target.names),
        figures,
        [Section("Constructed features", blocks, in_terminal=True)],
        result.notes,
    )


def _leading_columns(result: ProjectedTable) -> TextTable:
    rows = []
    for feature, column in result.correlations.items():
        leading = column.sort_values(key=abs, ascending=False)[:_LEADING_COLUMNS]
        rows += [[feature, name, number(value)] for name, value in leading.items()]
    caption = "The columns that each feature follows most closely. With --json, all are listed."
    return TextTable(["feature", "column", "correlation"], rows, caption)
