"""What `analyze` finds in the public tables, against scikit-learn's default boosted trees.

Run `python -m benchmarks.table_analysis`, or name some of the tables. The peer gets the same rows
in five folds of its own, and the same calibration. `python -m benchmarks.table_analysis speed`
times the whole command, page included, against cross-validating default LightGBM.
"""

import sys
import time
from functools import partial

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import cross_val_predict
from threadpoolctl import threadpool_limits

import infolens as il
from benchmarks import essential_peers as peers
from benchmarks.harness import data_file, findings_of, print_table, timed
from infolens.analysis.tables.labelled import label_table
from infolens.data.dataset import Roles
from infolens.data.roles import table_dataset
from infolens.data.splits import fold_rows
from infolens.data.tables.reading import read_table
from infolens.evaluation.engine import judge

TARGETS = {
    "colon.csv.gz": "target",
    "titanic.csv": "Survived",
    "oil-train.csv.gz": "target",
    "madelon-train.csv.gz": "target",
    "landsat-train.csv.gz": "target",
    "alarm.csv.gz": "BP",
    "housing.csv.gz": "median_house_value",
    "adult.csv.gz": "income",
}


def boosted_bits(table, target, rows):
    data = label_table(table_dataset(table, Roles.asked(target)))
    data = data.take(np.searchsorted(data.rows, rows))
    x, y = data.columns.values(np.flatnonzero(data.columns.usable)).T, data.target.values.ravel()
    folds = fold_rows(data.target, 5)
    if not data.target.discrete:
        model = HistGradientBoostingRegressor(random_state=0)
        predictions = cross_val_predict(model, x, y, cv=folds)[:, None]
    else:
        model = HistGradientBoostingClassifier(random_state=0)
        predictions = np.log(cross_val_predict(model, x, y, cv=folds, method="predict_proba"))
    held_out = judge(predictions, np.arange(len(y)), data.target.blind_guess(), data.target)
    return held_out.information.value / np.log(2)


def described(usable):
    bits = usable.information
    return f"{bits.value:.2f} ({bits.low:.2f} to {bits.high:.2f})"


def result(name):
    table, target = read_table(data_file(name)), TARGETS[name]
    seconds, found = timed(lambda: findings_of(table.frame, target), clock=time.process_time)
    return (
        name.partition(".")[0],
        f"{len(found.target):,} x {len(found.details.features):,}",
        f"{found.target_entropy:.2f}" if found.target.discrete else "",
        described(found.details.all_columns),
        len(found.details.selected),
        described(found.details.essential),
        f"{boosted_bits(table, target, np.sort(found.diagnosis.examples['row'])):.2f}",
        f"{seconds:.1f}",
    )


def whole_command(name, threads):
    file, target, _ = peers.TABLES[name]
    with threadpool_limits(threads):
        il.analyze(data_file(file), target, progress=False).to_html()


def speed(name, rounds=3):
    """The best wall time of each, over rounds in which they take turns. It needs an idle machine.

    LightGBM times two ways to count before each fit and takes the quicker, so it gets more tries.
    """
    data = peers.labelled(name)
    X, y = peers.for_lightgbm(data), data.target.values.ravel()
    jobs = [
        (partial(cross_val_predict, peers.lightgbm(data), X, y, cv=5), 2),
        (partial(whole_command, name, 1), 1),
        (partial(whole_command, name, 2), 1),
    ]
    peer, one, two = np.min([[timed(*job)[0] for job in jobs] for _ in range(rounds)], axis=0)
    return name, f"{peer:.2f}", f"{one:.1f}", f"{one / peer:.1f}", f"{two:.1f}", f"{one / two:.2f}"


if __name__ == "__main__":
    # Compiling and importing happen once, and are not timed.
    il.analyze(data_file("titanic.csv"), "Survived", progress=False).to_html()
    if sys.argv[1:2] == ["speed"]:
        header = ["table", "LightGBM", "one thread", "ratio", "two threads", "gain"]
        print_table(header, map(speed, sys.argv[2:] or ["telco", "adult", "ames"]))
    else:
        header = [
            "table",
            "size",
            "H(y)",
            "all columns",
            "essential",
            "their bits",
            "peer",
            "CPU s",
        ]
        print_table(header, map(result, sys.argv[1:] or TARGETS))
