"""New data: false alarms of shift, planted shifts, estimates without labels, and chosen labels.

Name the parts to run: alarms, real, estimates, labels. `--tuning` and `--held-out` choose half of
the tables.
"""

import sys
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter
from scipy.special import expit
from scipy.stats import norm
from sklearn.datasets import load_digits

import infolens as il
from benchmarks.harness import data_file, print_table
from benchmarks.wild import TUNING, file_of, sound_tables
from infolens.analysis.new_data.to_label import order_by_use, points_of, uncertainty
from infolens.analysis.text.encoders import FOR_ENGLISH
from infolens.api.loading import load, load_image_set
from infolens.backbones.backbone import load_backbone
from infolens.backbones.cache import EmbeddingCache
from infolens.backbones.embedding import embed, squared
from infolens.backbones.text import load_text_encoder
from infolens.columns.typed import read_columns
from infolens.core.progress import silent
from infolens.data.splits import Fold, fold_rows
from infolens.evaluation.engine import cross_validate
from infolens.models.base import Training
from infolens.models.frozen import FrozenHead
from infolens.models.tabular import Blend
from infolens.models.text import NamedTextEncoder
from infolens.targets.reading import make_target

TABLES = ["telco", "Default", "hpc_data", "attrition", "housing"]
TABLES += ["adult", "credit_data", "Caravan", "landsat", "ames"]
MORE_NUMBERS = ["concrete", "CPS1988", "Credit", "diamonds", "Sacramento", "NMES1988", "Auto"]
ROWS, BACKBONE = 5000, "microsoft/resnet-18"
QUICK = {"backbones": BACKBONE, "score": "omi", "representations": ["rgb"], "effort": "minimal"}


def tables(names=TABLES):
    for name in names:
        if ("--held-out" if name in TUNING else "--tuning") not in sys.argv:
            file = data_file("landsat-train.csv.gz") if name == "landsat" else file_of(name)
            yield name, pd.read_csv(file), sound_tables().get(name, "target")


def analysed(old, target, new, **options):
    options = options or {"effort": "minimal"}
    return il.analyze(old, target, test=new, progress=False, **options)


def warned(analysis):
    return any(warning.kind == "shift" for warning in analysis.warnings)


def quantities(table, target):
    numbers = table.drop(columns=target).select_dtypes("number")
    varied = numbers.nunique().between(6, 0.9 * len(table)) | (numbers % 1).any()
    return numbers.loc[:, varied & (numbers.nunique() > 5)]


def alarms():
    """Random halves, and the same with one or two columns moved by a standard deviation."""
    rows = []
    for name, table, target in tables():
        false, found, named = 0, 0, 0
        for seed in (1, 2):
            some = table.sample(min(1200, len(table)), random_state=seed)
            old, new = some[::2], some[1::2].copy()
            false += warned(analysed(old, target, new))
            moved = list(quantities(some, target).sample(seed, axis=1, random_state=seed))
            new[moved] += some[moved].std().round(2)
            analysis = analysed(old, target, new.drop(columns=target))
            found += warned(analysis)
            named += set(analysis.test["shift"]["columns"]) == set(moved)
        rows.append((name, false, found, named))
    rows.append(("all", *np.sum([row[1:] for row in rows], axis=0)))
    print_table(("table, two runs", "false alarms", "planted, warned", "named exactly"), rows)


def real():
    def row(name, analysis):
        test, metric = analysis.test, next(iter(analysis.metrics))
        figures = (analysis.metrics, test["estimated"], test["metrics"])
        values = [f"{each[metric]['value']:.3g}" if each else "none" for each in figures]
        shift = f"{test['shift']['auc']:.2f}", ", ".join(test["shift"]["columns"])
        return name, "yes" if warned(analysis) else "no", *shift, metric, *values

    old, new = (pd.read_csv(file_of(name)) for name in ("hotel", "hotel-test"))
    old, new = (each.sample(1500, random_state=0).sort_index() for each in (old, new))
    rows = [row("hotel, hotel-test", analysed(old, "avg_price_per_room", new))]
    flowers = load_image_set(data_file("flowers.zip"), size=(128, 128), max_samples=450)
    images, y = flowers.images, flowers.target.values
    is_new = np.arange(len(y)) % 3 == 0
    for blur in (0, 1.5):
        new = gaussian_filter(images[is_new], (0, blur, blur, 0)), y[is_new]
        analysis = analysed(images[~is_new], y[~is_new], new, **QUICK)
        rows.append(row(f"flowers, blurred by {blur} pixels", analysis))
    with TemporaryDirectory() as folder:
        old, new = speakers(Path(folder))
        rows.append(row("fsdd, a new speaker", analysed(old, "label", new, backbones="none")))
    header = "sets", "warning", "shift AUC", "columns", "metric", "headline", "estimated", "test"
    print_table(header, rows)


