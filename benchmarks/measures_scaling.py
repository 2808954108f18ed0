"""How the estimators' time grows with sparse columns and with rows. One thread, warm."""

import time
import warnings
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.feature_selection import mutual_info_classif
from threadpoolctl import threadpool_limits

import infolens as il
from benchmarks.harness import in_new_process, peak_bytes, print_table, timed

ROWS, COLUMNS, ENTRIES = 20_000, 100_000, 2_000_000
PEER_COLUMNS = 500


def seconds(function, *arguments, repeats=2):
    return timed(partial(function, *arguments), repeats, time.process_time)[0]


def word_counts(columns):
    """Rows of about 100 words each, of which the first few make the class."""
    rng = np.random.default_rng(0)
    places = rng.integers(ROWS, size=ENTRIES), rng.integers(columns, size=ENTRIES)
    X = sparse.csr_matrix((rng.geometric(0.7, ENTRIES), places), shape=(ROWS, columns))
    return X, X[:, : columns // 100].getnnz(axis=1) > 0


def sparse_rows():
    X, y = word_counts(COLUMNS)
    ranking = seconds(il.feature_information, X, y)
    choosing = seconds(il.FeatureSelector("cmim", 20).fit, X, y)
    megabytes = peak_bytes() / 1e6
    # The peer scores one column at a time, so its time on a slice stands for the rest.
    peer = seconds(mutual_info_classif, X[:, :PEER_COLUMNS], y, repeats=1) * COLUMNS / PEER_COLUMNS
    narrow = seconds(il.feature_information, *word_counts(COLUMNS // 20))
    return [
        [
            "`feature_information`",
            f"{ranking:.2f} s, {peer / ranking:.0f}× as fast as scikit-learn",
        ],
        ["the same against a twentieth of the columns", f"{ranking / narrow:.1f}× as long"],
        ["20 columns by CMIM", f"{choosing:.2f} s, {choosing / ranking:.1f} rankings"],
        ["peak memory of the whole process", f"{megabytes:.0f} MB"],
    ]


def growth(job, rows):
    X = np.random.default_rng(0).normal(size=(10 * rows, 20))
    y = X[:, :5].sum(axis=1) > 0
    short, long = seconds(job, X[:rows], y[:rows], repeats=3), seconds(job, X, y)
    return f"{long / short:.1f}× ({long:.2f} s)"


def main():
    print_table([f"{ROWS:,} × {COLUMNS:,}, sparse", "result"], in_new_process(sparse_rows))
    jobs = {"relief": il.FeatureSelector("relief", 5).fit, "joint MI": il.mutual_information}
    warnings.simplefilter("ignore", il.InfolensWarning)
    rows = (
        [name, growth(job, 1000), growth(job, 2000), growth(job, 5000)]
        for name, job in jobs.items()
    )
    print_table(["20 columns", "1,000 to 10,000 rows", "2,000 to 20,000", "5,000 to 50,000"], rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
