"""Trials a minute with two single-threaded workers against one. It needs two idle cores.

Both run the same search, and so train the very same networks. The clock covers proposing,
training and recording trials. It is read once from the launch of the workers, and once from the
second result, which leaves out the seconds in which they load PyTorch.
"""

import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import print_table
from infolens.api.loading import load_image_set
from infolens.studies.search.executors.local import run_in_processes
from infolens.studies.search.run import run_trials
from infolens.studies.search.study.folder import open_study
from infolens.studies.search.study.records import Settings
from infolens.studies.search.trial import run_trial

SETTINGS = Settings(["dct", "rgb"], ["dense"], top=None, sampler="gp-hedge", seed=0)


def finishing_times(data, workers, trials):
    """The seconds from the launch at which each trial was recorded, and the trials' losses."""
    executor = partial(run_in_processes, run_trial, workers=workers, threads=1)
    clock = []

    def note_time(*progress):
        clock.append(time.perf_counter())

    with (
        TemporaryDirectory() as folder,
        open_study(Path(folder), data, SETTINGS) as study,
    ):
        study.begin(scores=(), notes=())
        run_trials(study, trials, "cpu", executor, note_time)
    losses = sorted(trial.validation_loss for trial in study.trials)
    return [moment - clock[0] for moment in clock[1:]], losses


def main(trials=22):
    data = load_image_set(example="lanes", size=32, max_samples=1200)
    (one, losses), (two, same) = (finishing_times(data, workers, trials) for workers in (1, 2))
    assert losses == same, "the two searches trained different networks"
    spans = {
        "from the launch": lambda times: len(times) / times[-1],
        "from the second result": lambda times: (len(times) - 2) / (times[-1] - times[1]),
    }
    print(f"{len(one)} trials took {one[-1]:.0f} s with one worker and {two[-1]:.0f} s with two.")
    print_table(
        ["trials a minute", "one worker", "two workers", "ratio"],
        (
            [name, f"{60 * rate(one):.1f}", f"{60 * rate(two):.1f}", f"{rate(two) / rate(one):.2f}"]
            for name, rate in spans.items()
        ),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