def speakers(folder):
    """A folder of 240 clips by five speakers, and one of 60 by the sixth."""
    with ZipFile(data_file("audio/fsdd.zip")) as archive:
        members = {Path(name).name: name for name in archive.namelist()}
        clips = pd.read_csv(archive.open(members["labels.csv"])).drop(columns="split")
        clips["file"] = [Path(name).name for name in clips["file"]]
        for is_new, some in clips.groupby(clips["speaker"] == clips["speaker"].max()):
            some = some.sample(60 if is_new else 240, random_state=0)
            (part := folder / ("new" if is_new else "old")).mkdir()
            some.to_csv(part / "labels.csv", index=False)
            for name in some["file"]:
                (part / name).write_bytes(archive.read(members[name]))
            yield part


def estimates():
    """Rows go to the test set by the value of one telling column, so only the inputs shift."""
    rows = []
    for name, table, target in tables(TABLES + MORE_NUMBERS):
        for seed, sign in ((1, 1), (2, -1)):
            some = table.sample(min(ROWS, len(table)), random_state=seed)
            ranking = il.rank_features(quantities(some, target), some[target])
            column = quantities(some, target).iloc[:, ranking.index[0]]
            scores = norm.ppf((column.rank().fillna(len(some) / 2) - 0.5) / len(some))
            is_new = np.random.default_rng(seed).random(len(some)) < expit(1.5 * sign * scores)
            analysis = analysed(some[~is_new], target, some[is_new])
            test, metric = analysis.test, next(iter(analysis.metrics))
            if test["estimated"] is None:
                print(f"{name}: no estimate")
                continue
            figures = (analysis.metrics, test["estimated"], test["metrics"])
            headline, estimated, measured = (each[metric]["value"] for each in figures)
            low, high = test["estimated"][metric]["interval"]
            rows.append((name, metric, headline, estimated, measured, low <= measured <= high))
    found = pd.DataFrame(rows, columns=["table", "metric", "headline", "estimated", "test", "held"])
    print(found.to_string())
    is_share = found["metric"].isin(["accuracy", "auc"])
    unit = np.where(is_share, 1, found["test"]) / 100
    off = found[["headline", "estimated"]].sub(found["test"], axis=0).abs().div(unit, axis=0)
    off["range holds"] = found["held"]
    print(off.groupby(is_share.map({True: "points", False: "percent"})).mean().round(2))


def embedded(name, count):
    data, backbone = load_image_set(data_file(name), max_samples=count), load_backbone(BACKBONE)
    pictures = data.source.map_readable(lambda o: o.pixels(2 * backbone.side), data.source.sample)
    inputs = embed(backbone, map(partial(squared, side=backbone.side), pictures), EmbeddingCache())
    summaries = inputs[:, : backbone.summary_features]
    points = summaries / np.linalg.norm(summaries, axis=1, keepdims=True)
    return FrozenHead.on([backbone]), inputs, points, data.target


def as_table(frame, y):
    columns = read_columns(frame)
    blend = Blend(members=("linear",))
    return blend, columns, points_of(columns), make_target(y)


def as_texts(texts, y):
    vectors = NamedTextEncoder.of(load_text_encoder(FOR_ENGLISH, silent)).embed(texts.tolist())
    weights = np.full(vectors.shape[1], 1 / vectors.shape[1])
    return FrozenHead(feature_weights=weights), vectors, vectors, make_target(y)


def sets_of_many_classes():
    yield "digits", *as_table(*load_digits(return_X_y=True))
    texts = load(data_file("text/banking77.csv.gz")).table.frame[:2000]
    yield "banking77, words", *as_table(texts[["text"]], texts["label"])
    if "--tuning" not in sys.argv:
        yield "banking77, MiniLM", *as_texts(texts["text"], texts["label"])
        yield "cifar10", *embedded("cifar10.zip", 1700)
        yield "groceries", *embedded("groceries.zip", 1700)


def labels(seeds=3):
    """From 300 labels, a pool of 1,000 offers more. The rest of the set measures the accuracy."""
    rows = []
    for name, family, inputs, points, target in sets_of_many_classes():
        predict, found = partial(family.predict, inputs, target, training=Training()), []
        for seed in range(seeds):
            order = np.random.default_rng(seed).permutation(len(target))
            known, pool, test = np.split(order, [300, 1300])
            folds = [Fold(known[a], known[b]) for a, b in fold_rows(target.take(known), 5)]
            calibration = cross_validate(predict, folds, target).calibration()
            doubt = uncertainty(target, calibration.apply(predict(Fold(known, pool))), calibration)
            chosen = pool[order_by_use(points[known], points[pool], doubt)]
            batches = pool[:0], pool[:150], pool[:250], chosen[:150]
            outputs = (predict(Fold(np.append(known, more), test)) for more in batches)
            found.append([1 - target.take(test).error(calibration.apply(x)) for x in outputs])
        rows.append((name, *100 * np.mean(found, axis=0)))
    rows.append(("mean", *np.mean([row[1:] for row in rows], axis=0)))
    header = "set", "before", "150 at random", "250 at random", "150 chosen"
    print_table(header, [(name, *(f"{x:.1f}" for x in row)) for name, *row in rows])


if __name__ == "__main__":
    warnings.simplefilter("ignore", il.InfolensWarning)
    sys.stdout.reconfigure(line_buffering=True)
    parts = {part.__name__: part for part in (alarms, real, estimates, labels)}
    for part in [name for name in sys.argv if name in parts] or parts:
        parts[part]()
