"""What compiling adds to a first call, in processor seconds."""

import os
import subprocess
import sys
import tempfile

from benchmarks.harness import print_table

SCRIPT = """
import time, numpy as np, pandas as pd, infolens as il
rng = np.random.default_rng(0)
X = rng.normal(size=(300, 4))
y = X[:, :3].sum(axis=1) + rng.normal(size=len(X))
table = pd.DataFrame(X).add_prefix("x")
table["side"] = np.where(X[:, 0] > 0, "left", "right")
start = time.process_time()
{call}
print(time.process_time() - start)
"""
CALLS = {
    "`mutual_information`, two numbers": "il.mutual_information(X[:, 0], y)",
    "`mutual_information`, number and class": "il.mutual_information(X[:, 0], y > 0)",
    "`analyze`, classes": "il.analyze(table.assign(y=y > 0))",
    "`analyze`, numeric target": "il.analyze(table.assign(y=y))",
}


def seconds(cache, call):
    """The time of `call` in a new process."""
    settings = {"NUMBA_CACHE_DIR": cache, "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-c", SCRIPT.format(call=call)]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, check=True)
    return float(done.stdout)


def row(name):
    with tempfile.TemporaryDirectory() as cache:
        first, later = (seconds(cache, CALLS[name]) for _ in range(2))
    return name, f"{first - later:.1f}", f"{first / later:.1f}"


if __name__ == "__main__":
    print_table(["call", "seconds added", "first call / a later one"], map(row, CALLS))
