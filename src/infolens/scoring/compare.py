"""Candidates against families: which form of the input does each model learn best from?"""

from collections.abc import Mapping
from typing import Any

from infolens.core.display import showing
from infolens.core.errors import InputError, MissingExtraError, check_choice
from infolens.core.extras import require
from infolens.core.notes import Note, warn_of
from infolens.core.progress import Progress, silent, tracked
from infolens.core.units import Unit, nats_per
from infolens.datasets.limits import check_memory
from infolens.representations.candidates import BASELINE
from infolens.representations.pixels import Batches
from infolens.scoring.candidates import resolve_candidates
from infolens.scoring.comparison import Comparison, Score
from infolens.scoring.naming import UnusableError
from infolens.scoring.omi.score import OMI, Model, floor_notes, observe
from infolens.scoring.probes import Probe, resolve_families
from infolens.scoring.problems import Problem, problem_from_arrays
from infolens.scoring.racing import EFFORTS, Race
from infolens.scoring.rankings import rank_by_omi, rank_by_training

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
        Each is "dense", "conv", "resnet", "linear", "tree" or a function that builds a
        ``torch.nn.Module`` from ``(input_shape, outputs)``. By default ("dense", "conv") for
        images and ("linear", "dense", "tree") for tables.
    task : {"classification", "regression"}, optional
        Inferred from `y` by default.
    groups : array-like of shape (n,), optional
        Rows of one group are all trained on, or all held out.
    score : {"usable", "omi"}
        Usable information trains small models. OMI trains none, and is the weaker guide.
    effort : {"quick", "normal", "thorough"}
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
    encoders, remarks = resolve_candidates(representations, problem)
    probes, score, failures = _within_reach(resolve_families(families, problem), score, device)

    if score == "usable" and problem.has_images:
        check_memory(5 * problem.inputs.size, "Training", "Lower --size or --max-samples.")

    candidates: dict[str, Batches] = {}
    omis: dict[str, dict[Model, OMI]] = {}
    for name, encode in tracked(encoders.items(), "Measuring OMI", progress):
        try:
            candidates[name] = encode(problem)
        except UnusableError as error:
            failures.append(Note("failed", name, f"skipped: {error}"))
            continue
        omis[name] = _observe_both(candidates[name], problem, unit, random_state)
        remarks += floor_notes(name, omis[name]["linear"]) if problem.has_images else []

    race = Race(problem, EFFORTS[effort], device, random_state, progress)
    baseline = BASELINE if problem.has_images else "raw"
    rankings = {}
    for family, probe in probes.items():
        fitting = _fitting(probe, candidates)
        if unfit := [name for name in candidates if name not in fitting]:
            remarks.append(
                Note(
                    "skipped-candidate",
                    f"{family} on {', '.join(unfit)}",
                    "skipped: it needs images",
                )
            )
        seen = {name: omis[name][probe.omi_model] for name in fitting}
        if score == "omi" and seen:
            rankings[family] = rank_by_omi(seen, baseline)
        elif seen:
            standings, failed = race.run(family, probe, fitting, baseline)
            failures += failed
            if standings.runs:
                rankings[family] = rank_by_training(
                    standings, seen, baseline, probe.head_start, unit
                )
    if not rankings:
        raise InputError(f"Nothing could be scored. {'; '.join(map(str, failures or remarks))}.")
    warn_of(failures)
    samples = {name: rows.first() for name, rows in candidates.items()}
    return Comparison(rankings, omis, samples, score, unit, (*notes, *remarks, *failures))


def _within_reach(
    probes: dict[str, Probe], score: Score, device: str
) -> tuple[dict[str, Probe], Score, list[Note]]:
    """Without PyTorch, keep the families that need none or, failing that, rank by OMI."""
    if score == "omi" or not any(probe.needs_torch for probe in probes.values()):
        return probes, score, []
    try:
        require("torch", "Training networks")
    except MissingExtraError as error:
        others = {family: probe for family, probe in probes.items() if not probe.needs_torch}
        if others:
            return others, score, [Note("missing-extra", "networks are left out", str(error))]
        return probes, "omi", [Note("missing-extra", "ranked by OMI alone", str(error))]
    from infolens.networks.examples import choose_device

    choose_device(device)  # A device that is not there is refused before any work.
    return probes, score, []


def _observe_both(rows: Batches, problem: Problem, unit: Unit, seed: int) -> dict[Model, OMI]:
    """Linear OMI and, for images, convolutional OMI."""
    models: list[Model] = ["linear"] if _is_vectors(rows) else ["linear", "conv"]
    if rows.images.size <= _MOST_VALUES_HELD:  # They are then mapped once, and not in each pass.
        rows = Batches(rows.joined())
    return {m: observe(rows, problem.target, m, problem.groups, unit, seed) for m in models}


def _is_vectors(rows: Batches) -> bool:
    return rows.images.shape[1:3] == (1, 1)


def _fitting(probe: Probe, candidates: Mapping[str, Batches]) -> dict[str, Batches]:
    return {
        name: rows
        for name, rows in candidates.items()
        if not (probe.needs_images and _is_vectors(rows))
    }
