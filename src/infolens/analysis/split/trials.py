"""A cheap model on random folds, against the same model on grouped or forward ones."""

from dataclasses import dataclass, replace

import numpy as np

from infolens.analysis.split.candidates import Candidates, Grouping, Timeline
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.data.splits import Fold, fold_rows, joined_groups
from infolens.evaluation.engine import HeldOut, Learner, cross_validate
from infolens.evaluation.significance import clearly_better

_FOLDS = 3
_MOST_EXAMPLES = 3000
_GROUPS_WANTED = 50
_FEWEST_DATED = 200
YEAR = 365.25 * 24 * 3600


@dataclass(frozen=True, eq=False)
class Trial:
    """The same examples, as predicted on `random` folds and on folds that keep them `apart`."""

    random: HeldOut
    apart: HeldOut

    def flatters(self, least: float, tried: int) -> bool:
        """Whether random folds are clearly better. The parameters are as in `clearly_better`."""
        if not (target := self.random.target).discrete:
            # An error that is next to nothing may double by chance.
            baseline = target.error(self.random.guess)
            if self.apart.error - self.random.error < least / 5 * baseline:
                return False
        return clearly_better(self.random, self.apart, least=least, tried=tried)

    @property
    def loss(self) -> float:
        return self.random.lead(self.apart).value


def try_grouping(candidates: Candidates, grouping: Grouping, seed: int) -> Trial | None:
    """Cross-validate both ways. There is no trial where copies tie the groups into too few."""
    groups = joined_groups(grouping.codes, candidates.groups)
    assert groups is not None
    rows = sample_groups(groups, np.random.default_rng(seed))
    if len(np.unique(groups[rows])) < _FOLDS:
        return None

    def evaluated(whole: Integers | None) -> HeldOut:
        some = None if whole is None else whole[rows]
        folds = fold_rows(candidates.target.take(rows), _FOLDS, groups=some, random_state=seed)
        folds = [Fold(rows[fold.train], rows[fold.held_out]) for fold in folds]
        learner: Learner = grouping.learner or candidates.learner
        return cross_validate(learner, folds, candidates.target, groups)

    return Trial(evaluated(candidates.groups), evaluated(groups))


def sample_groups(groups: Integers, rng: np.random.Generator) -> Integers:
    """The rows of some of the groups. Rows drawn one by one would lose the others of their group.

    Where only a few whole groups would fit, more of them are thinned out.
    """
    if len(groups) <= _MOST_EXAMPLES:
        return np.arange(len(groups))
    count = int(groups.max()) + 1
    wanted = max(count * _MOST_EXAMPLES // len(groups), _GROUPS_WANTED)
    rows = np.flatnonzero(rng.permutation(count)[groups] < wanted)
    return np.sort(rng.permutation(rows)[:_MOST_EXAMPLES])


def try_timeline(candidates: Candidates, timeline: Timeline, seed: int) -> Trial | None:
    """Predict some of the later half from the earlier half, and from as many rows of both."""
    rng, target, seconds = np.random.default_rng(seed), candidates.target, timeline.seconds
    dated = np.sort(rng.permutation(np.flatnonzero(np.isfinite(seconds)))[: 2 * _MOST_EXAMPLES])
    if len(dated) < _FEWEST_DATED:
        return None
    is_later = seconds[dated] > np.quantile(seconds[dated], 0.5, method="lower")
    earlier, later = dated[~is_later], dated[is_later]
    groups = np.arange(len(target)) if candidates.groups is None else candidates.groups
    if len(later) < _FEWEST_DATED / 5 or len(np.unique(groups[later])) < 2:
        return None
    halves = fold_rows(target.take(later), 2, groups=groups[later], random_state=seed)
    recent, held_out = (later[rows] for rows in halves[0])
    if (familiar := _in_known_season(seconds[held_out], seconds[earlier])).mean() > 0.25:
        held_out = held_out[familiar]
    earlier = earlier[~np.isin(groups[earlier], groups[held_out])]
    if len(earlier) < max(len(recent), _FEWEST_DATED / 3):
        return None
    mixed = np.sort(np.concatenate([rng.permutation(earlier)[len(recent) :], recent]))

    def evaluated(train: Integers) -> HeldOut:
        fold = Fold(train, held_out)
        found = cross_validate(
            timeline.learner or candidates.learner, [fold], target.plain(), candidates.groups
        )
        # Calibration on the later rows would mend a part of the drift, which no user can do.
        return replace(found, predictions=found.uncalibrated, forward=True)

    return Trial(evaluated(mixed), evaluated(earlier))


def _in_known_season(later: Floats, earlier: Floats) -> Booleans:
    """Which `later` dates fall at a time of the year that the `earlier` ones cover."""
    return np.asarray((later - earlier.min()) % YEAR <= np.ptp(earlier))
