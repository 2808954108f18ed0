"""What a search found."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from scipy.stats import spearmanr

from infolens.core.notes import Note
from infolens.networks.architectures import Architecture
from infolens.studies.search.losses import LOSS_UNITS
from infolens.studies.search.spaces import SPACES
from infolens.studies.search.study.records import CandidateScore, Trial, best_of_each_pair

_LEAST_LOSS = 1e-6  # Below this, single precision rounds a sure and right answer's loss to 0.


@dataclass(frozen=True)
class Winner:
    """The best `trial` of a candidate and family, beside what scoring expected of the pair."""

    trial: Trial
    architecture: Architecture
    score: CandidateScore | None


@dataclass(frozen=True)
class Agreement:
    """How well the scores foretold the order of a family's best test losses.

    `usable` and `omi` are Spearman correlations, +1 where higher scores always had lower losses,
    and None for fewer than three candidates. `regret` is the test loss of the `favourite`, which
    scoring ranked highest, over that of the `lowest`, less 1.
    """

    family: str
    favourite: str
    lowest: str
    regret: float
    usable: float | None
    omi: float | None


@dataclass(frozen=True, repr=False)
class SearchResult:
    """The result of an architecture search.

    Attributes
    ----------
    table : DataFrame
        The best trial of each candidate and family, lowest `validation_loss` first: `name`,
        `family`, `test_loss`, the scores `information` (bits) and `omi`, its `model` file, the
        network's `parameters` and `multiplications` for one image, and each test metric by name.
    trials : DataFrame
        Every trial: `name`, `family`, `number`, `parameters`, `validation_loss`, `test_loss`,
        `epochs`, `seconds`, the reason for any `failure`, whether resuming will `retry` it,
        the test `metrics`, and the network's `parameter_count` and `multiplications`.
    loss_unit : {"nats", "relative L1"}
        The relative L1 loss of guessing the training median is 1.
    folder : Path
        The study, which `load_model` takes.
    notes : tuple of Note
    """

    name: str
    task: str
    guess_loss: float
    folder: Path
    finished: tuple[Trial, ...]
    winners: tuple[Winner, ...]
    agreements: tuple[Agreement, ...]
    notes: tuple[Note, ...]
    test_rows: int

    @property
    def loss_unit(self) -> str:
        return LOSS_UNITS[self.task]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "name": winner.trial.name,
                "family": winner.trial.family,
                "validation_loss": winner.trial.validation_loss,
                "test_loss": winner.trial.test_loss,
                "information": winner.score and winner.score.information,
                "omi": winner.score and winner.score.omi,
                "model": self.folder / winner.trial.model_file,
                "parameters": winner.trial.parameter_count,
                "multiplications": winner.trial.multiplications,
                **{name: metric["value"] for name, metric in (winner.trial.metrics or {}).items()},
            }
            for winner in self.winners
        )

    @property
    def trials(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.finished)).drop(columns="sampler_notes")

    def __repr__(self) -> str:
        table = self.table.drop(columns="model").round(4).to_string(index=False)
        return f"Search of {len(self.finished):,} trials, losses in {self.loss_unit}:\n{table}"


def find_winners(
    trials: tuple[Trial, ...], scores: tuple[CandidateScore, ...]
) -> tuple[Winner, ...]:
    """Each pair's best trial, the best of all first."""
    score_of = {(score.name, score.family): score for score in scores}
    return tuple(
        Winner(trial, SPACES[trial.family].architecture(trial.parameters), score_of.get(trial.pair))
        for trial in best_of_each_pair(trials)
    )


def find_agreements(winners: tuple[Winner, ...]) -> tuple[Agreement, ...]:
    """Hold the scores against the test losses, in each family that has several candidates."""
    agreements = []
    for family in SPACES:
        losses = {
            winner.score: winner.trial.test_loss
            for winner in winners
            if winner.trial.family == family and winner.score and winner.trial.test_loss is not None
        }
        if len(losses) > 1:
            agreements.append(_agreement(family, losses))
    return tuple(agreements)


def _agreement(family: str, losses: dict[CandidateScore, float]) -> Agreement:
    def correlation(values: list[float]) -> float | None:
        if len(values) < 3 or len(set(values)) == 1 or len(set(losses.values())) == 1:
            return None
        return -float(spearmanr(values, list(losses.values())).statistic)

    favourite = min(losses, key=lambda score: score.rank)
    lowest = min(losses, key=lambda score: losses[score])
    return Agreement(
        family,
        favourite.name,
        lowest.name,
        regret=max(losses[favourite], _LEAST_LOSS) / max(losses[lowest], _LEAST_LOSS) - 1,
        usable=correlation([score.information for score in losses]),
        # Candidates that are rotations of each other have the same OMI, but for rounding.
        omi=correlation([float(f"{score.omi:.3g}") for score in losses]),
    )
