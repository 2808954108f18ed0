"""From repeated runs of several candidates to ranks, intervals and ties."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Array, Floats
from infolens.scoring.intervals import CONFIDENCE, Estimate, Noise, sampling_noise


@dataclass(frozen=True)
class Standings:
    """One family's runs: for each candidate, pointwise nats of shape (seeds, held-out rows)."""

    runs: Mapping[str, Floats]
    groups: Array | None = None
    ceiling: float = math.inf

    @property
    def order(self) -> list[str]:
        """The candidates, best first."""
        return sorted(self.runs, key=lambda name: -self.runs[name].mean())

    def estimate(self, name: str) -> Estimate:
        """A candidate's usable information. The interval covers sampling and seed noise."""
        runs = self.runs[name]
        noise = sampling_noise(runs.mean(axis=0), self.groups) + self._seed_noise(name)
        return Estimate.around(float(runs.mean()), noise, self.ceiling)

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
