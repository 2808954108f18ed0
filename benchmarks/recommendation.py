"""Does the candidate that a score ranks first train best? Scores against the table of losses.

    python -m benchmarks.recommendation [--effort NAME] [--seeds N] [--tuning | TASK ...]

Every task is scored once with each seed, on one thread. All seeds share the task's split.
"""

import argparse
from collections import Counter
from functools import cache, partial
from pathlib import Path

import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from benchmarks.agreement import agreement, clear_pairs, mean_losses, regret
from benchmarks.harness import print_table
from benchmarks.recommendation_plot import draw
from benchmarks.recommendation_scores import scores_of
from benchmarks.tasks import DESIGNS, HELD_OUT, LOSSES, TUNING
from infolens.report.document import Chart
from infolens.report.figures import save_chart
from infolens.studies.ranking.race import EFFORTS

PLOT = Path(__file__).parents[1] / "docs" / "images" / "recommendation.png"
# What one might guess without data: pixels, then colour spaces, then ever less local maps.
FIXED_ORDER = [
    *("rgb", "ycbcr", "lab", "prec", "zca", "block-dct", "dct-channels", "haar", "dct"),
    *("shuffle", "block-dct+std", "dct+std"),
]
USABLE = "usable information"


@cache
def repeated_runs(task, family, column="test_loss"):
    """Each candidate's losses with its best design, one for each seed."""
    runs = pd.read_csv(LOSSES).query("task == @task and family == @family").sort_values("seed")
    best = runs[runs.groupby(["candidate", "design"])["seed"].transform("size") > 1]
    return {name: seeds.tolist() for name, seeds in best.groupby("candidate")[column]}


def judge(scores):
    """A row for each task, family, seed and way of ordering the candidates."""
    rows = []
    for (task, family, seed), cell in scores.groupby(["task", "family", "seed"], sort=False):
        losses = repeated_runs(task, family)
        validation = pd.DataFrame(repeated_runs(task, family, "validation_loss"))
        # Rotations share one linear OMI. Such ties fall back on the fixed order.
        cell = cell.set_index("candidate").loc[[name for name in FIXED_ORDER if name in losses]]
        keys = {
            USABLE: cell["rank"],
            "linear OMI": -cell["linear"],
            "convolutional OMI": -cell["conv"],
            "fixed order": 0 * cell["rank"],
            "full training, one seed": validation.iloc[seed % len(validation)],
            "full training, all seeds": validation.mean(),
        }
        means, advised = mean_losses(losses), cell["advised"].idxmax()
        verdict = {
            "advised": advised,
            "saved": 1 - means[advised] / means["rgb"],
            "clearly": (advised, "rgb") in clear_pairs(losses),
            "advice_regret": regret(losses, advised),
        }
        for score, key in keys.items():
            order = key.sort_values(kind="stable").index.tolist()
            about = {"task": task, "family": family, "score": score}
            rows.append(about | verdict | agreement(losses, order))
    return pd.DataFrame(rows)


def share_right(rows):
    pairs = rows["pairs"].sum()
    return f"{rows['right'].sum() / pairs:.1%}" if pairs else "none is clear"


def print_scores(judged, scores):
    once = scores.drop_duplicates(["task", "seed"])
    cost = once[["seconds", "omi_seconds"]].sum() / once["training_seconds"].sum()
    costs = dict.fromkeys(("linear OMI", "convolutional OMI"), f"{cost['omi_seconds']:.2f}")
    costs |= {USABLE: f"{cost['seconds']:.2f}", "fixed order": "0"}
    print_table(
        ("score", "clear pairs right", *DESIGNS, "tau", "mean regret", "worst regret", "cost"),
        (
            (
                score,
                share_right(rows),
                *(share_right(rows[rows["family"] == family]) for family in DESIGNS),
                f"{rows['tau'].mean():.2f}",
                f"{rows['regret'].mean():.1%}",
                f"{rows['regret'].max():.1%}",
                costs.get(score, "> 1"),
            )
            for score, rows in judged.groupby("score", sort=False)
        ),
    )


def print_tasks(ours):
    print_table(
        ("task", "family", "clear pairs right", "mean regret", "verdicts, with the loss saved"),
        (
            (task, family, share_right(rows), f"{rows['regret'].mean():.1%}", verdicts(rows))
            for (task, family), rows in ours.groupby(["task", "family"], sort=False)
        ),
    )
    changes = ours.query("advised != 'rgb'").drop_duplicates(["task", "family", "advised"])
    print(
        f"\nOf {len(changes)} different verdicts against rgb, {(changes['saved'] > 0).sum()} "
        f"lower the loss, and {changes['clearly'].sum()} do so clearly."
    )
    advice = ours["advice_regret"]
    print(f"Following the verdict: mean regret {advice.mean():.1%}, worst {advice.max():.1%}.")


def verdicts(rows):
    said = Counter(
        "keep rgb" if row.advised == "rgb" else f"use {row.advised} ({row.saved:.1%})"
        for row in rows.itertuples()
    )
    return "; ".join(f"{count}× {verdict}" for verdict, count in said.most_common())


def report(scores):
    judged = judge(scores)
    print_scores(judged, scores)
    ours = judged[judged["score"] == USABLE]
    print(f"\nThere are {ours.drop_duplicates(['task', 'family'])['pairs'].sum()} clear pairs.")
    print_tasks(ours)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=HELD_OUT)
    parser.add_argument("--tuning", action="store_true", help="judge on the tuning tasks instead")
    parser.add_argument("--effort", choices=EFFORTS, default="normal")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    torch.set_num_threads(1)
    threadpool_limits(1)
    tasks = TUNING if options.tuning else options.tasks
    scores = scores_of(tasks, options.effort, options.seeds)
    report(scores)
    if options.effort == "normal" and tasks == HELD_OUT:
        losses = {key: repeated_runs(*key) for key, _ in scores.groupby(["task", "family"])}
        save_chart(Chart(partial(draw, scores.query("seed == 0"), losses), "", 9, 12), PLOT)
