"""The paper's experiment at CPU scale: fully train every candidate, and record the losses.

Every candidate gets the same designs. The one with its best validation loss is then repeated
with more seeds. Finished rows are never trained again, so the command resumes and extends.

    python -m benchmarks.full_training [--seeds N] [--workers N] [TASK ...]
"""

import argparse
from collections import deque

import pandas as pd

from benchmarks.tasks import DESIGNS, HELD_OUT, LOSSES, TUNING, load_task
from infolens.representations.candidates import usable_candidates
from infolens.studies.search.executors.local import run_in_processes
from infolens.studies.search.trial import Job, Success, run_trial

KEY = ["family", "candidate", "design", "seed"]
HEADER = ",".join(["task", *KEY, "validation_loss", "test_loss", "epochs"])


def recorded(task):
    return pd.read_csv(LOSSES).query("task == @task")


def train(task, data, wanted, workers):
    """Train those of the `wanted` keys that the table lacks."""
    done = set(recorded(task)[KEY].itertuples(index=False, name=None))
    keys = {
        Job(candidate, *DESIGNS[family][design], seed, "cpu"): (family, candidate, design, seed)
        for family, candidate, design, seed in wanted
        if (family, candidate, design, seed) not in done
    }
    for job, result in run_in_processes(run_trial, data, deque(keys), workers=workers, threads=1):
        if not isinstance(result, Success):
            raise SystemExit(f"{task}, {keys[job]}: {result.reason}")
        losses = (f"{loss:.5f}" for loss in (result.model.validation_loss, result.model.test_loss))
        row = ",".join(map(str, (task, *keys[job], *losses, result.epochs)))
        with LOSSES.open("a") as table:
            print(row, file=table)
        print(row, flush=True)


def complete(task, seeds, workers):
    data = load_task(task)
    candidates, _ = usable_candidates(None, data.images.shape[-1])
    first_round = [
        (family, candidate, design, 0)
        for family, designs in DESIGNS.items()
        for candidate in candidates
        for design in range(len(designs))
    ]
    train(task, data, first_round, workers)
    tried = recorded(task).query("seed == 0")
    best = tried.loc[tried.groupby(["family", "candidate"])["validation_loss"].idxmin()]
    repeats = [
        (r.family, r.candidate, r.design, s) for s in range(seeds) for r in best.itertuples()
    ]
    train(task, data, repeats, workers)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=TUNING + HELD_OUT)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    if not LOSSES.exists():
        LOSSES.write_text(HEADER + "\n")
    for name in options.tasks:
        complete(name, options.seeds, options.workers)
    print(f"{len(pd.read_csv(LOSSES)):,} networks are in {LOSSES.name}.")
