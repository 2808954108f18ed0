"""Small image tasks whose answers are known by construction."""

import numpy as np
from PIL import Image


def bars(count=240, side=12, noise=30, seed=0):
    """A bright bar that lies or stands at a random place: easy to convolve, hard once shuffled."""
    rng = np.random.default_rng(seed)
    stands = np.arange(count) % 2
    images = rng.normal(100, noise, (count, side, side, 3))
    for image, upright, (top, left) in zip(
        images, stands, rng.integers(side - 4, size=(count, 2)), strict=True
    ):
        image[top : top + (5 if upright else 1), left : left + (1 if upright else 5)] += 120
    return images.clip(0, 255).astype(np.uint8), np.array(["lying", "standing"])[stands]


def write_class_folders(folder, images, labels):
    for index, (image, label) in enumerate(zip(images, labels, strict=True)):
        (folder / label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / label / f"{index}.png")
    return folder
