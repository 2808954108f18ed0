"""The analysis of an image set: how learnable it is, and in which form."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from infolens.analysis.audit.findings import Audit
from infolens.analysis.diagnosis import Diagnosis, diagnose
from infolens.analysis.images.previews import photograph, preview
from infolens.core.arrays import Array
from infolens.core.errors import InputError
from infolens.core.extras import require
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.core.progress import Progress, silent
from infolens.core.units import nats_per
from infolens.datasets.images.sets import ImageSet
from infolens.datasets.splits import fold_rows
from infolens.networks.architectures import ARCHITECTURES
from infolens.scoring.candidates import built_in_names, resolve_candidates
from infolens.scoring.compare import compare
from infolens.scoring.comparison import Comparison, Score
from infolens.scoring.curves import information_curve
from infolens.scoring.engine import FOLDS, cross_validate
from infolens.scoring.families.table import resolve_families
from infolens.scoring.intervals import Estimate
from infolens.scoring.learners import make_learner
from infolens.scoring.naming import UnusableError
from infolens.scoring.problems import image_problem
from infolens.targets.base import Target

_HARDEST_SHOWN = 15


@dataclass(frozen=True, eq=False)
class ImageFindings:
    """All that the analysis found, in bits.

    `information` is the most that any family, the `best_family`, got from any candidate. `share`
    is that as a part of H(y) or, for numbers, the part of the mean error that it removes.
    `previews` show the `original` in each candidate, and `hardest` the first of the diagnosis's
    examples. `built_in` gives the built-in name, if any, that a candidate's name stands for.
    `held_out_groups` counts the user's groups among the held-out images.
    """

    name: str
    target: Target
    shape: tuple[int, ...]
    pixel_type: str
    held_out_groups: int | None
    built_in: Mapping[str, str]
    target_entropy: float
    best_family: str
    information: Estimate
    share: float
    comparison: Comparison
    diagnosis: Diagnosis | None
    original: Array
    previews: Mapping[str, Array]
    hardest: tuple[Array, ...]
    notes: tuple[Note, ...]
    audit: Audit = field(default_factory=Audit)

    @property
    def learnable(self) -> bool:
        return self.information.low > 0


def analyze_images(
    data: ImageSet,
    *,
    representations: Any = None,
    families: Any = None,
    score: Score = "usable",
    effort: str = "normal",
    hard_examples: bool = False,
    device: str = "auto",
    random_state: int = 0,
    progress: Progress = silent,
) -> ImageFindings:
    """Compare the candidates, then look into the data with the family that did best."""
    if hard_examples and score == "omi":
        raise InputError(
            f"Hard examples come from trained models. Leave out {option('score', 'omi')}."
        )
    problem = image_problem(data)
    families = tuple(ARCHITECTURES) if families is None else families
    resolved = resolve_families(families)
    if hard_examples and all(family.needs_torch for family in resolved.values()):
        require("torch", "Finding hard examples")
    comparison = compare(
        problem,
        representations,
        families,
        score=score,
        effort=effort,
        device=device,
        random_state=random_state,
        progress=progress,
        notes=data.notes,
    )
    rankings, notes = comparison.rankings, comparison.notes
    tops = {family: ranking.best.information for family, ranking in rankings.items()}
    family = max(tops, key=lambda family: (tops[family].low > 0, tops[family].value))
    best = rankings[family].best

    diagnosis, hardest = None, []
    if comparison.score == "usable" and (best.information.low > 0 or hard_examples):
        model = f"a longer run of {family} on {best.name}"
        candidate = resolve_candidates(representations, problem)[0][best.name]
        learner = make_learner(problem, candidate, resolved[family], device, random_state)
        try:
            curve, held_out = information_curve(learner, problem, random_state, progress)
            if hard_examples:
                target, groups = problem.target, problem.groups
                folds = fold_rows(target, FOLDS, groups=groups, random_state=random_state)
                held_out = cross_validate(learner, folds, target, groups, progress)
        except UnusableError as error:
            notes += (Note("failed", model, f"no learning curve or hard examples: {error}"),)
        else:
            diagnosis = diagnose(
                model, curve, held_out, data.files, data.positions, every_row=hard_examples
            )
            hardest = held_out.examples("bits")["row"][:_HARDEST_SHOWN].tolist()

    bit = nats_per("bits")
    return ImageFindings(
        name=data.name,
        target=data.target,
        shape=data.images.shape[1:],
        pixel_type=data.images.dtype.name,
        held_out_groups=None if data.groups is None else len(pd.unique(problem.held_out_groups)),
        built_in=built_in_names(representations),
        target_entropy=data.target.entropy() / bit,
        best_family=family,
        information=best.information,
        share=data.target.share(best.information.value * bit),
        comparison=comparison,
        diagnosis=diagnosis,
        original=photograph(data.images[0]),
        previews={
            name: preview(values)
            for name, values in comparison.samples.items()
            if values.ndim == 3 and values.shape[:2] != (1, 1)
        },
        hardest=tuple(photograph(data.images[row]) for row in hardest),
        notes=notes,
    )
