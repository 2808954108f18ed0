"""`infolens select`: choose a table's most informative columns."""

from pathlib import Path
from typing import Annotated

from typer import Option

from infolens.cli import options


def select(
    table: options.TableFile,
    target: options.Target = None,
    method: Annotated[
        str,
        Option(
            "--method",
            metavar="NAME",
            help="jmi, cmim, mrmr, mi, gain-ratio, relief, forest or scaling.",
        ),
    ] = "jmi",
    count: Annotated[
        int | None,
        Option("-k", min=1, metavar="N", help="How many. By default, all that beat random probes."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option("--keep", metavar="COL", help="A column to select first. Repeat it for several."),
    ] = None,
    task: options.Task = None,
    out: Annotated[
        Path | None,
        Option(
            "--out",
            metavar="FILE",
            help="Write every row of the selected columns and the target, in the suffix's format.",
        ),
    ] = None,
    as_json: options.Json = False,
    encoding: options.Encoding = "utf-8",
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    sheet: options.Sheet = None,
    seed: options.Seed = 0,
) -> None:
    """Select the columns of a table that tell most about a target.

    Examples:
      infolens select customers.csv --target churned
      infolens select genes.parquet --target tumour --method cmim -k 20 --out reduced.csv
    """
    from infolens.analysis.tables.selection import select_columns
    from infolens.cli.console import print_document, print_json, print_status, progress_display
    from infolens.datasets.tables.reading import read_table
    from infolens.datasets.tables.writing import check_table_output, copy_columns
    from infolens.report.tables.document import selection_document
    from infolens.report.tables.json import selection_json

    if out is not None:
        check_table_output(out, table)
    with progress_display() as progress:
        source = read_table(
            table,
            encoding=encoding,
            delimiter=delimiter,
            decimal=decimal,
            sheet=sheet,
            progress=progress,
        )
        selection = select_columns(
            source,
            target,
            method=method,
            count=count,
            keep=keep or (),
            task=task,
            n_jobs=-1,
            random_state=seed,
            progress=progress,
        )
    if out is not None:
        copy_columns(source, selection.kept, out)
        print_status(f"Wrote {out}")
    if as_json:
        print_json(selection_json(selection), selection.notes)
    else:
        print_document(selection_document(selection))
