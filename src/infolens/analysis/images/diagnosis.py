"""The learning curve and the hard examples of an image set."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from infolens.analysis.diagnosis import Diagnosis, diagnose
from infolens.analysis.images.models import (
    JudgedModel,
    Models,
    PretrainedModel,
    ScratchModel,
    best_of,
)
from infolens.analysis.images.previews import originals_to_show
from infolens.core.arrays import Array, Integers
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.core.progress import Progress
from infolens.data.splits import fold_rows
from infolens.evaluation.curves import information_curve
from infolens.evaluation.engine import FOLDS, HeldOut, Learner, cross_validate
from infolens.kinds.image.sets import ImageSet
from infolens.models.naming import UnusableError
from infolens.studies.ranking.problems import Problem

if TYPE_CHECKING:
    from infolens.analysis.images.pretrained import BackboneTrials

_HARDEST_SHOWN = 16


@dataclass(frozen=True)
class ImageDiagnosis:
    """A `diagnosis`, if one could be made, with the images of its `hardest` examples."""

    diagnosis: Diagnosis | None = None
    hardest: tuple[Array, ...] = ()
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Diagnoser:
    """Looks into the sample `data`, which `problem` divides.

    `hard_examples` says that the user has asked for every image to be judged.
    """

    data: ImageSet
    problem: Problem
    hard_examples: bool
    random_state: int
    progress: Progress

    def with_best_of(
        self,
        models: Models,
        trials: BackboneTrials | None,
        learner_of: Callable[[ScratchModel], Learner],
    ) -> ImageDiagnosis:
        """Use the best model that can judge every image. Fine-tuning is too slow to repeat."""
        frozen = best_of(models.frozen)
        rivals: list[JudgedModel | None] = [frozen, models.scratch]
        model = best_of(rivals)
        if model is None or not (model.information.low > 0 or self.hard_examples):
            return ImageDiagnosis()
        beyond_sample = self.hard_examples and len(self.data.source) > len(self.data.images)
        if trials is not None and frozen is not None:
            if beyond_sample:
                return self._on_whole_set(frozen, trials)
            if model is frozen:
                learner = trials.learner(frozen.backbones, self.problem)
                return self._on_sample(frozen.name, learner, every_row=True)
        assert isinstance(model, ScratchModel)
        name = f"a longer run of {model.family} on {model.candidate}"
        found = self._on_sample(name, learner_of(model), every_row=self.hard_examples)
        if not beyond_sample:
            return found
        message = (
            f"only the sample of {counted(len(self.data.images), 'image')} is judged, since no "
            f"backbone ran; raise {option('max_samples')} to judge more"
        )
        return replace(found, notes=(*found.notes, Note("sampled", "hard examples", message)))

    def _on_sample(self, model: str, learner: Learner, *, every_row: bool) -> ImageDiagnosis:
        """Judge the held-out images or, at the cost of five more fits, `every_row`."""
        data, target, groups = self.data, self.problem.target, self.problem.groups
        try:
            curve, held_out = information_curve(
                learner,
                self.problem.fold,
                self.problem.target,
                self.problem.groups,
                self.random_state,
                self.progress,
            )
            if every_row:
                folds = fold_rows(target, FOLDS, groups=groups, random_state=self.random_state)
                held_out = cross_validate(learner, folds, target, groups, self.progress)
        except UnusableError as error:
            failure = Note("failed", model, f"no learning curve or hard examples: {error}")
            return ImageDiagnosis(notes=(failure,))
        found = diagnose(model, curve, held_out, data.files, data.positions, every_row=every_row)
        return ImageDiagnosis(found, self._hardest(held_out, data.source.sample))

    def _on_whole_set(self, model: PretrainedModel, trials: BackboneTrials) -> ImageDiagnosis:
        """Judge every image that can be read, in the sample or not, with a frozen `model`."""
        from infolens.analysis.images.whole_set import judge_whole_set

        learner = trials.learner(model.backbones, self.problem)
        curve, _ = information_curve(
            learner,
            self.problem.fold,
            self.problem.target,
            self.problem.groups,
            self.random_state,
            self.progress,
        )
        copies = self.data.source.copies
        assert copies is not None
        held_out, rows, skipped = judge_whole_set(
            trials, model.backbones, copies, self.random_state
        )
        files = self.data.source.files[rows].tolist()
        found = diagnose(model.name, curve, held_out, files, rows, every_row=True)
        return ImageDiagnosis(found, self._hardest(held_out, rows), tuple(skipped))

    def _hardest(self, held_out: HeldOut, source_rows: Integers) -> tuple[Array, ...]:
        hardest = held_out.rows[np.argsort(held_out.pointwise, kind="stable")[:_HARDEST_SHOWN]]
        return originals_to_show(self.data.source, source_rows[hardest])
