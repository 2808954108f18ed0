"""The three ways to model images: from scratch, on frozen backbones, and by fine-tuning."""

from dataclasses import dataclass
from typing import Literal

from infolens.analysis.modelling import EvaluatedModel, best_of
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.intervals import Estimate
from infolens.studies.ranking.comparison import Comparison

# A model is far ahead of another that clearly gets less than this share of its information.
FAR_BEHIND = 2 / 3


@dataclass(frozen=True, eq=False, kw_only=True)
class ScratchModel(EvaluatedModel):
    """The first run of a family, from scratch, on its best candidate."""

    family: str
    candidate: str
    effort: str


@dataclass(frozen=True, eq=False, kw_only=True)
class PretrainedModel(EvaluatedModel):
    """One or several `backbones`, which see images of up to `side` pixels."""

    backbones: tuple[str, ...]
    mode: Literal["frozen", "tuned"]
    side: int
    parameters: int
    multiplications: int


@dataclass(frozen=True)
class Models:
    """The best model from `scratch`, the `frozen` ones, and the one that was `tuned`."""

    scratch: ScratchModel | None
    frozen: tuple[PretrainedModel, ...]
    tuned: PretrainedModel | None

    @property
    def pretrained(self) -> list[PretrainedModel]:
        return [*self.frozen, *filter(None, [self.tuned])]

    @property
    def all(self) -> list[EvaluatedModel]:
        return [*self.pretrained, *filter(None, [self.scratch])]

    @property
    def ranked(self) -> list[EvaluatedModel]:
        """Best first."""
        left, ranked = self.all, []
        while best := best_of(left):
            left.remove(best)
            ranked.append(best)
        return ranked


def strength(information: Estimate) -> tuple[bool, float]:
    """A key for ranking. What clearly beats the baseline comes first."""
    return information.low > 0, information.value


def best_family(comparison: Comparison) -> str:
    """The family that got the most from any candidate."""
    rankings = comparison.rankings
    return max(rankings, key=lambda family: strength(rankings[family].best.information))


def is_far_ahead(model: HeldOut, other: HeldOut) -> bool:
    """Whether `model` has learnt something, and `other` is so far behind that it cannot win."""
    information = model.information
    return information.low > 0 and model.lead(other).low > (1 - FAR_BEHIND) * information.value
