"""Every score of every candidate on the benchmark's tasks, and what the scoring cost.

They are kept in results/scores.csv, so the benchmark resumes. After a change to the score, delete
that file. Times are processor seconds.
"""

import time
from functools import partial

import pandas as pd

from benchmarks.harness import timed
from benchmarks.tasks import DESIGNS, LOSSES, load_task
from infolens.networks.experiment import run_experiment
from infolens.networks.schedules import Schedule
from infolens.studies.ranking.compare import compare
from infolens.studies.ranking.problems import problem_without_test_rows

SCORES = LOSSES.with_name("scores.csv")
cpu_timed = partial(timed, clock=time.process_time)


def training_seconds(task, data):
    """To train each candidate once in each family: the recorded epochs, at today's pace."""
    runs = pd.read_csv(LOSSES).query("task == @task and seed == 0")
    # An epoch's time follows the input's shape, which only one candidate changes.
    shaped_like = runs["candidate"].where(runs["candidate"] == "dct-channels", "rgb")
    total = 0.0
    for (family, design, name), epochs in runs.groupby(["family", "design", shaped_like])["epochs"]:
        architecture, rate = DESIGNS[family][design]
        run = partial(run_experiment, data, name, architecture, seed=0, device="cpu")
        _, one, four = (cpu_timed(partial(run, Schedule(rate, e)))[0] for e in (1, 1, 4))
        total += (one + (epochs - 1) * (four - one) / 3).sum() / len(DESIGNS[family])
    return total


def score(problem, effort, seed):
    """A row for each family and candidate."""
    run = partial(compare, problem, None, list(DESIGNS), device="cpu", random_state=seed)
    seconds, comparison = cpu_timed(partial(run, effort=effort))
    omi_seconds, _ = cpu_timed(partial(run, score="omi"))
    table = comparison.table
    return pd.DataFrame(
        {
            "seed": seed,
            "family": table["family"],
            "candidate": table["name"],
            "rank": table["rank"],
            "usable": table["information"],
            **{
                model: [comparison.omis[name][model].score for name in table["name"]]
                for model in ("linear", "conv")
            },
            "advised": table["name"] == table["family"].map(comparison.recommended),
            "seconds": seconds,
            "omi_seconds": omi_seconds,
        }
    )


def scores_of(tasks, effort, seeds):
    """The scores with the first so many `seeds`. Those that the file lacks are measured."""
    for task in tasks:
        missing = set(range(seeds))
        if SCORES.exists():
            missing -= set(pd.read_csv(SCORES).query("task == @task and effort == @effort")["seed"])
        if not missing:
            continue
        print(f"Scoring {task} at {effort} effort", flush=True)
        data = load_task(task)
        about = {"task": task, "effort": effort, "training_seconds": training_seconds(task, data)}
        for seed in sorted(missing):
            rows = score(problem_without_test_rows(data), effort, seed).assign(**about)
            rows.to_csv(
                SCORES, mode="a", header=not SCORES.exists(), index=False, float_format="%.4g"
            )
    return pd.read_csv(SCORES).query("task in @tasks and effort == @effort and seed < @seeds")
