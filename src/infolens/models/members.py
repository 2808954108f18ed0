"""The members of a table's blend. Each has a ladder of hyperparameters, from tame to flexible."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from infolens.columns.encoder import Ranks
from infolens.core.arrays import Floats
from infolens.models.base import Pipeline
from infolens.models.boosting import Boosting, bins_for
from infolens.models.embeddings import kernel_member
from infolens.models.estimators import Discriminant, Linear
from infolens.models.forest import Forest
from infolens.models.inputs import Coded, ForestInputs, GaplessRanks, LinearInputs, TrainingTable
from infolens.models.rotation import Rotation
from infolens.models.smooth import Network
from infolens.targets.base import Fitted, Target

MOST_BOOSTED_OUTPUTS = 10

_QUICK_TREES = 24
_MOST_LOGISTIC_CLASSES = 100
_WORD_FREEDOM = 10  # the inverse of the penalty on a text, as a vector of unit length
_STEP, _LARGEST_STEP = 0.12, 0.3
_ROWS_PER_REACH = 1500
_MOST_NETWORK_ROWS = 200_000  # over all its copies


class Growth(NamedTuple):
    """Boosting's `reach`, which is its rounds times its step, and a factor on its leaves."""

    reach: float
    leaves: float


class Member(NamedTuple):
    """How to `fit` a member to a table, given a seed, a rung of its `ladder` and a budget.

    The budget is how many times the usual time it may take. Tuning begins at the rung `start`.
    """

    fit: Callable[[TrainingTable, int, Any, int], Fitted]
    ladder: tuple[Any, ...] = (None,)
    start: int = 0


def quick_trees(inputs: Coded, known: Target, seed: int) -> tuple[Fitted, Floats]:
    """A few trees that take a matrix like that of `inputs`, and what each input's splits gained."""
    matrix, weights = inputs.matrix, known.weights
    if known.outputs <= MOST_BOOSTED_OUTPUTS:
        settings: dict[str, Any] = {"bins": 63, "largest_step": 0.25, "share_tried": 0.6}
        trees = Boosting(
            matrix, seed, _QUICK_TREES, inputs.categorical, **settings, weights=weights
        )
        return known.fit(trees), trees.split_gains
    ranks = GaplessRanks(Ranks.fit(matrix))
    forest = Forest(ranks.transform(matrix), seed, len(set(inputs.owners)), 10, weights=weights)
    return Pipeline(ranks, forest.taught(known)), forest.split_gains


def _linear(table: TrainingTable, seed: int, factor: float, budget: int) -> Fitted:
    """The model is regularised harder the more inputs it has, but its words are not."""
    rotation = Rotation.fit(table) if table.is_very_wide else None
    scores = rotation.scores if rotation else table.scores
    penalty, known = max(scores.shape[1] / 10, 1), table.known
    inputs = LinearInputs(table.blocks, table.rarity, (_WORD_FREEDOM * penalty) ** 0.5)
    train, iterations = inputs.with_words(scores, table.parts), 50 * math.isqrt(budget)
    if len(known.class_sizes()) > _MOST_LOGISTIC_CLASSES and train is scores:
        model = known.fit(Discriminant(train, seed, factor * penalty, weights=known.weights))
    else:
        linear = Linear(train, seed, [factor * penalty], iterations, weights=known.weights)
        model = known.fit(linear)
    if rotation:
        model = replace(model, models=rotation.undone(model.models))
    return Pipeline(inputs, model)


def _boosting(
    table: TrainingTable, seed: int, growth: Growth, budget: int, random_cuts: bool = False
) -> Fitted:
    """A larger budget buys smaller steps, with which more of them pay."""
    coded, known = table.coded, table.known
    rows, width = coded.matrix.shape
    affordable = np.clip(250 * (1000 / rows) ** 0.4 * min(20 / width, 1) ** 0.5, 60, 250)
    affordable *= budget * (1 if known.outputs <= 2 else 2 / (known.outputs + 1))
    # Many rows show rare patterns, which only the later trees get to.
    reach = max(growth.reach, min(rows / _ROWS_PER_REACH, 10)) * budget**0.1
    trees = Boosting(
        coded.matrix,
        seed,
        math.ceil(min(reach * budget**0.5 / _STEP, affordable)),
        coded.categorical,
        bins_for(coded.matrix),
        largest_step=_LARGEST_STEP,
        share_tried=0.8 if random_cuts else 0.6,
        reach=reach,
        more_leaves=growth.leaves,
        random_cuts=random_cuts,
        weights=known.weights,
    )
    return Pipeline(table.tree_inputs, known.fit(trees))


def _network(table: TrainingTable, seed: int, penalty: float, budget: int) -> Fitted:
    known = table.known
    # A network that is regularised hard, or that has many rows, settles sooner.
    iterations = (60 if penalty > 5 or len(known) > 5000 else 100) * min(budget, 2)
    copies = max(min(budget, _MOST_NETWORK_ROWS // len(known)), 1)
    network = Network(table.scores, seed, penalty, iterations, copies, weights=known.weights)
    return Pipeline(table.blocks[0], known.fit(network))


def _forest(table: TrainingTable, seed: int, rung: None, budget: int) -> Fitted:
    coded, known = table.coded, table.known
    inputs = ForestInputs(table.tree_inputs, GaplessRanks(Ranks.fit(coded.matrix)))
    train, trees = inputs.transform(table.parts), 40 * math.isqrt(budget)
    forest = Forest(train, seed, len(set(coded.owners)), trees, weights=known.weights)
    return Pipeline(inputs, forest.taught(known))


def _quick(table: TrainingTable, seed: int, rung: None, budget: int) -> Fitted:
    return Pipeline(table.tree_inputs, quick_trees(table.coded, table.known, seed)[0])


def _kernel(table: TrainingTable, seed: int, rung: None, budget: int) -> Fitted:
    """Among plain columns the linear model stands in. A constant would dilute the blend."""
    if table.parts.embeddings or table.parts.ngrams:
        return kernel_member(table, seed)
    return _linear(table, seed, 1, budget)


MEMBERS = {
    "linear": Member(_linear, (100, 10, 1, 0.1, 0.01, 1e-3, 1e-4), start=2),
    "boosting": Member(_boosting, (Growth(4, 1), Growth(10, 2), Growth(20, 3), Growth(40, 3))),
    "randomised boosting": Member(
        partial(_boosting, random_cuts=True), (Growth(6, 1), Growth(20, 2), Growth(60, 3))
    ),
    "network": Member(_network, (8, 2.5, 0.5, 0.1, 0.02)),
    "forest": Member(_forest),
    "quick trees": Member(_quick),
    "kernel": Member(_kernel),
}
