"""The choice among models, and the selection bias that it leaves in the winner's figures.

The model that tops a list is partly the one that the held-out rows happen to suit. So the rows, or
their groups, are drawn again with replacement, and the choice is made again. The rows that a draw
misses evaluate its winner fairly, and the bias is how far it falls short there of the real winner
(after Tsamardinos et al. 2018). It is zero where one model always wins.

Models may have been evaluated on different rows, so two are always compared on those they share.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from infolens.core.arrays import Array, Floats
from infolens.data.splits import group_codes
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.intervals import Estimate
from infolens.evaluation.metrics import Metric, direction, made_worse

_RESAMPLES = 400
_MOST_UNITS = 2000


@dataclass(frozen=True)
class Corrected:
    """A winner's `information` and `metrics`, less their selection bias. All is in nats."""

    information: Estimate
    metrics: dict[str, Metric]
    bias: float


def beats(model: HeldOut, other: HeldOut) -> bool:
    """Whether `model` is the better, in the user's metric or else in information.

    One that clearly beats the baseline always comes first.
    """
    clear, other_clear = model.information.low > 0, other.information.low > 0
    if clear != other_clear:
        return clear
    if name := model.target.metric:
        here, there = model.shared_rows(other)
        if lead := np.nansum(_scores(model, name)[here] - _scores(other, name)[there]):
            return bool(lead > 0)
    return model.lead(other).value > 0


def _scores(model: HeldOut, name: str) -> Floats:
    """A number for each row, whose mean is the metric. More is better."""
    if (measured := model.measurements.get(name)) is None:  # Its rows are all of one class.
        return np.full(len(model.rows), np.nan)
    return direction(name) * (measured.value + measured.influence)


def without_selection_bias(best: HeldOut, rivals: Sequence[HeldOut], seed: int) -> Corrected:
    """The figures to expect of `best` on new rows, given that it was chosen over the `rivals`."""
    rivals = [rival for rival in rivals if rival is not best]
    if not rivals:
        return Corrected(best.information, best.metrics, 0.0)

    def leads(scores_of: Callable[[HeldOut], Floats]) -> Floats:
        """Each rival's lead on each of the winner's rows, or NaN where it lacks the row."""
        found, own = np.full((len(rivals), len(best.rows)), np.nan), scores_of(best)
        for lead, rival in zip(found, rivals, strict=True):
            here, there = best.shared_rows(rival)
            lead[here] = scores_of(rival)[there] - own[here]
        return found

    in_nats = leads(lambda model: model.target.weighed(model.pointwise))
    in_metrics = {name: leads(partial(_scores, name=name)) for name in best.metrics}
    chosen_by = in_metrics.get(best.target.metric or "", in_nats)
    _, bias, *biases = shortfalls([chosen_by, in_nats, *in_metrics.values()], best.groups, seed)
    own = best.information
    metrics = {
        name: made_worse(name, metric, amount)
        for (name, metric), amount in zip(best.metrics.items(), biases, strict=True)
    }
    information = Estimate(max(own.value - bias, 0), max(own.low - bias, 0), own.high)
    return Corrected(information, metrics, bias)


def shortfalls(leads: Sequence[Floats], groups: Array | None, seed: int) -> list[float]:
    """The bias in each of several scores. The first is the one that models are chosen by.

    Each of the `leads`, of shape (rivals, rows), is how far the rivals are ahead of the winner.
    """
    rng, rows = np.random.default_rng(seed), leads[0].shape[1]
    units = group_codes(groups, rows)
    units = np.arange(rows) if units is None or units.max() == 0 else units
    # Pooling units at random leaves the sums as noisy as they were, and bounds the work.
    units = (rng.permutation(units.max() + 1) % _MOST_UNITS)[units]
    count = int(units.max()) + 1
    draws = rng.multinomial(count, np.full(count, 1 / count), size=_RESAMPLES).astype(float)

    def means(lead: Floats, weights: Floats) -> Floats:
        """The mean leads under each draw's `weights`, after a 0 for the winner itself."""
        totals, sizes = (
            weights @ np.column_stack([np.bincount(units, row) for row in each])
            for each in (np.nan_to_num(lead), ~np.isnan(lead))
        )
        return np.pad(totals / np.maximum(sizes, 1), ((0, 0), (1, 0)))

    winners = np.arange(_RESAMPLES), means(leads[0], draws).argmax(axis=1)
    missed = (draws == 0).astype(float)
    # Chance cannot have made the winner worse than every rival is, so that bounds the bias.
    most = [-means(lead, np.ones((1, count))).min() for lead in leads]
    found = [-means(lead, missed)[winners].mean() for lead in leads]
    return list(map(float, np.clip(found, 0, most)))
