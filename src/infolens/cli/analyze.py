"""`infolens analyze`: the main job."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from infolens.cli import options


def analyze(
    data: Annotated[
        Path | None,
        Argument(metavar="DATA", help="A table, or images in a folder, zip, .npz or Parquet file."),
    ] = None,
    example: Annotated[
        str | None,
        Option(metavar="NAME", help="In place of DATA: lanes, digits, breast-cancer or diabetes."),
    ] = None,
    target: options.Targets = None,
    task: options.Task = None,
    group: options.Group = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the report as one HTML page.")
    ] = None,
    as_json: options.Json = False,
    hard_examples: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a table of every example's information, hardest first."),
    ] = None,
    representation: options.Representations = None,
    family: options.Families = None,
    size: options.Size = None,
    max_samples: options.MaxSamples = None,
    score: Annotated[
        Any,
        Option(
            parser=str,
            metavar="usable|omi",
            help="Rank by short training (the default) or by OMI, which needs no PyTorch.",
        ),
    ] = None,
    effort: Annotated[
        str | None,
        Option(metavar="quick|normal|thorough", help="How long to train. The default is normal."),
    ] = None,
    device: options.Device = None,
    encoding: options.Encoding = "utf-8",
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    sheet: options.Sheet = None,
    seed: options.Seed = 0,
) -> None:
    """Tell how learnable the data is, and which representation or columns to use.

    Images are scored on a stratified sample of at most 4,000, with the longer side at most 64.
    --family also takes linear and tree. It and --representation take your own as module:function.

    Examples:
      infolens analyze --example lanes --out report.html
      infolens analyze photos/ --family conv --hard-examples hard.csv
      infolens analyze poses.zip --target pan --target tilt --group person
      infolens analyze customers.csv --target churned --json
    """
    from infolens.api import analyze as library
    from infolens.cli.console import print_document, print_json, print_status, progress_display
    from infolens.cli.imports import with_imports
    from infolens.core.files import check_output
    from infolens.datasets.tables.writing import check_table_output, write_table

    inputs = [] if data is None else [data]
    if out is not None:
        check_output(out, *inputs)
    if hard_examples is not None:
        check_table_output(hard_examples, *inputs)
    with progress_display() as progress:
        analysis = library.analyze(
            data,
            target,
            example=example,
            task=task,
            group=group,
            max_samples=max_samples,
            hard_examples=hard_examples is not None,
            representations=with_imports(representation),
            families=with_imports(family),
            size=size,
            score=score,
            effort=effort,
            device=device,
            encoding=None if encoding == "utf-8" else encoding,
            delimiter=delimiter,
            decimal=decimal,
            sheet=sheet,
            random_state=seed,
            progress=progress,
        )
    if out is not None:
        analysis.to_html(out)
        print_status(f"Wrote {out}")
    if hard_examples is not None and analysis.examples is not None:
        write_table(analysis.examples.drop(columns="row"), hard_examples)
        print_status(f"Wrote {hard_examples}")
    if as_json:
        print_json(analysis.to_json(), analysis.notes)
    else:
        print_document(analysis._document)
