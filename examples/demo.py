"""Write the two data sets of `make demo`, each with faults planted for infolens to find.

    python examples/demo.py demo

`roads/` holds simulated camera views, sorted by the way in which the car should steer. Some lie in
the wrong folder, and some are there twice. `tumours.csv` is the Wisconsin breast cancer table
(Street, Wolberg and Mangasarian 1993), with a made-up column that gives the diagnosis away.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_breast_cancer

import infolens as il

VIEWS, WRONG_LABELS, COPIES = 900, 12, 6
CLEAR_TURN = 0.2  # radians a second


def write_roads(folder: Path) -> None:
    """Views that call for a clear turn, in the class folders `steer-left` and `steer-right`."""
    views = il.load_example("lanes", size="native", max_samples=VIEWS)
    turns = views.labels.ravel()
    clear = np.abs(turns) > CLEAR_TURN
    for number, (pixels, turn) in enumerate(zip(views.images[clear], turns[clear], strict=True)):
        left = (turn > 0) != (number < WRONG_LABELS)
        file = folder / ("steer-left" if left else "steer-right") / f"{number}.jpg"
        file.parent.mkdir(parents=True, exist_ok=True)
        image = Image.fromarray(pixels)
        image.save(file, quality=90)
        if WRONG_LABELS <= number < WRONG_LABELS + COPIES:
            image.save(file.with_stem(f"{number}-copy"), quality=40)
    print(f"Wrote {folder}, with {WRONG_LABELS} wrong labels and {COPIES} copies planted.")


def write_tumours(file: Path) -> None:
    """The table with a `dose`, which is known only after a tumour was found to be malignant."""
    cancer = load_breast_cancer(as_frame=True)
    table = cancer.data.assign(diagnosis=cancer.target_names[cancer.target])
    doses = np.random.default_rng(0).uniform(40, 60, len(table))
    table["dose"] = np.where(table["diagnosis"] == "malignant", doses, np.nan)
    new = np.arange(len(table)) % 20 == 0
    table[~new].to_csv(file, index=False)
    unlabelled = table[new].drop(columns=["diagnosis", "dose"])
    unlabelled.to_csv(file.with_name(f"new-{file.name}"), index=False)
    print(f"Wrote {file}, with a leak planted.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write the data sets of `make demo`.")
    parser.add_argument("folder", type=Path)
    demo = parser.parse_args().folder
    write_roads(demo / "roads")
    write_tumours(demo / "tumours.csv")
