"""The models that were judged on the held-out images, and the choice among them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, TypeVar

import numpy as np

from infolens.core.arrays import Array
from infolens.core.units import nats_per
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.intervals import Estimate
from infolens.evaluation.selection_bias import luck_of_choosing
from infolens.studies.ranking.comparison import Comparison

# A model is far ahead of another that clearly gets less than this share of its information.
_FAR_BEHIND = 2 / 3


@dataclass(frozen=True, eq=False)
class ScratchModel:
    """A family trained from scratch on its best candidate.

    `information` is in bits, and is the mean over the seeds. `held_out` is the first seed's.
    """

    family: str
    candidate: str
    effort: str
    information: Estimate
    held_out: HeldOut = field(repr=False)

    @property
    def name(self) -> str:
        return f"{self.family} on {self.candidate}, from scratch"


@dataclass(frozen=True, eq=False)
class PretrainedModel:
    """One or several `backbones`, which see images of up to `side` pixels.

    They are frozen, unless they were fine-tuned with a `tuning_effort`.
    """

    backbones: tuple[str, ...]
    tuning_effort: str | None
    side: int
    parameters: int
    multiplications: int
    held_out: HeldOut = field(repr=False)

    @property
    def mode(self) -> Literal["frozen", "tuned"]:
        return "frozen" if self.tuning_effort is None else "tuned"

    @property
    def name(self) -> str:
        how = "frozen" if self.mode == "frozen" else "fine-tuned"
        return f"{' + '.join(self.backbones)}, {how}"

    @property
    def information(self) -> Estimate:
        return self.held_out.information / nats_per("bits")


JudgedModel = ScratchModel | PretrainedModel
_AnyModel = TypeVar("_AnyModel", bound=JudgedModel)


@dataclass(frozen=True)
class Models:
    """The best model from `scratch`, the `frozen` ones, and the one that was `tuned`.

    `luck` is the bits that the best of them is likely to owe to having been chosen.
    """

    scratch: ScratchModel | None
    frozen: tuple[PretrainedModel, ...]
    tuned: PretrainedModel | None
    luck: float

    @property
    def pretrained(self) -> list[PretrainedModel]:
        return [*self.frozen, *filter(None, [self.tuned])]

    @property
    def ranked(self) -> list[JudgedModel]:
        """All of them, best first."""
        models: list[JudgedModel] = [*self.pretrained, *filter(None, [self.scratch])]
        return sorted(models, key=lambda model: strength(model.information), reverse=True)

    @property
    def best(self) -> JudgedModel | None:
        return best_of(self.ranked)


def strength(information: Estimate) -> tuple[bool, float]:
    """The key by which models are ranked. One that clearly beats guessing comes first."""
    return information.low > 0, information.value


def best_of(models: Iterable[_AnyModel | None]) -> _AnyModel | None:
    """The strongest of those `models` that there are."""
    return max(filter(None, models), key=lambda model: strength(model.information), default=None)


def best_from_scratch(comparison: Comparison, effort: str) -> ScratchModel | None:
    """The best family on its best candidate. A comparison by OMI has trained none."""
    return best_of(
        ScratchModel(family, ranking.best.name, effort, ranking.best.information, ranking.held_out)
        for family, ranking in comparison.rankings.items()
        if ranking.held_out is not None
    )


def is_far_ahead(model: HeldOut, other: HeldOut) -> bool:
    """Whether `model` has learnt something, and `other` is so far behind that it cannot win."""
    information = model.information
    return information.low > 0 and model.lead(other).low > (1 - _FAR_BEHIND) * information.value


def luck_in_bits(
    comparison: Comparison,
    pretrained: Iterable[PretrainedModel | None],
    groups: Array | None,
    random_state: int,
) -> float:
    """The luck of choosing among every family on every candidate, and every pretrained model."""
    pointwise = [
        *(scores for ranking in comparison.rankings.values() for scores in ranking.pointwise),
        *(model.held_out.pointwise for model in filter(None, pretrained)),
    ]
    if not pointwise:
        return 0.0
    return luck_of_choosing(np.array(pointwise), groups, random_state) / nats_per("bits")
