"""`infolens project`: a few constructed features in place of a table's columns."""

from pathlib import Path
from typing import Annotated

from typer import Option

from infolens.cli import options
from infolens.core.errors import InputError
from infolens.core.files import check_output

_PLOT_SUFFIXES = (".png", ".svg", ".html")


def project(
    table: options.TableFile,
    target: options.Target = None,
    dims: Annotated[int, Option("--dims", min=1, metavar="N", help="How many features.")] = 2,
    mapping: Annotated[
        str, Option("--mapping", metavar="linear|rbf", help="The kind of map to learn.")
    ] = "linear",
    density: Annotated[
        str, Option("--density", metavar="parzen|mixture", help="The model of each class.")
    ] = "parzen",
    beta: Annotated[
        float | None,
        Option(
            "--beta",
            metavar="B",
            help="Trade relevance against compression, and plot the information plane.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Option("--out", metavar="FILE", help="Write the features and the target as a table."),
    ] = None,
    plot: Annotated[
        Path | None,
        Option(
            "--plot",
            metavar="FILE",
            help="Write the plot as .png, .svg or .html. With --out NAME.csv it is NAME-plot.png "
            "by default.",
        ),
    ] = None,
    task: options.Task = None,
    group: options.Group = None,
    encoding: options.Encoding = "utf-8",
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    sheet: options.Sheet = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Construct a few features that keep the most information about the target.

    Text is encoded, gaps are filled, and identifiers and constants are set aside; notes say which.

    Examples:
      infolens project customers.csv --target churned --out projected.csv
      infolens project customers.csv --target churned --mapping rbf --plot view.svg
    """
    from infolens.analysis.tables.labelled import label_table
    from infolens.analysis.tables.projection import project_table
    from infolens.cli.console import print_document, print_json, print_status, progress_display
    from infolens.datasets.tables.reading import read_table
    from infolens.datasets.tables.writing import check_table_output, write_table
    from infolens.projection.transformer import MMIProjection
    from infolens.report.projection.document import projection_document, projection_json, write_plot

    if out is not None:
        check_table_output(out, table)
        plot = plot or out.with_name(f"{Path(out.name.removesuffix('.gz')).stem}-plot.png")
    if plot is not None:
        check_output(plot, table)
        if plot.suffix.lower() not in _PLOT_SUFFIXES:
            raise InputError(f"Cannot write a plot to {plot}. End its name in .png, .svg or .html.")
    model = MMIProjection(dims, mapping=mapping, density=density, beta=beta, random_state=seed)
    with progress_display() as progress:
        source = read_table(
            table,
            encoding=encoding,
            delimiter=delimiter,
            decimal=decimal,
            sheet=sheet,
            progress=progress,
        )
        data = label_table(source, target, task, group)
        result = project_table(source.name, data, model, progress)

    if out is not None:
        labels = source.frame[data.target.names[0]].iloc[data.rows]
        write_table(result.features.join(labels.reset_index(drop=True)), out)
        print_status(f"Wrote {out}")
    if plot is not None:
        write_plot(result, plot)
        print_status(f"Wrote {plot}")
    if as_json:
        print_json(projection_json(result), result.notes)
    else:
        print_document(projection_document(result))
