"""Time and peak memory of the whole `infolens analyze`, on wide tables and on folders of images.

Start-up, reading and writing the page are all included. The peer only reads the same input, with
pandas or a Pillow loop, in a new process too.
"""

import contextlib
import io
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import in_new_process, peak_bytes, print_table, timed

WIDE_TABLES = [(200, 10_000), (200, 100_000)]
FOLDERS = [5_000, 50_000]
# Training takes the same time for both folders, since it sees a sample of 4,000.
IMAGE_OPTIONS = ["--family", "dense", "--representation", "rgb", "--representation", "dct"]


def analyze(path, options):
    from infolens.cli.app import app

    arguments = ["analyze", str(path), "--out", str(path.with_name("report.html")), *options]
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        assert not app(arguments, standalone_mode=False)
    return peak_bytes()


def only_read(path):
    if path.is_dir():
        from benchmarks.image_reading import pillow_loop

        pillow_loop(path)
    else:
        import pandas as pd

        pd.read_csv(path)
    return peak_bytes()


def measure(path, options=()):
    """Seconds and peak bytes of the command, and then of the peer."""
    ours = timed(lambda: in_new_process(analyze, path, options))
    return (*ours, *timed(lambda: in_new_process(only_read, path)))


def table(shape):
    from benchmarks.table_reading import write_csv

    with TemporaryDirectory() as scratch:
        write_csv(path := Path(scratch, "table.csv"), "fractions", *shape)
        return f"table, {shape[0]:,} × {shape[1]:,}", measure(path)


def folder(count):
    from benchmarks.image_reading import write_folder
    from infolens.api.loading import load_image_set

    with TemporaryDirectory() as scratch:
        views = load_image_set(example="lanes", size="native", max_samples=500).images
        write_folder(path := Path(scratch, "images"), count, views, scale=1)
        return f"folder, {count:,} images", measure(path, IMAGE_OPTIONS)


def rows():
    for pair in [map(table, WIDE_TABLES), map(folder, FOLDERS)]:
        usual = None
        for name, (seconds, peak, peer_seconds, peer_peak) in pair:
            growth = f"{seconds / usual[0]:.1f}, {peak / usual[1]:.1f}" if usual else ""
            usual = seconds, peak
            ratios = f"{seconds / peer_seconds:.1f}, {peak / peer_peak:.1f}"
            yield name, f"{seconds:.0f}", f"{peak / 1e6:,.0f}", growth, ratios


if __name__ == "__main__":
    header = ["input", "seconds", "peak MB", "growth: time, memory", "over reading: time, memory"]
    print_table(header, rows())
