"""The ranking against independently trained networks, and its cost against full training.

Everything runs on one thread, and times are processor seconds.
"""

import json
import time

import torch
from threadpoolctl import threadpool_limits

from benchmarks.agreement import agreement
from benchmarks.harness import data_file, print_table, timed
from benchmarks.tasks import DESIGNS
from infolens.api.loading import load_image_set
from infolens.kinds.image.loading import load_images
from infolens.studies.ranking.compare import compare
from infolens.studies.ranking.problems import image_problem
from infolens.studies.search.trial import Job, run_trial

REFERENCE = json.loads(data_file("reference-losses.json").read_text())


def against_the_reference(task, data):
    """A row for each family, and the seconds that scoring both took."""
    candidates = list(REFERENCE[task]["dense"])
    seconds, comparison = timed(
        lambda: compare(image_problem(data), candidates), clock=time.process_time
    )
    rows = []
    for family, losses in REFERENCE[task].items():
        order = comparison.table.query("family == @family")["name"].tolist()
        found = agreement(losses, order)
        pairs = f"{found['right']} of {found['pairs']}"
        rows.append((task, family, order[0], f"{found['regret']:.1%}", pairs))
    return rows, seconds


def train_each_once(task, data):
    """Seconds to train the reference's own two networks on each candidate."""
    start = time.process_time()
    for family, losses in REFERENCE[task].items():
        for candidate in losses:
            run_trial(data, Job(candidate, *DESIGNS[family][0]))
    return time.process_time() - start


if __name__ == "__main__":
    torch.set_num_threads(1)
    threadpool_limits(1)
    warm_up = load_image_set(example="digits", max_samples=60)
    run_trial(warm_up, Job("rgb", *DESIGNS["conv"][0]))
    rankings, costs = [], []
    for task in REFERENCE:
        data = load_images(data_file(f"{task}.zip"), size=32)
        rows, scoring = against_the_reference(task, data)
        training = train_each_once(task, data)
        rankings += rows
        costs.append((task, f"{scoring:.0f}", f"{training:.0f}", f"{scoring / training:.2f}"))
    print_table(("task", "family", "ranked first", "regret", "clear pairs right"), rankings)
    print_table(("task", "scoring, s", "training each once, s", "ratio"), costs)
