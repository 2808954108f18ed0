"""Finding flipped labels by pointwise information, beside cleanlab on the same probabilities."""

from dataclasses import replace

import numpy as np
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from sklearn.metrics import roc_auc_score

from benchmarks.harness import data_file, print_table
from infolens.core.progress import silent
from infolens.datasets.examples.loading import load_example
from infolens.datasets.images.loading import load_images
from infolens.scoring.candidates import resolve_candidates
from infolens.scoring.codes import blind_guess, calibrated
from infolens.scoring.examples import example_table, out_of_fold
from infolens.scoring.learners import make_learner
from infolens.scoring.probes import PROBES
from infolens.scoring.problems import image_problem, problem_from_arrays

METHODS = ("self_confidence", "normalized_margin")


def landsat():
    table = pd.read_csv(data_file("landsat-train.csv.gz"))
    labels = table.pop("target")
    return problem_from_arrays(table, labels, "classification", None, 0)[0]


def aurocs(problem, candidate, family):
    """Flip a tenth of the labels, and see how well each score ranks those first."""
    rng = np.random.default_rng(0)
    rows, classes = np.arange(len(problem.target)), len(problem.target.classes)
    flipped = rng.permutation(rows) < len(rows) // 10
    labels = (problem.target.values + flipped * rng.integers(1, classes, len(rows))) % classes
    target = replace(problem.target, values=labels)
    problem = replace(problem, target=target)
    encode = resolve_candidates(candidate, problem)[0][candidate]
    learner = make_learner(problem, encode, PROBES[family], "auto", 0)
    logits, guess = out_of_fold(learner, target, None, 0, silent), blind_guess(target)
    ours = example_table(logits, guess, target, rows, "bits").sort_values("row")["information"]
    probabilities = np.exp(calibrated(logits, guess, target))
    theirs = (get_label_quality_scores(labels, probabilities, method=name) for name in METHODS)
    return [f"{roc_auc_score(flipped, -scores):.4f}" for scores in (ours, *theirs)]


if __name__ == "__main__":
    tasks = {
        "CIFAR-10": (image_problem(load_images(data_file("cifar10.zip"))), "rgb", "conv"),
        "Landsat": (landsat(), "standardised", "tree"),
        "digits": (image_problem(load_example("digits")), "rgb", "conv"),
    }
    print_table(
        ("data", "model", "infolens", "cleanlab, its default", "cleanlab, margin"),
        ((name, task[2], *aurocs(*task)) for name, task in tasks.items()),
    )
