"""The analysis of an image set: how good a model can get, and which way to go."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pandas as pd

from infolens.analysis.checks.images.audit import audit_images
from infolens.analysis.images.backbone_choice import start_trials
from infolens.analysis.images.diagnosis import Diagnoser
from infolens.analysis.images.effort import race_effort, tuning_plan
from infolens.analysis.images.findings import ImageFindings
from infolens.analysis.images.models import (
    Models,
    PretrainedModel,
    ScratchModel,
    best_from_scratch,
    best_of,
    luck_in_bits,
)
from infolens.analysis.images.previews import photograph, preview
from infolens.core.errors import InputError, check_choice
from infolens.core.extras import require
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.core.progress import Progress, silent
from infolens.evaluation.engine import Learner
from infolens.kinds.image.sets import ImageSet
from infolens.models.base import Family
from infolens.models.naming import UnusableError
from infolens.models.registry import FAMILIES, resolve_families
from infolens.networks.architectures import ARCHITECTURES
from infolens.studies.ranking.candidates import built_in_names, resolve_candidates
from infolens.studies.ranking.compare import compare
from infolens.studies.ranking.comparison import Score
from infolens.studies.ranking.learners import make_learner
from infolens.studies.ranking.problems import Problem, image_problem
from infolens.studies.ranking.race import EFFORTS

if TYPE_CHECKING:
    from infolens.analysis.images.pretrained import BackboneTrials


def analyze_images(
    data: ImageSet,
    *,
    representations: Any = None,
    families: Any = None,
    backbones: Any = None,
    score: Score = "usable",
    effort: str | None = None,
    hard_examples: bool = False,
    device: str = "auto",
    random_state: int = 0,
    progress: Progress = silent,
    on_early_figure: Callable[[PretrainedModel], None] = lambda model: None,
) -> ImageFindings:
    """Judge frozen backbones, networks from scratch and one fine-tuning, then look into the data.

    The backbones go first, since they give a good figure soonest. `on_early_figure` hears of the
    cheapest one, and then of the best.
    """
    check_choice("score", score, ("usable", "omi"))
    check_choice("effort", effort or "normal", EFFORTS)
    problem = image_problem(data)
    candidates = resolve_candidates(representations, problem)[0]
    by_default = families is None and score == "usable"
    families = tuple(ARCHITECTURES) if families is None else families
    resolved = resolve_families(families)

    trials, notes = start_trials(backbones, by_default, data.source, device, progress)
    if trials is not None:
        on_early_figure(next(trials.frozen_models(problem)))
    elif hard_examples:
        _check_examples_can_be_judged(score, resolved)

    embeddings = None if trials is None else trials.summaries(list(trials.backbones)[-1])
    data, audit, evidence = audit_images(data, embeddings, random_state, progress)
    problem = image_problem(data)

    frozen = [] if trials is None else list(trials.frozen_models(problem))
    if (best_frozen := best_of(frozen)) is not None and best_frozen is not frozen[0]:
        on_early_figure(best_frozen)

    scratch_effort = effort or "normal"
    if effort is None and by_default:
        scratch_effort, told = race_effort(best_frozen, problem, device, random_state)
        notes += told
    comparison = compare(
        problem,
        representations,
        families,
        score=score,
        effort=scratch_effort,
        device=device,
        random_state=random_state,
        progress=progress,
        notes=data.notes,
    )
    scratch, tuned = best_from_scratch(comparison, scratch_effort), None
    if trials is not None:
        tuned, told = _fine_tune(
            trials, problem, tuning_plan(frozen, scratch, effort), random_state
        )
        notes += [*told, *trials.notes(bands=data.images.shape[-1])]
    luck = luck_in_bits(comparison, [*frozen, tuned], problem.held_out_groups, random_state)
    models = Models(scratch, tuple(frozen), tuned, luck)

    def learner_of(model: ScratchModel) -> Learner:
        candidate, family = candidates[model.candidate], resolved[model.family]
        return make_learner(problem, candidate, family, device, random_state)

    diagnoser = Diagnoser(data, problem, hard_examples, random_state, progress)
    found = diagnoser.with_best_of(models, trials, learner_of)
    return ImageFindings(
        name=data.name,
        target=data.target,
        shape=data.images.shape[1:],
        held_out_groups=None if data.groups is None else len(pd.unique(problem.held_out_groups)),
        built_in=built_in_names(representations),
        architectures=tuple(name for name in ARCHITECTURES if resolved.get(name) is FAMILIES[name]),
        comparison=comparison,
        models=models,
        lacks_backbones=backbones is None and by_default and trials is None,
        diagnosis=found.diagnosis,
        original=photograph(data.images[0]),
        previews={
            name: preview(values)
            for name, values in comparison.samples.items()
            if values.ndim == 3 and values.shape[:2] != (1, 1)
        },
        hardest=found.hardest,
        notes=(*comparison.notes, *notes, *found.notes),
        random_state=random_state,
        audit=audit,
        evidence=evidence,
    )


def _fine_tune(
    trials: BackboneTrials, problem: Problem, plan: tuple[str, str] | None, random_state: int
) -> tuple[PretrainedModel | None, list[Note]]:
    if plan is None:
        message = f"skipped, since no model learnt anything; {option('effort', 'normal')} tries it"
        return None, [Note("reduced-effort", "fine-tuning", message)]
    name, effort = plan
    try:
        return trials.tuned_model(name, problem, effort, random_state), []
    except UnusableError as error:
        return None, [Note("failed", f"fine-tuning {name}", f"skipped: {error}")]


def _check_examples_can_be_judged(score: Score, families: dict[str, Family]) -> None:
    if score == "omi":
        raise InputError(
            f"Hard examples come from trained models. Leave out {option('score', 'omi')}."
        )
    if all(family.needs_torch for family in families.values()):
        require("torch", "Finding hard examples")
