"""The best model of an analysis, and the figures that are reported for it. They are in bits."""

from collections.abc import Mapping
from dataclasses import dataclass

from infolens.analysis.modelling import EvaluatedModel
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.intervals import Estimate
from infolens.evaluation.metrics import Metric
from infolens.information.measures.bounds import error_bounds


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
