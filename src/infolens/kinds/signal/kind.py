"""The kind of a column of signals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from PIL import Image, ImageDraw

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.errors import UnreadableError
from infolens.core.notes import counted
from infolens.core.state import stored
from infolens.kinds.contents import ContentKind, Cue, Preview
from infolens.kinds.signal import features
from infolens.kinds.signal.convolutions import Convolutions
from infolens.kinds.signal.overlaps import overlapping_pairs

_RANDOM_CONVOLUTIONS = "random convolutions"

# All the channels share these numbers of features, but each gets a least part.
_CONVOLUTIONS, _VALUES, _LEAST_PART = 10_000, 1024, 1 / 32
_LARGEST_VALUE = 1e15  # Its square still fits a float32.
_PLOT_WIDTH, _PLOT_HEIGHT, _PLOTTED_CHANNELS = 400, 192, 6
_OF_A_CHANNEL = {
    "raw values": "the values, at one length",
    "differences": "the changes from step to step, at one length",
    "spectrum": "the log amplitude of each frequency",
    "summary features": "quantiles, moments and autocorrelations of the values and their changes",
    _RANDOM_CONVOLUTIONS: "how often each of many dilated filters responds, as in MiniRocket",
}
_OF_SEVERAL = {"correlations": "how each pair of channels moves together"}


class Recording(NamedTuple):
    """`values` of shape (steps, channels), of which so many were `missing` and are filled in."""

    values: Floats
    missing: int


@stored("signal-kind")
@dataclass(frozen=True)
class Signal(ContentKind):
    """One of the `channels` of a signal, whose usual `length` and `convolutions` were learnt.

    Without `convolutions` it is all the channels, and gives only what lies between them.
    """

    name = noun = "signal"
    largest_set = 1 / 5  # A longer run of windows is cut, so that there is one for each fold.
    cues = (
        Cue(
            "length",
            lambda recording: len(recording.values),
            "have a length of {}",
            "Cut the signals of all classes to length in the same way.",
            natural=True,
        ),
    )

    channels: int = 1
    length: int = 0
    convolutions: Convolutions | None = None

    def fitted_to(self, cells: Sequence[Array], seed: int) -> Self:
        """The kind of a column with these `cells`."""
        if cells[0].shape[1] > 1:
            return self
        series = [self.open(each).values[:, 0] for each in cells if np.isfinite(each).any()]
        series = series or [np.zeros(1)]
        length = int(np.median([len(each) for each in series]))
        learnt = Convolutions.fit(series, length, self._part_of(_CONVOLUTIONS), seed)
        return replace(self, length=length, convolutions=learnt)

    def open(self, content: bytes | Array) -> Recording:
        assert not isinstance(content, bytes)
        values = content.astype(np.float64)
        known = abs(values) < _LARGEST_VALUE
        if values.shape[1] == self.channels and not known.any():
            raise UnreadableError("it has no values")
        for channel in np.flatnonzero(~known.all(axis=0)):
            steps, series = np.flatnonzero(known[:, channel]), values[:, channel]
            level = self.convolutions.level if self.convolutions else 0
            series[:] = np.interp(range(len(series)), steps, series[steps]) if len(steps) else level
        return Recording(values, int((~known).sum()))

    @property
    def favourite(self) -> str:
        return _RANDOM_CONVOLUTIONS

    def offered(self) -> dict[str, str]:
        return _OF_A_CHANNEL if self.convolutions else _OF_SEVERAL

    def represent(self, opened: Sequence[Recording], name: str) -> Floats:
        if self.convolutions is None:
            return np.array([features.correlations(each.values) for each in opened])
        compute = {
            "raw values": lambda series: features.resampled(series, self._steps),
            "differences": lambda series: features.differences(series, self._steps),
            "spectrum": lambda series: features.spectrum(series, self._steps // 2 + 1),
            "summary features": features.summary,
            _RANDOM_CONVOLUTIONS: self.convolutions.transform,
        }[name]
        lengths = np.array([len(each.values) for each in opened])
        alike = [np.flatnonzero(lengths == length).tolist() for length in np.unique(lengths)]
        found = [compute(np.array([opened[at].values[:, 0] for at in rows])) for rows in alike]
        return np.vstack(found)[np.argsort(np.concatenate(alike))]

    def describe(self, opened: Recording) -> Recording:
        return opened

    def copies(self, descriptions: Sequence[Recording]) -> Integers:
        return overlapping_pairs([each.values for each in descriptions])

    def changes(self, descriptions: Sequence[Recording]) -> list[str]:
        missing = sum(each.missing for each in descriptions)
        other = sum(len(each.values) != self._steps for each in descriptions) if self.length else 0
        clauses = {
            f"{counted(missing, 'missing value')} interpolated": missing,
            f"{counted(other, self.noun)} resampled to {self._steps:,} steps, for raw values and "
            "differences only": other,
        }
        return [clause for clause, count in clauses.items() if count]

    def exhibit(self, opened: Recording) -> Preview:
        """A plot of the first channels, one below another, each on a scale of its own."""
        picture = Image.new("RGB", (_PLOT_WIDTH, _PLOT_HEIGHT), "white")
        channels = opened.values.T[:_PLOTTED_CHANNELS]
        across = np.linspace(0, _PLOT_WIDTH - 1, channels.shape[1])
        for number, series in enumerate(channels):
            heights = (series - series.min()) / (np.ptp(series) or 1)
            down = (number + 0.95 - 0.9 * heights) * _PLOT_HEIGHT / len(channels)
            ImageDraw.Draw(picture).line(np.c_[across, down].ravel().tolist(), "steelblue", 2)
        return Preview(np.asarray(picture))

    @property
    def _steps(self) -> int:
        return min(self.length, self._part_of(_VALUES))

    def _part_of(self, features: int) -> int:
        return int(features * max(1 / self.channels, _LEAST_PART))
