"""One judge's trials of the originals and of some settings, on the same held-out images."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from infolens.analysis.budget.findings import JudgedSetting
from infolens.analysis.budget.judges import Judge
from infolens.analysis.budget.settings import Setting, stored
from infolens.analysis.images.previews import originals_to_show
from infolens.core.arrays import Array
from infolens.core.progress import Progress, tracked
from infolens.core.units import nats_per
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.intervals import Estimate, unseen_share
from infolens.evaluation.metrics import Metric
from infolens.kinds.image.source import ImageSource
from infolens.studies.ranking.problems import Problem
from infolens.studies.ranking.race import Standings


class _Measured(NamedTuple):
    bytes: float
    runs: list[HeldOut]


class SettingTrials:
    """The originals are tried at once. Wherever a setting is asked for, None stands for them."""

    def __init__(
        self, judge: Judge, source: ImageSource, problem: Problem, progress: Progress
    ) -> None:
        self.judge = judge
        self._source, self._problem, self._progress = source, problem, progress
        self._measured: dict[Setting | None, _Measured] = {}
        self.run(None)

    def run(self, setting: Setting | None) -> None:
        """Store every image of the sample in this way, and let the judge learn from the result."""
        source, sizes = self._source, list[int]()
        stage = (
            f"Trying {setting}" if setting else f"Evaluating the originals with {self.judge.name}"
        )

        def pictures() -> Iterator[Array]:
            images = stored(source, source.sample, setting, max(self.judge.shape))
            for image in tracked(images, stage, self._progress, len(source.sample)):
                sizes.append(image.bytes)
                yield image.pixels

        runs = self.judge.runs(pictures(), self._problem)
        self._measured[setting] = _Measured(float(np.mean(sizes)), runs)

    def information(self, setting: Setting | None) -> Estimate:
        """The judge's usable information, in bits."""
        return self._standings().estimate(str(setting)) / nats_per("bits")

    def kept(self, setting: Setting | None) -> Estimate:
        """The share of the originals' information that a setting keeps."""
        if setting is None:
            return Estimate(1.0, 1.0, 1.0)
        standings = self._standings()
        loss, margin = standings.lead(str(None), str(setting))
        whole = standings.estimate(str(None)).value
        # A setting may change none of these images, and yet some that were not drawn.
        margin = max(margin, whole * unseen_share(standings.runs[str(None)].shape[1]))
        return Estimate(whole - loss, whole - loss - margin, whole - loss + margin) / whole

    def results(self, example_row: int) -> list[JudgedSetting]:
        """All the trials so far, with the originals first, each with one row of the source."""
        return [
            JudgedSetting(
                setting=setting,
                bytes=measured.bytes,
                information=self.information(setting),
                kept=self.kept(setting),
                metrics=_mean_metrics(measured.runs),
                example=self._example(example_row, setting),
            )
            for setting, measured in self._measured.items()
        ]

    def _example(self, row: int, setting: Setting | None) -> Array:
        rows = np.array([row])
        if setting is None:
            return originals_to_show(self._source, rows)[0].picture
        (image,) = stored(self._source, rows, setting, setting.size)
        return image.pixels

    def _standings(self) -> Standings:
        runs = {
            str(setting): np.array([run.pointwise for run in measured.runs])
            for setting, measured in self._measured.items()
        }
        return Standings(runs, self._problem.held_out_groups, self._problem.target.ceiling())


def _mean_metrics(runs: Sequence[HeldOut]) -> dict[str, Metric]:
    """Each metric and the ends of its interval, averaged over the seeds as the information is."""
    metrics = {}
    for name, first in runs[0].metrics.items():
        figures = [(run.metrics[name].value, *run.metrics[name].interval) for run in runs]
        value, low, high = np.mean(figures, axis=0).tolist()
        metrics[name] = Metric(value, (low, high), first.blind)
    return metrics
