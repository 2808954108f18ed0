"""Usable information of every candidate, with the repeats spent on those that might win."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Floats
from infolens.core.notes import Note
from infolens.core.progress import Progress
from infolens.representations.pixels import Batches
from infolens.scoring.codes import (
    blind_guess,
    information_ceiling,
    pointwise_information,
)
from infolens.scoring.naming import UnusableError
from infolens.scoring.probes import Probe, length_for
from infolens.scoring.problems import Problem
from infolens.scoring.standings import Standings
from infolens.scoring.teams import form_teams, joined_channels


@dataclass(frozen=True)
class Effort:
    """How long probes train, and the share of the candidates that runs in each round."""

    length: float
    shares: tuple[float, ...]

    def entrants(self, candidates: int) -> list[int]:
        """How many run in each round. There is always room for the baseline and two rivals."""
        return [min(candidates, max(3, math.ceil(share * candidates))) for share in self.shares]


EFFORTS = {
    "quick": Effort(0.5, (1, 1 / 4)),
    "normal": Effort(1, (1, 1 / 3)),
    "thorough": Effort(2, (1, 1 / 2, 1 / 3)),
}


@dataclass(frozen=True)
class Race:
    """The settings of a race, which every family and candidate shares."""

    problem: Problem
    effort: Effort
    device: str
    random_state: int
    progress: Progress

    def run(
        self, family: str, probe: Probe, candidates: Mapping[str, Batches], baseline: str | None
    ) -> tuple[Standings, list[Note]]:
        """Each round has one new seed for all its entrants: the leaders, and the `baseline`."""
        target = self.problem.target
        ceiling = information_ceiling(target)
        runs: dict[str, Floats] = {}
        standings = Standings(runs, self.problem.held_out_groups, ceiling)
        rounds = self.effort.entrants(len(candidates))
        seeds = np.random.default_rng(self.random_state).integers(2**31, size=len(rounds)).tolist()
        stage, done, notes = f"Training {family}", 0, []
        for number, (count, seed) in enumerate(zip(rounds, seeds, strict=True)):
            # The advice hangs on the comparison with the baseline, so that never drops out.
            leaders = sorted(standings.order, key=lambda name: name != baseline)[:count]
            entrants = {name: candidates[name] for name in leaders} if number else candidates
            for team in form_teams(entrants, probe.largest_team):
                self.progress(stage, done, sum(rounds), ", ".join(team))
                done += len(team)
                try:
                    gains = self.score(probe, [candidates[name] for name in team], seed)
                except UnusableError as error:
                    for name in team:  # Only users' networks fail in practice, and they go alone.
                        notes.append(Note("failed", f"{family} on {name}", f"skipped: {error}"))
                        runs.pop(name, None)
                else:
                    for name, gain in zip(team, gains, strict=True):
                        runs[name] = np.vstack([*runs.get(name, ()), gain])
        self.progress(stage, sum(rounds), sum(rounds))
        return standings, notes

    def score(self, probe: Probe, team: Sequence[Batches], seed: int) -> list[Floats]:
        """Train a probe on each of a team, and give the nats that it saves on each held-out row."""
        problem, size = self.problem, len(team)
        length = self.effort.length * length_for(problem)
        predictions = probe.predict(
            joined_channels(team), problem, seed, length=length, device=self.device, team=size
        )
        guess = blind_guess(problem.target.take(problem.train))
        labels = problem.target.take(problem.held_out)
        return [pointwise_information(predictions[i::size], guess, labels) for i in range(size)]
