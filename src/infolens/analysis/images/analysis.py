"""The analysis of an image set: how learnable it is, and in which form."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from infolens.analysis.diagnosis import Diagnosis, diagnose
from infolens.analysis.images.previews import photograph, preview
from infolens.core.arrays import Array
from infolens.core.errors import InputError
from infolens.core.extras import require
from infolens.core.notes import Note
from infolens.core.progress import Progress, silent
from infolens.core.units import nats_per
from infolens.datasets.images.sets import ImageSet
from infolens.networks.architectures import FAMILIES
from infolens.scoring.candidates import built_in_names, resolve_candidates
from infolens.scoring.codes import target_entropy
from infolens.scoring.compare import compare
from infolens.scoring.comparison import Comparison, Score
from infolens.scoring.intervals import Estimate
from infolens.scoring.learners import make_learner
from infolens.scoring.naming import UnusableError
from infolens.scoring.probes import resolve_families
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
        raise InputError("Hard examples come from trained models. Leave out --score omi.")
    problem = image_problem(data)
    families = tuple(FAMILIES) if families is None else families
    probes = resolve_families(families, problem)
    if hard_examples and all(probe.needs_torch for probe in probes.values()):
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

    diagnosis = None
    if comparison.score == "usable" and (best.information.low > 0 or hard_examples):
        model = f"a longer run of {family} on {best.name}"
        encode = resolve_candidates(representations, problem)[0][best.name]
        try:
            diagnosis = diagnose(
                model,
                make_learner(problem, encode, probes[family], device, random_state),
                problem,
                data.files,
                every_row=hard_examples,
                random_state=random_state,
                progress=progress,
            )
        except UnusableError as error:
            notes += (Note("failed", model, f"no learning curve or hard examples: {error}"),)

    entropy = target_entropy(data.target) / nats_per("bits")
    hardest = [] if diagnosis is None else diagnosis.examples["row"][:_HARDEST_SHOWN]
    return ImageFindings(
        name=data.name,
        target=data.target,
        shape=data.images.shape[1:],
        pixel_type=data.images.dtype.name,
        held_out_groups=None if data.groups is None else len(pd.unique(problem.held_out_groups)),
        built_in=built_in_names(representations),
        target_entropy=entropy,
        best_family=family,
        information=best.information,
        share=_share(best.information.value, entropy, data.target),
        comparison=comparison,
        diagnosis=None if diagnosis is None else _before_sampling(diagnosis, data),
        original=photograph(data.images[0]),
        previews={
            name: preview(values)
            for name, values in comparison.samples.items()
            if values.shape[:2] != (1, 1)
        },
        hardest=tuple(photograph(data.images[row]) for row in hardest),
        notes=notes,
    )


def _before_sampling(diagnosis: Diagnosis, data: ImageSet) -> Diagnosis:
    """The same diagnosis, with rows that count in the user's array and not in the sample."""
    rows = data.positions[diagnosis.examples["row"]]
    return replace(diagnosis, examples=diagnosis.examples.assign(row=rows))


def _share(bits: float, entropy: float, target: Target) -> float:
    """Under the Laplace code, each bit for each target halves the mean error."""
    if target.classes is not None:
        return bits / entropy
    return 1 - math.exp2(-bits / len(target.names))
