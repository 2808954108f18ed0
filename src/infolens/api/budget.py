"""`budget`: the cheapest images that keep the information."""

from copy import deepcopy
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from infolens.analysis.budget.analysis import find_budget
from infolens.analysis.budget.findings import BudgetFindings
from infolens.api.loading import ReadingOptions, load_image_set
from infolens.api.output import CommandOutput, where_the_rest_is
from infolens.api.result import Report
from infolens.core.display import showing
from infolens.core.errors import InputError
from infolens.core.files import PathOrText, guarding_inputs
from infolens.core.options import given, option
from infolens.core.progress import Progress
from infolens.report.budget.document import budget_document
from infolens.report.budget.json import budget_json

_NO_TABLES = (
    "and a budget is for images. To find the fewest columns that keep the information, analyse it."
)


class Budget(Report):
    """What `budget` found. It prints as the terminal report, and shows in Jupyter as the page."""

    def __init__(self, findings: BudgetFindings) -> None:
        document = budget_document(findings)
        super().__init__(document, budget_json(findings, document.verdict))

    @property
    def recommended(self) -> dict[str, Any]:
        """One of the `settings`: the originals, if nothing cheaper is known to be good enough."""
        return dict(deepcopy(self._json["recommended"]))

    @property
    def settings(self) -> list[dict[str, Any]]:
        """The originals and each setting that was tried, with the keys that the JSON gives them."""
        return list(deepcopy(self._json["settings"]))

    @property
    def snippet(self) -> str | None:
        """Python code that defines ``shrink``, which applies the recommended setting, if any."""
        snippet: str | None = self._json["snippet"]
        return snippet


def budget(
    images: Any = None,
    target: Any = None,
    *,
    keep: float = 0.95,
    example: str | None = None,
    task: str | None = None,
    group: Any = None,
    max_samples: int | None = None,
    backbones: Any = None,
    size: int | None = None,
    device: str | None = None,
    labels: PathOrText | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    random_state: int = 0,
    progress: Progress | bool = True,
) -> Budget:
    """Find the resolution, colour and JPEG quality that keep the information in the fewest bytes.

    Parameters
    ----------
    images : path or array of shape (n, height, width, channels)
        Any set of images that `analyze` reads.
    keep : float
        The share of the originals' information about the labels that must be kept.
    backbones : str, path or list of them, optional
        Pretrained models by hub name or folder, or "none". The default is ResNet-18. Whichever of
        them and the conv family learns most from the originals is the proxy model. For labels
        that are numbers, the best of them is also fine-tuned once.
    size : int, optional
        The side of the proxy's input, in pixels. Finer detail is not evaluated. By default it is
        112 for most backbones, and at most 64 for the conv family.
    target, example, task, group, max_samples, device, random_state, progress : optional
        As in `analyze`.
    labels, encoding, delimiter, decimal : optional
        How to read the label file, as in `analyze`.
    """
    if not isinstance(keep, Real) or not 0 < float(keep) < 1:
        raise InputError(
            f"{option('keep')} is a share above 0 and below 1, such as 0.95, and not {keep!r}."
        )
    if size is not None and (not isinstance(size, Integral) or size < 1):
        raise InputError(f"{option('size')} is a whole number of pixels, and not {size!r}.")
    reading = ReadingOptions(labels=labels, encoding=encoding, delimiter=delimiter, decimal=decimal)
    with showing(progress) as tell:
        run: dict[str, Any] = {"random_state": random_state, "progress": tell}
        options = given(target=target, task=task, group=group, size=size, max_samples=max_samples)
        data = load_image_set(
            images, example=example, reading=reading, refusal=_NO_TABLES, **options, **run
        )
        judging = given(backbones=backbones, side=size, device=device)
        return Budget(find_budget(data, keep=float(keep), **judging, **run))


def budget_and_write(images: Path | None, *, out: Path | None, **options: Any) -> CommandOutput:
    """The work of `infolens budget`: `budget`, with its page kept in a file."""
    with guarding_inputs(out):
        result = budget(images, **options)
    if out is not None:
        result.to_html(out)
    written = [out] if out else []
    return CommandOutput(result._document, result._json, written, closing=where_the_rest_is(out))
