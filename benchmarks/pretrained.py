"""The headline of `analyze` with pretrained backbones: its accuracy and its labels.

python -m benchmarks.pretrained headline|shuffled|labels
"""

import sys
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.fine_tuning import DINO, RESNET, SETS, load_set, references
from benchmarks.harness import findings_of, print_table
from infolens.analysis.images.backbone_choice import start_trials
from infolens.analysis.images.modelling import ImageModelling, ImageOptions
from infolens.analysis.modelling import Run, best_of
from infolens.core.progress import silent
from infolens.data.splits import fold_rows
from infolens.evaluation.engine import FOLDS
from infolens.studies.ranking.problems import image_problem

SHUFFLES, NOISY_RUNS = 20, 3


def relabelled(data, labels):
    return replace(data, target=replace(data.target, values=labels))


def headline(name):
    """The headline beside the references, trained and judged on the files that they were."""
    data, tuned = load_set(name), references(name)
    row_of = {file: row for row, file in enumerate(data.files)}
    parts = [
        [row_of[file] for file in tuned[DINO][part]] for part in ("train", "validation", "test")
    ]
    sides = np.where(np.isin(np.arange(len(data.files)), parts[0]), "train", "val")
    given = replace(data.source.data.take(data.source.sample), parts=sides)
    modelling = ImageModelling(given, Run(), ImageOptions(representations=["rgb"]))
    best = best_of(modelling.evaluate())
    models = modelling.details(best.held_out)[0].models
    # The analysis sets aside held-out copies of training images, so the references lose them too.
    rows = np.intersect1d(best.held_out.rows, parts[1] + parts[2])
    classes, truth = data.target.classes, data.target.values[rows]

    def score(answers):
        if classes is None:
            return f"{np.abs(answers - truth).mean():.1f}°"
        return f"{(answers == np.array(classes)[truth]).mean():.1%}"

    def ours(model):
        if model is None:
            return "–"
        outputs = model.held_out.predictions[np.isin(model.held_out.rows, rows)]
        return score(outputs if classes is None else np.array(classes)[outputs.argmax(axis=1)])

    def theirs(backbone):
        if backbone not in tuned:
            return "–"
        answers = dict(zip(parts[1] + parts[2], tuned[backbone]["answers"], strict=True))
        return score(np.array([answers[row] for row in rows]))

    ways = models.scratch, best_of(models.frozen), models.tuned, best
    sizes = f"{len(parts[0])}, {len(rows)}"
    return name, sizes, *map(ours, ways), *map(theirs, (DINO, RESNET))


def shuffled():
    """The headline's bits, and whether it is called learnable, with the labels in random order."""
    data = load_set("flowers", size=32, max_samples=400)
    options = {"representations": ["rgb", "ycbcr", "dct"], "families": ["dense", "conv"]}
    runs = []
    for seed in range(SHUFFLES):
        labels = np.random.default_rng(seed).permutation(data.target.values)
        found = findings_of(
            data.images, labels, backbones=[RESNET, DINO], random_state=seed, **options
        )
        runs.append((found.information.value, found.learnable))
    bits, learnable = np.array(runs).T
    return SHUFFLES, f"{bits.mean():.4f}", f"{bits.max():.4f}", int(learnable.sum())


def changed_labels(name):
    """How infolens and cleanlab find a tenth of the labels, changed to other classes at random."""
    data = load_set(name)
    trials, _ = start_trials([RESNET, DINO], False, data, "auto", silent)
    count, classes = len(data.target), data.target.outputs
    results = {}
    for seed in range(NOISY_RUNS):
        rng = np.random.default_rng(seed)
        changed = rng.permutation(count) < count // 10
        labels = (data.target.values + changed * rng.integers(1, classes, count)) % classes
        problem = image_problem(relabelled(data, labels))
        folds = fold_rows(problem.target, FOLDS, groups=problem.groups)
        best = best_of(trials.frozen_models(problem, folds))
        backbones, ours = best.backbones, best.held_out
        examples = ours.examples("bits").sort_values("row")
        logistic = _logistic_probabilities(trials.embeddings(backbones), labels)
        findings = {
            "infolens": (examples["information"], examples["suspect"].to_numpy()),
            "cleanlab, logistic regression": _by_cleanlab(labels, logistic),
            "cleanlab, infolens's head": _by_cleanlab(labels, np.exp(ours.predictions)),
        }
        for method, (quality, suspect) in findings.items():
            figures = (
                roc_auc_score(changed, -quality),
                suspect[changed].mean(),
                changed[suspect].mean(),
            )
            results.setdefault(method, []).append(figures)
    for method, figures in results.items():
        auroc, recall, precision = np.mean(figures, axis=0)
        yield name, method, f"{auroc:.3f}", f"{recall:.0%}", f"{precision:.0%}"


def _logistic_probabilities(embeddings, labels):
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.001))
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    return cross_val_predict(model, embeddings, labels, cv=folds, method="predict_proba")


def _by_cleanlab(labels, probabilities):
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores

    suspect = find_label_issues(labels, probabilities, n_jobs=1)
    return get_label_quality_scores(labels, probabilities), suspect


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["headline", *names]:
            ways = ("from scratch", "frozen", "briefly tuned", "headline")
            header = ("set", "training, held out", *ways, "DINOv2, tuned", "ResNet-18, tuned")
            print_table(header, map(headline, names or SETS))
        case ["shuffled"]:
            print_table(("runs", "mean bits", "most bits", "called learnable"), [shuffled()])
        case ["labels"]:
            header = (
                "set",
                "method",
                "AUROC",
                "changed labels found",
                "suspects that were changed",
            )
            print_table(
                header, (r for name in ("flowers", "cifar10") for r in changed_labels(name))
            )
        case _:
            sys.exit(__doc__)
