"""How few columns "usable" needs, against other selectors, and how good the headline is.

Run `python -m benchmarks.essential`, or name some of the parts: `selection`, `headline`, `special`.
Columns are selected inside each of three folds, and default LightGBM judges every selection.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from benchmarks import essential_peers as peers
from benchmarks.harness import data_file, findings_of, print_table
from infolens.analysis.tables.ordering import selection_problem
from infolens.data.splits import fold_rows
from infolens.data.tables.reading import read_table
from infolens.evaluation.engine import cross_validate
from infolens.selection.usable.method import order_by_usable

COUNTS = (3, 5, 8, 12, 20)
CALENDAR = ["season", "yr", "mnth", "hr", "holiday", "weekday", "workingday"]


def selection_row(name, shares):
    """One table's results. Each method's share of the bits at each count is added to `shares`."""
    width, folds = len(peers.labelled(name).columns), range(peers.FOLDS)
    whole = peers.judged_bits(name, [range(width)] * peers.FOLDS)
    found = [order_by_usable(selection_problem(peers.training_rows(name, f), 0)) for f in folds]
    orders = {peer: [peers.peer_choice(peer, name, f) for f in folds] for peer in peers.ORDERS}
    orders["usable"] = [ordering.first(width) for ordering in found]
    cells = []
    for count in (count for count in COUNTS if count < width):
        kept = {
            method: 100 * peers.judged_bits(name, [order[:count] for order in each]) / whole
            for method, each in orders.items()
        }
        shares.append(kept)
        cells.append(f"{kept['usable']:.1f} / {max(kept[peer] for peer in peers.ORDERS):.1f}")
    automatic = peers.judged_bits(name, [ordering.first(ordering.count) for ordering in found])
    return (
        f"{name} ({width})",
        ", ".join(str(ordering.count) for ordering in found),
        f"{automatic / whole:.1%}",
        ", ".join(str(len(peers.peer_choice("Boruta", name, f))) for f in folds),
        *cells,
        *[""] * (len(COUNTS) - len(cells)),
    )


def selection():
    shares = []
    header = [
        "table (columns)",
        "automatic count",
        "its share",
        "Boruta's count",
        *map(str, COUNTS),
    ]
    print_table(header, (selection_row(name, shares) for name in peers.TABLES))
    print("\nMean share:", pd.DataFrame(shares).mean().round(1).to_dict())


def headline_row(name):
    """Both get random folds. LightGBM has all the rows, and its predictions are not calibrated."""
    file, target, drop = peers.TABLES[name]
    found = findings_of(data_file(file), target, drop=drop, time="none")
    metric = "auc" if found.target.discrete else "rmse"
    values = found.headline.metrics[metric].value, found.details.essential.metrics[metric].value
    figures = [f"{value:.5g}" for value in (*values, peers.lightgbm_metric(name, metric))]
    return name, metric, len(found.details.selected), *figures


def headline():
    header = ["table", "metric", "essential columns", "headline", "essential", "LightGBM"]
    print_table(header, map(headline_row, peers.TABLES))


def weak_genes():
    """171 rows of 5,748 genes in four classes, of which 600 each shift a little with the class."""
    rng = np.random.default_rng(0)
    classes = np.arange(171) % 4
    genes = rng.normal(size=(171, 10)) @ rng.normal(size=(10, 5748)) / 4
    genes += rng.normal(size=genes.shape)
    genes[:, :600] += 0.25 * rng.normal(size=(4, 600))[classes]
    return pd.DataFrame(genes).add_prefix("gene").assign(target=[f"class {c}" for c in classes])


def wide_row(name, frame):
    found = findings_of(frame)
    X, y = scale(frame.drop(columns="target").to_numpy(float)), found.target.values

    def logistic(fold):
        model = LogisticRegression().fit(X[fold.train], y[fold.train])
        return model.predict_log_proba(X[fold.held_out])

    peer = cross_validate(logistic, fold_rows(found.target, 5), found.target)
    ours, theirs = (
        f"{1 - metrics['accuracy'].value:.1%}, AUC {metrics['auc'].value:.3f}"
        for metrics in (found.headline.metrics, peer.metrics)
    )
    return f"{name}: error, against logistic regression", ours, theirs


def special_rows():
    sms = findings_of(data_file("sms.csv.gz"), "label")
    yield "sms: AUC", f"{sms.headline.metrics['auc'].value:.3f}", ""
    file, target, drop = peers.TABLES["bike"]
    bike = read_table(data_file(file)).frame.drop(columns=drop)
    stamped = bike.assign(dteday=bike["dteday"] + pd.to_timedelta(bike["hr"], unit="h"))
    errors = (
        findings_of(frame, target).headline.metrics["mae"].value
        for frame in (stamped.drop(columns=CALENDAR), bike)
    )
    yield (
        "bike: mean absolute error with a timestamp, against calendar columns",
        *map("{:.1f}".format, errors),
    )
    yield wide_row("weak genes", weak_genes())
    yield wide_row("colon", read_table(data_file("colon.csv.gz")).frame)


def special():
    print_table(["case", "infolens", "against"], special_rows())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (selection, headline, special)}
    for name in sys.argv[1:] or parts:
        parts[name]()
