"""Speed and memory of selection, against praznik and fast-select. One thread each, warm."""

import time
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import praznik
from benchmarks.harness import in_new_process, peak_bytes, print_table, timed
from infolens import FeatureSelector
from infolens.selection.methods.relief import NEIGHBOURS

COUNT = 50
REPEATS = 3
processor_time = partial(timed, repeats=REPEATS, clock=time.process_time)


def table(rows, columns, levels=None, dtype=np.uint8):
    """Codes or, without `levels`, Gaussians. The class follows a noisy sum of ten columns."""
    rng = np.random.default_rng(0)
    shape = rows, columns
    X = rng.integers(0, levels, shape, dtype) if levels else rng.standard_normal(shape, dtype)
    score = X[:, :10].sum(axis=1) + rng.normal(size=rows)
    return X, (score > np.median(score)).astype(int)


def select(method, X, y, count=COUNT):
    return FeatureSelector(method, count).fit(X, y).selected_.tolist()


def against_praznik(rows, columns, levels, methods, dtypes):
    X, y = table(rows, columns, levels)
    peer = praznik.select(X, y, methods, COUNT, REPEATS) if praznik.is_installed() else {}
    for dtype in dtypes:
        for method in methods:
            seconds, order = processor_time(partial(select, method, X.astype(dtype), y))
            compared = ["absent", "", ""]
            if method in peer:
                theirs, their_order = peer[method]
                same = "yes" if order == their_order else "no"
                compared = [f"{theirs:.3f}", f"{theirs / seconds:.1f}", same]
            yield (
                f"{rows:,} x {columns:,}, {levels} levels",
                dtype,
                method,
                f"{seconds:.3f}",
                *compared,
            )


def against_fast_select():
    try:
        from fast_select import ReliefF
    except ImportError:
        print("\nfast-select is absent: pip install -r benchmarks/requirements.txt")
        return
    rows = []
    for name, (X, y) in {
        "2,000 x 500, continuous": table(2000, 500, dtype=np.float64),
        "1,000 x 2,000, 3 levels": table(1000, 2000, 3),
    }.items():
        peer = ReliefF(COUNT, n_neighbors=NEIGHBOURS, backend="cpu", n_jobs=1)
        ours, order = processor_time(partial(select, "relief", X, y))
        theirs, _ = processor_time(partial(peer.fit, X, y))
        shared = len(set(order) & set(peer.top_features_))
        rows.append([name, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}", shared])
    print_table(["ReliefF on", "seconds", "fast-select", "times as fast", "columns shared"], rows)


def added_memory(method, count, *shape):
    """The growth of peak memory during one selection, over the size of its input."""
    select(method, *table(1000, 60, *shape[2:]), count)
    X, y = table(*shape)
    before = peak_bytes()
    select(method, X, y, count)
    return f"{X.nbytes / 1e6:.0f}", f"{(peak_bytes() - before) / X.nbytes:.2f}"


def main():
    if not praznik.is_installed():
        print(praznik.ABSENT)
    rows = [
        *against_praznik(10_000, 2000, 8, ["jmi", "mrmr", "cmim"], ["uint8", "int64"]),
        *against_praznik(2000, 100_000, 2, ["cmim"], ["uint8"]),
    ]
    header = ["table", "input", "method", "seconds", "praznik", "times as fast", "same order"]
    print_table(header, rows)
    against_fast_select()
    cases = {
        "JMI, 10,000 x 2,000 bytes": ("jmi", COUNT, 10_000, 2000, 8),
        "CMIM, 2,000 x 100,000 bytes": ("cmim", COUNT, 2000, 100_000, 2),
        "JMI, automatic, 10,000 x 500 float64": ("jmi", "auto", 10_000, 500, None, np.float64),
        "ReliefF, 2,000 x 2,000 float64": ("relief", COUNT, 2000, 2000, None, np.float64),
    }
    rows = ([name, *in_new_process(added_memory, *case)] for name, case in cases.items())
    print_table(["selection", "input, MB", "added peak memory / input"], rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
