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

from benchmarks import essential_peers as peers
from benchmarks.harness import data_file, print_table, timed
from infolens.analysis.tables.analysis import analyze_table
from infolens.analysis.tables.labelled import label_table
from infolens.api.result import Analysis
from infolens.datasets.splits import fold_rows
from infolens.datasets.tables.reading import read_table
from infolens.scoring.engine import judge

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
    data = label_table(table, target, None)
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
    seconds, found = timed(lambda: analyze_table(table, target), clock=time.process_time)
    return (
        name.partition(".")[0],
        f"{found.samples:,} x {len(found.features):,}",
        f"{found.target_entropy:.2f}" if found.target.discrete else "",
        described(found.all_columns),
        len(found.selected),
        described(found.selected_columns),
        f"{boosted_bits(table, target, found.held_out_rows):.2f}",
        f"{seconds:.1f}",
    )


def whole_command(name, threads):
    file, target, _ = peers.TABLES[name]
    Analysis(analyze_table(read_table(data_file(file)), target, n_jobs=threads)).to_html()


def speed(name):
    """One thread is timed by the processor. The gain of a second needs an idle machine."""
    data = peers.labelled(name)
    X, y = peers.for_lightgbm(data), data.target.values.ravel()
    cross_validation = partial(cross_val_predict, peers.lightgbm(data), X, y, cv=5)
    peer, _ = timed(cross_validation, 1, time.process_time)
    start = time.process_time()
    alone, _ = timed(partial(whole_command, name, 1))
    seconds = time.process_time() - start
    paired, _ = timed(partial(whole_command, name, 2))
    return name, f"{seconds:.1f}", f"{peer:.2f}", f"{seconds / peer:.1f}", f"{alone / paired:.2f}"


if __name__ == "__main__":
    # Compiling and importing happen once, and are not timed.
    Analysis(analyze_table(read_table(data_file("titanic.csv")), "Survived")).to_html()
    if sys.argv[1:] == ["speed"]:
        header = ["table", "CPU s", "LightGBM's", "ratio", "gain of a second thread"]
        print_table(header, map(speed, ["telco", "adult", "ames"]))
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
