"""The models whose held-out predictions measure a table's usable information.

Each learner fits the `train` rows and predicts the `test` rows: class probabilities of shape
(rows, classes in `y`), or numbers of shape (rows,). Their settings are fixed, never tuned.
"""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from infolens.analysis.tables.design import Design
from infolens.core.arrays import Array, Floats, Integers
from infolens.scoring.codes import blind_guess
from infolens.selection.methods.forest import MANY_CLASSES_WARNING
from infolens.targets.base import Target

_TREES = 40
_BOOSTED_TREES = 160
_MOST_ROUNDS = 80
_FEWEST_BOOSTED_ROWS = 300
_MOST_BOOSTED_CLASSES = 10


@dataclass(frozen=True, eq=False)
class Fit:
    """One model's job. `y` holds the training rows' labels: codes without gaps, or numbers."""

    design: Design
    train: Integers
    test: Integers
    y: Array
    classes: int | None
    random_state: int


Learner = Callable[[Fit], Floats]


def linear(fit: Fit) -> Floats:
    """Logistic or ridge regression, held back harder the more inputs there are."""
    x = fit.design.scores
    penalty = max(x.shape[1] / 10, 1)
    if fit.classes is None:
        return np.asarray(Ridge(penalty).fit(x[fit.train], fit.y).predict(x[fit.test]))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = LogisticRegression(C=1 / penalty, max_iter=50).fit(x[fit.train], fit.y)
    return np.asarray(model.predict_proba(x[fit.test]))


def forest(fit: Fit) -> Floats:
    """Extremely randomised trees, grown one at a time, since many classes make each one large."""
    train, test = (np.ascontiguousarray(fit.design.ranks[rows]) for rows in (fit.train, fit.test))
    # Few columns need large leaves to average out noise; a leaf must still fit in a class.
    columns = len(np.unique(fit.design.owners))
    leaf = min(math.sqrt(len(train)) / columns**1.5, len(train) / (fit.classes or 1) / 4)
    grow = ExtraTreeRegressor if fit.classes is None else ExtraTreeClassifier
    tree = grow(
        min_samples_leaf=max(round(leaf), 1 if fit.classes else 2),
        max_features=min(train.shape[1], 4 + math.isqrt(train.shape[1])),
        random_state=np.random.RandomState(fit.random_state),
    )
    predict = tree.predict if fit.classes is None else tree.predict_proba
    total = 0.0
    for _ in range(_TREES):
        tree.fit(train, fit.y, check_input=False)
        total += predict(test, check_input=False)
    if fit.classes is None:
        return np.asarray(total / _TREES)
    # As if one more tree had made the blind guess, so that no class is ever ruled out.
    return np.asarray((total + np.bincount(fit.y) / len(fit.y)) / (_TREES + 1))


def boosting(fit: Fit) -> Floats:
    """Gradient-boosted trees, which take categories and gaps as they are."""
    inputs = ~fit.design.is_indicator & ~np.isnan(fit.design.values[fit.train]).all(axis=0)
    if not inputs.any():
        return forest(fit)
    x, coded = fit.design.values[:, inputs], fit.design.coded[inputs]
    grow = HistGradientBoostingRegressor if fit.classes is None else HistGradientBoostingClassifier
    rounds = min(_BOOSTED_TREES // (fit.classes or 1), _MOST_ROUNDS)
    model = grow(
        learning_rate=min(12 / rounds, 0.4),
        max_iter=rounds,
        max_leaf_nodes=int(np.clip(len(fit.train) // 200, 6, 31)),
        max_bins=255 if coded.any() or x.shape[1] < 50 else 31,
        l2_regularization=1.0,
        categorical_features=coded,
        early_stopping=False,
        random_state=fit.random_state,
    ).fit(x[fit.train], fit.y)
    predict = model.predict if fit.classes is None else model.predict_proba
    return np.asarray(predict(x[fit.test]))


QUICK: tuple[Learner, ...] = (linear, forest)


def thorough(target: Target) -> tuple[Learner, ...]:
    """Boosting joins in where it has rows to learn from. It grows a tree for every class."""
    few_classes = len(target.classes or ()) <= _MOST_BOOSTED_CLASSES
    return (*QUICK, boosting) if few_classes and len(target) >= _FEWEST_BOOSTED_ROWS else QUICK


def claims(
    learners: tuple[Learner, ...],
    design: Design,
    target: Target,
    rows: tuple[Integers, Integers],
    random_state: int,
) -> Floats:
    """How far each learner moves from the blind guess, of shape (test rows, outputs, learners).

    `rows` holds the training and the test rows. Classes move in log probability.
    """
    train, test = rows
    guess, y = blind_guess(target.take(train)), target.values[train].ravel()
    moves = np.zeros((len(test), len(guess), len(learners)))
    if y.min() == y.max():
        return moves
    if target.classes is None:
        scale = np.abs(y - guess).mean()
        # Squared error would chase outliers, which the Laplace code hardly counts.
        scaled = ((y - guess) / scale).clip(-20, 20)
        fit = Fit(design, train, test, scaled, None, random_state)
        return np.stack([scale * learner(fit)[:, None] for learner in learners], axis=-1)
    seen, codes = np.unique(y, return_inverse=True)
    fit = Fit(design, train, test, codes, len(seen), random_state)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", MANY_CLASSES_WARNING)
        for index, learner in enumerate(learners):
            moves[:, seen, index] = np.log(learner(fit) + 0.1 / len(train)) - guess[seen]
    return moves
