"""Candidates against families: which form of the input does each model learn best from?"""

from typing import Any

from infolens.core.display import showing
from infolens.core.errors import InputError, MissingExtraError, check_choice
from infolens.core.extras import require
from infolens.core.notes import Note, warn_of
from infolens.core.options import option
from infolens.core.progress import Progress, silent, tracked
from infolens.core.units import Unit, nats_per
from infolens.data.limits import check_memory
from infolens.models.base import Family, OmiModel
from infolens.models.naming import UnusableError
from infolens.models.registry import resolve_families
from infolens.representations.candidates import BASELINE
from infolens.representations.pixels import Batches
from infolens.studies.ranking.candidates import resolve_candidates
from infolens.studies.ranking.comparison import Comparison, Score, rank_by_omi, rank_by_training
from infolens.studies.ranking.omi.score import OMI, floor_notes, observe
from infolens.studies.ranking.problems import Problem, problem_from_arrays
from infolens.studies.ranking.race import EFFORTS, Race

_MOST_VALUES_HELD = 2**26


def compare_representations(
    images: Any,
    y: Any,
    representations: Any = None,
    families: Any = None,
    *,
    task: str | None = None,
    groups: Any = None,
    score: Score = "usable",
    effort: str = "normal",
    device: str = "auto",
    unit: Unit = "bits",
    random_state: int = 0,
    progress: Progress | bool = True,
) -> Comparison:
    """Rank forms of the input by the information that each family of models gets out of them.

    Parameters
    ----------
    images : array of shape (n, height, width, channels) or (n, features), DataFrame or None
        Images, or a table. None serves where every representation is an array.
    y : array-like of shape (n,) or (n, targets)
    representations : list or dict by name, optional
        Each is a built-in name, a function of all the inputs, a scikit-learn transformer, which
        is fitted on training rows, or an array of precomputed features. The built-in ones for
        images are those of `make_representation`; for tables they are "raw", "standardised",
        "ranked" and "whitened".
    families : list or dict by name, optional
        Each is "dense", "conv", "resnet", "linear", "tree", "blend" or a function that builds a
        ``torch.nn.Module`` from ``(input_shape, outputs)``. By default ("dense", "conv") for
        images and ("linear", "dense", "tree") for tables.
    task : {"classification", "regression", "multilabel"}, optional
        Inferred from `y` by default. Several columns of 0 and 1 are "multilabel".
    groups : array-like of shape (n,), optional
        Rows of one group are all trained on, or all held out.
    score : {"usable", "omi"}
        Usable information trains small models. OMI trains none, and is the weaker guide.
    effort : {"minimal", "quick", "normal", "thorough"}
    device : str
        Where networks train: "auto", "cpu", "cuda" or "mps".
    progress : bool or callable
        Whether to show progress in a terminal or a notebook, or a function to call with
        ``(stage, done, total, detail="")``.

    Warns
    -----
    InfolensWarning
        For each candidate or model that fails. The others' results are kept.
    """
    problem, notes = problem_from_arrays(images, y, task, groups, random_state)
    with showing(progress) as tell:
        return compare(
            problem,
            representations,
            families,
            score=score,
            effort=effort,
            device=device,
            unit=unit,
            random_state=random_state,
            progress=tell,
            notes=notes,
        )


def compare(
    problem: Problem,
    representations: Any = None,
    families: Any = None,
    *,
    score: Score = "usable",
    effort: str = "normal",
    device: str = "auto",
    unit: Unit = "bits",
    random_state: int = 0,
    progress: Progress = silent,
    notes: tuple[Note, ...] = (),
) -> Comparison:
    """`compare_representations` on a problem that is already split, and has these `notes`."""
    check_choice("score", score, ("usable", "omi"))
    check_choice("effort", effort, EFFORTS)
    nats_per(unit)
    candidates, remarks = resolve_candidates(representations, problem)
    if families is None:
        families = ("dense", "conv") if problem.has_images else ("linear", "dense", "tree")
    families, score, failures = _within_reach(resolve_families(families), score, device)

    if score == "usable" and problem.has_images:
        remedy = f"Lower {option('size')} or {option('max_samples')}."
        check_memory(5 * problem.inputs.size, "Training", remedy)

    views: dict[str, Batches] = {}
    omis: dict[str, dict[OmiModel, OMI]] = {}
    for name, candidate in tracked(candidates.items(), "Measuring OMI", progress):
        try:
            views[name] = candidate(problem)
        except UnusableError as error:
            failures.append(Note("failed", name, f"skipped: {error}"))
            continue
        omis[name] = _observe_both(views[name], problem, unit, random_state)
        remarks += floor_notes(name, omis[name]["linear"]) if problem.has_images else []

    race = Race(problem, EFFORTS[effort], device, random_state, progress)
    baseline = BASELINE if problem.has_images else "raw"
    rankings = {}
    for title, family in families.items():
        accepted = {name: view for name, view in views.items() if family.accepts(view)}
        if refused := [name for name in views if name not in accepted]:
            subject = f"{title} on {', '.join(refused)}"
            remarks.append(Note("skipped-candidate", subject, "skipped: it needs images"))
        seen = {name: omis[name][family.omi_model] for name in accepted}
        if score == "omi" and seen:
            rankings[title] = rank_by_omi(seen, baseline)
        elif seen:
            standings, failed = race.run(title, family, accepted, baseline)
            failures += failed
            if standings.runs:
                rankings[title] = rank_by_training(
                    standings, seen, baseline, family.head_start, unit
                )
    if not rankings:
        raise InputError(f"Nothing could be scored. {'; '.join(map(str, failures or remarks))}.")
    warn_of(failures)
    samples = {name: view.first() for name, view in views.items()}
    return Comparison(rankings, omis, samples, score, unit, (*notes, *remarks, *failures))


def _within_reach(
    families: dict[str, Family], score: Score, device: str
) -> tuple[dict[str, Family], Score, list[Note]]:
    """Without PyTorch, keep the families that need none or, failing that, rank by OMI."""
    if score == "omi" or not any(family.needs_torch for family in families.values()):
        return families, score, []
    try:
        require("torch", "Training networks")
    except MissingExtraError as error:
        others = {title: family for title, family in families.items() if not family.needs_torch}
        if others:
            return others, score, [Note("missing-extra", "networks are left out", str(error))]
        return families, "omi", [Note("missing-extra", "ranked by OMI alone", str(error))]
    from infolens.networks.examples import choose_device

    choose_device(device)  # A device that is not there is refused before any work.
    return families, score, []


def _observe_both(view: Batches, problem: Problem, unit: Unit, seed: int) -> dict[OmiModel, OMI]:
    """Linear OMI and, for images, convolutional OMI."""
    models: list[OmiModel] = ["linear", "conv"] if view.are_images else ["linear"]
    if view.images.size <= _MOST_VALUES_HELD:  # They are then mapped once, and not in each pass.
        view = Batches(view.joined())
    return {m: observe(view, problem.target, m, problem.groups, unit, seed) for m in models}
