"""What the analysis of an image set found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from infolens.analysis.checks.images.audit import ImageEvidence
from infolens.analysis.diagnosis import Diagnosis
from infolens.analysis.images.models import JudgedModel, Models, strength
from infolens.core.arrays import Array
from infolens.core.findings import Audit
from infolens.core.notes import Note
from infolens.core.units import nats_per
from infolens.evaluation.intervals import Estimate
from infolens.studies.ranking.comparison import Comparison
from infolens.targets.base import Target


@dataclass(frozen=True, eq=False)
class ImageFindings:
    """All that the analysis found, in bits.

    Attributes
    ----------
    shape : (height, width, channels)
        The working size, at which networks train from scratch.
    held_out_groups : int or None
        How many of the user's groups lie among the held-out images.
    built_in : mapping
        The built-in name, if any, that a candidate's name stands for.
    architectures : tuple of str
        The families that are built-in networks.
    lacks_backbones : bool
        Whether backbones should have run, and none could be had.
    original, previews
        One image, and the same in each candidate.
    hardest : tuple of ndarray
        The images of the diagnosis's first examples.
    loading : mapping
        The arguments of `analyze` that chose the images, from which they can be loaded again.
    """

    name: str
    target: Target
    shape: tuple[int, ...]
    held_out_groups: int | None
    built_in: Mapping[str, str]
    architectures: tuple[str, ...]
    comparison: Comparison
    models: Models
    lacks_backbones: bool
    diagnosis: Diagnosis | None
    original: Array
    previews: Mapping[str, Array]
    hardest: tuple[Array, ...]
    notes: tuple[Note, ...]
    random_state: int
    loading: Mapping[str, Any] | None = None
    audit: Audit = field(default_factory=Audit)
    evidence: ImageEvidence = field(default_factory=ImageEvidence)

    @property
    def model(self) -> JudgedModel | None:
        """The model of the headline. There is none where OMI alone was measured."""
        return self.models.best

    @property
    def best_family(self) -> str:
        """The family that got the most from any candidate."""
        rankings = self.comparison.rankings
        return max(rankings, key=lambda family: strength(rankings[family].best.information))

    @property
    def information(self) -> Estimate:
        """The headline: the best model's information, less the luck of choosing it."""
        if self.model is None:
            return self.comparison.rankings[self.best_family].best.information
        own, luck = self.model.information, self.models.luck
        return Estimate(max(own.value - luck, 0), max(own.low - luck, 0), own.high)

    @property
    def target_entropy(self) -> float:
        return self.target.entropy() / nats_per("bits")

    @property
    def share(self) -> float:
        """The headline as a part of H(y) or, for numbers, the part of the error that it removes."""
        return self.target.share(self.information.value * nats_per("bits"))

    @property
    def learnable(self) -> bool:
        return self.information.low > 0
