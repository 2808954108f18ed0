"""OMI against the paper's thin SVD, its memory at the paper's largest size, and its growth.

python -m benchmarks.omi [speed] [memory]
"""

import sys

import numpy as np
from PIL import Image

import infolens as il
from benchmarks.harness import data_file, in_new_process, peak_bytes, print_table, timed
from infolens.kinds.image.loading import load_images

PAPERS_FIVE = ("rgb", "ycbcr", "prec", "dct", "block-dct")
DRONE_IMAGES, DRONE_SIZE = 10_806, (346, 260)


def entropy_by_svd(images):
    flat = images.reshape(len(images), -1) / 255
    flat -= flat.mean(axis=0)
    singular = np.linalg.svd(flat, full_matrices=False)[1][:50]
    return np.log2(2 * np.pi * np.e * singular**2 / (len(flat) - 1)).sum() / 2


def against_svd():
    data = load_images(data_file("groceries.zip"), size="native", max_samples=3000)
    images, labels = data.images, data.target.values
    ours, found = timed(lambda: il.omi(images, labels), repeats=3)
    theirs, exact = timed(lambda: entropy_by_svd(images))
    print_table(
        ("3,000 × 120×120×3", "seconds", "H(x), bits"),
        [
            ("NumPy's thin SVD", f"{theirs:.1f}", f"{exact:.2f}"),
            ("infolens", f"{ours:.2f}", f"{found.entropy:.2f}"),
            ("ratio", f"{theirs / ours:.0f}", f"{found.entropy / exact:.4f}"),
        ],
    )
    rows = []
    for model in ("linear", "conv"):
        tenth, whole = (
            timed(lambda n=n, model=model: il.omi(images[::n], labels[::n], model), repeats=3)[0]
            for n in (10, 1)
        )
        rows.append((model, f"{tenth:.2f}", f"{whole:.2f}", f"{whole / tenth:.1f}"))
    print_table(("model", "300 images, s", "3,000 images, s", "ratio"), rows)


def at_the_largest_size():
    """The paper's drone images are grey. Random crops of enlarged photographs stand in for them."""
    photographs = load_images(data_file("groceries.zip"), size="native", max_samples=500).images
    rng = np.random.default_rng(0)
    images = np.empty((DRONE_IMAGES, *DRONE_SIZE, 1), np.uint8)
    corners = rng.uniform(0, 30, (DRONE_IMAGES, 2))
    for row, (left, top) in enumerate(corners):
        grey = Image.fromarray(photographs[row % len(photographs), ..., 1])
        images[row, ..., 0] = grey.resize(DRONE_SIZE[::-1], 2, (left, top, left + 90, top + 90))
    seconds = [
        timed(lambda name=name: il.omi(images, corners, representation=name))[0]
        for name in PAPERS_FIVE
    ]
    return images.nbytes, peak_bytes(), sum(seconds)


def memory():
    pixels, peak, seconds = in_new_process(at_the_largest_size)
    print_table(
        ("10,806 × 346×260", "pixels, GB", "peak, GB", "peak / pixels", "seconds"),
        [
            (
                "all five representations",
                *(f"{value:.2f}" for value in (pixels / 1e9, peak / 1e9, peak / pixels)),
                f"{seconds:.0f}",
            )
        ],
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("speed", "memory"):
        {"speed": against_svd, "memory": memory}[part]()
