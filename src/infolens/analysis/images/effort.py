"""Spending the time where the answer is still open."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from infolens.analysis.images.models import (
    FAR_BEHIND,
    PretrainedModel,
    ScratchModel,
    is_far_ahead,
)
from infolens.analysis.modelling import best_of
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.kinds.image.decoding import shrunk
from infolens.models.registry import FAMILIES
from infolens.representations.candidates import BASELINE
from infolens.representations.transformer import fitted_batches
from infolens.studies.ranking.problems import Problem
from infolens.studies.ranking.race import EFFORTS

_LITTLE_LEFT_TO_LEARN = 0.95  # the share of H(y) that a model has
_ROUGH_SIDE = 32


class RacePlan(NamedTuple):
    """How long networks train from scratch, and on which images."""

    effort: str
    problem: Problem
    notes: Sequence[Note] = ()


def race_plan(
    frozen: PretrainedModel | None, problem: Problem, may_shrink: bool, device: str, seed: int
) -> RacePlan:
    """The shortest race will do where a `frozen` backbone is far ahead of a trial from scratch.

    Small images will do too, unless so much is left to learn that it may lie in fine detail, which
    the right representation would bring out.
    """
    if frozen is None:
        return RacePlan("normal", problem)
    view = fitted_batches(BASELINE, problem.training_inputs(), problem.inputs)
    training = EFFORTS["normal"].trainings(len(problem.train), device, seed)[0]
    trial = FAMILIES["conv"].predict(view, problem.target, problem.fold, training)
    if not is_far_ahead(frozen.held_out, problem.judge(trial)):
        return RacePlan("normal", problem)
    message = "a pretrained backbone is far ahead, so networks from scratch got the minimal effort"
    if may_shrink and _learnt(frozen) > FAR_BEHIND and max(view.shape[:2]) > _ROUGH_SIDE:
        small = np.stack([shrunk(image, _ROUGH_SIDE) for image in problem.inputs])
        problem = replace(problem, inputs=small)
        message += ", on images shrunk further to {}x{}".format(*small.shape[1:3])
    message += f"; to train them fully, give {option('effort', 'normal')}"
    return RacePlan("minimal", problem, [Note("reduced-effort", "effort", message)])


def tuning_plan(
    frozen: Sequence[PretrainedModel], scratch: ScratchModel | None, effort: str | None
) -> tuple[str, str] | Note:
    """Which backbone to fine-tune and with what effort, or why none. `effort` is the user's.

    Fine-tuning gains most where frozen embeddings suit the task badly, which shows when training
    from scratch comes close to them. Elsewhere it gets a quick trial, and that cannot make up for
    a backbone that is clearly behind another. Only the thorough effort can afford the best backbone
    in place of the cheapest.
    """
    single = [model for model in frozen if len(model.backbones) == 1]
    cheapest = min(single, key=lambda model: model.multiplications)
    if effort is not None:
        chosen = (best_of(single) or cheapest) if effort == "thorough" else cheapest
        return chosen.backbones[0], effort
    best = best_of([*frozen, scratch])
    if best is None or best.information.low == 0:
        return _not_tuned("no model learnt anything")
    if _frozen_is_in_doubt(frozen, scratch):
        return cheapest.backbones[0], "normal"
    if best.held_out.lead(cheapest.held_out).low > 0:
        return _not_tuned(f"a brief one would not bring {cheapest.backbones[0]} into the lead")
    return cheapest.backbones[0], "quick"


def _not_tuned(reason: str) -> Note:
    message = f"skipped, as {reason}; {option('effort', 'thorough')} fine-tunes the best backbone"
    return Note("reduced-effort", "fine-tuning", message)


def _frozen_is_in_doubt(frozen: Sequence[PretrainedModel], scratch: ScratchModel | None) -> bool:
    best = best_of(frozen)
    if best is None or scratch is None or scratch.information.low == 0:
        return False
    close = not is_far_ahead(best.held_out, scratch.held_out)
    return close and _learnt(best) < _LITTLE_LEFT_TO_LEARN


def _learnt(model: PretrainedModel) -> float:
    return model.held_out.target.share(model.held_out.information.value)
