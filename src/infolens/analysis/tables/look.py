"""A cheap look at one split of a table, which tunes a blend and drops the members it can spare.

Each member climbs its ladder while that gains, so a noisy table stops at once and stays cheap. The
few coarse choices then hold for every fold and for the model that is kept.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from infolens.columns.parts import Parts
from infolens.columns.typed import Columns
from infolens.core.arrays import Floats
from infolens.core.threads import in_threads
from infolens.data.splits import Fold
from infolens.evaluation.calibration import blend_weights
from infolens.models.inputs import TrainingTable
from infolens.models.members import MEMBERS
from infolens.models.tabular import Blend
from infolens.targets.base import Target
from infolens.targets.numbers import MOST_SPREADS

_FEWEST_ROWS = 15
_DOUBT = 0.3  # standard errors
_WORTH_ITS_TIME = 0.007  # of the loss
_BEHIND, _FAR_BEHIND = 1.3, 4  # times the blend's loss
_ROWS_FOR_A_NETWORK, _ROWS_TO_TRUST = 100, 1000
_TREES = ("forest", "boosting", "randomised boosting")


def tuned(
    blend: Blend, columns: Columns, target: Target, fold: Fold, seed: int, *, thrifty: bool = True
) -> Blend:
    """The `blend` as the `fold` suggests. A `thrifty` one loses the members that add nothing."""
    if min(map(len, fold)) < _FEWEST_ROWS or not columns.modelled.any():
        return blend
    groups = None if blend.groups is None else blend.groups[fold.train]
    table = TrainingTable.of(columns.take_rows(fold.train), target.take(fold.train), groups)
    parts = table.splitter.transform(columns.take_rows(fold.held_out))
    look = _Look(table, parts, target.take(fold.held_out), seed, blend.budget)
    climbed = dict(zip(blend.members, in_threads(look.climb, blend.members), strict=True))
    rungs = {name: rung for name, (rung, _) in climbed.items()}
    if thrifty:
        needed = look.needed({name: outputs for name, (_, outputs) in climbed.items()})
        rungs = {name: rungs[name] for name in needed}
        if rungs.keys().isdisjoint(_TREES):  # They learn what is too rare to show in a look.
            trees = min(set(_TREES) & set(climbed), key=_TREES.index)
            rungs[trees] = MEMBERS[trees].start
    return replace(blend, members=tuple(rungs), rungs=rungs)


@dataclass(frozen=True, eq=False)
class _Look:
    """Members learn from a `table`, and are checked on other rows' `parts` and `labels`."""

    table: TrainingTable
    parts: Parts
    labels: Target
    seed: int
    budget: int

    def climb(self, name: str) -> tuple[int, Floats]:
        """The member's best rung, and its predictions there."""
        member = MEMBERS[name]

        def predicted(rung: int) -> Floats:
            fitted = member.fit(self.table, self.seed, member.ladder[rung], self.budget)
            return fitted.predict(self.parts)

        rung, best = member.start, predicted(member.start)
        for step in (1, -1):
            while 0 <= rung + step < len(member.ladder):
                tried = predicted(rung + step)
                gains = (1 - _WORTH_ITS_TIME) * self._losses(best) - self._losses(tried)
                if not _is_gain(gains):
                    break
                rung, best = rung + step, tried
            if rung != member.start:
                break
        return rung, best

    def needed(self, outputs: dict[str, Floats]) -> tuple[str, ...]:
        """The members that are worth their time, given each one's `outputs`."""
        whole = self._blended(outputs)
        for name in [name for name in ("network", *_TREES) if name in outputs]:
            others = {other: each for other, each in outputs.items() if other != name}
            if self._is_spared(name, outputs[name], self._blended(others), whole):
                outputs = others
        return tuple(outputs)

    def _is_spared(self, name: str, own: Floats, without: Floats, whole: Floats) -> bool:
        """Whether a member may go, given its outputs and the blend's losses `without` and with it.

        A few rows cannot tell a small gain from none, so they only rule out trees that are behind.
        On a tiny table, a network is most of the cost, and has to prove itself.
        """
        rows, ratio = len(self.labels), self._losses(own).mean() / (whole.mean() or 1)
        if name == "network" and rows < _ROWS_FOR_A_NETWORK:
            return not _is_gain(without - _BEHIND * whole)
        adds_nothing = without.mean() <= (1 + _WORTH_ITS_TIME) * whole.mean()
        can_tell = rows >= _ROWS_TO_TRUST or (name != "network" and ratio > _BEHIND)
        return bool(ratio > _FAR_BEHIND or (adds_nothing and can_tell))

    def _losses(self, predictions: Floats) -> Floats:
        """Each row's log loss, or the error that the blend's weights aim at."""
        labels = self.labels
        if (scale := labels.scale()) is None:
            lengths = labels.code_lengths(labels.calibrated(predictions, self._guess))
            return labels.weighed(lengths + 1 / len(labels))  # A few rows cannot prove a loss of 0.
        errors = np.abs(predictions - labels.values).clip(max=MOST_SPREADS * scale.spread)
        power = 1 if labels.metric == "mae" else 2
        return labels.weighed(((errors / scale.spread) ** power).sum(axis=1))

    def _blended(self, outputs: dict[str, Floats]) -> Floats:
        guess, stacked = self._guess, np.stack(list(outputs.values()), axis=-1)
        weights = blend_weights(stacked - guess[:, np.newaxis], guess, self.labels)
        return self._losses(stacked @ weights)

    @cached_property
    def _guess(self) -> Floats:
        return self.labels.blind_guess()


def _is_gain(gains: Floats) -> bool:
    """Whether the mean of the rows' `gains` is above zero, with a little to spare."""
    return bool(gains.mean() > _DOUBT * gains.std() / len(gains) ** 0.5)
