"""A search of all three families on two local Dask workers, interrupted and then finished."""

import json
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.harness import print_table

ONLY_HERE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SEARCH = ["--size", 16, "--max-samples", 600, "--trials", 12, "--json"]
CANDIDATES = ["--representation", "rgb", "--representation", "dct"]
TRIALS_BEFORE_INTERRUPTING = 25


@contextmanager
def started(module, *arguments, **options):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def local_scheduler(folder):
    """Its process and its address."""
    file = folder / "scheduler.json"
    options = [*ONLY_HERE, "--port", 0, "--scheduler-file", file]
    with started("distributed.cli.dask_scheduler", *options, stderr=subprocess.DEVNULL) as process:
        while not (file.exists() and file.read_text().rstrip().endswith("}")):
            time.sleep(0.2)
        yield process, json.loads(file.read_text())["address"]


def local_worker(address, folder):
    """A worker with one thread."""
    options = [address, *ONLY_HERE, "--nthreads", 1, "--no-nanny", "--local-directory", folder]
    return started("distributed.cli.dask_worker", *options, stderr=subprocess.DEVNULL)


def recorded_trials(study):
    journal = study / "trials.log"
    return journal.read_text().count('"params"') if journal.exists() else 0


def main(images):
    # A benchmark that began in the background would pass its deafness to Ctrl-C on.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with (
        TemporaryDirectory() as folder,
        local_scheduler(Path(folder)) as (_, address),
        local_worker(address, folder),
        local_worker(address, folder),
    ):
        study = Path(folder, "study")
        command = ["search", images, "--study", study, "--scheduler", address, *SEARCH, *CANDIDATES]
        with started("infolens", *command) as search:
            while recorded_trials(study) < TRIALS_BEFORE_INTERRUPTING and search.poll() is None:
                time.sleep(0.5)
            search.send_signal(signal.SIGINT)
            assert search.wait() == 130, "the first run did not end by its interruption"
        print(f"Interrupted after {recorded_trials(study)} trials.")
        with started("infolens", *command, stdout=subprocess.PIPE) as search:
            trials = pd.DataFrame(json.loads(search.communicate()[0])["trials"])
        assert recorded_trials(study) == len(trials), "a trial was run twice"
    print_table(
        ["family", "trials", "failed", "best validation loss, nats"],
        (
            [family, len(rows), rows["failure"].count(), f"{rows['validation_loss'].min():.3f}"]
            for family, rows in trials.groupby("family")
        ),
    )


if __name__ == "__main__":
    main(sys.argv[1])
