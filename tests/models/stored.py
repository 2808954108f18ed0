"""The stored models of each released format, and how they were made.

``python -m tests.models.stored`` writes those of today's format, with what they predict. Run it
when the format's version goes up, and never for a format that has been released.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import infolens as il
from infolens.api.model_file import FORMAT
from infolens.columns.typed import read_columns
from infolens.data.splits import fold_rows
from infolens.data.tables.reading import table_from_frame
from infolens.evaluation.calibration import Calibration
from infolens.models.base import Training
from infolens.models.pipelines.table import TablePipeline
from infolens.models.table_model import fit_table_model
from infolens.models.tabular import Blend
from infolens.targets.reading import make_target
from tests.search.studies import pictures

FOLDER = Path(__file__).parent / f"format-{FORMAT}"
WORDS = ["sunny", "quiet", "garden", "noisy", "old", "roof", "near", "park", "small", "view"]


def houses(count, seed=0):
    """A number with missing values, a category, a date and a text, which all tell the price."""
    rng = np.random.RandomState(seed)  # Its stream never changes.
    area, town, day = (
        rng.uniform(30, 150, count),
        rng.randint(3, size=count),
        rng.randint(900, size=count),
    )
    advert = [" ".join(rng.choice(WORDS, 6)) for _ in range(count)]
    price = area + 40 * town + day / 10 + [50 * text.count("garden") for text in advert]
    return pd.DataFrame(
        {
            "area": np.where(rng.rand(count) < 0.05, np.nan, area.round(1)),
            "town": np.array(["Ayr", "Bern", "Cork"])[town],
            "sold": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, unit="D"),
            "advert": advert,
            "price": (price + rng.normal(0, 5, count)).round(1),
        }
    )


def table_model(frame, labels):
    """A blend on every other column, calibrated on one held-out fold."""
    table = table_from_frame(frame)
    columns, target = read_columns(table.frame.drop(columns=labels)), make_target(frame[labels])
    members = ("linear", "boosting", "forest", "network")
    blend, fold = Blend(members=members), fold_rows(target, 3)[0]
    outputs = blend.predict(columns, target, fold, Training())
    calibration = Calibration.fit(outputs, target.blind_guess(), target.take(fold.held_out))
    pipeline = TablePipeline.of(fit_table_model(columns, target, blend, 0), table.schema, labels)
    return il.Model(pipeline, target, calibration)


def predictions(folder):
    """What the models in `folder` predict for examples that they never saw."""
    table, images = (il.load_model(folder / f"{name}.model") for name in ("table", "images"))
    new = houses(8, seed=1)
    return {
        "table": np.array([table.predict(new), *table.predict_interval(new)]).tolist(),
        "images": images.predict_proba(pictures(68, side=8)[0][60:]).tolist(),
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    table_model(houses(120), ["price"]).save(FOLDER / "table.model")
    network = il.fit_image_model(*pictures(side=8), family="resnet", representation="dct")
    network.save(FOLDER / "images.model")
    (FOLDER / "predictions.json").write_text(json.dumps(predictions(FOLDER), indent=1) + "\n")
