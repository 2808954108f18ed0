"""What the analysis of an image set finds about backbones and representations."""

from collections.abc import Mapping
from dataclasses import dataclass

from infolens.analysis.checks.images.audit import ImageEvidence
from infolens.analysis.images.models import Models, best_family
from infolens.analysis.modelling import Details
from infolens.core.arrays import Array
from infolens.evaluation.intervals import Estimate
from infolens.studies.ranking.comparison import Comparison


@dataclass(frozen=True, eq=False)
class ImageDetails(Details):
    """Information is in bits.

    Attributes
    ----------
    shape : (height, width, channels)
        The working size, at which networks train from scratch.
    built_in : mapping
        The built-in name, if any, that a candidate's name stands for.
    lacks_backbones : bool
        Whether backbones should have run, and none could be had.
    original, previews
        One image, and the same in each candidate.
    """

    shape: tuple[int, ...]
    built_in: Mapping[str, str]
    comparison: Comparison
    models: Models
    lacks_backbones: bool
    original: Array
    previews: Mapping[str, Array]
    evidence: ImageEvidence

    @property
    def best_family(self) -> str:
        return best_family(self.comparison)

    @property
    def rough_information(self) -> Estimate:
        return self.comparison.rankings[self.best_family].best.information
