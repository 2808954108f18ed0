"""Agreement with praznik, false alarms of the automatic count, and Markov blankets on ALARM."""

import json
import warnings

import numpy as np
import pandas as pd

from benchmarks import praznik
from benchmarks.harness import data_file, print_table
from infolens import FeatureSelector, InfolensWarning, MarkovBlanketSelector

FORWARD = ["cmim", "jmi", "mrmr"]
TRIALS = 200
NOISE = {
    "500 x 20 Gaussian, 2 classes": lambda rng: (rng.normal(size=(500, 20)), np.arange(500) % 2),
    "1,000 x 20 Gaussian, numeric": lambda rng: (
        rng.normal(size=(1000, 20)),
        rng.normal(size=1000),
    ),
    "60 x 100, 3 levels": lambda rng: (rng.integers(0, 3, (60, 100)), np.arange(60) % 2),
    "2,000 x 50 rare bits, rare class": lambda rng: (
        rng.random((2000, 50)) < 0.01,
        np.arange(2000) < 40,
    ),
    "1,000 x 10, 200 classes": lambda rng: (rng.normal(size=(1000, 10)), np.arange(1000) % 200),
    "20 x 20 Gaussian, 2 classes": lambda rng: (rng.normal(size=(20, 20)), np.arange(20) % 2),
}


def agreement(file, target, count):
    X = pd.read_csv(data_file(file)).apply(lambda column: pd.factorize(column)[0])
    y = X.pop(target)
    peer = praznik.select(X.to_numpy(), y, FORWARD, count)
    yield f"{file}, {target}"
    for method in FORWARD:
        ours, theirs = FeatureSelector(method, count).fit(X, y).selected_, peer[method][1]
        yield f"{np.sum(ours[: len(theirs)] == theirs)} of {len(theirs)}"


def false_alarms(draw):
    tables = (draw(np.random.default_rng(seed)) for seed in range(TRIALS))
    return sum(len(FeatureSelector().fit(X, y).selected_) > 0 for X, y in tables)


def blanket_scores():
    table = pd.read_csv(data_file("alarm.csv.gz"))
    for name, truth in json.loads(data_file("alarm-blankets.json").read_text()).items():
        selector = MarkovBlanketSelector().fit(table.drop(columns=name), table[name])
        found = set(selector.get_feature_names_out())
        right = len(found & set(truth))
        yield 2 * right / (len(found) + len(truth)), right / max(len(found), 1), right / len(truth)


def main():
    warnings.simplefilter("ignore", InfolensWarning)
    if praznik.is_installed():
        cases = [("colon.csv.gz", "target", 50), ("alarm.csv.gz", "HR", 20)]
        print_table(["steps that agree with praznik", *FORWARD], (agreement(*c) for c in cases))
    else:
        print(praznik.ABSENT)
    rows = ([name, false_alarms(draw)] for name, draw in NOISE.items())
    print_table(["pure noise", f"tables of {TRIALS} with anything selected"], rows)
    means = np.mean(list(blanket_scores()), axis=0)
    print_table(["blankets", "F1", "precision", "recall"], [["ALARM", *means.round(3)]])


if __name__ == "__main__":
    main()
