"""`infolens search`: the best network for each candidate and family."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from infolens.cli import options
from infolens.core.errors import InputError

if TYPE_CHECKING:
    from infolens.datasets.images.sets import ImageSet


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
    target: options.Targets = None,
    task: options.Task = None,
    group: options.Group = None,
    size: options.Size = None,
    max_samples: options.MaxSamples = None,
    encoding: options.Encoding = "utf-8",
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Find the best network for each candidate and family, and save the best model.

    By default all three families are searched on rgb, ycbcr, prec, dct and block-dct, with a
    stratified sample of at most 4,000 images whose longer side is at most 64. The same command
    resumes a study, and a larger --trials extends it.

    Examples:
      infolens search photos/ --study photos-study --top 2 --family conv
      infolens search --example lanes --study lanes-study --trials 40 --scheduler tcp://head:8786
    """
    from infolens.api.search import PAGE, require_search_extras, search_image_set
    from infolens.cli.console import print_document, print_json, print_status, progress_display

    require_search_extras()
    labels = _given(target=target, task=task, group=group)
    sampling = _given(size=size, max_samples=max_samples, random_state=seed)
    reading = _given(encoding=encoding, delimiter=delimiter, decimal=decimal)
    with progress_display() as progress:
        data = _load(images, example, labels, reading, **sampling, progress=progress)
        try:
            result = search_image_set(
                data,
                study,
                trials=trials,
                representations=representation,
                families=family,
                top=top,
                sampler=sampler,
                n_jobs=jobs,
                scheduler=scheduler,
                device=device or "auto",
                random_state=seed,
                progress=progress,
            )
        except KeyboardInterrupt:
            print_status("Finished trials are saved, and the same command resumes the search.")
            raise

    from infolens.report.study.document import study_document, study_json

    print_status(f"Wrote {study / PAGE}")
    if as_json:
        print_json(study_json(result), result.notes)
    else:
        print_document(study_document(result))


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _load(
    images: Path | None,
    example: str | None,
    labels: dict[str, Any],
    reading: dict[str, Any],
    **loading: Any,
) -> "ImageSet":
    from infolens.datasets.examples.loading import load_example
    from infolens.datasets.images.loading import ImageSet, load_images

    if images is not None and example is None:
        return load_images(images, **labels, **reading, **loading)
    if images is not None or example is None:
        raise InputError("Give either a set of images or an example, such as --example lanes.")
    if labels:
        raise InputError(f"An example comes with its labels. Leave out --{next(iter(labels))}.")
    data = load_example(example, **loading)
    if not isinstance(data, ImageSet):
        raise InputError(f"{example} is a table, and a search needs images. Try lanes or digits.")
    return data
