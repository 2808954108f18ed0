"""Architecture search, which ends by writing the study's page."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from infolens.core.display import showing
from infolens.core.extras import require
from infolens.core.files import PathOrText
from infolens.core.progress import Progress
from infolens.datasets.images.arrays import image_set_from_arrays
from infolens.datasets.images.sets import ImageSet

if TYPE_CHECKING:
    from infolens.search.study.results import Search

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
    scheduler: str | None = None,
    device: str = "auto",
    random_state: int = 0,
    progress: Progress | bool = True,
) -> "Search":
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
    groups : array-like of shape (n,), optional
        Rows of one group stay on one side of the split.
    n_jobs : int, optional
        Worker processes, which share out the cores. By default one a core up to 8, or one a GPU.
        A script that starts any needs ``if __name__ == "__main__":``; 1 trains in this process.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then run the trials.
    device : str
        "cpu", "cuda" or "mps". By default the fastest that each worker has.
    random_state : int
    progress : bool or callable
        Whether to show progress in a terminal or a notebook, or a function that is told of it.

    Returns
    -------
    Search
        With the DataFrames ``table`` (each pair's best) and ``trials``, ``loss_unit`` and
        ``notes``. ``load_model(study)`` opens the best model.

    References
    ----------
    Zilly, Hetzel, Censi and Frazzoli, arXiv:1912.09399, sections 3.3 to 3.6 and the appendix.
    """
    require_search_extras()
    data = image_set_from_arrays(images, y, task=task, groups=groups, random_state=random_state)
    with showing(progress) as tell:
        return search_image_set(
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


def require_search_extras() -> None:
    """Say what is missing before any image is read."""
    for module in ("torch", "optuna"):
        require(module, "Architecture search")


def search_image_set(data: ImageSet, folder: Path, **options: Any) -> "Search":
    """`run_search`, and then the page."""
    from infolens.report.page import write_page
    from infolens.report.study.document import study_document  # These load PyTorch and Optuna.
    from infolens.search.run import run_search

    search = run_search(data, folder, **options)
    write_page(study_document(search), folder / PAGE)
    return search
