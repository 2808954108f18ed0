"""Modelling images: frozen backbones, networks from scratch, and one fine-tuning."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from infolens.analysis.checks.images.audit import audit_images
from infolens.analysis.checks.images.search import CopySearch, search_copies
from infolens.analysis.images.backbone_choice import start_trials
from infolens.analysis.images.details import ImageDetails
from infolens.analysis.images.effort import race_plan, tuning_plan
from infolens.analysis.images.models import Models, PretrainedModel, ScratchModel, best_family
from infolens.analysis.images.new_images import copied_images, images_side_by_side, source_of
from infolens.analysis.images.notes import for_their_models
from infolens.analysis.images.previews import originals_to_show, photograph, preview
from infolens.analysis.images.split import ImageCandidates, thumbnail_learner
from infolens.analysis.modelling import (
    CopyOfOld,
    Evaluated,
    EvaluatedModel,
    Membership,
    Modelling,
    Run,
    Sample,
    best_of,
)
from infolens.analysis.split.candidates import Candidates
from infolens.analysis.split.search import ChosenSplit
from infolens.core.arrays import Floats, Integers
from infolens.core.errors import InputError, check_choice
from infolens.core.extras import require
from infolens.core.findings import Audit
from infolens.core.notes import Note, counted
from infolens.core.options import given, option
from infolens.data.dataset import Dataset
from infolens.data.new_examples import NewExamples
from infolens.data.splits import Fold, fold_rows
from infolens.evaluation.engine import FOLDS, HeldOut, cross_validate
from infolens.kinds.contents import Preview
from infolens.kinds.image.duplicates import groups_with_copies
from infolens.kinds.image.sets import image_set
from infolens.kinds.image.sizes import Size
from infolens.models.naming import UnusableError, by_name
from infolens.models.pipelines.base import FullPipeline
from infolens.models.pipelines.fitting import fit_from_scratch
from infolens.models.pipelines.pixels import ImageForm
from infolens.models.registry import resolve_families
from infolens.networks.architectures import ARCHITECTURES
from infolens.representations.candidates import DEFAULT_CANDIDATES
from infolens.studies.ranking.candidates import built_in_names, kept_candidate, resolve_candidates
from infolens.studies.ranking.compare import compare
from infolens.studies.ranking.comparison import Comparison, Score
from infolens.studies.ranking.learners import make_learner
from infolens.studies.ranking.problems import (
    has_given_split,
    image_folds,
    image_problem,
    on_given_validation,
    with_use_of_split,
)
from infolens.studies.ranking.race import EFFORTS
from infolens.targets.base import Target

if TYPE_CHECKING:
    from infolens.analysis.images.pretrained import BackboneTrials


@dataclass(frozen=True)
class ImageOptions:
    """Which models to try. The fields are parameters of `analyze`."""

    representations: Any = None
    families: Any = None
    backbones: Any = None
    score: Score = "usable"
    effort: str | None = None
    device: str = "auto"
    size: Size | None = None

    @property
    def frozen_only(self) -> bool:
        """Whether the frozen backbones run alone. Options for training are then refused."""
        families = [] if self.families is None else by_name(self.families, "family").values()
        if "frozen" not in families:
            return False
        if len(families) > 1 or self.representations is not None or self.score == "omi":
            raise InputError(
                f"{option('families', ['frozen'])} trains no network, so it takes no other family, "
                f"no {option('representations')} and no {option('score', 'omi')}."
            )
        return True


class ImageModelling(Modelling):
    """The backbones go first, since they give a good figure soonest.

    `on_early_figure` hears of the cheapest one, and then of the best.
    """

    noun = "image"

    def __init__(
        self,
        data: Dataset,
        run: Run,
        options: ImageOptions,
        on_early_figure: Callable[[EvaluatedModel], None] = lambda model: None,
    ) -> None:
        check_choice("score", options.score, ("usable", "omi"))
        check_choice("effort", options.effort or "normal", EFFORTS)
        self.run, self._options, self._tell = run, options, on_early_figure
        sampling = given(size=options.size, max_samples=run.max_samples)
        self.device = options.device
        self._data = image_set(
            data, **sampling, keep_rare=True, random_state=run.random_state, progress=run.progress
        )
        self._candidates = resolve_candidates(options.representations, image_problem(self._data))[0]
        self._by_default = options.families is None and options.score == "usable"
        self._wanted = tuple(ARCHITECTURES) if options.families is None else options.families
        self._families = {} if options.frozen_only else resolve_families(self._wanted)
        usual = self._by_default or options.frozen_only
        started: tuple[BackboneTrials | None, list[Note]] = start_trials(
            options.backbones, usual, self._data, options.device, run.progress
        )
        self._trials, self._notes = started
        if self._trials is None and options.frozen_only:
            causes = [note.message for note in self._notes] or [f"Name a {option('backbones')}."]
            raise InputError(f"{option('families', ['frozen'])} needs a backbone. {causes[0]}")
        if self._trials is None and run.every_example:
            self._check_examples_can_be_evaluated()
        self._search: CopySearch = search_copies(self._data.source, run.random_state, run.progress)
        self._data = self._search.applied(self._data, run.random_state)

    def split_candidates(self, roles: Collection[str]) -> Candidates | None:
        """The cheapest backbone tries them, or else the thumbnails do."""
        self._offered = ImageCandidates(self._data, roles)
        if (trials := self._trials) is None:
            return self._offered.for_trial(partial(thumbnail_learner, self._search))
        return self._offered.for_trial(partial(trials.learner, list(trials.backbones)[:1]))

    def use_split(self, split: ChosenSplit) -> None:
        if split.inferred:
            self._data = self._offered.following(split, self.run.random_state)

    def evaluate(self) -> list[EvaluatedModel]:
        trials, seed, progress = self._trials, self.run.random_state, self.run.progress
        embeddings = None
        if trials is not None:
            problem = image_problem(on_given_validation(self._data))
            self._tell(next(trials.frozen_models(problem, [problem.fold])))
            embeddings = trials.summaries(list(trials.backbones)[-1])
        self._data, self._audit, self._evidence = audit_images(
            self._data, embeddings, seed, progress, self._search
        )
        self._data = on_given_validation(self._data)
        self._problem = image_problem(self._data)  # The audit may have found more copies.
        frozen = [] if trials is None else list(trials.frozen_models(self._problem, self.folds))
        if (best_frozen := best_of(frozen)) is not None and best_frozen is not frozen[0]:
            self._tell(best_frozen)
        if self._options.frozen_only:
            self._comparison = Comparison({}, {}, {}, "usable", "bits", self._data.notes)
            self._models = Models(None, tuple(frozen), None)
        else:
            scratch = self._from_scratch(best_frozen)
            self._models = Models(scratch, tuple(frozen), self._fine_tune(frozen, scratch))
        return self._models.all

    def other_runs(self) -> list[HeldOut]:
        rankings = self._comparison.rankings.values()
        return [run for ranking in rankings for run in ranking.runs.values()]

    def on_random_folds(self, model: EvaluatedModel) -> HeldOut | None:
        """The best frozen backbone stands in for a fine-tuned one, which is too slow to repeat."""
        data, run = self._data, self.run
        copies = groups_with_copies(None, data.copies)
        folds = fold_rows(data.target, FOLDS, groups=copies, random_state=run.random_state)
        if isinstance(model, ScratchModel) and model.learner is not None:
            learner, folds = model.learner, folds[:1]
        elif (frozen := best_of(self._models.frozen)) is not None and self._trials is not None:
            learner = self._trials.learner(frozen.backbones, data.target, copies)
        else:
            return None
        stage = "Evaluating on random folds"
        return cross_validate(learner, folds, data.target, copies, run.progress, stage)

    def membership(self) -> Membership:
        """Of the whole set, and not only of the sample."""
        source = self._data.source
        assert source.copies is not None
        reasons = {
            issue.example: f"copy of {issue.other}"
            for issue in self._audit.issues
            if issue.kind == "near-duplicates"
        }
        dropped = np.array([reasons.get(file, "") for file in source.files], object)
        return Membership(source.files, groups_with_copies(source.groups, source.copies), dropped)

    @property
    def target(self) -> Target:
        return self._data.target

    @property
    def sample(self) -> Sample:
        data = self._data
        return Sample(
            np.array(data.files, object), data.positions, data.target, self._problem.groups
        )

    @cached_property
    def folds(self) -> list[Fold]:
        return image_folds(self._data, self.run.random_state)

    def audit(self, best: HeldOut | None) -> tuple[Audit, Sequence[Note]]:
        return self._audit, ()

    def examples(self, model: EvaluatedModel) -> Evaluated:
        """Images beyond the sample need a frozen backbone."""
        source, frozen = self._data.source, best_of(self._models.frozen)
        beyond_sample = self.run.every_example and len(source) > len(self._data.images)
        if beyond_sample and frozen is not None and self._trials is not None:
            from infolens.analysis.images.whole_set import evaluate_whole_set

            return evaluate_whole_set(self._trials, frozen, source, self.run.random_state)
        message = (
            f"only the sample of {counted(len(self._data.images), 'image')} is evaluated, since no "
            f"backbone ran; raise {option('max_samples')} to evaluate more"
        )
        evaluated = super().examples(model)
        return evaluated._replace(
            previews=lambda rows: originals_to_show(source, source.sample[rows]),
            notes=[Note("sampled", "hard examples", message)] * beyond_sample,
        )

    def details(self, best: HeldOut | None) -> tuple[ImageDetails, Sequence[Note]]:
        images, trials, comparison = self._data.images, self._trials, self._comparison
        details = ImageDetails(
            shape=images.shape[1:],
            built_in=built_in_names(self._options.representations),
            comparison=comparison,
            models=self._models,
            lacks_backbones=self._options.backbones is None and self._by_default and trials is None,
            original=photograph(images[0]),
            previews={
                name: preview(values)
                for name, values in comparison.samples.items()
                if values.ndim == 3 and values.shape[:2] != (1, 1)
            },
            evidence=self._evidence,
        )
        seen = [] if trials is None else trials.notes(bands=images.shape[-1])
        notes = list(comparison.notes)
        if not has_given_split(self._data):
            notes = with_use_of_split(notes)
        notes = list(for_their_models(notes, details, len(self.folds)))
        return details, [*notes, *self._notes, *seen]

    def copies_in(self, test: NewExamples) -> list[CopyOfOld]:
        return copied_images(self._data, test, self._trials, self.run)

    def side_by_side(self, rows: Integers, new: Dataset) -> Floats:
        return images_side_by_side(self._data, rows, new, self._trials)

    def previews_of(self, new: Dataset) -> tuple[Preview, ...]:
        return originals_to_show(source_of(new, self._data), np.arange(len(new)))

    def _from_scratch(self, frozen: PretrainedModel | None) -> ScratchModel | None:
        """The best family on its best candidate. A comparison by OMI trains none."""
        options, problem, seed = self._options, self._problem, self.run.random_state
        effort = options.effort or "normal"
        if options.effort is None and self._by_default:
            may_shrink = options.size is None and options.representations is None
            effort, problem, told = race_plan(frozen, problem, may_shrink, options.device, seed)
            self._notes += told
        self._comparison = compare(
            problem,
            options.representations,
            self._wanted,
            score=options.score,
            effort=effort,
            device=options.device,
            random_state=seed,
            progress=self.run.progress,
            notes=self._data.notes,
        )
        ranking = self._comparison.rankings[title := best_family(self._comparison)]
        if not ranking.runs:
            return None
        name, family = ranking.best.name, self._families[title]
        return ScratchModel(
            name=f"{title} on {name}, from scratch",
            held_out=ranking.runs[name],
            refit=lambda _: self._refit(title, name, effort),
            learner=make_learner(problem, self._candidates[name], family, options.device, seed),
            learner_name=f"a longer run of {title} on {name}",
            family=title,
            candidate=name,
            effort=effort,
        )

    def _refit(self, title: str, name: str, effort: str) -> FullPipeline:
        """The first run that the race gave this family and candidate, on all the images."""
        data, options = self._data, self._options
        wanted = DEFAULT_CANDIDATES if options.representations is None else options.representations
        whole = replace(self._problem, train=np.arange(len(data.images)))
        candidate = kept_candidate(by_name(wanted, "representation")[name], whole)
        rows, seed = len(self._problem.train), self.run.random_state
        training = EFFORTS[effort].trainings(rows, options.device, seed)[0]
        form, family = ImageForm.of_set(data), self._families[title]
        return fit_from_scratch(form, candidate, title, family, data.images, data.target, training)

    def _fine_tune(
        self, frozen: Sequence[PretrainedModel], scratch: ScratchModel | None
    ) -> PretrainedModel | None:
        if self._trials is None:
            return None
        plan = tuning_plan(frozen, scratch, self._options.effort)
        if isinstance(plan, Note):
            self._notes.append(plan)
            return None
        name, effort = plan
        try:
            return self._trials.tuned_model(name, self._problem, effort, self.run.random_state)
        except UnusableError as error:
            self._notes.append(Note("failed", f"fine-tuning {name}", f"skipped: {error}"))
            return None

    def _check_examples_can_be_evaluated(self) -> None:
        if self._options.score == "omi":
            raise InputError(
                f"Hard examples come from trained models. Leave out {option('score', 'omi')}."
            )
        if all(family.needs_torch for family in self._families.values()):
            require("torch", "Finding hard examples")
