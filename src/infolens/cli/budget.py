"""`infolens budget`: the cheapest images that keep the information."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from infolens.cli import options
from infolens.cli.reading import with_reading_flags


@with_reading_flags(without=("sheet", "no_header", "transpose"))
def budget(
    images: Annotated[
        Path | None,
        Argument(metavar="IMAGES", help="Labelled images in a folder, zip, .npz or Parquet file."),
    ] = None,
    example: Annotated[
        str | None, Option(metavar="NAME", help="In place of IMAGES: lanes or digits.")
    ] = None,
    keep: Annotated[
        float, Option(metavar="SHARE", help="The share of the information that must be kept.")
    ] = 0.95,
    target: options.TargetColumns = None,
    task: options.TaskName = None,
    group: options.Group = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the report as one HTML page.")
    ] = None,
    as_json: options.Json = False,
    backbone: Annotated[
        list[str] | None,
        Option(metavar="NAME|FOLDER|none", help="A pretrained model, in place of ResNet-18."),
    ] = None,
    size: Annotated[
        int | None,
        Option(min=1, metavar="N", help="The side of the model's input. By default 112 or less."),
    ] = None,
    max_samples: options.MaxSamples = None,
    device: options.Device = None,
    seed: options.Seed = 0,
    **reading: Any,
) -> None:
    """Find the resolution, colour and JPEG quality that keep the information in the fewest bytes.

    A quick model learns from a sample of at most 4,000 images at each setting that is tried. It is
    a pretrained backbone, or a small conv network where that does better or there is no backbone.

    Examples:
      infolens budget photos/ --out budget.html
      infolens budget poses.zip --target pan --group person --keep 0.9 --json
    """
    from infolens.api.budget import budget_and_write
    from infolens.cli.console import print_output, progress_display

    with progress_display() as progress:
        output = budget_and_write(
            images,
            out=out,
            example=example,
            keep=keep,
            target=target,
            task=task,
            group=group,
            backbones=backbone or None,
            size=size,
            max_samples=max_samples,
            device=device,
            random_state=seed,
            progress=progress,
            **reading,
        )
    print_output(output, as_json)
