"""The reference for `budget.py`: ResNet-18, fine-tuned on the images at one setting.

It learns from the training images of `budget`, and is tested on its held-out ones. Each result is
stored, so an interrupted run resumes.
"""

import json
import time
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.fine_tuning import RESNET, Recipe, fine_tune
from benchmarks.harness import data_file
from infolens.analysis.budget.settings import stored
from infolens.analysis.checks.images.audit import audit_images
from infolens.api.loading import load_image_set
from infolens.backbones.embedding import squared
from infolens.core.units import nats_per
from infolens.networks.training import keep_freed_memory
from infolens.studies.ranking.problems import image_problem

RESULTS = Path(__file__).parent / "results" / "fine-tuned"
# The judge and the trained network see the same `size`. For flowers that is the default one.
SETS = {
    "flowers": {"data": "flowers.zip", "size": 112},
    "groceries": {"data": "groceries.zip", "size": 64, "max_samples": 1500},
    "headpose": {"data": "headpose.zip", "size": 64, "target": ["pan", "tilt"], "group": "person"},
    "lanes": {"example": "lanes", "size": 64, "max_samples": 1200},
}
RECIPES = {
    "flowers": Recipe(3e-4, epochs=5, batch=32, shift=7),
    "groceries": Recipe(5e-4, epochs=6, batch=32, shift=4),
    "headpose": Recipe(1e-3, epochs=5, batch=32, shift=4),
    "lanes": Recipe(1e-3, epochs=8, batch=32),  # A shift would change the label.
}


def arguments(name):
    """What names the set's sample, for `load` and for `budget`."""
    return {key: data_file(value) if key == "data" else value for key, value in SETS[name].items()}


def remembered(name, key, measure):
    """One of a set's stored results, which is measured first if it is missing."""
    path = RESULTS / f"budget, {name}, {key}.json"
    if not path.exists():
        RESULTS.mkdir(exist_ok=True)
        path.write_text(json.dumps(measure()) + "\n")
    return json.loads(path.read_text())


def trained(name, setting, seed=0):
    """The network's `bits`, its `error`, and the processor `seconds`."""
    key = f"{setting or 'originals'}, seed {seed}"
    return remembered(name, key, lambda: _train(name, setting, seed))


@cache
def _audited(name):
    return audit_images(load_image_set(**arguments(name)))[0]


def _train(name, setting, seed):
    keep_freed_memory()
    data, side = _audited(name), SETS[name]["size"]
    problem, start = image_problem(data), time.process_time()
    images = stored(data.source, data.source.sample, setting, side)
    pixels = np.stack([squared(image.pixels, side) for image in images])
    taught = pixels[problem.train], problem.target.take(problem.train)
    held_out = problem.judge(
        fine_tune(RESNET, *taught, pixels[problem.held_out], RECIPES[name], seed)
    )
    return {
        "bits": round(held_out.information.value / nats_per("bits"), 4),
        "error": round(held_out.error, 4),
        "seconds": round(time.process_time() - start, 1),
    }
