"""Does the candidate that a score ranks first train best? Scores against the table of losses.

    python -m benchmarks.recommendation [--effort NAME] [--tuning]

Each task's scores are kept in results/scores.csv, so the command resumes. After a change to the
score, delete that file. Everything runs on one thread, and costs are ratios of processor time.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from benchmarks.agreement import agreement, mean_losses, regret
from benchmarks.harness import print_table, timed
from benchmarks.recommendation_plot import draw
from benchmarks.tasks import DESIGNS, HELD_OUT, LOSSES, TUNING, load_task
from infolens.networks.experiment import run_experiment
from infolens.networks.schedules import Schedule
from infolens.report.document import Chart
from infolens.report.figures import save_chart
from infolens.scoring.compare import compare
from infolens.scoring.problems import problem_without_test_rows
from infolens.scoring.racing import EFFORTS

SCORES = LOSSES.with_name("scores.csv")
PLOT = Path(__file__).parents[1] / "docs" / "images" / "recommendation.png"
# What one might guess without data: pixels, then colour spaces, then ever less local maps.
FIXED_ORDER = [
    *("rgb", "ycbcr", "lab", "prec", "zca", "block-dct", "dct-channels", "haar", "dct"),
    *("shuffle", "block-dct+std", "dct+std"),
]
cpu_timed = partial(timed, clock=time.process_time)


def training_seconds(task, data):
    """To train each candidate once in each family: the recorded epochs, at today's pace."""
    first_runs = pd.read_csv(LOSSES).query("task == @task and seed == 0")
    total = 0.0
    for (family, design), runs in first_runs.groupby(["family", "design"]):
        architecture, rate = DESIGNS[family][design]
        run = partial(run_experiment, data, "rgb", architecture, seed=0, device="cpu")
        _, one, four = (cpu_timed(partial(run, Schedule(rate, e)))[0] for e in (1, 1, 4))
        seconds = one + (runs["epochs"] - 1) * (four - one) / 3
        total += seconds.sum() / len(DESIGNS[family])
    return total


def score_task(task, effort):
    data = load_task(task)
    training = training_seconds(task, data)
    run = partial(compare, problem_without_test_rows(data), None, list(DESIGNS), device="cpu")
    seconds, comparison = cpu_timed(partial(run, effort=effort))
    omi_seconds, _ = cpu_timed(partial(run, score="omi"))
    table = comparison.table
    return pd.DataFrame(
        {
            "effort": effort,
            "task": task,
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
            "training_seconds": training,
        }
    )


def scores_of(tasks, effort):
    for task in tasks:
        known = SCORES.exists() and len(
            pd.read_csv(SCORES).query("task == @task and effort == @effort")
        )
        if not known:
            print(f"Scoring {task} at {effort} effort", flush=True)
            rows = score_task(task, effort)
            rows.to_csv(
                SCORES, mode="a", header=not SCORES.exists(), index=False, float_format="%.4g"
            )
    return pd.read_csv(SCORES).query("task in @tasks and effort == @effort")


def repeated_runs(task, family, column="test_loss"):
    """Each candidate's losses with its best design, one for each seed."""
    runs = pd.read_csv(LOSSES).query("task == @task and family == @family")
    best = runs[runs.groupby(["candidate", "design"])["seed"].transform("size") > 1]
    return {name: seeds.tolist() for name, seeds in best.groupby("candidate")[column]}


def judge(scores):
    """A row for each task, family and way of ordering the candidates."""
    rows = []
    for (task, family), cell in scores.groupby(["task", "family"], sort=False):
        losses = repeated_runs(task, family)
        # Rotations share one linear OMI. Such ties fall back on the fixed order.
        cell = cell.set_index("candidate").loc[[name for name in FIXED_ORDER if name in losses]]
        keys = {
            "usable information": cell["rank"],
            "linear OMI": -cell["linear"],
            "convolutional OMI": -cell["conv"],
            "fixed order": 0 * cell["rank"],
            "full training's validation loss": mean_losses(
                repeated_runs(task, family, "validation_loss")
            ),
        }
        means, advised = mean_losses(losses), cell["advised"].idxmax()
        for score, key in keys.items():
            order = key.sort_values(kind="stable").index.tolist()
            about = {"task": task, "family": family, "score": score, "first": order[0]}
            verdict = {"advised": advised, "gain": 1 - means[advised] / means["rgb"]}
            verdict["advice_regret"] = regret(losses, advised)
            rows.append(about | verdict | agreement(losses, order))
    return pd.DataFrame(rows)


def share_right(rows):
    return f"{rows['right'].sum() / rows['pairs'].sum():.1%}"


def report(title, scores):
    judged, once = judge(scores), scores.drop_duplicates("task")
    cost = once[["seconds", "omi_seconds"]].sum() / once["training_seconds"].sum()
    costs = dict.fromkeys(("linear OMI", "convolutional OMI"), f"{cost['omi_seconds']:.2f}")
    costs |= {"usable information": f"{cost['seconds']:.2f}", "fixed order": "0"}
    print_table(
        (title, "clear pairs right", *DESIGNS, "tau", "mean regret", "worst regret", "cost"),
        (
            (
                score,
                f"{rows['right'].sum()} of {rows['pairs'].sum()}, {share_right(rows)}",
                *(share_right(rows[rows["family"] == family]) for family in DESIGNS),
                f"{rows['tau'].mean():.2f}",
                f"{rows['regret'].mean():.1%}",
                f"{rows['regret'].max():.1%}",
                costs.get(score, "> 1"),
            )
            for score, rows in judged.groupby("score", sort=False)
        ),
    )
    print_table(
        ("task", "family", "clear pairs right", "first", "regret", "verdict", "loss saved on rgb"),
        (
            (r.task, r.family, f"{r.right} of {r.pairs}", r.first, f"{r.regret:.1%}", *verdict(r))
            for r in judged.query("score == 'usable information'").itertuples()
        ),
    )
    advice = judged["advice_regret"]
    print(f"\nFollowing the verdict: mean regret {advice.mean():.1%}, worst {advice.max():.1%}.")


def verdict(row):
    return ("keep rgb", "") if row.advised == "rgb" else (f"use {row.advised}", f"{row.gain:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effort", choices=EFFORTS, default="normal")
    parser.add_argument("--tuning", action="store_true", help="leave the held-out tasks alone")
    options = parser.parse_args()
    torch.set_num_threads(1)
    threadpool_limits(1)
    if options.effort == "normal" or options.tuning:
        report("tuning tasks", scores_of(TUNING, options.effort))
    if not options.tuning:
        held_out = scores_of(HELD_OUT, options.effort)
        report("held-out tasks", held_out)
        if options.effort == "normal":
            losses = {key: repeated_runs(*key) for key, _ in held_out.groupby(["task", "family"])}
            save_chart(Chart(partial(draw, held_out, losses), "", 9, 7.5), PLOT)
