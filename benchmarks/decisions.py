"""Weak segments and forecasts, on real data. `--tuning` keeps to the half that may be tuned on."""

import sys

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits

from benchmarks.harness import data_file, print_table
from benchmarks.wild import file_of, sound_tables
from infolens.analysis.decisions.forecast import forecast
from infolens.analysis.decisions.segments import weak_segments
from infolens.columns.typed import read_columns
from infolens.core.progress import silent
from infolens.data.splits import fold_rows
from infolens.evaluation.curves import learning_curve
from infolens.evaluation.engine import FOLDS, cross_validate, judge
from infolens.models.base import Training
from infolens.models.tabular import Blend
from infolens.targets.reading import make_target

TUNING = ["telco", "hpc_data", "attrition", "landsat", "trec", "banking77", "digits"]
HELD_OUT = ["adult", "spam7", "credit_data", "taxi", "OJ", "agnews", "waimai_zh", "cifar10", "fsdd"]
MOST_ROWS, DRAWS = 2400, 2


def features_of(name):
    """A set's inputs as a table, and its labels. Images are pixels, and sound is a spectrum."""
    if name == "digits":
        return load_digits(return_X_y=True, as_frame=True)
    if name == "cifar10":
        from infolens import load_images

        data = load_images(data_file("cifar10.zip"), size=4, progress=False)
        return pd.DataFrame(data.images.reshape(len(data.images), -1)), pd.Series(data.labels)
    if name == "fsdd":
        return spectra()
    tables = sound_tables()
    if name in tables:
        table, target = pd.read_csv(file_of(name)), tables[name]
    elif name == "landsat":
        table, target = pd.read_csv(data_file("landsat-train.csv.gz")), "target"
    else:
        table, target = pd.read_csv(data_file(f"text/{name}.csv.gz")), "label"
    return table.drop(columns=target), table[target]


def spectra():
    import zipfile

    from scipy.io import wavfile
    from scipy.signal import welch

    with zipfile.ZipFile(data_file("audio/fsdd.zip")) as archive:
        members = {name.rpartition("/")[2]: name for name in archive.namelist()}
        labels = pd.read_csv(archive.open(members["labels.csv"]))
        files = (archive.open(members[name.rpartition("/")[2]]) for name in labels["file"])
        clips = [wavfile.read(file)[1].astype(float) for file in files]
    rows = [np.log(1e-9 + welch(clip, nperseg=64)[1]) for clip in clips]
    return pd.DataFrame(rows), labels["label"]


def problem(X, y, rows):
    columns, target = read_columns(X.iloc[rows]), make_target(y.iloc[rows], "classification")

    def learner(fold):
        return Blend(quick=True).predict(columns, target, fold, Training())

    return learner, fold_rows(target, FOLDS), target


def forecasts(name):
    """From a quarter of the rows, the leading metric with all of them. Figures are in points."""
    X, y = features_of(name)
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(y))[:MOST_ROWS]
    truth = cross_validate(*problem(X, y, rows)).metrics
    for quarter in np.array_split(rows, 4)[:DRAWS]:
        curve = learning_curve(*problem(X, y, quarter), None, 0, silent)
        now = curve.metrics[-1]
        ahead = forecast(curve, now, len(quarter), len(quarter), None).points[1]
        metric, expected = next(iter(ahead.metrics.items()))
        figures = now[metric].value, expected.value, *expected.interval, truth[metric].value
        yield name, metric, *np.multiply(figures, 100)


def segments(name, runs=10):
    """Errors of 10% are placed at random, and raised to 40% in a twentieth of the real rows."""
    X = features_of(name)[0].head(5000)
    varied = [column for column in X if X[column].nunique() > 1]
    found = false = 0
    for seed in range(runs):
        rng, weak = np.random.default_rng(seed), np.zeros(len(X), bool)
        while not 0.04 < weak.mean() < 0.06:
            first, second = (condition(X[column], rng) for column in rng.choice(varied, 2, False))
            weak = first & second
        reported = rules_found(X, np.where(weak, 0.4, 0.1), rng)
        found += any(0.5 < segment.examples / weak.sum() < 2 for segment in reported)
        false += sum(bool(rules_found(X, 0.1, rng)) for _ in range(2))
    return name, len(X), f"{found} of {runs}", f"{false} of {2 * runs}"


def condition(column, rng):
    value = column.iloc[rng.integers(len(column))]
    if column.dtype.kind not in "if" or column.nunique() < 3:
        return (column == value).to_numpy()
    return (column <= value if rng.random() < 0.5 else column > value).to_numpy()


def rules_found(X, error_rates, rng):
    target = make_target(y := rng.integers(2, size=len(X)))
    outputs = np.eye(2)[y ^ (rng.random(len(X)) < error_rates)]
    return weak_segments(judge(outputs, np.arange(len(X)), target.blind_guess(), target), X, 0)


if __name__ == "__main__":
    halves = {"tuning": TUNING} | ({} if "--tuning" in sys.argv else {"held out": HELD_OUT})
    for half, names in halves.items():
        rows = [row for name in names for row in forecasts(name)]
        header = ["set", "metric", "now", "forecast", "low", "high", "measured"]
        print_table(header, ([*row[:2], *map("{:.1f}".format, row[2:])] for row in rows))
        now, expected, low, high, truth = np.array([row[2:] for row in rows]).T
        print(
            f"\n{half}: off by {np.abs(expected - truth).mean():.1f} points, against "
            f"{np.abs(now - truth).mean():.1f} for no gain; the range holds "
            f"{((low <= truth) & (truth <= high)).sum()} of {len(rows)}"
        )
    tables = [name for names in halves.values() for name in names if name in sound_tables()]
    print_table(["table", "rows", "planted, found", "random, reported"], map(segments, tables))
