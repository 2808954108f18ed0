"""Backward elimination: drop the units that add least to the others, refit, and repeat."""

from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.progress import tracked
from infolens.selection.usable.trials import MOST_MEASURED_UNITS, Trial, Trials

_PRICE, _TOLERATED_LOSS = 0.005, 0.02  # shares of what is at stake
_BEYOND_DOUBT = 1.5  # margins of a 95% interval, which is about three standard errors


@dataclass(frozen=True, eq=False)
class Elimination:
    """The units in `order`, the last one left first, and the `trials` from the smallest up.

    `information[k]` is the held-out nats of the first k units. Between two trials, the units that
    left share the difference in proportion to their worth.
    """

    order: Integers
    trials: list[Trial]
    information: Floats

    def enough(self, relevant: Booleans) -> int:
        """How many of the first units to keep.

        Each must pay for itself with a small share of what is at stake, and with more than luck
        gives. Those left out may lose only a little in all, beyond the standard error of that loss.
        At stake is the best trial's information, or what that leaves unknown if it is less: near a
        perfect score, a small share of the information is a large share of the errors.
        """
        best = max((trial.held_out for trial in self.trials), key=lambda h: h.information.value)
        found = best.information
        if not relevant.any() and found.value <= _BEYOND_DOUBT * (found.high - found.value):
            return 0
        stake = min(found.value, best.target.ceiling() - found.value)
        # The luckiest of n useless units saves about log n nats on all the rows together.
        luck = np.where(relevant[self.order], 1, 2 + np.log(len(relevant))) / len(best.rows)
        prices = np.cumsum(np.maximum(_PRICE * stake, luck))
        leads = [best.lead(trial.held_out) for trial in self.trials]
        sizes = [len(trial.units) for trial in self.trials]
        counts, losses = np.arange(1, sizes[-1] + 1), found.value - self.information[1:]
        errors = np.interp(counts, sizes, [(lead.high - lead.value) / 2 for lead in leads])
        tolerated = losses <= _TOLERATED_LOSS * stake + errors + 1e-12
        count = int(counts[tolerated][np.argmin((losses + prices)[tolerated])])
        # One fit can beat another by luck. A unit's worth within a single fit does not share that.
        while count > 1 and count in sizes and self._last_is_idle(self.trials[sizes.index(count)]):
            count -= 1
        return count

    def measurable(self, trials: Trials, count: int, kept: int) -> Integers:
        """Of the first `count` units, those without which held-out rows lose something.

        The others leave one at a time, since each may have covered for another.
        """
        done, staying = {t.units.tobytes(): t for t in self.trials}, self.order[:count]

        def tried(units: Integers) -> Trial:
            if (key := np.sort(units).tobytes()) not in done:
                done[key] = trials.run(np.sort(units))
            return done[key]

        while max(kept, 1) < len(staying) <= MOST_MEASURED_UNITS:
            trial = tried(staying)
            weakest = np.where(trial.units < kept, np.inf, trial.worth).argmin()
            if trial.margin is None or trial.worth[weakest] > trial.margin[weakest]:
                break
            fewer = staying[staying != trial.units[weakest]]
            # A worth that may be chance has to show in a fit without the unit too.
            if trial.worth[weakest] > 0 and trial.held_out.lead(tried(fewer).held_out).value > 0:
                break
            staying = fewer
        return staying

    def _last_is_idle(self, trial: Trial) -> bool:
        """Whether the worth of the trial's weakest unit is below its own standard error."""
        last = np.searchsorted(trial.units, self.order[len(trial.units) - 1])
        return trial.margin is not None and bool(trial.worth[last] < trial.margin[last] / 2)


def eliminate(trials: Trials, relevant: Booleans, kept: int, pace: float) -> Elimination:
    """Order all the units, of which each round drops the share `pace`. The first `kept` stay.

    `relevant` says which units beat random probes when their values were counted.
    """
    remaining, left, done = np.arange(len(relevant)), list[int](), list[Trial]()
    sizes = _sizes(len(relevant), pace, max(kept, 1))
    for staying in tracked([*sizes[1:], kept], "Dropping columns", trials.problem.progress):
        done.append(trials.run(remaining))
        left += _weakest(trials, done[-1], relevant, kept, len(remaining) - staying)
        remaining = np.setdiff1d(remaining, left)
    order = np.array([*range(kept), *left[::-1]])
    return Elimination(order, done[::-1], _information(order, done[::-1]))


def _sizes(units: int, pace: float, fewest: int) -> list[int]:
    """How many units each trial has. While they are many, they fall fast."""
    sizes = [units]
    while (size := sizes[-1]) > fewest:
        step = max(round(pace * size), min(size // 2, size - MOST_MEASURED_UNITS), 1)
        sizes.append(max(size - step, fewest))
    return sizes


def _weakest(trials: Trials, trial: Trial, relevant: Booleans, kept: int, count: int) -> list[int]:
    """The `count` units to drop, in turn. Those that show no sign of mattering go first."""
    units, worth = trial.units, trial.worth
    if trial.margin is None:
        clear = np.argsort(np.argsort(-worth)) < (len(units) - count) / 2
    else:
        clear = worth > _BEYOND_DOUBT * trial.margin
    standing = (relevant[units] | clear) + 2 * (units < kept)
    own = trials.overlap.unexplained(units)
    present, leaving = np.ones(len(units), bool), []
    for _ in range(count):
        current = worth[present]
        if trial.margin is not None:
            # A unit is worth more once another that covered for it has left.
            growth = trials.overlap.unexplained(units[present]) / own[present]
            current = current + (growth - 1) * (np.maximum(current, 0) + trial.margin[present] / 2)
        weakest = np.flatnonzero(present)[np.lexsort((current, standing[present]))[0]]
        present[weakest] = False
        leaving.append(int(units[weakest]))
    return leaving


def _information(order: Integers, trials: list[Trial]) -> Floats:
    information = [0.0]
    for trial in trials:
        added = order[len(information) - 1 : len(trial.units)]
        worth = np.maximum(trial.worth[np.searchsorted(trial.units, added)], np.finfo(float).tiny)
        gain = trial.held_out.information.value - information[-1]
        information += (information[-1] + gain * np.cumsum(worth / worth.sum())).tolist()
    return np.array(information)
