"""Built-in data sets, which need no download."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits

from infolens.core.arrays import Array
from infolens.core.errors import check_choice
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.core.progress import Progress, silent, tracked
from infolens.data.tables.reading import Table
from infolens.examples.lane_views import HEIGHT, WIDTH, render
from infolens.examples.lanes import pure_pursuit, random_road
from infolens.kinds.image.arrays import image_set_from_arrays
from infolens.kinds.image.decoding import resize
from infolens.kinds.image.descriptions import with_labels_note
from infolens.kinds.image.originals import ArrayOriginal
from infolens.kinds.image.pixels import check_pixel_memory
from infolens.kinds.image.sets import ImageSet, assemble, check_sample_size
from infolens.kinds.image.sizes import Size, check_size, size_note, working_shape
from infolens.kinds.image.source import ImageSource
from infolens.targets.reading import make_target

EXAMPLES = ("lanes", "digits", "breast-cancer", "diabetes")

_LANE_VIEWS = 1200
# Zilly et al. train on a third of the simulator's size.
_LANE_SIZE = (HEIGHT // 3, WIDTH // 3)


def load_example(
    name: str,
    *,
    size: Size | None = None,
    max_samples: int | None = None,
    random_state: int = 0,
    progress: Progress = silent,
) -> ImageSet | Table:
    """A built-in image set, or a table whose label column is `target`.

    Parameters
    ----------
    name : {"lanes", "digits", "breast-cancer", "diabetes"}
    size : int, (height, width) or "native", optional
        The working size of images. By default 40x53 for lanes and 8x8 for digits.
    max_samples : int, optional
        How many lanes are drawn (1,200 by default) or digits sampled (all by default).
    random_state : int
    progress : Progress
    """
    check_choice("example", name, EXAMPLES)
    if name == "lanes":
        count = _LANE_VIEWS if max_samples is None else max_samples
        return _lanes(count, _LANE_SIZE if size is None else size, random_state, progress)
    if name == "digits":
        return _digits(max_samples, "native" if size is None else size, random_state)
    if name == "diabetes":
        return Table(name, load_diabetes(as_frame=True, scaled=False).frame)
    cancer = load_breast_cancer(as_frame=True)
    return Table(name, cancer.frame.assign(target=cancer.target_names[cancer.target]))


def _lanes(count: int, size: Size, random_state: int, progress: Progress) -> ImageSet:
    check_size(size)
    check_sample_size(count)
    shape = working_shape((HEIGHT, WIDTH), size)
    check_pixel_memory(count, shape, 3)
    rng = np.random.default_rng(random_state)
    images, turns = np.empty((count, *shape, 3), dtype=np.uint8), np.empty(count)
    states = []
    for row in tracked(range(count), "Simulating lanes", progress):
        states.append(rng.bit_generator.state)
        road = random_road(rng)
        images[row], turns[row] = resize(render(road, rng), shape), pure_pursuit(road)
    source = ImageSource(
        files=np.array([f"view {row}" for row in range(count)], dtype=object),
        target=make_target(pd.Series(turns, name="angular velocity"), "regression"),
        groups=None,
        parts=None,
        sample=np.arange(count),
        originals=lambda rows: (ArrayOriginal(cache(partial(_view, states[r]))) for r in rows),
    )
    drawn = f"{counted(count, 'simulated view')} of a road; {option('max_samples')} changes that"
    notes = [Note("sampled", "sample", drawn), size_note([(HEIGHT, WIDTH)], shape, 3)]
    data = assemble("lanes", images, source, notes=notes, random_state=random_state)
    return with_labels_note(data, "the simulated driver")


def _view(state: Mapping[str, Any]) -> Array:
    """A view at full size, drawn again from its generator's `state` so that none need be kept."""
    rng = np.random.default_rng()
    rng.bit_generator.state = state
    return render(random_road(rng), rng)


def _digits(max_samples: int | None, size: Size, random_state: int) -> ImageSet:
    digits = load_digits()
    return image_set_from_arrays(
        np.rint(digits.images * (255 / 16)).astype(np.uint8),
        pd.Series(digits.target, name="digit"),
        task="classification",
        size=size,
        max_samples=max_samples,
        name="digits",
        origin="the example",
        random_state=random_state,
    )
