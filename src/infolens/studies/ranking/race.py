"""A race among candidates: each is trained once, and the repeats go to those that might win."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from infolens.core.arrays import Array, Floats
from infolens.core.notes import Note
from infolens.core.progress import Progress
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.intervals import CONFIDENCE, Estimate, Noise, sampling_noise
from infolens.models.base import Family, Training
from infolens.models.naming import UnusableError
from infolens.models.networks import length_for
from infolens.representations.pixels import Batches
from infolens.studies.ranking.problems import Problem


@dataclass(frozen=True)
class Effort:
    """How long networks train, and the share of the candidates that runs in each round."""

    length: float
    shares: tuple[float, ...]

    def entrants(self, candidates: int) -> list[int]:
        """How many run in each round. There is always room for the baseline and two rivals."""
        return [min(candidates, max(3, math.ceil(share * candidates))) for share in self.shares]

    def trainings(self, training_rows: int, device: str, random_state: int) -> list[Training]:
        """The settings of each round, each with a seed of its own."""
        seeds = np.random.default_rng(random_state).integers(2**31, size=len(self.shares))
        length = self.length * length_for(training_rows)
        return [Training(seed, length, device) for seed in seeds.tolist()]


EFFORTS = {
    "minimal": Effort(0.25, (1, 1 / 4)),
    "quick": Effort(0.5, (1, 1 / 4)),
    "normal": Effort(1, (1, 1 / 3)),
    "thorough": Effort(2, (1, 1 / 2, 1 / 3)),
}


@dataclass(frozen=True)
class Standings:
    """One family's runs: for each candidate, pointwise nats of shape (seeds, held-out rows).

    `first_runs` holds the predictions of each candidate's first seed.
    """

    runs: Mapping[str, Floats]
    groups: Array | None = None
    ceiling: float = math.inf
    first_runs: Mapping[str, HeldOut] = field(default_factory=dict)

    @property
    def order(self) -> list[str]:
        """The candidates, best first."""
        return sorted(self.runs, key=lambda name: -self.runs[name].mean())

    def estimate(self, name: str) -> Estimate:
        """A candidate's usable information. The interval covers sampling and seed noise."""
        runs = self.runs[name]
        noise = sampling_noise(runs.mean(axis=0), self.groups) + self._seed_noise(name)
        return Estimate.around(float(runs.mean()), noise, runs.shape[1], self.ceiling)

    def lead(self, name: str, other: str, confidence: float = CONFIDENCE) -> tuple[float, float]:
        """How far `name` is ahead of `other`, and the margin of error of that.

        Both were judged on the same rows, so this is much sharper than their two intervals.
        """
        gains = self.runs[name].mean(axis=0) - self.runs[other].mean(axis=0)
        noise = sampling_noise(gains, self.groups) + self._seed_noise(name, other)
        return float(gains.mean()), noise.margin(confidence)

    def tied_with(self, name: str) -> list[str]:
        """The candidates that cannot be told apart from this one."""
        leads = {other: self.lead(name, other) for other in self.order if other != name}
        return [other for other, (lead, margin) in leads.items() if abs(lead) <= margin]

    def _seed_noise(self, *names: str) -> Noise:
        """Seed noise in a sum of these candidates' means, pooled over all that were repeated."""
        scores = [runs.mean(axis=1) for runs in self.runs.values()]
        freedom = sum(len(seeds) - 1 for seeds in scores)
        if freedom == 0:
            return Noise(0.0, math.inf)
        squares = sum(float(np.square(seeds - seeds.mean()).sum()) for seeds in scores)
        return Noise(squares / freedom, freedom).times(sum(1 / len(self.runs[n]) for n in names))


@dataclass(frozen=True)
class Race:
    """The settings of a race, which every family and candidate shares."""

    problem: Problem
    effort: Effort
    device: str
    random_state: int
    progress: Progress

    def run(
        self, title: str, family: Family, candidates: Mapping[str, Batches], baseline: str | None
    ) -> tuple[Standings, list[Note]]:
        """Each round has one new seed for all its entrants: the leaders, and the `baseline`."""
        problem, runs, notes = self.problem, dict[str, Floats](), []
        first_runs: dict[str, HeldOut] = {}
        standings = Standings(runs, problem.held_out_groups, problem.target.ceiling(), first_runs)
        rounds = self.effort.entrants(len(candidates))
        trainings = self.effort.trainings(len(problem.train), self.device, self.random_state)
        stage, done = f"Training {title}", 0
        self.progress(stage, done, sum(rounds))
        for number, (count, training) in enumerate(zip(rounds, trainings, strict=True)):
            # The advice hangs on the comparison with the baseline, so that never drops out.
            leaders = sorted(standings.order, key=lambda name: name != baseline)[:count]
            entrants = {name: candidates[name] for name in leaders} if number else candidates
            for name, result in family.predict_each(
                entrants, problem.target, problem.fold, training
            ):
                if isinstance(result, UnusableError):
                    notes.append(Note("failed", f"{title} on {name}", f"skipped: {result}"))
                    runs.pop(name, None)
                else:
                    held_out = problem.judge(result)
                    first_runs.setdefault(name, held_out)
                    runs[name] = np.vstack([*runs.get(name, ()), held_out.pointwise])
                done += 1
                self.progress(stage, done, sum(rounds), name)
        self.progress(stage, sum(rounds), sum(rounds))
        return standings, notes
