"""Time and peak memory of reading long and wide CSV files, against pandas.read_csv.

Run `python -m benchmarks.table_reading`.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import in_new_process, peak_bytes, print_table, timed

TABLES = [("fractions", 100_000, 100), ("mixed", 100_000, 100), ("fractions", 200, 10_000)]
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
    from pyarrow import csv

    from infolens.data.tables.reading import read_table

    def arrow_alone(path):
        """What the library that cuts our cells takes with none of our checks."""
        return csv.read_csv(path, csv.ReadOptions(use_threads=False)).to_pandas(use_threads=False)

    read = {"infolens": read_table, "pandas": pd.read_csv, "Arrow": arrow_alone}[reader]
    seconds, _ = timed(lambda: read(path), clock=time.process_time)
    return seconds, peak_bytes() / 1e6


def best_runs(readers, path, repeats):
    """Each reader's least time and memory. They take turns, since the machine's speed varies."""
    runs = [[in_new_process(measure, name, path) for name in readers] for _ in range(repeats)]
    return np.min(runs, axis=0)


def rows_of_results(tables, repeats):
    for kind, rows, columns in tables:
        with TemporaryDirectory() as folder:
            write_csv(path := Path(folder) / "table.csv", kind, rows, columns)
            readers = ["infolens", "pandas", *(["Arrow"] if rows > columns else [])]
            ours, theirs, *arrow = best_runs(readers, path, repeats)
            yield (
                f"{rows:,} x {columns:,}, {kind}",
                f"{path.stat().st_size / 1e6:,.0f}",
                *(f"{value:.2f}" for value in (ours[0], theirs[0], theirs[0] / ours[0])),
                f"{theirs[0] / arrow[0][0]:.2f}" if arrow else "",
                *(f"{value:,.0f}" for value in (ours[1], theirs[1])),
            )


if __name__ == "__main__":
    times = ["CPU s", "pandas, CPU s", "speed-up", "speed-up of Arrow alone"]
    print_table(
        ["table", "file, MB", *times, "peak MB", "pandas, peak MB"],
        rows_of_results(TABLES, repeats=2),
    )
