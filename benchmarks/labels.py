"""Suspect labels on people's real mistakes, and on outcomes that are merely hard to predict.

python -m benchmarks.labels mistakes|outcomes
"""

import json
import sys

import numpy as np
import pandas as pd

import infolens as il
from benchmarks.harness import data_file, print_table
from benchmarks.wild import file_of, truth
from infolens.analysis.images.backbone_choice import DEFAULT_BACKBONES, start_trials
from infolens.api.loading import load_image_set
from infolens.core.progress import silent
from infolens.studies.ranking.problems import image_folds, image_problem

OUTCOMES = "MedExp", "flights", "NMES1988", "rwm5yr", "colon_trial"


def mistakes():
    """On 4,000 images of CIFAR-10N. The rule was tuned on the even ones, with DINOv2-small."""
    from cleanlab.filter import find_label_issues

    data = load_image_set(data_file("cifar10n.zip"))
    clean = pd.read_csv(data_file("cifar10n-truth.csv.gz"), index_col="file")["clean_label"]
    labels = data.target.values
    wrong = np.array(data.target.classes)[labels] != clean[list(data.files)].to_numpy()
    trials, _ = start_trials(DEFAULT_BACKBONES, False, data, "auto", silent)
    for model in trials.frozen_models(image_problem(data), image_folds(data, 0)):
        ours = model.held_out.mistakes
        theirs = find_label_issues(labels, np.exp(model.held_out.predictions), n_jobs=1)
        estimate = "none" if ours.chances is None else f"{ours.chances.mean():.1%}"
        for method, suspect in (("infolens", ours.suspect), ("cleanlab", theirs)):
            yield (
                model.name,
                method,
                suspect.sum(),
                f"{(wrong & suspect).sum() / max(suspect.sum(), 1):.0%}",
                f"{_f1(suspect, wrong):.2f}",
                f"{_f1(suspect[1::2], wrong[1::2]):.2f}",
                f"{estimate} for {wrong.mean():.1%}" * (method == "infolens"),
            )


def _f1(suspect, wrong):
    return 2 * (suspect & wrong).sum() / (suspect.sum() + wrong.sum())


def outcomes():
    """No label of these tables is known to be wrong."""
    runs = {name: (name, {}) for name in OUTCOMES}
    early = {"drop": truth()["flights"]["columns"], "time": "time_hour"}
    runs["flights, forward and without its late columns"] = "flights", early
    for title, (name, options) in runs.items():
        analysis = il.analyze(file_of(name), truth()[name]["target"], progress=False, **options)
        found = json.loads(analysis.to_json())["wrong_labels"]
        yield title, f"{found['checked']:,}", found["suspects"]


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["mistakes"]:
            header = "model", "method", "suspects", "wrong", "F1", "F1, odd images", "share wrong"
            print_table(header, mistakes())
        case ["outcomes"]:
            print_table(("table", "labels checked", "suspects"), outcomes())
        case _:
            sys.exit(__doc__)
