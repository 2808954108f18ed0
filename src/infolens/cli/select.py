"""`infolens select`: choose a table's most informative columns."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from infolens.cli import options
from infolens.cli.reading import with_reading_flags


@with_reading_flags(without=("labels",))
def select(
    table: options.TableFile,
    target: options.TargetColumns = None,
    method: Annotated[
        str,
        Option(
            "--method",
            metavar="NAME",
            help="usable (the fewest columns that lose nothing), blanket (a Markov blanket), jmi, "
            "cmim, mrmr, mi, gain-ratio, relief, forest or scaling.",
        ),
    ] = "usable",
    count: Annotated[
        int | None,
        Option("-k", min=1, metavar="N", help="How many. By default, the method decides."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option("--keep", metavar="COL", help="A column to select first. Repeat it for several."),
    ] = None,
    together: options.Together = None,
    task: options.TaskName = None,
    kind: options.Kinds = None,
    group: options.Group = None,
    time: options.Time = None,
    drop: options.Drop = None,
    weight: options.Weight = None,
    backbone: Annotated[
        list[str] | None,
        Option(metavar="NAME|FOLDER|none", help="An encoder for text, in place of MiniLM."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            "--out",
            metavar="FILE",
            help="Write every row of the selected columns and the target, in the suffix's format.",
        ),
    ] = None,
    as_json: options.Json = False,
    seed: options.Seed = 0,
    **reading: Any,
) -> None:
    """Select the columns of a table that tell most about a target.

    Examples:
      infolens select customers.csv --target churned --out essential.csv
      infolens select genes.parquet --target tumour --method cmim -k 20 --out reduced.csv
    """
    from infolens.api import select as api
    from infolens.api.loading import ReadingOptions
    from infolens.cli.console import print_output, progress_display

    with progress_display() as progress:
        output = api.select(
            table,
            target,
            method=method,
            count=count,
            keep=keep or (),
            together=options.column_sets(together),
            task=task,
            kinds=kind,
            group=group,
            time=time,
            drop=drop or (),
            weight=weight,
            backbones=backbone or None,
            out=out,
            reading=ReadingOptions(**reading),
            random_state=seed,
            progress=progress,
        )
    print_output(output, as_json)
