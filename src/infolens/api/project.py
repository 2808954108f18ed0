"""The work of `infolens project`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from infolens.analysis.split.long_tables import sample_request
from infolens.analysis.tables.projection import ProjectedTable, project_table
from infolens.api.loading import ReadingOptions, load_table
from infolens.api.output import CommandOutput, where_the_rest_is
from infolens.core.errors import InputError
from infolens.core.files import guarding_inputs
from infolens.core.progress import Progress
from infolens.data.dataset import Dataset, Roles
from infolens.data.roles import PLACEHOLDER, is_given, table_dataset
from infolens.data.tables.copying import typed_batches
from infolens.data.tables.reading import Table
from infolens.data.tables.writing import check_table_output, writing_table
from infolens.data.weights import weighted_sample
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
    roles = Roles.asked(target, group=group)
    request = sample_request(roles, task, 0, random_state)
    with guarding_inputs(out, plot):
        table = load_table(path, reading, progress, request=request)
    data = table_dataset(table, roles, task)
    if table.scan is not None:  # The projection takes no weights, so no class may be oversampled.
        data = data.take(weighted_sample(data.labels, random_state))
        data = replace(data, target=data.labels.weighted(None).without_empty_classes())
    result = project_table(data, model, progress)

    written = []
    if out is not None:
        with writing_table(out) as write:
            for features, labels in _every_row(table, data, result, progress):
                write(features.join(labels.reset_index(drop=True)))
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


def _every_row(
    table: Table, data: Dataset, result: ProjectedTable, progress: Progress
) -> Iterator[tuple[pd.DataFrame, pd.Series]]:
    """The features and the labels of the labelled rows. A long table is read again for them."""
    target, inputs = data.labels.names[0], result.inputs
    if table.scan is None:
        yield result.features, table.frame[target].iloc[data.rows]
        return
    gone = data.left_out.get(PLACEHOLDER)
    placeholders = [] if gone is None else table.frame[target].iloc[gone.rows].unique()
    for frame, _ in typed_batches(table.undated([target]), [*inputs, target], progress):
        if len(frame := frame[is_given(frame[target]) & ~frame[target].isin(placeholders)]):
            values = result.model.transform(frame[inputs])
            yield pd.DataFrame(values, columns=result.features.columns), frame[target]
