"""`infolens search`: the best network for each candidate and family."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from infolens.cli import options
from infolens.cli.reading import with_reading_flags


@with_reading_flags(without=("sheet", "no_header", "transpose"))
def search(
    study: Annotated[
        Path, Option(metavar="DIR", help="The folder for the trials, the models and the page.")
    ],
    images: Annotated[
        Path | None, Argument(metavar="IMAGES", help="A folder, zip, .npz or Parquet file.")
    ] = None,
    example: Annotated[
        str | None, Option(metavar="NAME", help="In place of IMAGES: lanes or digits.")
    ] = None,
    trials: Annotated[
        int, Option(min=1, metavar="N", help="Networks to train for each candidate and family.")
    ] = 22,
    representation: options.Representations = None,
    family: options.Families = None,
    top: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Search only each family's N best-scoring candidates."),
    ] = None,
    sampler: Annotated[
        str, Option(metavar="NAME", help="gp-hedge, or Optuna's tpe or random.")
    ] = "gp-hedge",
    jobs: Annotated[
        int | None,
        Option(metavar="N", help="Local workers. By default one a core up to 8, or one a GPU."),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the trials on this Dask cluster.")
    ] = None,
    device: options.Device = None,
    target: options.TargetColumns = None,
    task: options.TaskName = None,
    group: options.Group = None,
    size: options.WorkingSize = None,
    max_samples: options.MaxSamples = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    **reading: Any,
) -> None:
    """Search for the best small network for a set of images.

    A candidate is a form of the images, and a family is a kind of network. Each pair is searched on
    its own, and the best model is saved.

    By default all three families are searched on rgb, ycbcr, prec, dct and block-dct, with a
    stratified sample of at most 4,000 images whose longer side is at most 64. The same command
    resumes a study, and a larger --trials extends it.

    Examples:
      infolens search photos/ --study photos-study --top 2 --family conv
      infolens search --example lanes --study lanes-study --trials 40 --scheduler tcp://head:8786
    """
    from infolens.api import search as api
    from infolens.api.loading import ReadingOptions
    from infolens.cli.console import print_output, print_status, progress_display

    try:
        with progress_display() as progress:
            output = api.search(
                images,
                study=study,
                example=example,
                target=target,
                task=task,
                group=group,
                size=size,
                max_samples=max_samples,
                trials=trials,
                representations=representation,
                families=family,
                top=top,
                sampler=sampler,
                n_jobs=jobs,
                scheduler=scheduler,
                device=device or "auto",
                reading=ReadingOptions(**reading),
                random_state=seed,
                progress=progress,
            )
    except KeyboardInterrupt:
        print_status("Finished trials are saved, and the same command resumes the search.")
        raise
    print_output(output, as_json)
