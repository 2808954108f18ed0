"""The result of comparing candidates: each family's ranking, its ties, and the advice."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

from infolens.core.arrays import Floats
from infolens.core.errors import check_choice
from infolens.core.notes import Note
from infolens.core.units import Unit, nats_per
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.intervals import CONFIDENCE, Estimate
from infolens.models.base import OmiModel
from infolens.studies.ranking.omi.score import OMI
from infolens.studies.ranking.race import Standings

Score = Literal["usable", "omi"]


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

    `gain` is the recommended candidate's lead over the baseline, where it has one. Where models
    were trained, `runs` holds the predictions of each candidate's first seed.
    """

    placings: tuple[Placing, ...]
    baseline: str | None
    recommended: str
    gain: Estimate | None = None
    runs: Mapping[str, HeldOut] = field(default_factory=dict, repr=False, compare=False)

    @property
    def best(self) -> Placing:
        return self.placings[0]

    def placing(self, name: str) -> Placing:
        return next(placing for placing in self.placings if placing.name == name)


@dataclass(frozen=True, repr=False)
class Comparison:
    """Every family's ranking of the candidates.

    Attributes
    ----------
    table : DataFrame
        A row for each family and candidate, best first: `name`, `family`, `rank`, `information`
        and its 95% interval from `low` to `high`, whether it is `tied` with the best, and `omi`.
    score : {"usable", "omi"}
        What the ranks follow. With "omi", `information` is OMI's I(x; y).
    unit : {"bits", "nats"}
    notes : tuple of Note
        What was inferred or skipped, each with a `kind`, a `subject` and a `message`.
    """

    rankings: Mapping[str, Ranking]
    omis: Mapping[str, Mapping[OmiModel, OMI]]
    samples: Mapping[str, Floats]
    score: Score
    unit: Unit
    notes: tuple[Note, ...]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "name": placing.name,
                "family": family,
                "rank": rank,
                "information": placing.information.value,
                "low": placing.information.low,
                "high": placing.information.high,
                "tied": ranking.best.name in placing.tied_with,
                "omi": placing.omi.score,
            }
            for family, ranking in self.rankings.items()
            for rank, placing in enumerate(ranking.placings, start=1)
        )

    def best(self, family: str) -> str:
        """The name of the family's top-ranked candidate."""
        check_choice("family", family, self.rankings)
        return self.rankings[family].best.name

    def recommended(self, family: str) -> str:
        """The best candidate if it clearly beats ``rgb`` (``raw`` for tables), and else that."""
        check_choice("family", family, self.rankings)
        return self.rankings[family].recommended

    def __repr__(self) -> str:
        return f"Comparison, in {self.unit}:\n{self.table.round(4).to_string(index=False)}"


def rank_by_training(
    standings: Standings,
    omis: Mapping[str, OMI],
    baseline: str | None,
    head_start: float,
    unit: Unit,
) -> Ranking:
    """Rank by usable information. A lead within the family's `head_start` changes no advice."""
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
    runs = {name: run for name, run in standings.first_runs.items() if name in standings.runs}
    ranking = Ranking(placings, baseline, best.name, runs=runs)
    if baseline not in standings.runs:
        return replace(ranking, baseline=None)
    assert baseline is not None
    if best.information.low == 0 or not _unseats(standings, best.name, baseline, head_start):
        return replace(ranking, recommended=baseline)
    lead, margin = standings.lead(best.name, baseline)
    gain = Estimate(lead, lead - margin, lead + margin) / nats_per(unit)
    return replace(ranking, gain=gain)


def _unseats(standings: Standings, best: str, baseline: str, head_start: float) -> bool:
    # The best of many looks better than it is, so its lead must pass Bonferroni's one-sided test.
    confidence = 1 - 2 * (1 - CONFIDENCE) / max(len(standings.runs) - 1, 2)
    lead, margin = standings.lead(best, baseline, confidence)
    # Near the ceiling, a head start can only be a share of what is left to learn.
    learnt = standings.estimate(baseline).value
    return lead > margin + head_start * min(learnt, standings.ceiling - learnt)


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
