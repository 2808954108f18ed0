"""A tiny task on which a trial takes a moment, and ways to compare studies of it."""

import numpy as np

from infolens.kinds.image.loading import image_set_from_arrays
from infolens.studies.search.run import run_search

QUICK = {"representations": ["rgb"], "families": ["dense"], "device": "cpu"}
FLAGS = ["--representation", "rgb", "--family", "dense", "--device", "cpu"]


def pictures(count=60, side=4):
    """Noisy images, and the name of the channel that is brightest in each."""
    rng = np.random.RandomState(0)  # Its stream never changes, and the stored study depends on it.
    codes = np.arange(count) % 3
    images = rng.randint(0, 200, (count, side, side, 3)) + 50 * np.eye(3)[codes][:, None, None]
    return images.astype(np.uint8), np.array(["red", "green", "blue"])[codes]


def image_set():
    return image_set_from_arrays(*pictures())


def search(folder, trials, data=None, **options):
    defaults = QUICK | ({} if "scheduler" in options else {"n_jobs": 1})
    return run_search(data or image_set(), folder, trials=trials, **defaults | options)


def outcomes(result):
    """All that must repeat from one run to another."""
    return [(t.pair, t.number, t.parameters, t.validation_loss, t.failure) for t in result.finished]


def journal_lines(folder):
    """The whole lines of the journal that record a trial."""
    path = folder / "trials.log"
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [line for line in lines if '"params"' in line]
