"""One family's candidates in order, with their ties and the advice that follows."""

from collections.abc import Mapping
from dataclasses import dataclass

from infolens.core.units import Unit, nats_per
from infolens.scoring.intervals import CONFIDENCE, Estimate
from infolens.scoring.omi import OMI
from infolens.scoring.standings import Standings


@dataclass(frozen=True)
class Placing:
    """A candidate's information for a family, from so many `seeds`, and its OMI."""

    name: str
    information: Estimate
    seeds: int
    tied_with: tuple[str, ...]
    omi: OMI


@dataclass(frozen=True)
class Ranking:
    """The placings, best first, and what to use: the `baseline`, unless it is clearly beaten.

    `gain` is the recommended candidate's lead over the baseline, where it has one.
    """

    placings: tuple[Placing, ...]
    baseline: str | None
    recommended: str
    gain: Estimate | None = None

    @property
    def best(self) -> Placing:
        return self.placings[0]

    def placing(self, name: str) -> Placing:
        return next(placing for placing in self.placings if placing.name == name)


def rank_by_training(
    standings: Standings, omis: Mapping[str, OMI], baseline: str | None, unit: Unit
) -> Ranking:
    """Rank by usable information."""
    placings = tuple(
        Placing(
            name,
            standings.estimate(name) / nats_per(unit),
            len(standings.runs[name]),
            tuple(standings.tied_with(name)),
            omis[name],
        )
        for name in standings.order
    )
    best = placings[0]
    if baseline not in standings.runs:
        return Ranking(placings, None, best.name)
    assert baseline is not None
    # The best of many looks better than it is, so its lead must hold at Bonferroni's level.
    lead, margin = standings.lead(best.name, baseline, 1 - (1 - CONFIDENCE) / len(placings))
    if lead <= margin or best.information.low == 0:
        return Ranking(placings, baseline, baseline)
    _, margin = standings.lead(best.name, baseline)
    gain = Estimate(lead, lead - margin, lead + margin) / nats_per(unit)
    return Ranking(placings, baseline, best.name, gain)


def rank_by_omi(omis: Mapping[str, OMI], baseline: str | None) -> Ranking:
    """Rank by OMI, which is too weak a guide to training to unseat the baseline."""

    def overlap(a: OMI, b: OMI) -> bool:
        lows, highs = zip(*((x / o.entropy for x in o.interval) for o in (a, b)), strict=True)
        return bool(max(lows) <= min(highs))

    # Rotations of one candidate differ by rounding alone, and then keep the order they came in.
    order = sorted(omis, key=lambda name: -float(f"{omis[name].score:.4g}"))
    placings = tuple(
        Placing(
            name,
            Estimate(omis[name].information, *omis[name].interval),
            0,
            tuple(other for other in order if other != name and overlap(omis[name], omis[other])),
            omis[name],
        )
        for name in order
    )
    baseline = baseline if baseline in omis else None
    return Ranking(placings, baseline, baseline or order[0])
