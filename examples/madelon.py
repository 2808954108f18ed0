"""Madelon, from the NIPS 2003 feature selection challenge: 20 relevant columns among 500.

    python examples/madelon.py madelon-train.csv.gz madelon-valid.csv.gz

Each table has the label in a column named `target`. Every choice is made on the training rows.
The validation rows are read once, at the end, to score the finished model.
"""

import argparse

import pandas as pd
from sklearn.decomposition import PCA
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import infolens as il

COLUMNS = 16


def read(path):
    X = pd.read_csv(path)
    return X, X.pop("target")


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
    parser.add_argument("--method", choices=["usable", "jmi"], default="usable")
    paths = parser.parse_args()

    selector, svm = il.FeatureSelector(paths.method, COLUMNS), tuned_svm()
    # "usable" first sets aside the columns that do not beat random probes. JMI needs that done.
    screen = il.FeatureSelector() if paths.method == "jmi" else "passthrough"
    model = make_pipeline(screen, selector, svm).set_output(transform="pandas")
    model.fit(*read(paths.train))
    print(f"The first {COLUMNS} columns:", *selector.feature_names_in_[selector.selected_])
    print(f"Cross-validation chooses {svm.best_params_}, at {1 - svm.best_score_:.2%} error")

    X, y = read(paths.validation)
    error = 1 - balanced_accuracy_score(y, model.predict(X))
    print(f"Balanced error on {len(y)} validation rows: {error:.2%}")


if __name__ == "__main__":
    main()
