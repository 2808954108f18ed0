"""Processor time and peak memory of `analyze`, `select --out` and `predict` on long tables.

Each command runs in a new process, with start-up and the page. The peer is one plain scan of the
same file with PyArrow's streaming reader. The tables are written once, into a cache folder.

    python -m benchmarks.long_tables [COMMAND...] [MILLIONS OF ROWS...]
"""

import contextlib
import io
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from benchmarks.harness import in_new_process, peak_bytes, print_table

FOLDER = Path(gettempdir(), "infolens-long-tables")
FORMATS = ("csv", "parquet")
SHORT_ROWS = 200_000
PART_ROWS = 500_000


def rows_of(start, count):
    """Thirteen columns: an ID, a date, six fractions, two counts, two categories and the label."""
    import numpy as np
    import pyarrow as pa

    rng = np.random.default_rng(start)
    x, visits, plan = (
        rng.normal(size=(6, count)),
        rng.poisson(4, count),
        rng.integers(4, size=count),
    )
    odds = x[0] + x[1] * x[2] + 0.3 * visits - plan - 1
    columns = {
        "order_id": start + np.arange(count),
        "day": np.datetime64("2022-01-01") + rng.integers(1000, size=count),
        **{f"x{at}": values.round(5) for at, values in enumerate(x)},
        "visits": visits,
        "age": rng.integers(18, 90, count),
        "plan": pa.array(["free", "basic", "plus", "premium"]).take(plan),
        "city": pa.array([f"city {at}" for at in range(50)]).take(rng.integers(50, size=count)),
        "label": pa.array(["no", "yes"]).take((rng.logistic(size=count) < odds).astype(int)),
    }
    return pa.table(columns)


def table_file(rows, suffix):
    """The path of a table of so many `rows`, which is written if it is not there yet."""
    if not (path := FOLDER / f"{rows}.{suffix}").exists():
        in_new_process(write, path, rows)
    return path


def write(path, rows):
    from pyarrow import csv, parquet

    from infolens.core.files import replacing

    FOLDER.mkdir(exist_ok=True)
    schema = rows_of(0, 1).schema
    plain = csv.WriteOptions(quoting_style="none")
    with replacing(path) as scratch:
        if path.suffix == ".csv":
            writer = csv.CSVWriter(scratch, schema, write_options=plain)
        else:
            writer = parquet.ParquetWriter(scratch, schema)
        with writer:
            for start in range(0, rows, PART_ROWS):
                writer.write_table(rows_of(start, min(PART_ROWS, rows - start)))


def plain_scan(path):
    """The processor seconds that PyArrow takes to pass over every batch."""
    from pyarrow import csv, parquet

    start = time.process_time()
    is_text = path.suffix == ".csv"
    for _ in csv.open_csv(path) if is_text else parquet.ParquetFile(path).iter_batches():
        pass
    return time.process_time() - start


def command(*arguments):
    """The processor seconds and the peak bytes of a process that runs one command."""
    from infolens.cli.app import app

    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        assert not app(list(map(str, arguments)), standalone_mode=False)
    return time.process_time(), peak_bytes()


def analyze(path, scratch):
    return in_new_process(command, "analyze", path, "--out", scratch / "report.html")


def select(path, scratch):
    return in_new_process(command, "select", path, "--out", scratch / f"selected{path.suffix}")


def predict(path, scratch):
    if not (model := scratch / "quick.model").exists():
        training = table_file(SHORT_ROWS, "parquet")
        in_new_process(command, "analyze", training, "--effort", "quick", "--save-model", model)
    return in_new_process(command, "predict", model, path, "--out", scratch / f"out{path.suffix}")


def measure(job, suffix, lengths):
    with TemporaryDirectory() as scratch:
        short_seconds, peak = job(table_file(SHORT_ROWS, suffix), Path(scratch))
        yield (
            job.__name__,
            suffix,
            f"{SHORT_ROWS:,}",
            f"{short_seconds:.1f}",
            "",
            "",
            f"{peak / 1e6:,.0f}",
            "",
        )
        first_peak = None
        for rows in lengths:
            path = table_file(rows, suffix)
            seconds, peak = job(path, Path(scratch))
            scan, first_peak = in_new_process(plain_scan, path), first_peak or peak
            times = f"{seconds:.1f}", f"{scan:.1f}", f"{(seconds - short_seconds) / scan:.1f}"
            memory = f"{peak / 1e6:,.0f}", f"{peak / first_peak:.2f}"
            yield job.__name__, suffix, f"{rows:,}", *times, *memory


if __name__ == "__main__":
    known = {job.__name__: job for job in (analyze, select, predict)}
    jobs = [known[word] for word in sys.argv[1:] if word in known] or known.values()
    millions = [float(word) for word in sys.argv[1:] if word not in known] or (2, 20)
    lengths = [int(each * 10**6) for each in millions]
    header = ["command", "format", "rows", "seconds", "plain scan, seconds", "extra time, in scans"]
    rows = (row for job in jobs for f in FORMATS for row in measure(job, f, lengths))
    print_table([*header, "peak MB", "growth of memory"], rows)
