"""What an analysis finds, whatever the kind of data. Information is in bits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import pandas as pd

from infolens.analysis.diagnosis import Diagnosis
from infolens.analysis.modelling import Details, EvaluatedModel, Membership
from infolens.analysis.new_data.findings import NewDataFindings
from infolens.analysis.split.search import ChosenSplit
from infolens.core.findings import Audit
from infolens.core.notes import Note
from infolens.core.units import nats_per
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.intervals import Estimate
from infolens.evaluation.metrics import Metric
from infolens.information.measures.bounds import error_bounds
from infolens.models.pipelines.base import FullPipeline
from infolens.targets.base import Target

_Details = TypeVar("_Details", bound=Details, covariant=True)


@dataclass(frozen=True)
class Bounds:
    """What usable information says of the error rate.

    Attributes
    ----------
    best_at_most : float
        Hellman and Raviv's bound on the Bayes error, from the low end of the interval.
    at_this_information : float
        Fano's least error for a model with no more than the information found. The true
        information may be higher, so this is no floor for better models.
    """

    best_at_most: float
    at_this_information: float


@dataclass(frozen=True, eq=False)
class Headline:
    """The best `model`, and its figures less the `selection_bias` of having been chosen."""

    model: EvaluatedModel
    information: Estimate
    metrics: Mapping[str, Metric]
    selection_bias: float

    @property
    def held_out(self) -> HeldOut:
        return self.model.held_out

    @property
    def bounds(self) -> Bounds | None:
        """They hold where each example has one of several classes."""
        if not (counts := self.held_out.target.class_sizes()):
            return None
        return Bounds(
            best_at_most=error_bounds(self.information.low, counts).upper,
            at_this_information=error_bounds(self.information.value, counts).lower,
        )


@dataclass(frozen=True, eq=False)
class Findings(Generic[_Details]):
    """The analysis of one target in one data set.

    Attributes
    ----------
    noun : str
        What one example is called: "row", say.
    headline : Headline or None
        There is none where no model was trained.
    on_random_folds : HeldOut or None
        What such a model gets there, unless the `split` is random anyway.
    held_out_groups : int or None
        How many given or inferred groups lie among the examples behind the headline.
    details : Details
        What the kind of data adds.
    kept : FullPipeline or None
        The headline's model on all the training examples, if new ones called for it.
    to_label : DataFrame or None
        The unlabelled examples, the most useful first, if they were asked for.
    """

    name: str
    noun: str
    target: Target
    headline: Headline | None
    split: ChosenSplit
    on_random_folds: HeldOut | None
    membership: Membership
    held_out_groups: int | None
    diagnosis: Diagnosis | None
    audit: Audit
    details: _Details
    notes: tuple[Note, ...]
    kept: FullPipeline | None = None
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
