"""The time of `feature_information` beside scikit-learn's, warm, and the gain from a thread.

python -m benchmarks.measures_speed [--threads]

The gain from a second thread is measured by the clock, and needs two idle cores.
"""

import sys
import time
from functools import partial

import numpy as np
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression
from threadpoolctl import threadpool_limits

import infolens as il
from benchmarks.harness import print_table, timed

ROWS = 20_000
PEER_COLUMNS = 25
processor_time = partial(timed, clock=time.process_time)


def against_peer(name, X, y, peer):
    """The peer scores one column at a time, so its time on a slice stands for the rest."""
    ours = processor_time(partial(il.feature_information, X, y), 7)[0]
    ranked = processor_time(partial(il.rank_features, X, y), 2)[0]
    part = processor_time(partial(peer, X[:, :PEER_COLUMNS], y, random_state=0), 2)[0]
    theirs = part * X.shape[1] / PEER_COLUMNS
    return [name, f"{theirs:.1f} s", f"{ours:.3f} s", f"{theirs / ours:.0f}×", f"{ranked:.2f} s"]


def thread_gain(name, X, y, _):
    """The two settings take turns, so that a slow spell of the machine falls on both."""
    calls = [partial(il.feature_information, X, y, n_jobs=n) for n in (1, 2)]
    one, two = np.median([[timed(call)[0] for call in calls] for _ in range(50)], axis=0)
    return [name, f"{one:.3f} s", f"{two:.3f} s", f"{one / two:.2f}×"]


def main():
    rng = np.random.default_rng(0)
    classes, X = rng.integers(10, size=ROWS), rng.normal(size=(ROWS, 200))
    X[:, :10] += classes[:, None] / 3
    numbers = X[:, :5].sum(axis=1) + rng.normal(size=ROWS)
    cases = [
        ("20,000 × 200, 10 classes", X, classes, mutual_info_classif),
        ("20,000 × 200, 2 classes", X, classes < 5, mutual_info_classif),
        ("20,000 × 50, numeric target", X[:, :50].copy(), numbers, mutual_info_regression),
    ]
    measure, header = against_peer, ["data", "scikit-learn", "infolens", "ratio", "`rank_features`"]
    if "--threads" in sys.argv:
        measure, header = thread_gain, ["data", "one thread", "two threads", "gain"]
    with threadpool_limits(1):
        print_table(header, (measure(*case) for case in cases))


if __name__ == "__main__":
    main()
