"""What an analysis finds, whatever the kind of data. Information is in bits."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import pandas as pd

from infolens.analysis.decisions.findings import Decisions
from infolens.analysis.diagnosis import Diagnosis
from infolens.analysis.headline import Headline
from infolens.analysis.modelling import Details, Kept, Membership
from infolens.analysis.new_data.findings import NewDataFindings
from infolens.analysis.other_columns import OtherColumns
from infolens.analysis.split.search import ChosenSplit
from infolens.core.findings import Audit
from infolens.core.notes import Note
from infolens.core.units import nats_per
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.intervals import Estimate
from infolens.targets.base import Target

_Details = TypeVar("_Details", bound=Details, covariant=True)


@dataclass(frozen=True, eq=False)
class Findings(Generic[_Details]):
    """The analysis of one target in one data set.

    Attributes
    ----------
    noun : str
        What one example is called: "row", say.
    samples : int
        How many examples the `target` has, or for a long table stands for.
    headline : Headline or None
        There is none where no model was trained.
    on_random_folds : HeldOut or None
        What such a model gets there, unless the `split` is random anyway.
    held_out_groups : int or None
        How many given or inferred groups lie among the examples behind the headline.
    details : Details
        What the kind of data adds.
    kept : Kept or None
        The headline's model on all the training examples, if new ones called for it.
    to_label : DataFrame or None
        The unlabelled examples, the most useful first, if they were asked for.
    """

    name: str
    noun: str
    target: Target
    samples: int
    headline: Headline | None
    split: ChosenSplit
    on_random_folds: HeldOut | None
    membership: Membership
    held_out_groups: int | None
    diagnosis: Diagnosis | None
    decisions: Decisions
    other_columns: OtherColumns | None
    audit: Audit
    details: _Details
    notes: tuple[Note, ...]
    kept: Kept | None = None
    test: NewDataFindings | None = None
    to_label: pd.DataFrame | None = None

    @property
    def information(self) -> Estimate:
        return (
            self.details.rough_information if self.headline is None else self.headline.information
        )

    @property
    def learnable(self) -> bool:
        return self.information.low > 0

    @property
    def target_entropy(self) -> float:
        """H(y). For numbers it is that of a Laplace density, and depends on the target's units."""
        return self.target.entropy() / nats_per("bits")

    @property
    def share(self) -> float:
        """The information as a part of H(y) or, for numbers, the part of the error it removes."""
        return self.target.share(self.information.value * nats_per("bits"))
