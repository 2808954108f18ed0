"""MMIProjection's fitting time against NCA's, and its time and memory as the rows grow.

Times are processor seconds on one thread, so that other work on the machine counts for little.
"""

import time

import numpy as np
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from benchmarks.harness import in_new_process, peak_bytes, print_table, timed
from benchmarks.projection_accuracy import load
from infolens import MMIProjection


def seconds(model, X, y, repeats=1):
    with threadpool_limits(1):
        return timed(lambda: model.fit(X, y), repeats, time.process_time)[0]


def against_nca():
    X, y = load("landsat", "train")
    X = scale(X)
    peer = seconds(NeighborhoodComponentsAnalysis(2), X, y)
    yield "NCA", f"{peer:.1f}", "1"
    for mapping in ("linear", "rbf"):
        ours = seconds(MMIProjection(mapping=mapping), X, y, repeats=3)
        yield f"MMIProjection, {mapping}", f"{ours:.2f}", f"{peer / ours:.0f}"


def cost(rows, mapping):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(rows, 50)), rng.integers(5, size=rows)
    X[:, :5] += 2 * np.eye(5)[y]
    return seconds(MMIProjection(mapping=mapping), X, y), peak_bytes()


def growth(mapping):
    (small, _), (large, peak) = (in_new_process(cost, n, mapping) for n in (20_000, 200_000))
    return mapping, f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}", f"{peak / 1e6:.0f}"


if __name__ == "__main__":
    print_table(["Landsat, 2 dimensions", "seconds", "times as fast as NCA"], against_nca())
    print_table(
        ["50 columns", "20,000 rows, s", "200,000 rows, s", "ratio", "peak of the process, MB"],
        map(growth, ("linear", "rbf")),
    )
