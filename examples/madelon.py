"""Madelon, from the NIPS 2003 feature selection challenge: 20 relevant columns among 500.

    python examples/madelon.py madelon-train.csv.gz madelon-valid.csv.gz

Each table has the label in a column named `target`. Every choice is made on the training rows.
The validation rows are read once, at the end, to score the finished model.
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import infolens as il

COLUMNS, FEWEST_COLUMNS = 16, 5


def read(path):
    X = pd.read_csv(path)
    return X, X.pop("target")


def kernel_error(distances, y):
    """The leave-one-out squared error of a Gaussian kernel's vote, at the best of a few widths."""
    distances = distances - distances.min(axis=1, keepdims=True)
    weights, errors = np.exp(-np.minimum(distances, 10)), []
    for _ in range(3):
        errors.append(np.mean((weights @ y / weights.sum(axis=1) - y) ** 2))
        weights *= weights  # This narrows the kernel.
    return min(errors)


def by_kernel(X, y):
    """Backward elimination by `kernel_error`. It returns the best set of at most 16 columns."""
    scores = ((X - X.mean()) / X.std()).astype(np.float32)
    y, kept, tried = np.asarray(y == y.max(), np.float32), list(X), []

    def apart(name):
        return np.subtract.outer(*[scores[name].to_numpy()] * 2) ** 2

    total = sum(map(apart, kept))
    np.fill_diagonal(total, np.inf)
    while len(kept) > FEWEST_COLUMNS:
        scale = COLUMNS / (len(kept) - 1) / 2
        error, worst = min((kernel_error(scale * (total - apart(x)), y), x) for x in kept)
        kept, total = [name for name in kept if name != worst], total - apart(worst)
        tried += [(error, kept)] * (len(kept) <= COLUMNS)
    return min(tried)[1]


def tuned_svm():
    """An RBF SVM that cross-validates its width, its penalty and whether to whiten first."""
    steps = [("scale", StandardScaler()), ("whiten", "passthrough"), ("svm", SVC())]
    penalties = [1, 2, 4, 8]
    grid = [
        {"svm__C": penalties, "svm__gamma": [0.125, 0.25, 0.5, 1]},
        # Whitening leaves fewer dimensions, so the kernel can be narrower.
        {"svm__C": penalties, "svm__gamma": [0.5, 1, 2, 4], "whiten": [PCA(0.99, whiten=True)]},
    ]
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0)
    return GridSearchCV(Pipeline(steps), grid, scoring="balanced_accuracy", cv=folds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("train")
    parser.add_argument("validation")
    parser.add_argument("--method", choices=["kernel", "usable", "jmi"], default="kernel")
    paths = parser.parse_args()

    X, y = read(paths.train)
    # "usable" first sets aside the columns that do not beat random probes. The others need that.
    if paths.method != "usable":
        X = il.FeatureSelector().set_output(transform="pandas").fit_transform(X, y)
    if paths.method == "kernel":
        columns = by_kernel(X, y)
    else:
        columns = list(X.columns[il.FeatureSelector(paths.method, COLUMNS).fit(X, y).get_support()])
    svm = tuned_svm().fit(X[columns], y)
    print(f"{len(columns)} columns:", *columns, flush=True)
    print(f"Cross-validation chooses {svm.best_params_}, at {1 - svm.best_score_:.2%} error")

    X, y = read(paths.validation)
    error = 1 - balanced_accuracy_score(y, svm.predict(X[columns]))
    print(f"Balanced error on {len(y)} validation rows: {error:.2%}")


if __name__ == "__main__":
    main()
