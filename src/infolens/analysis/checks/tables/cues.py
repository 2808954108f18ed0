"""How much a cue tells: one or a few numbers for each row, such as its position in the file."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from infolens.analysis.tables.labelled import Labelled
from infolens.core.arrays import Floats, Integers
from infolens.data.splits import Fold, fold_rows
from infolens.evaluation.engine import HeldOut, cross_validate
from infolens.evaluation.significance import clearly_better
from infolens.models.base import Training
from infolens.models.tabular import Blend
from infolens.models.threads import fitting_quietly
from infolens.targets.base import Fitted, Target

MOST = 0.5
"""The share from which a cue, or a column, is said to tell most of something."""

_FEWEST_LEAVES = 24
_MOST_MODEL_COLUMNS = 40


@dataclass(frozen=True, eq=False)
class AuditedTable:
    """The `data` under audit, cut once into two `halves`, with its columns' order of relevance."""

    data: Labelled
    leading: Integers
    random_state: int

    @property
    def target(self) -> Target:
        return self.data.target

    @cached_property
    def halves(self) -> list[Fold]:
        return fold_rows(self.target, 2, groups=self.data.groups, random_state=self.random_state)

    def judge_cue(self, cue: Floats, folds: list[Fold] | None = None) -> HeldOut:
        """What a small tree gets from `cue`. It is too small to learn single rows by heart."""
        # It sees ranks, since its float32 would merge values such as time stamps.
        inputs = np.column_stack([_levels(column) for column in cue.reshape(len(cue), -1).T])

        def learner(fold: Fold) -> Floats:
            tree = self.target.take(fold.train).fit(_SmallTree(inputs[fold.train]))
            return tree.predict(inputs[fold.held_out])

        return cross_validate(learner, folds or self.halves, self.target, self.data.groups)

    def judge_columns(self, fold: Fold, without: Integers | None = None) -> HeldOut:
        """What the quick models get on one `fold` from the leading columns, less some."""
        kept = self.leading if without is None else self.leading[~np.isin(self.leading, without)]
        columns = self.data.columns.take(np.sort(kept[:_MOST_MODEL_COLUMNS]))

        def learner(fold: Fold) -> Floats:
            training = Training(self.random_state)
            return Blend(quick=True).predict(columns, self.target, fold, training)

        return cross_validate(learner, [fold], self.target, self.data.groups)


def share_of(held_out: HeldOut) -> float:
    """The part of all there is to learn that was learnt, or 0 if that may be chance."""
    share = held_out.target.share(held_out.information.value)
    return share if clearly_better(held_out, least=0) else 0.0


def worth(held_out: HeldOut) -> str:
    """For a message: "97% of all there is to know". Bits would not match the report's own."""
    share = held_out.target.share(held_out.information.value)
    percent = "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
    if held_out.target.discrete:
        return f"{percent} of all there is to know"
    return f"that removes {percent} of the baseline's error"


def _levels(values: Floats) -> Integers:
    """Each value's place among the distinct ones. A missing value comes last."""
    return np.unique(values, return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class _LogShares:
    """The classes in the leaves of a `tree`, with a `floor` under their shares."""

    tree: DecisionTreeClassifier
    floor: float

    def predict(self, inputs: Integers) -> Floats:
        return np.asarray(np.log(self.tree.predict_proba(inputs) + self.floor))


@dataclass(frozen=True, eq=False)
class _SmallTree:
    train: Integers

    def classify(self, codes: Integers) -> Fitted:
        leaves = max(_FEWEST_LEAVES, 2 * (int(codes.max()) + 1))
        tree = DecisionTreeClassifier(criterion="entropy", **self._size(leaves))
        with fitting_quietly():
            tree.fit(np.ascontiguousarray(self.train, np.float32), codes, check_input=False)
        return _LogShares(tree, 1 / len(codes))

    def regress(self, values: Floats) -> Fitted:
        tree: Fitted = DecisionTreeRegressor(**self._size(_FEWEST_LEAVES)).fit(self.train, values)
        return tree

    def _size(self, leaves: int) -> dict[str, int]:
        smallest = int(np.clip(len(self.train) // (4 * leaves), 3, 10))
        return {"max_leaf_nodes": leaves, "min_samples_leaf": smallest, "random_state": 0}
