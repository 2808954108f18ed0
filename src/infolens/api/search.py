"""Architecture search, which ends by writing the study's page."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from infolens.analysis.images.split import with_entities_whole
from infolens.api.loading import ReadingOptions, load_image_set
from infolens.api.output import CommandOutput, where_the_rest_is
from infolens.core.display import showing
from infolens.core.errors import InputError
from infolens.core.extras import require
from infolens.core.files import PathOrText
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.core.progress import Progress
from infolens.kinds.image.loading import image_set_from_arrays
from infolens.kinds.image.sets import ImageSet
from infolens.kinds.image.sizes import Size
from infolens.report.page import write_page
from infolens.studies.search.losses import LOSS_UNITS

if TYPE_CHECKING:
    from infolens.studies.search.study.results import SearchResult

PAGE = "report.html"


def search_architectures(
    images: Any,
    y: Any,
    *,
    study: PathOrText,
    trials: int = 22,
    representations: Sequence[str] | None = None,
    families: Sequence[str] | None = None,
    top: int | None = None,
    sampler: str = "gp-hedge",
    task: str | None = None,
    groups: Any = None,
    n_jobs: int | None = None,
    scheduler: Any = None,
    device: str = "auto",
    random_state: int = 0,
    progress: Progress | bool = True,
) -> "SearchResult":
    """Find the best network for each candidate and family, and save the best models.

    The rows are split 60/15/25. Networks learn from the first part and are chosen on the second;
    the third gives the test losses and steers nothing.

    Parameters
    ----------
    images : array-like of shape (n, height, width) or (n, height, width, 1 or 3)
    y : array-like of shape (n,) or (n, targets)
    study : path
        The folder that keeps the trials, the models and ``report.html``. The same call resumes it.
    trials : int, default 22
        How many networks each candidate and family gets. A larger number extends the study.
    representations : list of str, optional
        Names as for `make_representation`. By default ``rgb``, ``ycbcr``, ``prec``, ``dct`` and
        ``block-dct`` or, with `top`, all that `compare_representations` ranks.
    families : list of {"dense", "conv", "resnet"}, optional
        All three by default.
    top : int, optional
        Search only so many of each family's candidates, those with the most usable information.
    sampler : {"gp-hedge", "tpe", "random"}
        `GPHedgeSampler`, or one of Optuna's own.
    task : {"classification", "regression"}, optional
        A search has no multilabel task, so several columns of 0 and 1 are read as numbers.
    groups : array-like of shape (n,), optional
        Rows of one group stay on one side of the split.
    n_jobs : int, optional
        Worker processes, which share out the cores. By default one a core up to 8, or one a GPU.
        A script that starts any needs ``if __name__ == "__main__":``; 1 trains in this process.
    scheduler : str or distributed.Client, optional
        A Dask scheduler's address, or a client of it. Its workers then run the trials.
    device : str
        "cpu", "cuda" or "mps". By default the fastest that each worker has.
    random_state : int
    progress : bool or callable
        Whether to show progress in a terminal or a notebook, or a function that is told of it.

    Returns
    -------
    SearchResult
        With the DataFrames ``table`` (each pair's best) and ``trials``, ``loss_unit`` and
        ``notes``. ``load_model(study)`` opens the best model.

    References
    ----------
    Zilly, Hetzel, Censi and Frazzoli, "Information lies in the eye of the beholder", sections 3.3
    to 3.6 and the appendix. A later version is arXiv:1912.09399.
    """
    _require_extras()
    read = partial(image_set_from_arrays, images, y, groups=groups, random_state=random_state)
    data = _searchable(read, task)
    with showing(progress) as tell:
        return _search_image_set(
            data,
            Path(study),
            trials=trials,
            representations=representations,
            families=families,
            top=top,
            sampler=sampler,
            n_jobs=n_jobs,
            scheduler=scheduler,
            device=device,
            random_state=random_state,
            progress=tell,
        )


def search(
    images: Path | None,
    *,
    study: Path,
    example: str | None,
    target: Sequence[str] | None,
    task: str | None,
    group: str | None,
    size: Size | None,
    max_samples: int | None,
    reading: ReadingOptions,
    random_state: int,
    progress: Progress,
    **options: Any,
) -> CommandOutput:
    """The work of `infolens search`. The other `options` are those of `search_architectures`."""
    _require_extras()
    from infolens.report.study.document import study_document, study_json

    read = partial(
        load_image_set,
        images,
        refusal="and a search needs images. Try analyze.",
        example=example,
        target=target,
        group=group,
        size=size,
        max_samples=max_samples,
        reading=reading,
        random_state=random_state,
        progress=progress,
    )
    data = with_entities_whole(_searchable(read, task), random_state, progress)
    result = _search_image_set(data, study, random_state=random_state, progress=progress, **options)
    page = study / PAGE
    closing = where_the_rest_is(page)
    return CommandOutput(study_document(result), study_json(result), [page], closing=closing)


def _require_extras() -> None:
    """Say what is missing before any image is read."""
    for module in ("torch", "optuna"):
        require(module, "Architecture search")


def _searchable(read: Callable[..., ImageSet], task: str | None) -> ImageSet:
    """The images that `read` gives, with a kind of target that a search can take."""
    data = read(task=task)
    if data.target.task in LOSS_UNITS:
        return replace(data, target=data.target.plain())  # A study's losses are always L1.
    if task is not None:
        raise InputError(
            "A search cannot take a multilabel target, since its saved models predict one class "
            "or numbers. Search one label at a time, or learn the columns of 0 and 1 as numbers "
            f"with {option('task', 'regression')}."
        )
    # The sample and the split follow the task, so the images are read again.
    data = _searchable(read, "regression")
    message = "columns of 0 and 1, read as numbers, since a search has no multilabel task"
    return replace(data, notes=(Note("inferred-task", "labels", message), *data.notes))


def _search_image_set(data: ImageSet, folder: Path, **options: Any) -> "SearchResult":
    """`run_search`, and then the page."""
    from infolens.report.study.document import study_document  # These load PyTorch and Optuna.
    from infolens.studies.search.run import run_search

    result = run_search(data, folder, **options)
    write_page(study_document(result), folder / PAGE)
    return result
