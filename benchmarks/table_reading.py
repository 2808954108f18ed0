"""Time and peak memory of reading long and wide CSV files, against pandas.read_csv.

Run `python -m benchmarks.table_reading`; add `--usual` to leave out the tenfold sizes.
"""

import sys
import time
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import in_new_process, peak_bytes, print_table, timed

USUAL = [("fractions", 100_000, 100), ("mixed", 100_000, 100), ("fractions", 200, 10_000)]
TENFOLD = [("fractions", 1_000_000, 100), ("fractions", 200, 100_000)]
WORDS = ("north", "south", "east", "west")


def cell(kind, position, value):
    """A six-digit number. In a mixed table, two columns of three are whole numbers and words."""
    if kind == "fractions" or position % 3 == 0:
        return f"{value:.5f}"
    whole = int(abs(value) * 100)
    return str(whole) if position % 3 == 1 else WORDS[whole % len(WORDS)]


def write_csv(path, kind, rows, columns):
    """Cells and a text label. A block of rows repeats, to keep the writing quick."""
    values = np.random.default_rng(0).normal(size=(min(rows, 2_000_000 // columns), columns))
    block = "".join(
        ",".join(cell(kind, *item) for item in enumerate(row))
        + (",yes\n" if row[0] > 0 else ",no\n")
        for row in values.tolist()
    )
    with path.open("w") as file:
        file.write(",".join(f"x{i}" for i in range(columns)) + ",target\n")
        file.writelines([block] * (rows // len(values)))


def measure(reader, path):
    import pandas as pd

    from infolens.datasets.tables.reading import read_table

    read = read_table if reader == "infolens" else pd.read_csv
    seconds, _ = timed(lambda: read(path), clock=time.process_time)
    return seconds, peak_bytes() / 1e6


def rows_of_results(tables, repeats):
    for kind, rows, columns in tables:
        with TemporaryDirectory() as folder:
            write_csv(path := Path(folder) / "table.csv", kind, rows, columns)
            runs = [
                [in_new_process(measure, name, path) for name in ("infolens", "pandas")]
                for _ in range(repeats)
            ]
            ours, theirs = np.median(runs, axis=0)
            yield (
                f"{rows:,} x {columns:,}, {kind}",
                f"{path.stat().st_size / 1e6:,.0f}",
                *(f"{value:.1f}" for value in (ours[0], theirs[0], theirs[0] / ours[0])),
                *(f"{value:,.0f}" for value in (ours[1], theirs[1])),
            )


if __name__ == "__main__":
    print_table(
        ["table", "file, MB", "CPU s", "pandas, CPU s", "speed-up", "peak MB", "pandas, peak MB"],
        chain(
            rows_of_results(USUAL, 3), rows_of_results([] if "--usual" in sys.argv else TENFOLD, 1)
        ),
    )
