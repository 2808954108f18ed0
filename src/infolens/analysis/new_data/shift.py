"""Shift: the usable information that an example's input gives about which set it came from."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit

from infolens.columns.typed import Columns
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.threads import in_threads
from infolens.data.splits import Fold, fold_rows, group_codes
from infolens.evaluation.engine import FOLDS, HeldOut, cross_validate
from infolens.evaluation.metrics import Metric
from infolens.evaluation.significance import clearly_better
from infolens.information.measures.ranking import score_columns
from infolens.models.base import Training
from infolens.models.inputs import TrainingTable
from infolens.models.members import quick_trees
from infolens.models.tabular import Blend
from infolens.targets.base import Target
from infolens.targets.classes import Classes

FEWEST_EXAMPLES = 20
"""How many examples each set needs to be compared with the other."""

_LEAST_AUC = 0.65
_COLUMNS_TRIED, _COLUMNS_NAMED = 8, 5
_SHARE_OF_THE_STRONGEST = 0.15
_UNLIKE_ODDS = 20


@dataclass(frozen=True, eq=False)
class Shift:
    """How well a classifier tells new examples from old ones that it never saw.

    Attributes
    ----------
    is_significant : bool
        Whether it beats chance.
    old, new : ndarray
        For each example, the log of the ratio of the new density to the old one.
    """

    auc: Metric
    is_significant: bool
    old: Floats
    new: Floats
    held_out: HeldOut

    @property
    def is_large(self) -> bool:
        return self.is_significant and self.auc.value >= _LEAST_AUC

    @property
    def unlike_share(self) -> float:
        """The share of the new examples that have hardly any like them among the old."""
        return float(expit(self.new - np.log(_UNLIKE_ODDS)).round().mean())


def measure_shift(
    columns: Columns, weights: Floats, groups: Array | None, random_state: int
) -> Shift:
    """The first rows of `columns`, which stand for the old set by their `weights`, and the rest.

    The `groups` stay whole, so the classifier gains nothing by recognising an entity.
    """
    old = len(weights)
    is_new = (np.arange(columns.rows) >= old).astype(np.int64)
    sets = Classes(("set",), is_new, levels=("old", "new"))
    sets = sets.weighted(np.append(weights / weights.mean(), np.ones(columns.rows - old)))
    held_out = _classify(columns, sets, _usable_groups(groups, is_new), random_state)
    evidence = held_out.predictions - held_out.guess
    # Among a few entities, one that is taken for new can cancel the information, but not the AUC.
    auc = held_out.metrics["auc"]
    is_significant = clearly_better(held_out, least=0) or auc.interval[0] > _LEAST_AUC
    ratios = (evidence[:, 1] - evidence[:, 0]) * is_significant
    return Shift(auc, is_significant, ratios[:old], ratios[old:], held_out)


def shifted_columns(columns: Columns, shift: Shift, random_state: int) -> Integers:
    """The positions of the columns that carry a significant `shift`, the strongest first."""
    sets, groups = shift.held_out.target, shift.held_out.groups
    strongest = np.argsort(-score_columns(columns, sets.weighted(None))[0], kind="stable")
    tried = np.union1d(
        strongest[columns.usable[strongest]][:_COLUMNS_TRIED], np.flatnonzero(columns.featured)
    )
    alone = in_threads(lambda at: _classify(columns.take([at]), sets, groups, random_state), tried)
    strengths: Array = np.zeros(len(columns))
    strengths[tried] = [
        each.information.value * clearly_better(each, least=0, tried=len(columns)) for each in alone
    ]
    if not strengths.any():  # The columns are each as before, and go together in a new way.
        coded = TrainingTable.of(columns, sets).coded
        gains = quick_trees(coded, sets, random_state)[1]
        strengths = np.bincount(coded.owners, gains, len(columns))
    order = np.argsort(-strengths, kind="stable")[:_COLUMNS_NAMED]
    return np.asarray(order[strengths[order] > _SHARE_OF_THE_STRONGEST * strengths.max()])


def _classify(columns: Columns, sets: Target, groups: Array | None, seed: int) -> HeldOut:
    folds: list[Fold] = fold_rows(sets, FOLDS, groups=groups, random_state=seed)
    blend = Blend(quick=True, embedded=bool(columns.embedded.any()))
    learner = partial(blend.predict, columns, sets, training=Training(seed))
    return cross_validate(learner, folds, sets, groups)


def _usable_groups(groups: Array | None, is_new: Integers) -> Integers | None:
    """A set with too few groups to hold any out is cut by rows: one new speaker is a shift."""
    if (codes := group_codes(groups, len(is_new))) is None:
        return None
    for side in (is_new == 0, is_new == 1):
        if len(np.unique(codes[side])) < FOLDS:
            codes = np.where(side, codes.max() + 1 + np.arange(len(codes)), codes)
    return codes
