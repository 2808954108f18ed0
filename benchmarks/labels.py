"""Finding flipped labels by pointwise information, beside cleanlab on the same probabilities."""

from dataclasses import replace

import numpy as np
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from sklearn.metrics import roc_auc_score

from benchmarks.harness import data_file, print_table
from infolens.datasets.examples.loading import load_example
from infolens.datasets.images.loading import load_images
from infolens.datasets.splits import fold_rows
from infolens.scoring.candidates import resolve_candidates
from infolens.scoring.engine import FOLDS, cross_validate
from infolens.scoring.families.table import FAMILIES
from infolens.scoring.learners import make_learner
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
    form = resolve_candidates(candidate, problem)[0][candidate]
    learner = make_learner(problem, form, FAMILIES[family], "auto", 0)
    held_out = cross_validate(learner, fold_rows(target, FOLDS), target)
    ours, probabilities = held_out.pointwise, np.exp(held_out.predictions)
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
