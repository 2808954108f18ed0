"""Where the mean pattern of some images differs from that of the rest, and whether as a mark does.

The subject of an image can have a fixed place too, as a digit's strokes or a face's glasses have.
A mark differs from those in one of two ways. Either it lies near the border while the middle of
the image shows nothing, or it is a sharp pattern in images that otherwise look like the rest.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import entr

from infolens.analysis.checks.images.edges import GRID, cell_sums
from infolens.core.arrays import Array, Booleans, Floats

_INNER = np.pad(np.ones((GRID - 4, GRID - 4), dtype=bool), 2)

# A cell's strength is the sum of its squared differences in mean sign. One fixed pixel gives 1.
_LEAST_STRENGTH = 1.2
_LEAST_STRENGTH_A_PIXEL = 0.02
_LEAST_DEVIATIONS = 6
_ADDED = 1.3  # A mark adds to the fixed pattern that the rest have, at least by this factor.
_LEAST_NEW = 0.4  # The share of a cell's strength from pixels where the rest have little pattern.
_FAR_ABOVE_THE_REST = 4
_CRISP_PIXELS, _CRISP_DIFFERENCE = 4, 0.6
_SHARED_LAYOUT = 0.002  # The squared mean sign that most pixels of a fixed camera's images exceed.
_QUIET_MIDDLE = 0.4  # of the strongest cell
_PART_OF_THE_MARK = 0.2  # of the strongest cell
_MOST_COARSE_DIFFERENCE = 0.5


@dataclass(frozen=True, eq=False)
class Template:
    """Of `count` patterns, how many are `bright` and how many `dark` at each pixel."""

    count: int
    bright: Array
    dark: Array

    @classmethod
    def of(cls, patterns: Array) -> Self:
        total, signed = (each.sum(axis=0, dtype=np.int32) for each in (np.abs(patterns), patterns))
        return cls(len(patterns), (total + signed) // 2, (total - signed) // 2)

    def __sub__(self, part: "Template") -> "Template":
        return Template(self.count - part.count, self.bright - part.bright, self.dark - part.dark)

    @cached_property
    def mean(self) -> Floats:
        return np.asarray((self.bright - self.dark) / self.count)

    @cached_property
    def noise(self) -> Floats:
        """The variance of `mean`. It is taken from squares, which it would inflate."""
        return np.asarray(
            ((self.bright + self.dark) / self.count - self.mean**2) / (self.count - 1)
        )

    @cached_property
    def fixed(self) -> Floats:
        """The strength, in each cell, of the pattern that these images share."""
        return cell_sums(self.mean**2 - self.noise)

    @property
    def has_a_layout(self) -> bool:
        """Whether most places show the same thing in every image, as a fixed camera's do."""
        return bool(np.median(self.fixed) > _SHARED_LAYOUT * self.mean.size / GRID**2)

    def total_entropy(self) -> Floats:
        """The nats that each pixel's signs take to send, for all the patterns together."""
        counts = np.array([self.bright, self.dark, self.count - self.bright - self.dark])
        return np.asarray(self.count * entr(counts / self.count).sum(axis=0))


@dataclass(frozen=True, eq=False)
class Contrast:
    """The template of a subject's `own` images against that of the `rest`."""

    own: Template
    rest: Template

    @cached_property
    def strengths(self) -> Floats:
        """How much the two differ in each cell."""
        return cell_sums(self._squares)

    @cached_property
    def _squares(self) -> Floats:
        return (self.own.mean - self.rest.mean) ** 2 - self.own.noise - self.rest.noise

    @cached_property
    def added(self) -> Floats:
        """The `strengths` of the cells where the subject clearly adds a pattern, and else 0."""
        pixels = cell_sums(np.ones(self.own.mean.shape))
        deviation = np.sqrt(2 * pixels) * (1 / self.own.count + 1 / self.rest.count)
        least = np.maximum(_LEAST_STRENGTH_A_PIXEL * pixels, _LEAST_DEVIATIONS * deviation)
        clear = self.strengths >= least.clip(min=_LEAST_STRENGTH)
        # Images that lack another class's mark differ from the rest too, but add nothing.
        new = cell_sums(self._squares * (np.abs(self.own.mean) > 3 * np.abs(self.rest.mean)))
        adds = (new > _LEAST_NEW * self.strengths) & (self.own.fixed > _ADDED * self.rest.fixed)
        return np.where(clear & adds, self.strengths, 0)

    @property
    def cells(self) -> Booleans:
        """The cells that hold the mark, if it is one."""
        return np.asarray(self.added > _PART_OF_THE_MARK * self.added.max())

    def is_a_mark(self, coarse: Floats, belongs: Booleans) -> bool:
        """`coarse` holds a very small version of each image, of shape (n, pixels)."""
        if self.strengths[_INNER].max() < _QUIET_MIDDLE * self.added[~_INNER].max():
            return True
        strongest = np.unravel_index(self.added.argmax(), self.added.shape)
        is_sharp = self.own.fixed[strongest] > _FAR_ABOVE_THE_REST * self.rest.fixed[strongest]
        if self.rest.has_a_layout:
            # Parts of the subject then have a place too, but never quite the same pixels.
            crisp = np.abs(self.own.mean - self.rest.mean) > _CRISP_DIFFERENCE
            is_sharp &= cell_sums(crisp.astype(float))[strongest] >= _CRISP_PIXELS
        own, rest = coarse[belongs], coarse[~belongs]
        difference = np.square(own.mean(axis=0) - rest.mean(axis=0)).sum()
        return bool(is_sharp and difference < _MOST_COARSE_DIFFERENCE * own.var(axis=0).sum())

    def information(self, whole: Template) -> Floats:
        """The nats that each pixel's sign tells about the subject, counted on all the images."""
        saved = whole.total_entropy() - self.own.total_entropy() - self.rest.total_entropy()
        return np.asarray(saved.clip(min=0) / whole.count)
