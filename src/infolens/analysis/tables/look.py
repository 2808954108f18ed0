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
_DOUBT, _CLEARLY = 0.3, 2  # standard errors
_WORTH_A_STEP, _WORTH_ITS_TIME = 0.002, 0.004  # shares of the loss
_ROWS_TO_TRUST = 1500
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
    outputs = {name: predictions for name, (_, predictions) in climbed.items()}
    members = look.needed(outputs) if thrifty else blend.members
    return replace(blend, members=members, rungs={name: climbed[name][0] for name in members})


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
                gains = (1 - _WORTH_A_STEP) * self._losses(best) - self._losses(tried)
                if not _exceeds(gains, _DOUBT):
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
            # Some trees always stay: they learn what is too rare to show in a look.
            if others.keys().isdisjoint(_TREES) or not self._may_go(name, outputs, whole):
                continue
            if self._blended(others).mean() <= (1 + _WORTH_ITS_TIME) * whole.mean():
                outputs = others
        return tuple(outputs)

    def _may_go(self, name: str, outputs: dict[str, Floats], whole: Floats) -> bool:
        """On a few rows: a network that is no better than a line, or trees that are far behind."""
        own = self._losses(outputs[name])
        if len(own) >= _ROWS_TO_TRUST:
            return True
        if name == "network":
            return bool(own.mean() >= self._losses(outputs["linear"]).mean())
        return _exceeds(own - whole, _CLEARLY)

    def _losses(self, predictions: Floats) -> Floats:
        """Each row's log loss, or the error that the blend's weights aim at."""
        labels = self.labels
        if (scale := labels.scale()) is None:
            return labels.weighed(labels.code_lengths(labels.calibrated(predictions, self._guess)))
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


def _exceeds(gains: Floats, errors: float) -> bool:
    """Whether the mean of the rows' `gains` is above so many standard `errors`."""
    return bool(gains.mean() > errors * gains.std() / len(gains) ** 0.5)
