"""The reference for `budget.py`: a network trained on the images at one setting.

It learns from the training rows of the sample that `budget` gets, and is judged on images outside
that sample. Each result is stored, so an interrupted run resumes.
"""

import json
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.harness import data_file
from infolens.analysis.budget.settings import stored
from infolens.api.loading import load
from infolens.backbones.backbone import load_backbone
from infolens.backbones.embedding import squared
from infolens.core.units import nats_per
from infolens.networks.architectures import Conv
from infolens.networks.schedules import Schedule
from infolens.representations.transformer import fitted_batches
from infolens.scoring.families.base import Training
from infolens.scoring.families.networks import Network
from infolens.scoring.families.pretrained import FineTuning
from infolens.scoring.problems import Problem

RESULTS = Path(__file__).parent / "results" / "budget"
SIDE, MOST_FRESH_IMAGES = 64, 600
TUNING_LENGTH = 0.6  # This gives two epochs on each of these samples.
SETS = {
    "flowers": {"data": "flowers.zip", "max_samples": 800},
    "groceries": {"data": "groceries.zip", "max_samples": 1000},
    "headpose": {
        "data": "headpose.zip",
        "target": ["pan", "tilt"],
        "group": "person",
        "max_samples": 800,
    },
    "lanes": {"example": "lanes", "max_samples": 800},
}
CONV = Network(
    design=Conv((16, 32, 32), (5, 3, 3), (False, True, True), head=(64,), strided=True),
    schedule=Schedule(3e-3, epochs=20, batch_size=32, one_cycle=True),
)


def arguments(name):
    """What names the set's sample, for `load` and for `budget`."""
    return {key: data_file(value) if key == "data" else value for key, value in SETS[name].items()}


@cache
def training_and_fresh(name):
    """The source and rows of the training images, and of images that `budget` never sees."""
    data = load(**arguments(name))
    source, train = data.source, data.source.sample[data.split.train]
    if name == "lanes":
        other = load(example=name, max_samples=MOST_FRESH_IMAGES, random_state=1).source
        return (source, train), (other, other.sample)
    fresh = np.setdiff1d(np.arange(len(source)), source.sample)
    if source.groups is not None:
        fresh = fresh[~np.isin(source.groups[fresh], source.groups[train])]
    if source.parts is not None:
        fresh = fresh[source.parts[fresh] != "train"]
    fresh = np.sort(np.random.default_rng(0).permutation(fresh)[:MOST_FRESH_IMAGES])
    return (source, train), (source, fresh)


def remembered(name, key, measure):
    """One of a set's stored results, which is measured first if it is missing."""
    path = RESULTS / f"{name}.json"
    results = json.loads(path.read_text()) if path.exists() else {}
    if key not in results:
        results[key] = measure()
        RESULTS.mkdir(exist_ok=True)
        path.write_text(json.dumps(results) + "\n")
    return results[key]


def trained(name, setting):
    """The network's `bits`, the mean `bytes` of an image, and the processor `seconds`."""
    return remembered(name, str(setting or "originals"), lambda: _train(name, setting))


@cache
def _resnet():
    return FineTuning(backbone=load_backbone("microsoft/resnet-18"))


def _train(name, setting):
    parts = training_and_fresh(name)
    family = CONV if name == "lanes" else _resnet()
    start = time.process_time()
    images = [image for part in parts for image in stored(*part, setting, SIDE)]
    pixels = np.stack([squared(image.pixels, SIDE) for image in images])
    labels = np.concatenate([source.target.values[rows] for source, rows in parts])
    target = replace(parts[0][0].target, values=labels)
    problem = Problem(pixels, target, None, *np.split(np.arange(len(labels)), [len(parts[0][1])]))
    if family is CONV:
        pixels = fitted_batches("rgb", problem.training_inputs(), pixels).joined()
    training = Training(length=1 if family is CONV else TUNING_LENGTH)
    held_out = problem.judge(family.fit_predict(pixels, target, problem.fold, training))
    return {
        "bits": round(held_out.information.value / nats_per("bits"), 4),
        "bytes": round(sum(image.bytes for image in images) / len(images), 1),
        "seconds": round(time.process_time() - start, 1),
    }
