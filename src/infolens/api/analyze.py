"""One function for the main job, whatever form the data has."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from infolens.analysis.images.analysis import analyze_images
from infolens.analysis.tables.analysis import analyze_table
from infolens.api.result import Analysis
from infolens.core.display import showing
from infolens.core.errors import InputError
from infolens.core.progress import Progress
from infolens.datasets.examples.loading import load_example
from infolens.datasets.images.arrays import image_set_from_arrays
from infolens.datasets.images.loading import is_image_set, load_images
from infolens.datasets.images.sets import ImageSet
from infolens.datasets.images.sizes import Size
from infolens.datasets.tables.reading import Table, read_table, table_from_frame
from infolens.scoring.comparison import Score

_WORKING_SET = {"size": 64, "max_samples": 4000}


def analyze(
    data: Any = None,
    target: Any = None,
    *,
    example: str | None = None,
    task: str | None = None,
    group: Any = None,
    max_samples: int | None = None,
    hard_examples: bool = False,
    representations: Any = None,
    families: Any = None,
    size: Size | None = None,
    score: Score | None = None,
    effort: str | None = None,
    device: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    random_state: int = 0,
    progress: Progress | bool = True,
) -> Analysis:
    """Tell how learnable labelled data is, and which representation or which columns to use.

    Parameters
    ----------
    data : path, DataFrame or array of shape (n, height, width, channels)
        A table or a set of images.
    target : str, list of str or array-like
        The label columns. For an array of images, the labels themselves.
    example : {"lanes", "digits", "breast-cancer", "diabetes"}, optional
        A built-in data set, in place of `data`.
    task : {"classification", "regression"}, optional
        Inferred from the labels by default.
    group : str or array-like, optional
        A column, or for an array of images its values, whose rows stay on one side of every split.
    max_samples : int, optional
        The size of the stratified sample: by default 4,000 images, or up to 20,000 rows.
    hard_examples : bool
        Judge every image of the sample, or every row of the table, out of fold.
    representations, families, score, effort, device : optional
        For images, as in `compare_representations`. By default dense, conv and resnet all run.
    size : int, (height, width) or "native", optional
        For images, the working size. An int limits the longer side, and the default is 64.
    encoding, delimiter, decimal, sheet : str, optional
        How to read a table, where its content does not tell.
    progress : bool or callable
        Whether to show progress in a terminal or a notebook, or a function that is told of it.
    """
    scoring = _given(
        representations=representations,
        families=families,
        score=score,
        effort=effort,
        device=device,
    )
    labels = _given(target=target, task=task, group=group)
    sampling = _given(size=size, max_samples=max_samples)
    reading = _given(encoding=encoding, delimiter=delimiter, decimal=decimal, sheet=sheet)
    if (data is None) == (example is None):
        raise InputError("Give either a data set or an example, such as --example lanes.")
    with showing(progress) as tell:
        if example is None:
            source = _load(data, labels, sampling, reading, random_state, tell)
        else:
            source = load_example(example, **sampling, random_state=random_state, progress=tell)
            _refuse(reading | (labels if isinstance(source, ImageSet) else {}), "this example")
        run: dict[str, Any] = {"random_state": random_state, "progress": tell}
        if isinstance(source, ImageSet):
            return Analysis(analyze_images(source, **scoring, hard_examples=hard_examples, **run))
        _refuse(scoring | _given(size=size), "a table")
        if hard_examples:
            sampling.setdefault("max_samples", len(source.frame))
        return Analysis(analyze_table(source, **labels, **sampling, n_jobs=-1, **run))


def _load(
    data: Any,
    labels: dict[str, Any],
    sampling: dict[str, Any],
    reading: dict[str, Any],
    random_state: int,
    progress: Progress,
) -> ImageSet | Table:
    if isinstance(data, pd.DataFrame):
        return table_from_frame(data)
    working: dict[str, Any] = _WORKING_SET | sampling | {"random_state": random_state}
    if not isinstance(data, str | PathLike):
        if np.ndim(data[:1] if isinstance(data, list) else data) < 3 or "target" not in labels:
            raise InputError("Give a path, a DataFrame, or an array of images and their labels.")
        y, task, groups = map(labels.get, ("target", "task", "group"))
        return image_set_from_arrays(data, y, task=task, groups=groups, **working)
    path = Path(data).expanduser()
    if not is_image_set(path):
        return read_table(path, **reading, progress=progress)
    _refuse(_given(sheet=reading.get("sheet")), "images")
    return load_images(path, **labels, **reading, **working, progress=progress)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse(options: Mapping[str, Any], subject: str) -> None:
    """An option that would have no effect is an error, not something to pass over in silence."""
    if options:
        raise InputError(f"{' and '.join(options)} cannot be set for {subject}. Leave that out.")
