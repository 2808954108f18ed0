"""What each setting costs and keeps, and which one to choose."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from infolens.analysis.budget.frontier import WORTH_A_TRIAL, is_alone
from infolens.analysis.budget.settings import Setting
from infolens.analysis.checks.images.audit import ImageEvidence
from infolens.core.arrays import Array
from infolens.core.findings import Audit
from infolens.core.notes import Note
from infolens.evaluation.intervals import Estimate
from infolens.evaluation.metrics import Metric
from infolens.kinds.image.decoding import Resolution
from infolens.kinds.image.levels import PixelRange
from infolens.targets.base import Target

Conclusion = Literal["saving", "no-saving", "too-few-images", "nothing-learnt"]


@dataclass(frozen=True, eq=False)
class JudgedSetting:
    """One way to store the images, with what it costs and what it keeps.

    Attributes
    ----------
    setting : Setting or None
        None stands for the originals, as they are stored now.
    bytes : float
        The mean size of an image's file.
    information : Estimate
        The judge's usable information, in bits.
    kept : Estimate
        That information as a share of the originals'. Both are measured on the same images, so
        this interval is much tighter than the two of `information` suggest.
    example : ndarray
        The pixels of one image, which is the same one for every setting.
    """

    setting: Setting | None
    bytes: float
    information: Estimate
    kept: Estimate
    metrics: Mapping[str, Metric]
    example: Array = field(repr=False)


def is_enough(kept: Estimate, keep: float) -> bool:
    """Whether a setting keeps the share `keep`, after an allowance for luck.

    The cheapest setting that measures well enough is often one that these images happen to suit.
    A search has about four close calls, and the luckiest of four is one standard error too high,
    so that much is taken off: half of the interval's margin. A share above 1 is likely to be luck
    too, and counts only if its whole interval is high enough.
    """
    allowance = (kept.value - kept.low) / 2
    return min(kept.value, 1) - allowance >= keep or kept.low >= keep


@dataclass(frozen=True)
class BudgetFindings:
    """The `original` images, and the settings that were `tried` on them, cheapest first.

    Attributes
    ----------
    judge : str
        The model that measured the information. It saw images of `judge_shape`.
    native : Setting
        The longest side among the originals, and whether they have colour.
    top : Setting
        The richest setting of the grid, from which each axis was changed alone.
    transparent, pixel_range, bands
        What must be done to an original to make it an ordinary picture.
    audit, evidence
        The copies and shortcuts that were found, and the images that show them.
    split : {"random", "grouped", "given"}
        How the `held_out` images were chosen.
    """

    name: str
    target: Target
    held_out: int
    keep: float
    judge: str
    judge_shape: Resolution
    native: Setting
    top: Setting
    original: JudgedSetting
    tried: tuple[JudgedSetting, ...]
    transparent: bool
    pixel_range: PixelRange | None
    bands: int
    audit: Audit
    evidence: ImageEvidence
    notes: tuple[Note, ...]
    split: str = "random"

    @property
    def judged(self) -> list[JudgedSetting]:
        """The originals and all the settings, cheapest first."""
        return sorted([self.original, *self.tried], key=lambda each: each.bytes)

    @property
    def recommended(self) -> JudgedSetting:
        """The cheapest that is good enough, which the originals always are."""
        return next(each for each in self.judged if is_enough(each.kept, self.keep))

    @property
    def frontier(self) -> list[JudgedSetting]:
        """The recommendation, and each setting that tells more than all the cheaper ones."""
        frontier, most = [], -1.0
        for each in self.judged:
            if each.information.value > most or each is self.recommended:
                frontier.append(each)
            most = max(most, each.information.value)
            if each is self.original:
                break
        return frontier

    @property
    def in_doubt(self) -> list[JudgedSetting]:
        """The clearly cheaper settings that more images might show to be good enough."""
        limit = WORTH_A_TRIAL * self.recommended.bytes
        return [each for each in self.tried if each.bytes < limit and each.kept.high >= self.keep]

    @property
    def conclusion(self) -> Conclusion:
        if self.original.information.low == 0:
            return "nothing-learnt"
        if self.recommended is not self.original:
            return "saving"
        return "too-few-images" if self.in_doubt else "no-saving"

    def alone(self, axis: str) -> list[JudgedSetting]:
        """The settings that change only the size, only the colour or only the quality."""
        return [e for e in self.tried if e.setting and is_alone(e.setting, axis, self.top)]
