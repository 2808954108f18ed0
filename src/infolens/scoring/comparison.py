"""The result of comparing candidates."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from infolens.core.arrays import Floats
from infolens.core.errors import check_choice
from infolens.core.notes import Note
from infolens.core.units import Unit
from infolens.scoring.omi.score import OMI, Model
from infolens.scoring.rankings import Ranking

Score = Literal["usable", "omi"]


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
        What was inferred or skipped, each with a `subject` and a `message`.
    """

    rankings: Mapping[str, Ranking]
    omis: Mapping[str, Mapping[Model, OMI]]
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
