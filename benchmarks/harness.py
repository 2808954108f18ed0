"""What the benchmarks share: the data folder, clocks, peak memory and the printed table."""

import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path


def data_file(name):
    """The path of a public data set."""
    folder = Path(os.environ.get("INFOLENS_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not (folder / name).exists():
        sys.exit(f"This benchmark needs {name}. Set INFOLENS_DATA to the folder that holds it.")
    return folder / name


def findings_of(data, target=None, **options):
    """All that `analyze` found."""
    from infolens import analyze

    return analyze(data, target, progress=False, **options)._findings


def timed(job, repeats=1, clock=time.perf_counter):
    """The shortest of `repeats` runs of `job()` in seconds, and its result."""
    seconds = []
    for _ in range(repeats):
        start = clock()
        result = job()
        seconds.append(clock() - start)
    return min(seconds), result


def peak_bytes():
    """The most memory that this process has held."""
    status = Path("/proc/self/status")
    if status.exists():  # Linux's ru_maxrss would count the parent's peak too.
        line = next(line for line in status.read_text().splitlines() if line.startswith("VmHWM"))
        return int(line.split()[1]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def in_new_process(function, *arguments):
    """Call `function` in a process of its own, so that `peak_bytes` sees only its work."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def print_table(header, rows):
    """Print a Markdown table, ready for docs/benchmarks.md."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(str(cell) for cell in row)} |", flush=True)
