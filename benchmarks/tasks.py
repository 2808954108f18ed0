"""The tasks on which the scores are held against full training."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import data_file
from benchmarks.packaged_data import emoji, fashion, mnist
from infolens.api.loading import load_image_set
from infolens.data.sampling import partition
from infolens.data.splits import Split, group_codes
from infolens.kinds.image.loading import image_set_from_arrays, load_images
from infolens.networks.architectures import Conv, Dense, ResNet

LOSSES = Path(__file__).parent / "results" / "losses.csv"

# The score's settings are chosen on the first six tasks. The other six judge it.
TUNING = ("groceries", "groceries-grey", "groceries-turns", "lanes", "faces", "mnist")
HELD_OUT = ("cifar10", "cifar10-turns", "headpose", "digits", "fashion", "emoji")

# Each is an architecture with its learning rate. The table of losses refers to them by position.
DESIGNS = {
    "dense": [
        (Dense((128, 64), ("relu", "relu")), 4e-4),
        (Dense((256,), ("relu",)), 2e-4),
        (Dense((128, 128, 64), ("elu", "relu", "relu")), 1e-3),
    ],
    "conv": [
        (Conv((16, 32, 32), (3, 3, 3), (True, True, True)), 3e-3),
        (Conv((16, 32), (5, 3), (True, True), head=(64,)), 1e-3),
    ],
    "resnet": [(ResNet(16, (2, 2)), 3e-3), (ResNet(16, (1, 1, 1)), 2e-3)],
}

_LOADERS = {
    "groceries": lambda: load_images(data_file("groceries.zip"), size=32),
    "lanes": lambda: load_image_set(example="lanes", size=32, max_samples=2000),
    "faces": lambda: load_images(data_file("faces.zip"), target=["pose"], group="person", size=32),
    "cifar10": lambda: load_images(data_file("cifar10.zip")),
    "headpose": lambda: load_images(
        data_file("headpose.zip"), target=["pan", "tilt"], group="person", size=32
    ),
    "digits": lambda: load_image_set(example="digits"),
    "mnist": lambda: image_set_from_arrays(*mnist()),
    "fashion": lambda: image_set_from_arrays(*fashion(), max_samples=6000),
    "emoji": lambda: image_set_from_arrays(*emoji()),
    "groceries-grey": lambda: _grey(_LOADERS["groceries"]()),
    "groceries-turns": lambda: _turned(_LOADERS["groceries"]()),
    "cifar10-turns": lambda: _turned(_LOADERS["cifar10"]()),
}


def _grey(data):
    return replace(data, images=data.images.mean(axis=-1, keepdims=True).round().astype(np.uint8))


def _turned(data):
    """Tell by how many quarters each image was turned (Gidaris et al. 2018): shape, not colour."""
    turns = np.random.default_rng(0).integers(4, size=len(data.images))
    return image_set_from_arrays(list(map(np.rot90, data.images, turns)), turns)


def load_task(name):
    """A task split 40/25/35.

    Scores see the first two parts, which stand as 60 to 40 like the training and held-out rows
    of `analyze`. The last part is seen only by fully trained networks, once each.
    """
    data = _LOADERS[name]()
    groups = group_codes(data.groups, len(data.target))
    shares = np.array([0.40, 0.25, 0.35])
    part = partition(data.target.strata(), groups, shares, np.random.default_rng(0))
    return replace(data, split=Split(*(np.flatnonzero(part == code) for code in range(3))))
