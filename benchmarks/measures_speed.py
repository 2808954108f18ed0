"""The time of `feature_information` beside scikit-learn's, warm, and the gain from a thread."""

from functools import partial

import numpy as np
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression
from threadpoolctl import threadpool_limits

import infolens as il
from benchmarks.harness import print_table, timed

ROWS = 20_000


def compare(name, X, y, peer):
    il.feature_information(X[:, :2], y)
    one, two = (timed(partial(il.feature_information, X, y, n_jobs=n), 5)[0] for n in (1, 2))
    ranked = timed(partial(il.rank_features, X, y), 3)[0]
    theirs = timed(partial(peer, X, y, random_state=0), 2)[0]
    times = f"{theirs:.2f} s", f"{one:.3f} s", f"{theirs / one:.0f}×", f"{one / two:.1f}×"
    return [name, *times, f"{ranked:.2f} s"]


def main():
    rng = np.random.default_rng(0)
    classes, X = rng.integers(10, size=ROWS), rng.normal(size=(ROWS, 200))
    X[:, :10] += classes[:, None] / 3
    numbers = X[:, :5].sum(axis=1) + rng.normal(size=ROWS)
    with threadpool_limits(1):
        rows = [
            compare("20,000 × 200, 10 classes", X, classes, mutual_info_classif),
            compare(
                "20,000 × 50, numeric target", X[:, :50].copy(), numbers, mutual_info_regression
            ),
        ]
    header = ["data", "scikit-learn", "infolens", "ratio", "second thread", "`rank_features`"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
