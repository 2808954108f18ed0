"""Built-in data sets, which need no download."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits

from infolens.core.errors import check_choice
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.core.progress import Progress, silent, tracked
from infolens.data.dataset import Dataset
from infolens.data.tables.reading import Table
from infolens.examples.lane_views import HEIGHT, WIDTH, render
from infolens.examples.lanes import pure_pursuit, random_road
from infolens.kinds.image.arrays import array_dataset
from infolens.kinds.image.pixels import check_pixel_memory
from infolens.kinds.image.sets import check_sample_size

EXAMPLES = ("lanes", "digits", "breast-cancer", "diabetes")

_LANE_VIEWS = 1200
# Zilly et al. train on a third of the simulator's size.
_LANE_SIZE = (HEIGHT // 3, WIDTH // 3)


def load_example(
    name: str, *, max_samples: int | None = None, random_state: int = 0, progress: Progress = silent
) -> Dataset | Table:
    """Labelled images, or a table whose label column is `target`.

    `max_samples` views of lanes are drawn, by default 1,200. The other examples are fixed.
    """
    check_choice("example", name, EXAMPLES)
    if name == "lanes":
        return _lanes(_LANE_VIEWS if max_samples is None else max_samples, random_state, progress)
    if name == "digits":
        digits = load_digits()
        images = np.rint(digits.images * (255 / 16)).astype(np.uint8)
        labels = pd.Series(digits.target, name="digit")
        return array_dataset(images, labels, task="classification", name=name, origin="the example")
    if name == "diabetes":
        return Table(name, load_diabetes(as_frame=True, scaled=False).frame)
    cancer = load_breast_cancer(as_frame=True)
    return Table(name, cancer.frame.assign(target=cancer.target_names[cancer.target]))


def _lanes(count: int, random_state: int, progress: Progress) -> Dataset:
    check_sample_size(count)
    check_pixel_memory(count, (HEIGHT, WIDTH), 3)
    rng = np.random.default_rng(random_state)
    images, turns = np.empty((count, HEIGHT, WIDTH, 3), dtype=np.uint8), np.empty(count)
    for row in tracked(range(count), "Simulating lanes", progress):
        road = random_road(rng)
        images[row], turns[row] = render(road, rng), pure_pursuit(road)
    labels = pd.Series(turns, name="angular velocity")
    data = array_dataset(
        images, labels, task="regression", name="lanes", origin="the simulated driver"
    )
    views = np.array([f"view {row}" for row in range(count)], dtype=object)
    drawn = f"{counted(count, 'simulated view')} of a road; {option('max_samples')} changes that"
    data = replace(data, examples=views, suggested={"size": _LANE_SIZE})
    return data.noting(Note("sampled", "sample", drawn))
