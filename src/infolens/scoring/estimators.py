"""scikit-learn's linear models and boosted trees as probes."""

import warnings
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeCV

from infolens.core.arrays import Floats, Integers
from infolens.scoring.codes import blind_guess, pointwise_information
from infolens.scoring.problems import Problem
from infolens.targets.base import Target

_STRENGTHS = np.logspace(-3, 2, 6)
_RAREST = 1e-6


def linear_predictions(values: Floats, problem: Problem, seed: int, **_: Any) -> Floats:
    """Ridge or logistic regression, its penalty chosen within the training rows."""
    x = values.reshape(len(values), -1)
    train, target = problem.train, problem.target
    if target.classes is None:
        ridge = RidgeCV(1 / _STRENGTHS).fit(x[train].astype(np.float64), target.values[train])
        return np.reshape(ridge.predict(x[problem.held_out]), (len(problem.held_out), -1))
    check, fit = np.split(np.random.default_rng(seed).permutation(train), [len(train) // 4])

    def logits(strength: float, rows: Integers, queries: Integers) -> Floats:
        return _logits(LogisticRegression(C=strength), x, target, rows, queries)

    def gain(strength: float) -> float:
        guess = blind_guess(target.take(fit))
        gains = pointwise_information(logits(strength, fit, check), guess, target.take(check))
        return float(gains.mean())

    # A candidate on which the solver is slow to converge is one that is hard to learn from.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return logits(max(_STRENGTHS, key=gain), train, problem.held_out)


def tree_predictions(values: Floats, problem: Problem, seed: int, **_: Any) -> Floats:
    """Gradient-boosted trees."""
    x = values.reshape(len(values), -1)
    options = {
        "max_iter": 60,
        "max_leaf_nodes": 15,
        "min_samples_leaf": min(20, len(problem.train) // 10 + 1),
        "l2_regularization": 1.0,
        "max_features": 0.5,
        "early_stopping": False,
        "random_state": seed,
    }
    if problem.target.classes is not None:
        model = HistGradientBoostingClassifier(**options)
        return _logits(model, x, problem.target, problem.train, problem.held_out)
    model = HistGradientBoostingRegressor(loss="absolute_error", **options)
    columns = problem.target.values[problem.train].T
    return np.column_stack(
        [model.fit(x[problem.train], y).predict(x[problem.held_out]) for y in columns]
    )


def _logits(model: Any, x: Floats, target: Target, rows: Integers, queries: Integers) -> Floats:
    """Log probabilities of all the classes. Those that `rows` lack keep the blind guess."""
    logits = np.tile(blind_guess(target.take(rows)), (len(queries), 1))
    if len(np.unique(target.values[rows])) > 1:
        model.fit(x[rows], target.values[rows])
        logits[:, model.classes_] = np.log(model.predict_proba(x[queries]) + _RAREST)
    return logits
