"""`infolens project`: a few constructed features in place of a table's columns."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from infolens.cli import options
from infolens.cli.reading import with_reading_flags


@with_reading_flags(without=("labels",))
def project(
    table: options.TableFile,
    target: options.TargetColumn = None,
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
    task: options.TaskName = None,
    group: options.Group = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    **reading: Any,
) -> None:
    """Build a few new features from a table's columns.

    They keep as much information about the target as they can.
    Categories are encoded, missing values are imputed, and identifiers and constants are set aside.

    Examples:
      infolens project customers.csv --target churned --out projected.csv
      infolens project customers.csv --target churned --mapping rbf --plot view.svg
    """
    from infolens.api import project as api
    from infolens.api.loading import ReadingOptions
    from infolens.cli.console import print_output, progress_display

    with progress_display() as progress:
        output = api.project(
            table,
            target,
            n_components=dims,
            mapping=mapping,
            density=density,
            beta=beta,
            task=task,
            group=group,
            out=out,
            plot=plot,
            reading=ReadingOptions(**reading),
            random_state=seed,
            progress=progress,
        )
    print_output(output, as_json)
