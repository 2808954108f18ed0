"""What compiling adds to a first call, and the analysis of a wide table, against another version.

python -m benchmarks.first_call OTHER_SRC [--wide]

OTHER_SRC is the `src` folder of the version to compare with. Times are processor seconds.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import print_table

SCRIPT = """
import time, numpy as np, pandas as pd, infolens as il
rng = np.random.default_rng(0)
X = rng.normal(size={shape})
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


def seconds(source, cache, call, shape=(300, 4)):
    """The time of `call` in a new process."""
    settings = {"PYTHONPATH": str(source), "NUMBA_CACHE_DIR": cache, "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-c", SCRIPT.format(shape=shape, call=call)]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, check=True)
    return float(done.stdout)


def compiling(source, call):
    with tempfile.TemporaryDirectory() as cache:
        return seconds(source, cache, call) - seconds(source, cache, call)


def wide(source):
    """A first call on a narrow table imports and compiles, which is not timed."""
    call = CALLS["`analyze`, classes"]
    first = "il.analyze(table.iloc[:, -500:].assign(y=y > 0)); start = time.process_time()"
    with tempfile.TemporaryDirectory() as cache:
        return seconds(source, cache, f"{first}; {call}", (200, 100_000))


def row(name, theirs, ours):
    return name, f"{theirs:.1f} s", f"{ours:.1f} s", f"{ours / theirs:.2f}"


def main():
    sources = sys.argv[1], Path(__file__).parents[1] / "src"
    if "--wide" in sys.argv:
        rows = [row("`analyze`, 200 × 100,000", *map(wide, sources))]
    else:
        rows = (row(name, *(compiling(s, call) for s in sources)) for name, call in CALLS.items())
    print_table(["call", "other version", "this version", "ratio"], rows)


if __name__ == "__main__":
    main()
