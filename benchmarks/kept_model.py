"""A model saved from two thirds of the data, and used on the rest in a new process."""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import mean_absolute_error, roc_auc_score

import infolens as il
from benchmarks.harness import data_file, print_table

TABLES = {"telco": "Churn", "ames": "SalePrice", "bike": "cnt", "sms": "label"}


def in_test(count):
    return np.random.default_rng(0).permutation(count) < count // 3


def divided_table(name, folder):
    """The test rows are drawn at random, so the analysis must not run forward in time."""
    table = pd.read_csv(data_file(f"{name}.csv.gz"), dtype=str, keep_default_na=False)
    table = table.drop(columns=["casual", "registered"], errors="ignore")
    test, target = in_test(len(table)), TABLES[name]
    table[~test].to_csv(folder / "train.csv", index=False)
    table[test].drop(columns=target).to_csv(folder / "new.csv", index=False)
    table[test][:1].to_csv(folder / "one.csv", index=False)
    analysis = il.analyze(folder / "train.csv", target, time="none", progress=False)
    return analysis, folder / "new.csv", folder / "one.csv", lambda _: table[target][test]


def divided_flowers(folder):
    with zipfile.ZipFile(data_file("flowers.zip")) as archive:
        names = [Path(name) for name in archive.namelist() if name.endswith(".jpg")]
        for name, test in zip(names, in_test(len(names)), strict=True):
            file = folder / ("new" if test else "known") / name.parent.name / name.name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(archive.read(name.as_posix()))
    analysis = il.analyze(folder / "known", representations=["rgb"], progress=False)
    first = min((folder / "new").rglob("*.jpg"))
    return analysis, folder / "new", first, lambda found: found["example"].str.split("/").str[0]


def predicted(model, data):
    out = model.with_name("predictions.csv")
    command = [sys.executable, "-m", "infolens", "predict", model, data, "--out", out]
    subprocess.run(command, check=True, capture_output=True)
    return pd.read_csv(out)


def result(name):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        divided = divided_table(name, folder) if name in TABLES else divided_flowers(folder)
        analysis, new, one, labels_of = divided
        analysis.model.save(model := folder / "kept.model")
        found, alone = predicted(model, new), predicted(model, one)
    truth, coverage = labels_of(found).to_numpy(), ""
    if "low" in found:
        metric, truth = "mae", truth.astype(float)
        score = mean_absolute_error(truth, found["predicted"])
        coverage = f"{((found['low'] <= truth) & (truth <= found['high'])).mean():.1%}"
    elif name == "flowers":
        metric, score = "accuracy", (found["predicted"] == truth).mean()
    else:
        last = found.filter(regex="^p_").columns[-1]
        metric, score = "auc", roc_auc_score(truth == last.removeprefix("p_"), found[last])
    headline = analysis.metrics[metric]
    # A test half as large has twice the variance, which adds to the headline's own.
    value = headline["value"]
    low, high = (value + 3**0.5 * (end - value) for end in headline["interval"])
    figures = found.filter(regex="^(p_|low$|high$)").columns
    gap = np.abs(alone[figures].iloc[0] - found[figures].iloc[0]).max()
    span = f"{value:.5g} ({low:.5g} to {high:.5g})"
    return name, metric, span, f"{score:.5g}", coverage, f"{gap:.0e}"


if __name__ == "__main__":
    header = ["data", "metric", "headline, widened", "test", "coverage", "alone against batch"]
    print_table(header, map(result, sys.argv[1:] or [*TABLES, "flowers"]))
