"""From an image set to the cheapest setting that keeps its information."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from infolens.analysis.budget.findings import BudgetFindings, is_enough
from infolens.analysis.budget.frontier import search_frontier
from infolens.analysis.budget.judges import BackboneJudge, ConvJudge, Judge
from infolens.analysis.budget.settings import Setting, grid, longest_side, rough_bytes
from infolens.analysis.budget.trials import SettingTrials
from infolens.analysis.checks.images.audit import ImageEvidence, audit_images
from infolens.analysis.checks.images.search import search_copies
from infolens.analysis.images.backbone_choice import (
    DEFAULT_BACKBONES,
    default_backbones,
    named_backbones,
)
from infolens.analysis.images.models import strength
from infolens.analysis.images.split import grouped_by_trial
from infolens.core.extras import require
from infolens.core.findings import Audit
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.core.progress import Progress, announce, silent
from infolens.kinds.image.levels import PICTURE_BANDS
from infolens.kinds.image.sets import ImageSet
from infolens.studies.ranking.problems import has_given_split, image_problem, with_use_of_split
from infolens.studies.ranking.race import EFFORTS

# A judge cannot tell apart sizes beyond this many times its own input, and they are slow to try.
_LARGEST_SIZE = 4


def find_budget(
    data: ImageSet,
    *,
    keep: float = 0.95,
    backbones: Any = None,
    side: int | None = None,
    device: str = "auto",
    random_state: int = 0,
    progress: Progress = silent,
) -> BudgetFindings:
    """Take the judge that learns most from the originals, and search the settings with it.

    Backbones see images of `side` pixels, if that is given. The conv family sees the working size.
    The audit goes first, since the cheapest images would keep a shortcut and nothing else.
    """
    require("torch", "Finding the cheapest images")
    data, audit, evidence = _audited(data, random_state, progress)
    problem, source, bands = image_problem(data), data.source, data.images.shape[-1]
    native = Setting(longest_side(source), colour=bands > 1, quality=None)
    frozen, notes = _backbone_judges(backbones, side, device, progress)
    trainings = EFFORTS["normal"].trainings(len(problem.train), device, random_state)
    conv = ConvJudge(data.images.shape[1:3], 3 if native.colour else 1, trainings, progress)
    judges: list[Judge] = [*frozen, conv]
    contest = [SettingTrials(judge, source, problem, progress) for judge in judges]
    if frozen and not problem.target.discrete:
        from infolens.analysis.budget.adaptation import adapted

        backbone = frozen[contest.index(_strongest(contest[: len(frozen)]))].backbone
        settings = grid(_top(native, backbone.side))
        backbone = adapted(backbone, source, problem, settings, device, random_state, progress)
        tuned = BackboneJudge(backbone, None, device, "briefly fine-tuned")
        contest.append(SettingTrials(tuned, source, problem, progress))
    trials = _strongest(contest)

    def try_setting(setting: Setting) -> bool:
        trials.run(setting)
        kept = trials.kept(setting)
        announce(progress, f"Tried {setting}: it keeps {kept.value:z.0%} of the information.")
        return is_enough(kept, keep)

    top = _top(native, max(trials.judge.shape))
    if trials.information(None).low > 0:
        search_frontier(*rough_bytes(source, grid(top), progress), try_setting)
    example = int(source.sample[np.random.default_rng(random_state).choice(problem.held_out)])
    original, *tried = trials.results(example)
    return BudgetFindings(
        name=data.name,
        target=data.target,
        held_out=len(problem.held_out),
        keep=keep,
        judge=trials.judge.name,
        judge_shape=trials.judge.shape,
        native=native,
        top=top,
        original=original,
        tried=tuple(sorted(tried, key=lambda each: each.bytes)),
        transparent=any(note.kind == "transparency" for note in data.notes),
        pixel_range=source.pixel_range,
        bands=bands,
        audit=audit,
        evidence=evidence,
        split="given" if has_given_split(data) else "random" if data.groups is None else "grouped",
        notes=(
            # The working size is the conv family's alone. The judge's note tells what was used.
            *(note for note in with_use_of_split(data.notes) if note.kind != "size"),
            *notes,
            _judge_note(trials, contest),
            *_picture_notes(data),
            *(note for judge in frozen for note in judge.notes),
        ),
    )


def _strongest(contest: Sequence[SettingTrials]) -> SettingTrials:
    return max(contest, key=lambda each: strength(each.information(None)))


def _top(native: Setting, side: int) -> Setting:
    """The richest setting that is worth a trial, for a judge that sees `side` pixels."""
    return replace(native, size=min(native.size, _LARGEST_SIZE * side))


def _audited(
    data: ImageSet, random_state: int, progress: Progress
) -> tuple[ImageSet, Audit, ImageEvidence]:
    """The set with its copies and entities on one side, and what is amiss with it."""
    search = search_copies(data.source, random_state, progress)
    data, split = grouped_by_trial(search.applied(data, random_state), search, random_state)
    data, audit, evidence = audit_images(data, None, random_state, progress, search)
    return data, audit + split.audit, evidence


def _backbone_judges(
    wanted: Any, side: int | None, device: str, progress: Progress
) -> tuple[list[BackboneJudge], list[Note]]:
    """Every setting passes through the judge, so only the cheapest backbone runs by default."""
    if wanted is None:
        backbones, notes = default_backbones(progress, DEFAULT_BACKBONES[:1])
    else:
        backbones, notes = named_backbones(wanted, progress), []
    if not backbones:
        return [], notes
    from infolens.backbones.backbone import at_side
    from infolens.backbones.cache import EmbeddingCache

    sized = [backbone if side is None else at_side(backbone, side) for backbone in backbones]
    return [BackboneJudge(backbone, EmbeddingCache(), device) for backbone in sized], notes


def _judge_note(chosen: SettingTrials, contest: Sequence[SettingTrials]) -> Note:
    height, width = chosen.judge.shape
    message = (
        f"{chosen.judge.name}, which sees every image resized to {height}x{width} "
        f"(height x width); {option('size')} changes that"
    )
    if len(contest) > 1:
        scores = (f"{t.information(None).value:.2f} bits for {t.judge.name}" for t in contest)
        message += f". The originals gave {'; '.join(scores)}"
    return Note("judge", "model", message)


def _picture_notes(data: ImageSet) -> list[Note]:
    """Every setting is an 8-bit picture, so whatever else the originals hold is never judged."""
    reductions = []
    if data.source.pixel_range is not None:
        reductions.append(f"{data.source.pixel_range} became 256 levels")
    if (bands := data.images.shape[-1]) not in PICTURE_BANDS:
        thirds = f"the means of the first, middle and last third of the {bands:,} bands"
        reductions.append(f"{thirds} became red, green and blue")
    if not reductions:
        return []
    message = f"{' and '.join(reductions)}, for the originals too; what that loses is not measured"
    return [Note("eight-bit-pictures", "pixels", message)]
