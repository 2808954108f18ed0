"""The work of `infolens project`."""

from pathlib import Path

from infolens.analysis.tables.labelled import label_table
from infolens.analysis.tables.projection import project_table
from infolens.api.loading import ReadingOptions, load_table
from infolens.api.output import CommandOutput, where_the_rest_is
from infolens.core.errors import InputError
from infolens.core.files import guarding_inputs
from infolens.core.progress import Progress
from infolens.data.dataset import Roles
from infolens.data.roles import table_dataset
from infolens.data.tables.writing import check_table_output, write_table
from infolens.information.projection.transformer import MMIProjection
from infolens.report.figures import save_chart
from infolens.report.page import write_page
from infolens.report.projection.charts import projection_chart
from infolens.report.projection.document import projection_document, projection_json

_PLOT_SUFFIXES = (".png", ".svg", ".html")


def project(
    path: Path,
    target: str | None,
    *,
    n_components: int,
    mapping: str,
    density: str,
    beta: float | None,
    task: str | None,
    group: str | None,
    out: Path | None,
    plot: Path | None,
    reading: ReadingOptions,
    random_state: int,
    progress: Progress,
) -> CommandOutput:
    """Construct features from the table at `path`, write them to `out` and draw them in `plot`.

    With `out` and no `plot`, the picture goes beside `out`.
    """
    if out is not None:
        check_table_output(out)
        plot = plot or out.with_name(f"{Path(out.name.removesuffix('.gz')).stem}-plot.png")
    if plot is not None and plot.suffix.lower() not in _PLOT_SUFFIXES:
        raise InputError(f"Cannot write a plot to {plot}. End its name in .png, .svg or .html.")
    model = MMIProjection(
        n_components, mapping=mapping, density=density, beta=beta, random_state=random_state
    )
    with guarding_inputs(out, plot):
        table = load_table(path, reading, progress)
    data = label_table(table_dataset(table, Roles.asked(target, group=group), task))
    result = project_table(table.name, data, model, progress)

    written = []
    if out is not None:
        labels = table.frame[data.target.names[0]].iloc[data.rows]
        write_table(result.features.join(labels.reset_index(drop=True)), out)
        written.append(out)
    document = projection_document(result, out)
    page = plot if plot is not None and plot.suffix.lower() == ".html" else None
    if page is not None:
        write_page(document, page)
    elif plot is not None:
        save_chart(projection_chart(result), plot)
    written += filter(None, [plot])
    closing = where_the_rest_is(page, "--plot report.html")
    return CommandOutput(document, projection_json(result), written, closing=closing)
