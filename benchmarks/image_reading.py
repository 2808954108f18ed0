"""Time and peak memory of reading folders of 5,000 and 50,000 JPEGs, against a Pillow loop.

Run as: python -m benchmarks.image_reading
"""

import io
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.harness import in_new_process, peak_bytes, print_table, timed
from infolens.api.loading import load_image_set
from infolens.kinds.image.loading import load_images

CLASSES = 10
SHAPE = (48, 64)


def write_folder(root, count, views, scale):
    """Class folders of simulated views. Each is shifted, so that none is a duplicate."""
    for label in range(CLASSES):
        (root / str(label)).mkdir(parents=True)
    for index in range(count):
        view = np.roll(views[index % len(views)], index // len(views), axis=1)
        image, buffer = Image.fromarray(view), io.BytesIO()
        image.resize((scale * image.width, scale * image.height)).save(buffer, "JPEG")
        (root / str(index % CLASSES) / f"{index}.jpg").write_bytes(buffer.getvalue())


def pillow_loop(root):
    """What people write by hand: decode every file, then resize it."""
    images = []
    for path in sorted(root.glob("*/*.jpg")):
        with Image.open(path) as image:
            resized = image.convert("RGB").resize(SHAPE[::-1], Image.Resampling.BILINEAR)
            images.append(np.asarray(resized))
    return np.stack(images)


def default_sample(root):
    return load_images(root).images


def every_image(root):
    return load_images(root, max_samples=None).images


def measure(reader, root):
    cpu = time.process_time()
    seconds, images = timed(lambda: reader(root))
    assert images.shape[1:] == (*SHAPE, 3)
    return len(images), seconds, time.process_time() - cpu, peak_bytes()


def rows():
    views = load_image_set(example="lanes", size="native", max_samples=500).images
    for count, scale in [(5_000, 1), (50_000, 1), (100, 20)]:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            write_folder(root, count, views, scale)
            for reader in (pillow_loop, every_image, default_sample)[: 3 if count > 4000 else 2]:
                read, seconds, cpu, peak = in_new_process(measure, reader, root)
                yield (
                    f"{count:,} of {120 * scale}x{160 * scale}",
                    reader.__name__.replace("_", " "),
                    f"{read:,}",
                    f"{seconds:.2f}",
                    f"{cpu:.2f}",
                    f"{peak / 1e6:.0f}",
                )


if __name__ == "__main__":
    print_table(["folder", "reader", "images read", "seconds", "CPU seconds", "peak MB"], rows())
